import csv
import json
from xml.etree import ElementTree

import numpy as np
import planted
import prose
import pytest
from commands import run, run_json
from sklearn.metrics import mutual_info_score

import polyseme
from polyseme.explore.change.resampling import Cells, dependence, share_intervals

RECORDS = planted.dated_records()


def test_a_planted_sense_is_found_and_dated(induced):
    changes, money = (
        polyseme.measure_change(induced, iter(RECORDS), by="year"),
        planted.sense_for(induced, "money"),
    )
    assert (changes.words[0].word, changes.words[0].flagged, changes.words[0].uses) == ("bank", True, 900)
    shares = {share.group: share for share in changes.shares("Bank") if share.sense == money}
    expected = np.mean([record["topic"] == "money" for record in RECORDS if record["year"] >= 1980])
    assert shares["1900–1909"].share == 0 < shares["1900–1909"].high < 0.05
    assert shares["1980–1989"].low < shares["1980–1989"].share == expected < shares["1980–1989"].high
    date, use = next(pair for pair in changes.earliest("bank") if pair[1].sense == money)
    first = next(record for record in RECORDS if record["topic"] == "money" and record["year"] == 1950)
    assert date == "1950" and use.source.startswith(first["id"]) and use.text == "bank"


def test_an_inventorys_forms_count_for_their_lemma(linked):
    records = [
        record | {"text": record["text"].replace("bank", "banks", at % 2)}
        for at, record in enumerate(RECORDS)
    ]
    changes = polyseme.measure_change(linked, records, by="topic")
    assert changes.words[0].word == "bank" and changes.words[0].uses > 800 and changes.earliest("bank") == []


def bursty(random, documents=60):
    """Each document repeats one sense many times, whatever its group."""
    groups = np.sort(np.arange(documents) % 3)
    return Cells(
        np.arange(documents), random.permutation(documents) % 2, random.geometric(0.05, documents), groups
    )


def test_the_measure_is_mutual_information_with_a_vote_for_each_document():
    cells = bursty(np.random.default_rng(0))
    assert dependence(cells, 0).observed == pytest.approx(
        mutual_info_score(cells.groups, cells.senses) / np.log(2)
    )


def test_repetitive_documents_fool_neither_the_control_nor_the_intervals():
    words = [bursty(np.random.default_rng(seed), 120) for seed in range(300)]
    assert 0.02 < np.mean([dependence(cells, seed).p <= 0.05 for seed, cells in enumerate(words)]) < 0.09
    _, low, high = np.swapaxes([share_intervals(cells, 0) for cells in words[:100]], 0, 1)
    assert 0.88 < np.mean((low <= 0.5) & (high >= 0.5)) < 0.99


def test_records_with_one_id_are_one_document(induced):
    books = [record | {"book": record["topic"]} for record in RECORDS]
    assert polyseme.measure_change(induced, books, by="topic").words[0].flagged
    word = polyseme.measure_change(induced, books, by="topic", id_field="book").words[0]
    assert (word.documents, word.flagged) == (2, False)


def test_the_command_writes_what_it_shows(induced_file, tmp_path):
    corpus, labels = tmp_path / "letters.csv", {"money": "=1+1", "river": "<b>\x1b&"}
    with corpus.open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [("Text", "Genre"), *((r["text"], labels[r["topic"]]) for r in RECORDS)]
        )
    command, outputs = (
        ("change", induced_file, corpus, "--by", "genre"),
        (f"-o{tmp_path}/c.{kind}" for kind in ("csv", "json", "svg")),
    )
    shown = run_json(*command, *outputs)
    assert shown == json.loads((tmp_path / "c.json").read_text()) and shown["words"][0]["word"] == "bank"
    with (tmp_path / "c.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["word"] == "bank"]
    assert {row["group"] for row in rows} == {"'=1+1", "<b>\\x1b&"} and sum(
        int(row["sense_uses"]) for row in rows
    ) == 900
    assert "<b>\\x1b&" in [text.text for text in ElementTree.parse(tmp_path / "c.svg").iterfind(".//{*}text")]
    printed = run(*command, "--word", "bank", "--word", "otter").stdout
    assert "95% interval" in printed and "otter has only one sense" in printed and "\x1b" not in printed
    assert "would be lost" in run(*command, "-o", corpus).stderr
    assert ".svg" in run(*command, "-o", tmp_path / "c.png").stderr


def write_books(folder, count, between):
    """Each book keeps to one sense of "bank", and its folder is chosen at random."""
    for number, side in enumerate(np.random.default_rng(count).permutation(count) % 2):
        topic = "money" if number < count // 2 else "river"
        (folder / "ab"[side]).mkdir(exist_ok=True)
        texts = prose.paragraphs(60, number, [topic])
        (folder / "ab"[side] / f"{number}.txt").write_text(between(texts))


@pytest.mark.parametrize(
    ("count", "between"),
    [(6, prose.wrapped), (6, "\n\n".join), (14, lambda texts: " ".join(texts).replace(". ", ".\n"))],
)
def test_a_book_is_one_document(induced, tmp_path, count, between):
    write_books(tmp_path, count, between)
    (word,) = polyseme.measure_change(induced, tmp_path, by="folder").words
    assert (word.documents, word.flagged) == (count, False)


def test_a_file_of_messages_for_each_period_still_shows_change(induced, tmp_path):
    for name, years in ("1900.txt", range(1900, 1950)), ("1950.txt", range(1950, 1990)):
        (tmp_path / name).write_text(
            "\n".join(record["text"] for record in RECORDS if record["year"] in years)
        )
    (word,) = polyseme.measure_change(induced, tmp_path, by="file").words
    assert (word.documents, word.flagged) == (900, True)


def test_copies_count_once_and_the_earliest_is_still_found(induced):
    copies = [record | {"id": None, "year": 1900} for record in RECORDS if record["topic"] == "money"]
    changes = polyseme.measure_change(induced, RECORDS + copies, by="year")
    assert changes.words == polyseme.measure_change(induced, RECORDS, by="year").words
    assert {date for date, _ in changes.earliest("bank")} == {"1900"}


def test_no_chance_is_smaller_than_the_documents_can_show():
    """Of the 12,870 ways to deal 16 documents into two eights, two part their senses."""
    halves = np.repeat([0, 1], 8)
    assert dependence(Cells(np.arange(16), halves, np.ones(16, int), halves), 0).p >= 2 / 12_871
