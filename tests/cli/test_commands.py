import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from commands import run, run_json

import polyseme

POLYSEME = [sys.executable, "-m", "polyseme"]
QUICK = ["--vector-size", "32", "--sample", "0", "--workers", "1"]


def test_train_reports_and_info_remembers(corpus_file, tmp_path, lines):
    summary = run_json("train", corpus_file, "-o", tmp_path / "m", "--method", "cbow", "--epochs", 1, *QUICK)
    assert summary["tokens"] == len(" ".join(lines).split()) and summary["tokens_per_second"] > 0
    info = run_json("info", tmp_path / "m")
    assert (info["method"], info["sources"], info["config"]["vector_size"]) == ("cbow", ["corpus.txt"], 32)
    assert "cbow" in run("info", tmp_path / "m").stdout


def test_an_inventory_gives_keys_and_glosses(corpus_file, tmp_path):
    (tmp_path / "d.csv").write_text("lemma;id;gloss\nbank;Ufer;river1 [b]é\x1b\nbank;Geld;money1\n", "cp1252")
    inventory = "--inventory", tmp_path / "d.csv", "--inventory-encoding", "cp1252"
    summary = run_json(
        "train", corpus_file, "-o", tmp_path / "m", *inventory, "--epochs", 1, "--warm-epochs", 3, *QUICK
    )
    assert (summary["method"], summary["config"]["inventory"]) == ("linked", "d.csv")
    assert [sense["id"] for sense in run_json("senses", tmp_path / "m", "bank")] == ["Geld", "Ufer"]
    assert "river1 [b]é\\x1b" in run("senses", tmp_path / "m", "bank").stdout


def test_queries(model, model_file, tmp_path):
    assert [sense["id"] for sense in run_json("senses", model_file, "Bank")] == ["bank#1", "bank#2"]
    assert run_json("senses", model_file, "--topn", 1)[0]["word"] in run("senses", model_file).stdout.split()
    assert "river" in run("senses", model_file, "bank").stdout.splitlines()[2]
    nearest = run_json("similar", model_file, "bank#2", "--topn", 3)
    assert [(near["id"], near["score"]) for near in nearest] == model.most_similar("bank#2", topn=3)
    assert run("export", model_file, "-").stdout.startswith(f"{len(model.sense_table)} 32\n")
    (tmp_path / "pairs").write_text("money1 money2 9\nmoney1 river2 1\n")
    scores = run_json("evaluate", model_file, "pairs", tmp_path / "pairs")["scores"]
    assert scores["globalSim"]["covered"]["value"] == pytest.approx(100)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text\nqwzx\n""\nriver1 bank'),
        ("a.txt", "qwzx\n\nriver1 bank\n"),
        ("a.jsonl", '{"text":"qwzx"}\n{"text":""}\n{"text":"river1\\nbank"}'),
    ],
)
def test_tag_writes_a_line_for_each_line_or_record(model_file, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    unknown, empty, known = (
        json.loads(line)["tags"] for line in run("tag", model_file, tmp_path / name).stdout.splitlines()
    )
    assert (unknown[0]["sense"], unknown[0]["reason"], empty) == (None, "not in the vocabulary", [])
    assert known[1] == {
        "start": 7,
        "end": 11,
        "text": "bank",
        "sense": "bank#2",
        "probability": pytest.approx(1, abs=0.1),
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["senses", "MODEL", "bnak"], "did you mean 'bank'"),
        (["senses"], "Missing argument 'MODEL'"),
        (["info", "missing\n\x1b[31m"], r"missing\n\x1b[31m"),
        (["train", "missing", "-o", "m"], "no such file"),
        (["train", "MODEL", "-o", "m", "--window", "x"], "not a valid integer"),
        (["export", "MODEL", "MODEL"], "would be lost"),
        (["train", "MODEL", "-o", "-"], "cannot go to standard output"),
        (["senses", "MODEL", "bank", "--lines", "3"], "--lines has no effect without --examples"),
    ],
)
def test_a_failure_is_one_line(model_file, arguments, message):
    result = run(*(model_file if argument == "MODEL" else argument for argument in arguments))
    assert result.exit_code and message in result.stderr and result.stderr.count("\n") == 1


