"""`tag` writes a record for each line, whatever the passages that it reads."""

import json
import re
import subprocess
import sys
import tracemalloc

import prose
import pytest
from commands import run

from polyseme.text.corpus import passages

PARAGRAPHS = prose.paragraphs(20)


@pytest.fixture
def linked_file(linked, tmp_path):
    linked.save(tmp_path / "linked.polyseme")
    return tmp_path / "linked.polyseme"


def records(*arguments):
    return list(map(json.loads, run("tag", *arguments).stdout.splitlines()))


def test_wrapped_lines_get_their_paragraphs_tags_at_their_own_offsets(induced, induced_file, tmp_path):
    text = prose.hyphenated(prose.wrapped(PARAGRAPHS, subsequent_indent=""))
    (tmp_path / "a.txt").write_text(text)
    found = list(zip(text.splitlines(), records(induced_file, tmp_path / "a.txt"), strict=True))
    assert all(
        line[tag["start"] : tag["end"]] == tag["text"] for line, record in found for tag in record["tags"]
    )
    tags = [tag for _, record in found for tag in record["tags"]]
    expected = [tag for tags in induced.tag_many(PARAGRAPHS) for tag in tags]
    whole = [tag for tag in tags if not tag.get("continues")]
    assert len(whole) < len(tags) and [tag["sense"] for tag in whole] == [tag.sense for tag in expected]
    assert [tag["probability"] for tag in whole] == pytest.approx(
        [tag.probability for tag in expected], abs=1e-5
    )


def test_a_wrapped_phrase_is_on_both_lines(linked_file, tmp_path):
    (tmp_path / "a.txt").write_text("We went out and bought the hot \n  dogs from a stand.\n")
    first, second = (record["tags"] for record in records(linked_file, tmp_path / "a.txt"))
    assert (first[-1]["text"], second[0]["text"], second[0]["continues"]) == ("hot", "dogs", True)
    assert first[-1]["sense"] == second[0]["sense"] == "hot_dog%1:13:00::"
    inline = run("tag", linked_file, tmp_path / "a.txt", "--format", "inline").stdout
    assert inline.count("hot_dog%") == 1 and inline.count("\n") == 2 and "dogs" not in inline


def test_messages_are_tagged_apart(induced, induced_file, corpus_file, lines):
    found = [[tag["sense"] for tag in record["tags"]] for record in records(induced_file, corpus_file)]
    assert found == [[tag.sense for tag in tags] for tags in induced.tag_many(lines)]


def test_records_from_a_folder_name_their_files_and_lines(induced_file, tmp_path):
    (tmp_path / "a.txt").write_text("bank\n\nriver1\n")
    (tmp_path / "b.jsonl").write_text('\n{"text": "bank", "file": "mine"}\n')
    found = [
        {name: record[name] for name in record if name != "tags"}
        for record in records(induced_file, tmp_path)
    ]
    assert found == [
        *({"file": "a.txt", "line": line} for line in (1, 2, 3)),
        {"text": "bank", "file": "mine", "source_file": "b.jsonl", "line": 2},
    ]
    assert "# file = a.txt\n# line = 3\n" in run("tag", induced_file, tmp_path, "--format", "conllu").stdout


@pytest.mark.parametrize("format", ["jsonl", "inline", "conllu"])
@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
def test_a_long_line_is_written_as_if_it_were_held_whole(induced_file, tmp_path, monkeypatch, format, name):
    texts = ["bank", " ".join(prose.paragraphs(150)), "river1 bank"]
    (tmp_path / name).write_text(
        "\n".join(texts if name == "a.txt" else (json.dumps({"text": text}) for text in texts))
    )
    command = "tag", induced_file, tmp_path / name, "--format", format

    def written():
        """Without the probabilities, whose last digits depend on how far the context was summed."""
        return re.sub(r"[01]\.\d+", "", run(*command).stdout).split("\n")

    whole = written()
    monkeypatch.setattr(passages, "LONGEST_PASSAGE", 5000)
    monkeypatch.setattr(passages, "MARGIN", 3000)
    assert written() == whole


def test_a_huge_line_is_tagged_in_bounded_memory(induced_file, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("river1 bank " * 2_000_000)
    sizes = []
    monkeypatch.setattr(
        sys.modules["polyseme.cli.commands.tag"], "_show", lambda piece: sizes.append(piece.count(b"bank#"))
    )
    tracemalloc.start()
    run("tag", induced_file, tmp_path / "a.txt", "--workers=2")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sum(sizes) == 2_000_000 and peak < 200e6  # Held whole, it would take 1 GB.


@pytest.mark.parametrize("format", ["text", "jsonl"])
def test_a_slow_pipe_is_answered_a_line_at_a_time(induced_file, format):
    command = [sys.executable, "-m", "polyseme", "tag", induced_file, "--input-format", format]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for text in "river1 bank", "money1 bank", "bank":
            print(text if format == "text" else json.dumps({"text": text}), file=process.stdin, flush=True)
            assert [tag["text"] for tag in json.loads(process.stdout.readline())["tags"]] == text.split()
    assert process.returncode == 0


def test_conllu_has_no_two_spaces_in_a_phrase(linked_file, tmp_path):
    (tmp_path / "a.txt").write_text("the hot \t dogs\n")
    written = run("tag", linked_file, tmp_path / "a.txt", "--format", "conllu").stdout
    assert "# text = the hot dogs\n" in written and "\thot dogs\t" in written and "TokenRange=4:14" in written
