import csv
import json

import numpy as np
import planted
import pytest
from commands import run

import polyseme
from polyseme import InputError, OptionError

HEADER = "left", "word", "right", "label"
MODELS = "induced", "model", "linked", "vmssg", "skipgram", "mssg"


@pytest.fixture(scope="module")
def skipgram(lines):
    return polyseme.train(lines, "skipgram", **planted.QUICK)


@pytest.fixture(scope="module")
def mssg(lines):
    return polyseme.train(lines, "mssg", preset="paper", **planted.QUICK | {"epochs": 5})


@pytest.fixture
def sheet(tmp_path):
    def write(rows, header=HEADER, encoding="utf-8", **dialect):
        with (tmp_path / "lines.csv").open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows([header, *rows])
        return tmp_path / "lines.csv"

    return write


def labelled(word="bank", topics=("money", "river")):
    random = np.random.default_rng(5)
    return [
        (planted.sentence(random, topic, length=6), word, planted.sentence(random, topic, length=6), topic)
        for topic in topics * 5
    ]


def reopened(model, tmp_path):
    model.save(tmp_path / "new.polyseme")
    return polyseme.load(tmp_path / "new.polyseme")


def other_tags(model, lines):
    tags = (tag for line in model.tag_many(lines[:200]) for tag in line)
    return [(tag.to_dict(), tag.sense and tag.vector.tolist()) for tag in tags if "bank" not in tag.text]


@pytest.mark.parametrize("name", MODELS)
def test_labelled_lines_become_senses_and_no_other_word_changes(name, request, sheet, lines, tmp_path):
    old = request.getfixturevalue(name)
    new = reopened(polyseme.teach(old, sheet(labelled())), tmp_path)
    assert {sense.id for sense in new.senses("bank")} == {"bank#money", "bank#river"}
    assert planted.agreement(new) > 0.9
    assert new.disambiguate("river1 river2 bank river3", "bank").sense == "bank#river"
    assert new.similarity("bank#river", "river7") > new.similarity("bank#money", "river7")
    assert other_tags(new, lines) == other_tags(old, lines)


@pytest.mark.parametrize("name", MODELS)
def test_split_finds_the_planted_senses_and_no_other_word_changes(name, request, lines, tmp_path):
    old = request.getfixturevalue(name)
    new = reopened(polyseme.split(old, lines, "bank"), tmp_path)
    assert [(sense.id, round(sense.share, 1)) for sense in new.senses("bank")] == [
        ("bank#1", 0.7),
        ("bank#2", 0.3),
    ]
    assert planted.agreement(new) > 0.95
    assert all(word.startswith("river") for word in new.portrait("bank#2").collocates)
    assert other_tags(new, lines) == other_tags(old, lines)


def test_split_finds_one_sense_unless_it_is_told_a_number(induced, lines):
    assert len(polyseme.split(induced, lines, "otter").senses("otter")) == 1
    assert len(polyseme.split(induced, lines, "otter", senses=3).senses("otter")) == 3
    assert len(polyseme.split(induced, lines, "bank", senses=1).senses("bank")) == 1


def test_taught_senses_survive_align_and_further_edits(induced, lines, sheet, curated):
    taught = polyseme.teach(induced, sheet(labelled()))
    mapping = polyseme.align(taught, polyseme.train(lines, warm_epochs=3, seed=2, **planted.QUICK)).mapping
    assert (mapping["bank#money"], mapping["bank#river"], mapping["otter#1"]) == (
        "bank#1",
        "bank#2",
        "otter#1",
    )
    assert polyseme.align(induced, taught).mapping["bank#2"] == "bank#river"
    again = polyseme.split(curated(taught, "name otter#1 animal"), lines, "money3", senses=2)
    assert [sense.id for word in ("otter", "bank") for sense in again.senses(word)] == [
        "otter#animal",
        "bank#money",
        "bank#river",
    ]
    assert planted.agreement(again) > 0.9


def test_a_lone_label_joins_the_senses_that_are_there(induced, sheet):
    new = polyseme.teach(induced, sheet(labelled(topics=("space",))))
    assert {sense.id for sense in new.senses("bank")} == {"bank#1", "bank#2", "bank#space"}
    found = [
        new.disambiguate(f"{topic}1 {topic}2 bank {topic}3", "bank").sense for topic in ("space", "river")
    ]
    assert found == ["bank#space", "bank#2"]