def test_tag_keeps_the_records_before_a_bad_one(model_file, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "bank"}\n{oops')
    result = run("tag", model_file, tmp_path / "a.jsonl")
    assert (result.exit_code, result.stdout.count("\n")) == (1, 1) and "line 2" in result.stderr


def test_words_stay_text_in_the_terminal(model_of, tmp_path):
    model_of({"a": [[1, 0]], "[bold]": [[1, 1]], "\x1b[2j": [[0, 1]], ":smile:": [[2, 1]]}).save(
        tmp_path / "m"
    )
    for command in ("senses", "similar"):
        printed = run(command, tmp_path / "m", "a").stdout
        assert all(word in printed for word in ("[bold]", r"\x1b[2j", ":smile:"))


@pytest.mark.parametrize(
    ("arguments", "unwanted"), [(["--help"], "numpy"), (["senses", "MODEL", "bank"], "numba")]
)
def test_quick_commands_import_nothing_heavy(model_file, arguments, unwanted):
    arguments = [str(model_file) if argument == "MODEL" else argument for argument in arguments]
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *POLYSEME[1:], *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    assert " click\n" in result.stderr and f" {unwanted}\n" not in result.stderr


def test_standard_input_and_any_hash_seed_give_the_same_model(corpus_file, induced, tmp_path):
    for hash_seed in "12":
        command = [
            *POLYSEME,
            "train",
            "-",
            "-o",
            tmp_path / "m",
            "--epochs",
            "2",
            "--warm-epochs",
            "3",
            *QUICK,
        ]
        subprocess.run(
            command,
            input=corpus_file.read_bytes(),
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
            check=True,
        )
        assert np.array_equal(polyseme.load(tmp_path / "m").sense_table.vectors, induced.sense_table.vectors)


def test_tag_does_not_read_its_own_output(model_file, tmp_path):
    (tmp_path / "a.txt").write_text("bank\n" * 50_000)
    with (tmp_path / "b.txt").open("w") as output:
        command = [*POLYSEME, "tag", model_file, tmp_path, tmp_path / "a.txt", "--format=inline"]
        subprocess.run(command, stdout=output, check=True, timeout=100)
    assert (tmp_path / "b.txt").read_text().count("\n") == 100_000


def test_a_closed_pipe_is_quiet(model_file, corpus_file):
    with subprocess.Popen(
        [*POLYSEME, "tag", model_file, corpus_file], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().startswith(b'{"tags"')
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_run_survives_a_kill_and_then_ctrl_c(corpus_file, tmp_path):
    options = [corpus_file, "--method", "skipgram", "--epochs", "250", *QUICK, "--resume", "-o"]
    checkpoint = tmp_path / "m.checkpoint"
    with subprocess.Popen([*POLYSEME, "train", *options, tmp_path / "m"]) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "m").exists()
    with subprocess.Popen(
        [*POLYSEME, "train", *options, tmp_path / "m"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background shell ignores it.
    ) as process:
        next(line for line in process.stderr if line.startswith("skipgram"))
        process.send_signal(signal.SIGINT)
        assert "repeat the command with --resume" in process.stderr.read()
    assert process.returncode == 130
    for name in ("m", "unbroken"):
        run("train", *options, tmp_path / name)
    assert np.array_equal(
        polyseme.load(tmp_path / "m").word_vectors, polyseme.load(tmp_path / "unbroken").word_vectors
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "unbroken"]


def test_the_demo_tells_trade_from_thrift():
    shown = run_json("demo")
    river, money = (tag["sense"] for text in shown["en"] for tag in text["tags"] if tag["text"] == "bank")
    assert river and money and river != money
    trade, thrift = (sentence["tags"][0]["sense"] for sentence in shown["sentences"])
    assert trade and thrift and trade != thrift
