import csv
import json

import pytest
from commands import run, run_json

import polyseme

RECORDS = [
    {"text": "money1 money9 bank money2", "date": "3 May 1901", "genre": "News", "label": "x"},
    {"text": "river1 river2 Bank river3 and otter", "date": "12 June 1850", "genre": "novel"},
    {"text": "=money1 money2 bank money1", "genre": "news"},
    {"text": "river5 otter", "date": "1800"},
]


@pytest.fixture
def records(tmp_path):
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, RECORDS)))
    return tmp_path / "a.jsonl"


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ({}, [1, 2, 3]),
        ({"senses": ["bank#2"]}, [2]),
        ({"where": {"genre": "NEWS"}}, [1, 3]),
        ({"sort": "left"}, [3, 1, 2]),
        ({"sort": "right", "senses": "bank#1"}, [3, 1]),
        ({"sort": "date"}, [2, 1, 3]),
        ({"sort": "genre"}, [1, 3, 2]),
    ],
)
def test_uses_are_filtered_and_sorted(induced, options, numbers):
    rows = polyseme.find_uses(induced, RECORDS, "bank", **options)
    assert [use.source for use, _ in rows] == [f"record {number}" for number in numbers]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"senses": ["otter#1"]}, "no sense of"), ({"sort": "yaer"}, "'yaer'"), ({"where": {"a": "b"}}, "'a'")],
)
def test_a_slip_is_named(induced, options, message):
    with pytest.raises(polyseme.OptionError, match=message):
        polyseme.find_uses(induced, RECORDS, "bank", **options)


def test_a_sheet_is_labelled_taught_and_never_overwritten(induced_file, records, tmp_path):
    sheet = tmp_path / "lines.csv"
    command = "concordance", induced_file, records, "--word", "bank", "-o", sheet
    assert "3 uses" in run(*command).stdout and len(run_json(*command)) == 3
    header, *rows = csv.reader(sheet.read_text("utf-8-sig").splitlines())
    assert header[5:] == ["label", "source", "date", "genre", "field label"]
    assert rows[1][:4] == ["river1 river2", "Bank", "river3 and otter", "bank#2"] and rows[2][0].startswith(
        "'="
    )
    rows[1][5], rows[2][5] = "river", "money"
    sheet.write_text("\n".join(map(",".join, [header, *(row[:6] for row in rows)])))
    taught = polyseme.teach(polyseme.load(induced_file), sheet)
    assert taught.disambiguate("money3 money4 bank", "bank").sense == "bank#money"
    assert "would be lost" in run(*command).stderr
    assert "bank#2" in run(*command[:-2], "--where", "genre=novel").stdout


def test_a_column_of_the_users_own_is_not_overwritten(induced_file, records, tmp_path):
    command = "concordance", induced_file, records, "--word", "bank", "-o", (sheet := tmp_path / "lines.csv")
    run(*command)
    header, *rows = sheet.read_text("utf-8-sig").splitlines()
    sheet.write_text(annotated := "\n".join([header + ",my notes", *rows]))
    assert "would be lost" in run(*command).stderr and sheet.read_text() == annotated


@pytest.mark.parametrize("sort", ["year", "File"])
def test_many_files_are_sorted_by_the_dates_in_their_names(induced, tmp_path, sort):
    for number in range(40):
        (tmp_path / f"speech {number} of {1999 - number}.txt").write_text("river1 bank")
    sources = [use.source for use, _ in polyseme.find_uses(induced, tmp_path, "bank", sort=sort)]
    assert [source.partition(".")[0][-4:] for source in sources] == list(map(str, range(1960, 2000)))


def test_a_sheet_teaches_the_lemma_that_was_looked_up(tmp_path):
    en, sheet = polyseme.load("en"), tmp_path / "lines.csv"
    rows = [
        ("left", "word", "right", "sense", "label"),
        ("They took up", "arms", "against the king", "arm%1:06:01::", "weapon"),
        ("She held the child in her", "arms", "", "arm%1:08:00::", "limb"),
    ]
    sheet.write_text("\n".join(map(",".join, rows)))
    assert {sense.id for sense in polyseme.teach(en, sheet).senses("arm")} == {"arm#weapon", "arm#limb"}
