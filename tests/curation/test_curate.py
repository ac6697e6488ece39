import numpy as np
import planted
import pytest
from commands import run, run_json

import polyseme
from polyseme import InputError, ModelFileError
from polyseme.model.storage import model_file as storage
from polyseme.support import archive

TEXTS = [f"{one} bank {other} pen" for one in "wxyz" for other in "wxyz"]


@pytest.fixture
def four(model_of):
    axes = np.eye(4).tolist()
    words = {word: [axis] for word, axis in zip("wxyz", axes, strict=True)}
    return model_of({"w": words.pop("w"), "bank": axes, "pen": axes[:2], **words}, temperature=0.7)


def chances(model, text):
    return model.disambiguate(text, "bank").probabilities


def test_a_merged_sense_has_the_chances_of_its_parts(four, curated):
    model = curated(four, "merge bank#3 bank#2")
    assert [(sense.id, sense.count) for sense in model.senses("bank")] == [
        ("bank#3", 2),
        ("bank#1", 1),
        ("bank#4", 1),
    ]
    assert model["bank#2"].tolist() == model["bank#3"].tolist() == [0, 0.5, 0.5, 0]
    for text in TEXTS:
        expected = chances(four, text)
        expected["bank#3"] += expected.pop("bank#2")
        assert chances(model, text) == pytest.approx(expected)
        tags = model.tag(text)
        assert tags[1].probability == pytest.approx(max(expected.values())) == expected[tags[1].sense]
        assert tags[3] == four.tag(text)[3]


def test_a_dropped_sense_leaves_its_uses_and_not_its_id_to_the_others(four, curated):
    model = curated(four, "drop bank#2 pen#1")
    assert (
        "bank#2" not in model
        and "pen#1" not in model
        and model.sense_ids[1:5] == ("bank#1", "bank#3", "bank#4", "pen#2")
    )
    for text in TEXTS:
        before = chances(four, text)
        left = 1 - before.pop("bank#2")
        assert chances(model, text) == pytest.approx(
            {sense: p / left for sense, p in before.items()}, abs=1e-5
        )
        assert model.tag(text)[3].sense == "pen#2"


def test_names_and_glosses_reach_every_output(four, curated, tmp_path):
    model = curated(four, "name bank#2 river side\ngloss bank#2 Land by water.")
    assert model.tag("x bank x")[1].sense == "bank#river side" == model.most_similar("x#1", topn=2)[0][0]
    assert model.senses("bank#2")[1].gloss == "Land by water." and "BANK#River Side" in model
    (tmp_path / "t.txt").write_text("x bank x")
    assert (
        run("tag", tmp_path / "curated.polyseme", tmp_path / "t.txt", "--format=inline").stdout
        == "x bank#river_side x\n"
    )


def test_curating_twice_is_curating_once_with_both_files(four, curated):
    first, second = (
        "merge bank#2 bank#4\nname bank#2 a\ngloss bank#4 g\n",
        "merge bank#1 bank#4\ndrop bank#3\nname bank#1 a\n",
    )
    once, twice = curated(four, first + second), curated(curated(four, first), second)
    assert once.senses("bank") == twice.senses("bank") and len(once.senses("bank")) == 1
    assert once.tag(TEXTS[1]) == twice.tag(TEXTS[1]) and twice.senses("bank#4")[0].gloss == "g"


def test_names_may_swap_ids(four, curated):
    assert curated(four, "name pen#1 2\nname pen#2 1")["pen#1"].tolist() == four["pen#2"].tolist()


def test_edits_as_people_type_them(four, curated):
    clean = curated(four, "merge bank#1 bank#2\nname bank#1 my bank\ndrop bank#4").senses("bank")
    typed = "\ufeff# Notes\r\n\r\n Merge:\tBank#1,  bank#2 # the same\r\n"
    typed += "NAME “bank#2” = “my bank”  \r\ndrop\u00a0bank#4;\ndrop bank#4"
    assert curated(four, typed).senses("bank") == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\njoin bank#1 bank#2", "line 2: a line starts with"),
        ("merge bank#1", "merge SENSE SENSE"),
        ("name bank#1", "name SENSE NAME"),
        ("name bank#1 money #sure", "cannot be a name"),
        ("drop bank", "is a word"),
        ("drop bank#9", "did you mean"),
        ("merge bank#1 pen#1", "one word"),
        ("drop pen#1\ndrop pen#2", "line 2: this would leave 'pen' with no sense"),
        ("drop pen#1\nname pen#1 a", "was dropped"),
        ("name pen#1 a\nname pen#2 a", "another sense is called pen#a"),
        ("name pen#1 2", "another sense is called pen#2"),
        ("name pen#1 a\nname pen#2 b\nmerge pen#a pen#b", "already has the name"),
    ],
)
def test_bad_edits_are_refused_by_line(four, curated, text, cause):
    with pytest.raises(InputError, match=cause):
        curated(four, text)


def test_an_inventorys_senses_and_phrases(linked, curated):
    model = curated(
        linked, "merge bank%1:14:00:: bank%1:17:01::\ndrop hot_dog%1:13:00::\nname dog%1:05:00:: pet"
    )
    assert planted.sense_for(model, "river") == "bank%1:14:00::" != planted.sense_for(linked, "river")
    assert [tag.sense for tag in model.tag("hot dogs")] == [None, "dog#pet"]
    assert model.disambiguate("they banked", "banked", pos="v").sense == "bank%2:40:00::"
    with pytest.raises(InputError, match="one part of speech"):
        curated(linked, "merge bank%1:14:00:: bank%2:40:00::")


@pytest.mark.parametrize("table", [*storage.FOLDING_TABLES, "naming", "biases"])
@pytest.mark.parametrize("damage", [lambda table: table[:-1], lambda table: table + 9])
def test_curated_tables_are_checked(four, curated, tmp_path, table, damage):
    curated(four, "merge bank#3 bank#2")
    found = archive.read_archive(tmp_path / "curated.polyseme", "model", storage._Header)
    damaged = damage(found.arrays[table].astype(np.int64) if table == "biases" else found.arrays[table])
    archive.write_archive(tmp_path / "m", "model", found.header, found.arrays | {table: damaged})
    with pytest.raises(ModelFileError, match="damaged"):
        polyseme.load(tmp_path / "m")


def test_the_command_keeps_the_old_model(induced_file, tmp_path):
    (tmp_path / "e.txt").write_text("merge bank#1 bank#2")
    assert "would be lost" in run("curate", induced_file, tmp_path / "e.txt", "-o", induced_file).stderr
    assert (
        run_json("curate", induced_file, tmp_path / "e.txt", "-o", tmp_path / "m")["merged_or_dropped"] == 1
    )
