"""Real gloo processes on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import planted
import pytest
import torch

import polyseme
from polyseme.cli.commands.demo import speeches_folder
from polyseme.training.exchange import SharedTable

LOOPBACK = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1], "OMP_NUM_THREADS": "1"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


@pytest.fixture
def run_ranks(tmp_path, corpus_file):
    """Each rank has files of its own, as on two machines. Returns their exit codes, outputs and errors."""

    def run(*dies_in, **options):
        options = json.dumps(planted.QUICK | {"warm_epochs": 3} | options, default=str)
        command = [sys.executable, Path(__file__).with_name("rank.py"), tmp_path, options, *dies_in]
        job = LOOPBACK | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port(), "WORLD_SIZE": "2"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        ranks = [subprocess.Popen(command, env=job | {"RANK": rank}, **pipes) for rank in "01"]
        try:
            return [(*rank.communicate(timeout=240), rank.returncode) for rank in ranks]
        finally:
            for rank in ranks:
                rank.kill()

    for rank in "01":
        shutil.copy(corpus_file, tmp_path / f"corpus-{rank}.txt")
    return run


def assert_one_good_model(folder):
    model = polyseme.load(folder / "model-0")
    assert [path.name for path in folder.glob("model*")] == ["model-0"]
    assert np.array_equal(np.load(folder / "senses-1.npy"), model.sense_vectors)
    assert planted.agreement(model) > 0.9 and model.provenance.config["ranks"] == 2


@pytest.mark.parametrize("method", ["muse", "cnn-vmssg", "linked"])
def test_all_ranks_end_with_the_same_senses(run_ranks, tmp_path, wordnet, method):
    options = {
        "muse": {},
        "linked": {"inventory": wordnet},
        "cnn-vmssg": {"inventory": wordnet, "composer": "average"},
    }
    results = run_ranks(method=method, **options[method])
    assert [code for *_, code in results] == [0, 0], results
    assert_one_good_model(tmp_path)


def test_ranks_divide_the_sample_of_the_sense_space(run_ranks, tmp_path):
    speeches = sorted(speeches_folder().iterdir())[-9:]
    for rank in "01":
        (tmp_path / f"corpus-{rank}.txt").write_bytes(b"\n".join(path.read_bytes() for path in speeches))
    results = run_ranks(epochs=1, warm_epochs=1)
    assert [code for *_, code in results] == [0, 0], results
    shared = polyseme.load(tmp_path / "model-0")
    alone = polyseme.train(tmp_path / "corpus-0.txt", **planted.QUICK | {"epochs": 1, "warm_epochs": 1})
    assert shared.encoder.name == "fast" and len(shared.parts.selector.keys) > 10
    assert shared.sense_ids == alone.sense_ids
    np.testing.assert_allclose(shared.parts.selector.keys, alone.parts.selector.keys, atol=1e-4)


def test_a_killed_job_resumes(run_ranks, tmp_path):
    (_, error, _), _ = run_ranks("induced", epochs=10)
    assert "another rank stopped" in error and (tmp_path / "model-0.checkpoint").exists()
    for output, error, _ in run_ranks(epochs=10):
        stage, share = json.loads(output or error)
        assert stage == "induced" and share > 0.2
    assert_one_good_model(tmp_path)


def test_ranks_must_have_the_same_corpus(run_ranks, tmp_path, lines):
    (tmp_path / "corpus-1.txt").write_text("\n".join(lines[1:]))
    (*_, code), (_, error, _) = run_ranks()
    assert code and "rank 1 has another corpus" in error and not list(tmp_path.glob("model*"))


def test_torchrun_shares_the_command(corpus_file, tmp_path):
    launch = [
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_port()}",
    ]
    train = [
        "polyseme",
        "train",
        corpus_file,
        "-o",
        tmp_path / "m",
        "--method=mssg",
        "--vector-size=32",
        "--sample=0",
    ]
    command = [sys.executable, "-m", *launch, "-m", *train, "--epochs=2", "--warm-epochs=3", "--json"]
    assert json.loads(subprocess.check_output(command, env=LOOPBACK, timeout=240))["config"]["ranks"] == 2
    assert planted.agreement(polyseme.load(tmp_path / "m")) > 0.9


def test_without_torchrun_it_is_an_error(lines):
    with pytest.raises(polyseme.OptionError, match="torchrun"):
        polyseme.train(lines, distributed=True)


def test_only_changed_rows_are_sent_and_equal_changes_do_not_pile_up():
    sent = []

    def as_if_four_ranks_agreed(tensor):
        sent.append(tensor.shape)
        tensor *= 4

    table = torch.zeros(10, 3)
    shared = SharedTable(table, 1, 4, as_if_four_ranks_agreed)
    table[2] += 1
    shared.exchange(everything=True)
    assert sent == [(2, 10), (1, 3)] and table.sum(1).tolist() == pytest.approx([0, 0, 4.5] + [0] * 7)
