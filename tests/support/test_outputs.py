"""No command writes over one of its inputs, or over a file that is not its own kind of output."""

import gzip
import json
import shutil
import subprocess
import sys

import planted
import pytest
from commands import run

import polyseme
from polyseme import OutputError

CHANGE = "change MODEL records.jsonl --by year -o"
COMMANDS = {
    "ids.csv": "align MODEL MODEL -o",
    "ids.csv.gz": "align MODEL MODEL -o",
    "ids.json": "align MODEL MODEL -o",
    "new.edits": "align MODEL MODEL --edits old.edits -o",
    "new.txt": "align MODEL MODEL --edits old.edits -o",
    "change.csv": CHANGE,
    "change.json": CHANGE,
    "change.svg": CHANGE,
    "curated.polyseme": "curate MODEL old.edits -o",
    "curated.gz": "curate MODEL old.edits -o",
    "trained.polyseme": "train records.jsonl --method cbow --epochs 1 --vector-size 8 --workers 1 -o",
    "vectors.txt": "export MODEL",
    "vectors.bin": "export MODEL",
}
USERS_FILES = [
    b"my notes\n",
    b"# To do\ndrop the kids at school\n",
    b"1990 12\n1991 14\n",
    b"old,new,similarity,mutual,my verdict\nbank#1,bank#2,0.9,True,wrong\n",
    b'{"groups": ["mine"], "matches": [], "format":"polyseme model"}\n',
    b'<svg xmlns="http://www.w3.org/2000/svg" width="700"></svg>\n',
    gzip.compress(b"cut short" * 99)[:20],
]
# The starts of files as 0.1.0 wrote them.
EARLIER_OUTPUTS = {
    "ids.csv": "\ufeffold,new,similarity,mutual\r\nbank#1,bank#1,1,True\r\n",
    "ids.json": '{"matches": [{"old": "a#1", "new": null, "similarity": null, "mutual": false}]',
    "new.edits": "# check: the new model lacks the word of mole#2: drop mole#2\n",
    "change.csv": "\ufeffword,change,control,p,flagged,uses,documents,"
    "sense,group,sense_uses,share,low,high\r\n",
    "change.json": '{"groups": ["1900", "1910"], "records_left_out": 0, "words_ranked": 1',
    "change.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="700" height="320" viewBox="0 0 700 320" '
    'font-family="sans-serif" color="#222">\n',
    "vectors.txt": "2 2\na#1 0.5 -1e-9\nb#1 1.0 2.0\n",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, induced_file):
    monkeypatch.chdir(tmp_path)
    shutil.copy(induced_file, "MODEL")
    (tmp_path / "old.edits").write_text("# Mine.\nname bank#1 money\n")
    (tmp_path / "records.jsonl").write_text("\n".join(map(json.dumps, planted.dated_records())))
    return tmp_path


@pytest.mark.parametrize(("name", "command"), [*COMMANDS.items(), ("demo.polyseme", "demo -o")])
def test_a_users_file_is_never_replaced(folder, name, command):
    for content in USERS_FILES:
        (folder / name).write_bytes(content)
        assert "would be lost" in run(*command.split(), name).stderr
        assert (folder / name).read_bytes() == content


@pytest.mark.parametrize(("name", "command"), COMMANDS.items())
def test_an_empty_file_and_an_earlier_output_are_replaced(folder, name, command):
    (folder / name).touch()
    for _ in range(2):
        inode = (folder / name).stat().st_ino
        assert run(*command.split(), name).exit_code == 0
        assert (folder / name).stat().st_ino != inode


@pytest.mark.parametrize(("name", "content"), EARLIER_OUTPUTS.items())
def test_so_is_an_output_of_the_first_release(folder, name, content):
    (folder / name).write_bytes(content.encode())
    assert run(*COMMANDS[name].split(), name).exit_code == 0
    assert (folder / name).read_bytes() != content.encode()


def test_one_commands_output_is_safe_from_another():
    run(*COMMANDS["ids.csv"].split(), "ids.csv")
    assert "is not a change report" in run(*CHANGE.split(), "ids.csv").stderr


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
@pytest.mark.parametrize(("name", "source"), [("curated.polyseme", "MODEL"), ("new.edits", "old.edits")])
def test_an_input_is_known_under_another_name(folder, link, name, source):
    getattr(folder / name, link)(folder / source)
    assert f"is read as input ({source})" in run(*COMMANDS[name].split(), name).stderr


def test_so_is_one_in_a_corpus_folder(folder):
    run(*CHANGE.split(), "change.csv")
    (folder / "corpus").mkdir()
    (folder / "corpus" / "linked.csv").symlink_to(folder / "change.csv")
    assert "is read as input" in run("change", "MODEL", "corpus", "--by", "group", "-o", "change.csv").stderr


def test_so_is_one_on_standard_input(folder):
    command = [sys.executable, "-m", "polyseme", "align", "MODEL", "MODEL", "--edits", "-", "-o", "old.edits"]
    with (folder / "old.edits").open() as edits:
        assert b"(standard input)" in subprocess.run(command, stdin=edits, capture_output=True).stderr


def test_python_calls_are_as_careful(folder, induced):
    report = polyseme.measure_change(induced, "records.jsonl", by="year").report()
    calls = {
        "x.polyseme": induced.save,
        "x.csv": report.write,
        "vectors.tsv": lambda _: induced.export(folder, "projector"),
        "y.checkpoint": lambda _: polyseme.train(iter([None]), output="y"),
    }
    for name, call in calls.items():
        (folder / name).write_text("my notes\n")
        with pytest.raises(OutputError, match="would be lost"):
            call(name)
        assert (folder / name).read_text() == "my notes\n"
