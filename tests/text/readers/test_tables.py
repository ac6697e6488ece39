"""CSV, TSV and Parquet."""

import csv
import datetime
import decimal
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from tiny_documents import parquet_file, read, texts

from polyseme import InputError
from polyseme.text.readers.reader import Reader
from polyseme.text.readers.records import is_empty_cell

CELLS = ['" A bank. "', '" It is open', "plain", 'shut, "', '"Yes," he said', 'a "b"', '"', '" last']


@pytest.mark.parametrize("content", ["text\n 1, 2\n", 'id,text\n7," 1, 2"\n', "id;text\n7; 1, 2\n"])
def test_a_cell_is_read_exactly_so_that_offsets_hold(tmp_path, content):
    assert texts(tmp_path, "a.csv", content) == [" 1, 2"]


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_ends_inside_a_cell_are_kept(tmp_path, delimiter, end):
    content = f'id,text{end}1,"a\r\nb\nc"{end}2,d{end}'.replace(",", delimiter)
    records = read(tmp_path, "a.csv", content)
    assert [(record.place, record.text) for record in records] == [(2, "a\r\nb\nc"), (5, "d")]


@pytest.mark.parametrize("row", ["7\t{}\tx\n", "7\t{}\n", "{}\t7\r\n"])
@pytest.mark.parametrize("first", range(len(CELLS)))
def test_bare_quotes_are_text(tmp_path, row, first):
    cells = CELLS[first:] + CELLS[:first]
    assert texts(tmp_path, "a.tsv", "".join(map(row.format, ["text", *cells]))) == cells


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
@pytest.mark.parametrize("columns", [["id", "text"], ["text", "id"], ["id", "text", "other"]])
def test_quoted_tsv_is_unquoted(tmp_path, quoting, columns):
    cells = ["a\tb", "a\n\nb", "if a:\n\tb", *CELLS]
    table = pd.DataFrame({"id": range(len(cells)), "text": cells, "other": cells[::-1]})
    assert texts(tmp_path, "a.tsv", table[columns].to_csv(sep="\t", index=False, quoting=quoting)) == cells


def test_a_spreadsheet_quotes_commas_in_tsv(tmp_path):
    assert texts(tmp_path, "a.tsv", 'id\ttext\r\n1\t"a, b"\r\n2\tc\r\n') == ["a, b", "c"]


def test_a_cell_of_several_lines_among_bare_quotes(tmp_path):
    assert texts(tmp_path, "a.tsv", 'id\ttext\n1\ta "b"\n2\t"c\nd"\n') == ['a "b"', "c\nd"]
    with pytest.raises(InputError, match="line 2, has a stray quote"):
        texts(tmp_path, "a.tsv", 'id\ttext\n1\t"c\nd" e\n')


@pytest.mark.skipif("POLYSEME_TEST_SETS" not in os.environ, reason="needs the published benchmark files")
def test_the_uses_of_dwug():
    files = list(Path(os.environ["POLYSEME_TEST_SETS"], "dwug_en").rglob("uses.csv"))
    assert len(files) == 46
    for path in files:
        with path.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        assert [record.fields for record in Reader(text_field="context").read(path)] == rows


def test_empty_cells():
    assert all(map(is_empty_cell, [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT]))
    assert not any(map(is_empty_cell, ["", "nan", 0, 1.5, [], np.array(["a", "b"])]))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "a\\u0000b"}\n{"text": "c"}'),
        ("a.csv", "id,text\n1,a\0b\n2,c"),
        ("a.csv", "```csv\nid,text\n1,a b\n2,c\n```\n"),
        ("a.jsonl", '```json\n// mine\n{"text": "a b"},\n{"text": "c"},\n```\n'),
        ("a.json", json.dumps([{"text": "a b"}, {"text": "c"}], indent=2)),
    ],
)
def test_records_as_people_save_them(tmp_path, name, content):
    assert texts(tmp_path, name, content) == ["a b", "c"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '["a", "b"]', "not a JSON array of objects"),
        ("a.csv", "", "is empty"),
        ("a.csv", "text\n" + "a bank\n" * 1000 + "\0" * 512, "is damaged"),
    ],
    ids=["strings", "empty", "hole"],
)
def test_bad_tables_are_explained(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def test_parquet_fields_are_json(tmp_path):
    columns = {
        "Text": [b"a bank", None],
        "day": [datetime.date(1790, 1, 8), None],
        "time": pa.array([1_000_000_001, None], pa.timestamp("ns")),
        "price": [decimal.Decimal("1.50"), None],
        "score": [float("nan"), 0.5],
        "kind": pa.array(["a", "b"]).dictionary_encode(),
        "more": [{"days": [datetime.date(2000, 1, 2)], "raw": b"\xff"}, None],
    }
    first, second = read(tmp_path, "a.parquet", parquet_file(columns))
    assert (first.text, first.place, first.unit, second.text, second.continues) == (
        "a bank",
        1,
        "row",
        "",
        False,
    )
    assert json.loads(json.dumps(first.fields)) == {
        "Text": "a bank",
        "day": "1790-01-08",
        "time": "1970-01-01T00:00:01",
        "price": "1.50",
        "score": None,
        "kind": "a",
        "more": {"days": ["2000-01-02"], "raw": "/w=="},
    }


def test_parquet_is_read_across_batches_and_row_groups(tmp_path):
    cells = [f"bank {number}" for number in range(3000)]
    content = parquet_file({"body": cells, "id": range(3000)}, row_group_size=1300)
    assert texts(tmp_path, "a.parquet", content, text_field="body") == cells
    for field, message in (
        ("text", "only body, id; name one with --text-field"),
        ("id", "row 1, has no string"),
    ):
        with pytest.raises(InputError, match=message):
            read(tmp_path, "a.parquet", content, text_field=field)
