import json
import random
from pathlib import Path

import planted
import prose
import pytest
from commands import run, run_json

import polyseme
from polyseme import InputError
from polyseme.text.corpus import index_file, passages, postings
from polyseme.text.corpus.encoding import encode
from polyseme.text.corpus.index import Index
from polyseme.text.corpus.reading import Corpus
from polyseme.text.tokenizer import Tokenizer

FIXTURE = Path(__file__).parents[2] / "fixtures/index-1/tiny.corpus"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "texts"
    folder.mkdir()
    (folder / "1850-book.txt").write_text(prose.hyphenated(prose.wrapped(prose.paragraphs())))
    (folder / "1900-copy.txt").write_text("\n\n".join(prose.paragraphs()[:9] + prose.paragraphs(30, 1)))
    records = [
        *planted.dated_records(50),
        {"text": "é\ud800 Banks, hot_dog, hot dogs", "by": {"a": [1, None]}},
    ]
    (folder / "1950-letters.jsonl").write_text("\n".join(map(json.dumps, records)))
    return folder


@pytest.fixture
def indexed(folder, monkeypatch):
    monkeypatch.setattr(passages, "BLOCK_SIZE", 1000)
    monkeypatch.setattr(postings, "TOKENS_PER_SEGMENT", 2000)
    monkeypatch.setattr(postings, "_POSTINGS_PER_FRAME", 50)
    monkeypatch.setattr(index_file, "_PAGE_SIZE", 500)
    run("index", folder, "-o", folder / "all.corpus")
    return folder / "all.corpus"


def test_an_index_gives_what_its_sources_do(folder, indexed, induced_file):
    assert len({encode(Corpus(source), Tokenizer(), 1).fingerprint for source in (folder, indexed)}) == 1
    for command in ["senses", induced_file, "bank", "--examples"], ["change", induced_file, "--by=file"]:
        assert run_json(*command, indexed) == run_json(*command, folder)
    tagged = [
        list(map(json.loads, run("tag", induced_file, source).stdout.splitlines()))
        for source in (folder, indexed)
    ]
    assert tagged[0] == tagged[1] and tagged[0][-1]["by"] == {"a": [1, None]}


def test_a_look_up_finds_exactly_the_passages_with_the_words(indexed):
    index = Index(Corpus(indexed))
    texts = [passage.text for block in index.blocks() for passage in block if passage.fields]
    for words in ["bank"], ["river7"], ["money3", "the"], ["qwzx"]:
        found = [
            passage.text
            for block in index.blocks_with([" ".join(words).upper()])
            for passage in block
            if passage.fields
        ]
        assert found == [text for text in texts if set(words) <= set(text.replace(".", "").split())]
    assert index.counts(["Hot", "qwzx"]).tolist() == [1, 0]


def test_a_lemmas_forms_and_phrases_are_all_looked_up(indexed, linked):
    assert sum(found.uses for found in polyseme.concordance(linked, indexed, "hot dog").values()) == 2
    assert (
        sum(
            found.uses
            for found in polyseme.concordance(linked, ["geese", "a goose", ["Geese"]], "goose").values()
        )
        == 3
    )


def test_the_summary_and_the_size(corpus_file, lines, tmp_path):
    summary = run_json("index", corpus_file, "-o", tmp_path / "a.corpus")
    assert (summary["documents"], summary["tokens"]) == (len(lines), len(" ".join(lines).split()))
    assert summary["bytes"] < 1.6 * corpus_file.stat().st_size


def test_any_damage_is_found(indexed):
    whole, draw = indexed.read_bytes(), random.Random(0)
    for at in [20, len(whole) - 1, len(whole) - 20, *(draw.randrange(18, len(whole)) for _ in range(50))]:
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]:
            indexed.write_bytes(damaged)
            with pytest.raises(InputError, match=r"all\.corpus (is damaged|has index format)"):
                list(Corpus(indexed).blocks())


def test_a_failure_leaves_the_earlier_index(folder, indexed):
    whole = indexed.read_bytes()
    (folder / "z.jsonl").write_text("{")
    assert "z.jsonl" in run("index", folder, "-o", indexed).stderr and indexed.read_bytes() == whole


def test_no_other_file_is_written_over(folder, indexed, tmp_path):
    (tmp_path / "notes.corpus").write_text("my notes")
    for source, output in (
        (folder, folder / "1850-book.txt"),
        (folder, tmp_path / "notes.corpus"),
        (indexed, indexed),
    ):
        before = output.read_bytes()
        assert "would be lost" in run("index", source, "-o", output).stderr and output.read_bytes() == before
    assert run("index", folder, "-o", indexed).exit_code == 0


def test_format_1_opens_whole():
    index = Index(Corpus(FIXTURE))
    found = [
        (passage.where(), passage.text, passage.value("year"), passage.repeats)
        for block in index.blocks_with(["bank"])
        for passage in block
    ]
    assert found == [
        ("a.txt, line 1", "The bank of the river was high and\nsteep, so we sat down on it.", "", ()),
        (
            "b.jsonl, line 1",
            "The bank of the river was high and steep, so we sat down on it. A bank.",
            "1850",
            (0, 62),
        ),
    ]
