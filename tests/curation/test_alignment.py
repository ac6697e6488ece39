import csv

import numpy as np
import planted
import pytest
from commands import run, run_json

import polyseme


@pytest.fixture(scope="module")
def retrained(lines):
    """In another space, without "otter", and with the senses of "bank" in the other order."""
    random = np.random.default_rng(3)
    more = [planted.sentence(random, "river", "bank") for _ in range(900)]
    text = [line.replace("otter", "") for line in lines] + more
    return polyseme.train(text, warm_epochs=3, seed=7, **planted.QUICK | {"vector_size": 48})


def test_ids_follow_meanings(induced, retrained):
    mapping = polyseme.align(induced, retrained).mapping
    assert (mapping["bank#1"], mapping["bank#2"]) == ("bank#2", "bank#1")
    assert mapping[planted.sense_for(induced, "river")] == planted.sense_for(retrained, "river")
    assert (mapping["otter#1"], mapping["money1#1"]) == (None, "money1#1")


@pytest.mark.parametrize("name", ["induced", "linked", "model"])
def test_a_model_aligns_with_itself(name, request):
    model = request.getfixturevalue(name)
    assert all(match.old == match.new and match.mutual for match in polyseme.align(model, model).matches)


def test_an_edit_file_survives_retraining(induced, retrained, curated, tmp_path):
    (tmp_path / "e").write_text(
        "# mine\nname bank#1 money  # sure\ngloss bank#money Lends.\nname otter#1 animal\n"
    )
    lines = polyseme.align(induced, retrained).carry_edits(tmp_path / "e")
    assert lines[:3] == ["# mine", "name bank#2 money # sure", "gloss bank#2 Lends."] and lines[3].startswith(
        "# check:"
    )
    assert planted.sense_for(curated(retrained, "\n".join(lines)), "money") == "bank#money"


def test_an_edit_that_would_hit_another_meaning_is_held_back(induced, curated, tmp_path):
    alignment = polyseme.align(induced, curated(induced, "merge bank#1 bank#2"))
    for edit, start in [
        ("drop bank#2", "# check:"),
        ("name bank#2 a", "# check:"),
        ("merge bank#2 bank#1", "# Already"),
    ]:
        (tmp_path / "e").write_text(edit)
        assert alignment.carry_edits(tmp_path / "e")[0].startswith(start)


def test_a_sense_that_the_dictionary_lacks_is_listed(induced, linked, curated):
    whole = polyseme.align(induced, linked)
    assert whole.gaps == [] and whole.mapping[planted.sense_for(induced, "river")] == "bank%1:17:01::"
    lacking = curated(linked, "drop bank%1:17:01::")
    for models in [(induced, lacking), (lacking, induced)]:
        assert [gap.sense for gap in polyseme.align(*models).gaps] == [planted.sense_for(induced, "river")]


def test_the_command(induced_file, retrained, tmp_path):
    retrained.save(tmp_path / "new")
    assert (
        "2 have another id" in run("align", induced_file, tmp_path / "new", "-o", tmp_path / "map.csv").stdout
    )
    with (tmp_path / "map.csv").open(encoding="utf-8-sig") as file:
        assert {row["old"]: row["new"] for row in csv.DictReader(file)}["bank#1"] == "bank#2"
    (tmp_path / "e.txt").write_text("name bank#1 a")
    assert run_json("align", induced_file, tmp_path / "new", "--edits", tmp_path / "e.txt")["lines"] == [
        "name bank#2 a"
    ]


def test_edits_of_a_sense_that_has_split_or_that_clash_are_held_back(induced, curated, tmp_path):
    (tmp_path / "e").write_text("name bank#1 any")
    lines = polyseme.align(curated(induced, "merge bank#1 bank#2"), induced).carry_edits(tmp_path / "e")
    assert "has split" in lines[0]
    (tmp_path / "e").write_text("name bank#1 a\nname bank#2 b")
    lines = polyseme.align(induced, curated(induced, "name bank#2 a")).carry_edits(tmp_path / "e")
    assert lines == ["name bank#1 a", "name bank#a b"]
    (tmp_path / "e").write_text("name bank#1 a")
    assert (
        "another sense"
        in polyseme.align(induced, curated(induced, "name bank#2 a")).carry_edits(tmp_path / "e")[0]
    )


def test_a_dictionarys_ids_may_look_like_induced_ones(induced, lines, tmp_path):
    (tmp_path / "d.csv").write_text(
        "lemma,id,gloss,forms\nbank,bank#1,river1 river2,banks\nbank,bank#2,money1 money2,\n"
    )
    mine = polyseme.train(
        [*lines, "banks " * 9], inventory=tmp_path / "d.csv", warm_epochs=3, **planted.QUICK
    )
    assert polyseme.align(mine, induced).mapping["bank#1"] == planted.sense_for(induced, "river") == "bank#2"
    assert polyseme.measure_change(mine, planted.dated_records(), by="year").words[0].word == "bank"