@pytest.mark.parametrize("name", ["induced", "linked"])
def test_a_lone_label_leaves_the_other_ids_as_they_were(name, request, sheet, tmp_path):
    old = request.getfixturevalue(name)
    rows = [(f"# {left}", word, right, "1") for left, word, right, _ in labelled(topics=("money",))]
    new = reopened(polyseme.teach(old, sheet(rows)), tmp_path)
    ids = sorted({"bank#1", *(sense.id for sense in old.senses("bank"))})
    assert sorted(sense.id for sense in new.senses("bank")) == ids


def test_split_reads_lists_of_tokens_as_it_does_text(induced, lines):
    from_text, from_tokens = (
        polyseme.split(induced, corpus, "bank") for corpus in (lines, map(str.split, lines))
    )
    np.testing.assert_array_equal(from_tokens.parts.selector.keys, from_text.parts.selector.keys)


def test_a_sheet_as_people_save_it_gives_the_same_senses(induced, sheet):
    clean = polyseme.teach(induced, sheet(labelled()))
    rows = [
        (f"{label.upper() if at > 1 else label} ", "x", right, "Bank", left)
        for at, (left, _, right, label) in enumerate(labelled())
    ]
    rows += [("", "", "no", "label", "here"), ()]
    messy = sheet(rows, ("Label", "source", "Right", "Word", "Left"), "utf-8-sig", delimiter=";")
    new = polyseme.teach(induced, messy)
    assert new.senses("bank") == clean.senses("bank")
    np.testing.assert_array_equal(new.parts.selector.keys, clean.parts.selector.keys)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", "bank", "b", "")], "no labelled line"),
        ([("money1", "", "money2", "x")], "line 2, has a label and no word"),
        ([("money1", "zebra", "money2", "x")], "line 2: .*zebra"),
        ([("money1", "bank", "money2", "a#b")], "line 2, has the label"),
    ],
)
def test_a_bad_sheet_gets_its_line_and_cause(induced, sheet, rows, message):
    with pytest.raises(InputError, match=message):
        polyseme.teach(induced, sheet(rows))


def test_split_says_what_it_lacks(induced, lines):
    with pytest.raises(InputError, match="1 distinct uses of 'bank'"):
        polyseme.split(induced, ["river1 bank"], "bank")
    with pytest.raises(polyseme.UnknownKeyError):
        polyseme.split(induced, lines, "zebra")
    for senses in 0, 1.5, 10**6:
        with pytest.raises(OptionError, match="whole number"):
            polyseme.split(induced, lines, "bank", senses)


def test_en_is_taught_by_lemma_and_keeps_its_other_words(sheet, tmp_path):
    en = polyseme.load("en")
    rows = [
        ("She ate an", "apple", "with her lunch.", "fruit"),
        ("We picked ripe", "apples", "in the orchard.", "fruit"),
        ("Shares in", "Apple", "rose after it announced a new phone.", "firm"),
        ("He works for", "Apple", "in California.", "firm"),
    ]
    new = reopened(polyseme.teach(en, sheet(rows)), tmp_path)
    assert {sense.id for sense in new.senses("apples")} == {"apple#fruit", "apple#firm"}
    assert new.disambiguate("They bought apples and pears.", "apples").sense == "apple#fruit"
    assert new.disambiguate("Last year Apple hired more engineers.", "Apple").sense == "apple#firm"
    assert new.disambiguate("She baked an apple pie.", "apple").sense == "apple#fruit"
    text = "The bank took the place of the plant."
    assert new.tag(text) == en.tag(text) and new["bank.n.01"].tolist() == en["bank.n.01"].tolist()
    assert polyseme.align(en, new).mapping["apple%1:13:00::"] == "apple#fruit"


def test_the_commands(induced_file, corpus_file, sheet, tmp_path):
    output = tmp_path / "new.polyseme"
    assert "--senses 2" in run("split", induced_file, corpus_file, "--word", "otter", "-o", output).output
    report = json.loads(run("teach", induced_file, sheet(labelled()), "-o", output, "--json").stdout)
    assert [sense["id"] for sense in report["senses"]] == ["bank#money", "bank#river"]
    assert "bank#river" in polyseme.load(output)
