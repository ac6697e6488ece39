import json
import re
from unittest import mock

import conllu
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import polyseme
from polyseme.cli import main
from polyseme.cli.tag_formats import pieces
from polyseme.cli.tag_formats.conllu import Conllu
from polyseme.cli.tag_formats.json_lines import JsonLines
from polyseme.cli.tag_formats.rows import into_rows
from polyseme.model.tagging.tags import TagArrays
from polyseme.text.corpus.passages import Origin, Passage


@pytest.fixture
def tag(linked, induced, tmp_path):
    def run(name, content, *options, model=linked):
        model.save(tmp_path / "m")
        (tmp_path / name).write_text(content, "utf-8")
        arguments = ["tag", str(tmp_path / "m"), str(tmp_path / name), *options]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run


def test_a_record_keeps_its_fields_as_written(tag):
    record = '{"id": 12345678901234567890.10, "text": "geese", "by": {"é\x9b": [1, null]}}'
    line = tag("a.jsonl", f" {record} \n").stdout
    assert line.isascii() and "12345678901234567890.10" in line
    found = json.loads(line)
    assert [each["sense"] for each in found.pop("tags")] == ["goose%1:05:00::"] and found == json.loads(
        record
    )
    row = json.loads(tag("a.csv", "id,text,id\n007,geese,x\n").stdout)
    assert (row["id"], row["text"], row["id.3"]) == ("007", "geese", "x")


def test_a_records_own_tags_are_never_replaced(tag):
    record = '{"text": "geese", "tags": ["farm"]}\n'
    assert "--tags-field" in tag("a.jsonl", record).stderr
    assert tag("a.jsonl", '{"text": "geese"}\n' + record).stdout.count("\n") == 1
    found = json.loads(tag("a.jsonl", record, "--tags-field", "senses").stdout)
    assert found["tags"] == ["farm"] and found["senses"][0]["text"] == "geese"


def test_json_lines_hold_the_models_tags_however_long_the_line(tag, linked, monkeypatch):
    monkeypatch.setattr(pieces, "ROWS_AT_ONCE", 2)
    text = "Qwzé bank, hot dogs took place"
    found = json.loads(tag("a.txt", text, "--min-probability", "1").stdout)["tags"]
    assert [(each["text"], each["sense"], each.get("reason")) for each in found] == [
        (each.text, each.sense, each.reason) for each in linked.tag(text, min_probability=1)
    ]
    assert len({each.get("reason") for each in found}) == 3


@given(st.text(min_size=1), st.text(), st.integers(0, 20_000), st.floats(0, 1, width=32))
def test_any_tag_is_valid_json(text, sense, start, probability):
    table = mock.MagicMock(**{"__len__.return_value": 2, "id_of": ["other", sense].__getitem__})
    columns = [0, 1], [start], [start + len(text)], [1], np.float32([probability])
    tags = TagArrays([], *map(np.array, columns), np.ones(1, bool))
    record = Passage(" " * start + text, 1, True, Origin(), line='{"id":1}')
    written = b"".join(JsonLines(table, "tags", False).write(into_rows([record], tags))).decode("ascii")
    assert written[:-1].isprintable()
    chance = pytest.approx(probability, abs=6e-7)
    expected = {"start": start, "end": start + len(text), "text": text, "sense": sense, "probability": chance}
    assert json.loads(written) == {"id": 1, "tags": [expected]}


@pytest.mark.parametrize("format", ["jsonl", "inline", "conllu"])
def test_neither_the_size_of_pieces_nor_of_their_buffers_matters(tag, monkeypatch, format):
    text = 'Hot dogs, "geese". The bank!\n\n...\né中😀 took place'
    whole = tag("a.txt", text, "--format", format).stdout
    monkeypatch.setattr(pieces, "ROWS_AT_ONCE", 2)
    monkeypatch.setattr(pieces, "_USUAL_BYTES_PER_ROW", 1)
    assert tag("a.txt", text, "--format", format).stdout == whole and "take_place" in whole


@given(st.lists(st.text('Ab .!"-é中😀'), max_size=3))
def test_conllu_has_every_visible_character_once_and_at_its_offsets(linked, texts):
    records = [Passage(text, 1, True, Origin()) for text in ["Bank", *texts]]
    (tags,) = linked.tag_arrays(record.text for record in records)
    seen = dict.fromkeys(range(len(records)), "")
    for sentence in (
        b"".join(Conllu(linked.sense_table, False).write(into_rows(records, tags)))
        .decode()
        .split("\n\n")[:-1]
    ):
        number = int(re.search(r"# sent_id = (\d+)", sentence)[1]) - 1
        for form, start, end in re.findall(r"^\d+\t(.*?)\t.*TokenRange=(\d+):(\d+)$", sentence, re.MULTILINE):
            assert records[number].text[int(start) : int(end)] == form
            seen[number] += form
    assert [text.replace(" ", "") for text in seen.values()] == [one.text.replace(" ", "") for one in records]


def test_conllu_keeps_an_emoji_whole(tag):
    signs = ["👍🏽", "🇩🇪", "👩\u200d🚀", "!!", "?"]
    (sentence,) = conllu.parse(tag("a.txt", "".join(signs), "--format", "conllu").stdout)
    assert [token["form"] for token in sentence] == signs


def test_inline_tells_a_dictionarys_id_from_the_word_that_it_looks_like(tag, lines, tmp_path):
    (tmp_path / "d.tsv").write_text("otter\tbank\triver1 river2\n")
    model = polyseme.train(lines[:500], inventory=tmp_path / "d.tsv", vector_size=8, epochs=1, warm_epochs=1)
    assert tag("a.txt", "otter bank", "--format", "inline", model=model).stdout == "otter%bank bank\n"


def test_conllu_is_composed_and_half_a_surrogate_is_escaped(tag):
    lines = tag("a.jsonl", '{"text": "e\\u0301te \\ud800"}', "--format", "conllu").stdout.splitlines()
    assert lines[2] == "# text = éte \\ud800" and lines[3].endswith("TokenRange=0:4")


def test_inline_changes_only_words_whose_sense_says_something(tag, induced):
    assert (
        tag("a.txt", "River1,  Bank! é\n\n", "--format", "inline", model=induced).stdout
        == "River1,  bank#2! é\n\n"
    )
    assert (
        tag("a.jsonl", '{"text": "The\\nhot dogs"}', "--format", "inline").stdout == "The hot_dog%1:13:00::\n"
    )


def test_conllu_is_read_by_another_parser(tag):
    text = 'The hot dogs\ttook place... "Geese," qwzx!'
    first, second = conllu.parse(
        tag("a.jsonl", json.dumps({"id": "doc 7", "text": text}), "--format", "conllu").stdout
    )
    assert first.metadata == {"newdoc id": "doc 7", "sent_id": "1-1", "text": "The hot dogs took place..."}
    assert [(token["form"], token["lemma"], token["upos"]) for token in first][1:3] == [
        ("hot dogs", "hot dog", "NOUN"),
        ("took place", "take place", "VERB"),
    ]
    assert second[1]["misc"]["Sense"] == "goose%1:05:00::"
    spaced = [token["form"] + " " * ("SpaceAfter" not in token["misc"]) for token in second]
    assert "".join(spaced).strip() == second.metadata["text"] == '"Geese," qwzx!'
