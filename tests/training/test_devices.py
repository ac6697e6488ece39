import sys
import sysconfig

import numpy as np
import planted
import pytest
import torch
from commands import run

import polyseme
from polyseme.kernels.cpu.steps.skipgram import Embeddings, new_objective
from polyseme.kernels.tables import random_table
from polyseme.training import cpu, workers

# Triton's interpreter is slow, so the CPU does the warm start where there is one.
LINES, OPTIONS = planted.corpus(400), planted.QUICK | {"epochs": 1}


@pytest.fixture
def warm_checkpoint(tmp_path):
    def train(**options):
        def progress(name, done, total):
            if name not in ("reading", "skipgram"):
                raise KeyboardInterrupt

        options |= OPTIONS | {"output": tmp_path / "m", "warm_epochs": 30}
        with pytest.raises(KeyboardInterrupt):
            polyseme.train(LINES, progress=progress, **options)
        return polyseme.train(LINES, device="cuda", resume=True, **options)

    pytest.importorskip("triton")
    return train


@pytest.mark.parametrize("method", ["muse", "cnn-vmssg", "linked"])
def test_a_gpu_goes_on_from_the_cpus_checkpoint_and_recovers_planted_senses(
    method, warm_checkpoint, wordnet, monkeypatch
):
    monkeypatch.setattr(workers, "_POLL_SECONDS", 0.001)
    options = {"inventory": wordnet} if method in ("cnn-vmssg", "linked") else {"split_count": 30}
    model = warm_checkpoint(method=method, **options)
    assert planted.agreement(model) > 0.85 and model.provenance.config["device"] == "cuda"
    assert model.sense_table.counts.sum() == model.vocabulary.counts.sum()


def test_skipgram_learns_topics_on_a_gpu():
    pytest.importorskip("triton")
    model = polyseme.train(
        LINES, "skipgram", device="cuda", **OPTIONS | {"epochs": 2, "workers": 2, "alpha": 0.08}
    )
    nearest = [word for word, _ in model.most_similar("river1")]
    assert sum(word.startswith("river") for word in nearest) >= 7


def test_tag_runs_an_encoder_of_the_sense_space_on_a_gpu(model_file, tmp_path, monkeypatch):
    (path := tmp_path / "a.txt").write_text("We sat on the bank of the river. The bank lent us money.")
    expected = run("tag", "en", path, "--format=inline").stdout
    monkeypatch.setattr("polyseme.encoders.fast.encoder.run_network", None)
    assert run("tag", "en", path, "--format=inline", "--device=cuda").stdout == expected
    assert "leave --device out" in run("tag", model_file, path, "--device=cuda").stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"device": "tpu"}, "cpu or cuda"),
        ({"method": "np-mssg"}, "only on the CPU"),
        ({"method": "muse", "preset": "paper"}, "only on the CPU"),
        ({}, "finds no GPU"),
    ],
)
def test_what_cannot_run_is_refused_before_reading(options, cause, monkeypatch, tmp_path):
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(polyseme.OptionError, match=cause):
        polyseme.train(tmp_path / "missing.txt", **{"device": "cuda"} | options)


@pytest.mark.parametrize(
    ("compiler", "cause"),
    [("absent-cc", "no absent-cc"), (sys.executable, r"Python\.h")],
    ids=["cc", "headers"],
)
def test_what_triton_needs_to_build_its_launcher_is_named(compiler, cause, monkeypatch, tmp_path):
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    monkeypatch.setenv("CC", compiler)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(sysconfig, "get_config_h_filename", lambda: tmp_path / "pyconfig.h")
    with pytest.raises(polyseme.OptionError, match=cause):
        polyseme.train(tmp_path / "missing.txt", device="cuda")


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_a_threads_copies_of_busy_rows_lose_no_update(method, monkeypatch):
    """Taken in turn, steps on copies must add up to the steps on the rows themselves."""
    monkeypatch.setattr(cpu, "MIN_ROWS_WITH_COPIES", 0)
    tokens = np.minimum(np.random.default_rng(0).zipf(1.3, (6, 300)) - 1, 399).astype(np.uint32)
    objective, results = new_objective(5, 5, 0, np.bincount(tokens.ravel()) + 1), []
    for backend in (cpu.CpuBackend(1), cpu.CpuBackend(4)):
        embeddings = Embeddings(random_table(400, 16, 0.3, 1), random_table(400, 16, 0.3, 2))
        step = getattr(backend, method)(embeddings, objective, 0.01)
        for seed, chunk in enumerate(tokens):
            step(chunk, seed, 1.0)
        backend.fetch(embeddings.outputs)
        results.append(embeddings)
    assert backend.live(embeddings.outputs) is not embeddings.outputs
    np.testing.assert_allclose(*results, atol=1e-4)
