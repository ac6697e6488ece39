import json

import conllu
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from polyseme.cli import main, tag_formats
from polyseme.cli.json_tags import JsonTags
from polyseme.model.tags import TagArrays
from polyseme.text.characters import code_points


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
    found = json.loads(tag("a.jsonl", record, "--tags-field", "senses").stdout)
    assert found["tags"] == ["farm"] and found["senses"][0]["text"] == "geese"


def test_json_lines_hold_the_models_tags_however_long_the_line(tag, linked, monkeypatch):
    monkeypatch.setattr(tag_formats, "_TAGS_AT_ONCE", 2)
    text = "Qwzé bank, hot dogs took place"
    found = json.loads(tag("a.txt", text, "--min-probability", "1").stdout)["tags"]
    assert [(each["text"], each["sense"], each.get("reason")) for each in found] == [
        (each.text, each.sense, each.reason) for each in linked.tag(text, min_probability=1)
    ]
    assert len({each.get("reason") for each in found}) == 3


@given(st.text(min_size=1), st.text(), st.integers(0, 20_000), st.floats(0, 1, width=32))
def test_any_tag_is_valid_json(text, sense, start, probability):
    columns = [start], [start + len(text)], [1], np.float32([probability])
    tags = TagArrays([], None, *map(np.array, columns), None)
    written = JsonTags(["other", sense]).write(code_points(" " * start + text), tags, slice(0, 1))
    assert written.isascii() and written.isprintable()
    chance = pytest.approx(probability, abs=6e-7)
    expected = {"start": start, "end": start + len(text), "text": text, "sense": sense, "probability": chance}
    assert json.loads(written[1:]) == expected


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
