import threading

import numpy as np
import planted
import pytest

import polyseme
from polyseme.support.progress import silent
from polyseme.text.corpus.encoding import encode
from polyseme.text.corpus.reading import Corpus
from polyseme.text.tokenizer import Tokenizer
from polyseme.training import workers
from polyseme.training.checkpoints import Checkpoints
from polyseme.training.cpu import CpuBackend
from polyseme.training.loop import Trainer

OPTIONS = planted.QUICK | {"warm_epochs": 3, "method": "muse"}


@pytest.fixture
def interrupt(lines, tmp_path, monkeypatch):
    """Presses Ctrl-C part of the way through a stage, and returns the output's path."""
    monkeypatch.setattr(workers, "_POLL_SECONDS", 0.001)

    def run(stage, share=0.3, **options):
        def progress(name, done, total):
            if name == stage and done > share * total:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            polyseme.train(lines, output=tmp_path / "m", progress=progress, **OPTIONS | options)
        assert [path.name for path in tmp_path.iterdir()] == ["m.checkpoint"]
        return tmp_path / "m"

    return run


def resume(lines, output, **options):
    """The finished model, and the first report of progress after reading."""
    steps = []
    resumed = polyseme.train(
        lines, output=output, resume=True, progress=lambda *step: steps.append(step), **OPTIONS | options
    )
    return resumed, next(step for step in steps if step[0] != "reading")


@pytest.mark.parametrize("stage", ["skipgram", "muse"])
def test_a_resumed_run_equals_an_unbroken_one(interrupt, lines, model, stage):
    output = interrupt(stage)
    resumed, (name, done, total) = resume(lines, output)
    assert name == stage and done > 0.3 * total
    assert np.array_equal(resumed.sense_table.vectors, model.sense_table.vectors)
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.parametrize("work", ["clustering", "counting senses"])
def test_ctrl_c_between_stages_keeps_the_finished_one(interrupt, lines, model, work):
    resumed, (_, done, total) = resume(lines, interrupt(work))
    assert done == total
    assert np.array_equal(resumed.sense_table.vectors, model.sense_table.vectors)
    assert [stage.name for stage in resumed.provenance.stages] == ["skipgram", "muse"]


def test_a_checkpoint_is_neither_overwritten_nor_misapplied(interrupt, lines):
    output = interrupt("skipgram")
    with pytest.raises(polyseme.OptionError, match="--resume"):
        polyseme.train(lines, output=output, **OPTIONS)
    with pytest.raises(polyseme.OptionError, match="window was 5"):
        polyseme.train(lines, output=output, resume=True, window=2, **OPTIONS)
    with pytest.raises(polyseme.OptionError, match="corpus was"):
        polyseme.train(lines[1:], output=output, resume=True, **OPTIONS)
    assert "bank" in polyseme.train(lines, output=output, resume=True, **OPTIONS | {"workers": 2})


@pytest.mark.parametrize("line_length", [3, 1000, 60_000])
def test_every_token_is_trained_each_epoch_with_all_workers_busy(line_length):
    corpus = encode(Corpus(["a b c " * (line_length // 3)] * (60_000 // line_length)), Tokenizer(), 1)
    together, met, sizes = threading.Barrier(4, timeout=30), set(), []

    def step(tokens, seed, remaining):
        if len(tokens) and threading.get_ident() not in met:
            met.add(threading.get_ident())
            together.wait()
        sizes.append(len(tokens))

    trainer = Trainer(corpus, 4, 1, Checkpoints(None, False), silent, CpuBackend(4))
    trainer.run_stage(trainer.begin("test", {}), step, 2, trained=())
    assert sum(sizes) == 2 * len(corpus.tokens)
    assert max(sizes) <= 2000


@pytest.mark.parametrize("stage", ["gloss cnn", "vmssg"])
def test_cnn_vmssg_resumes_too(interrupt, lines, wordnet, vmssg, stage):
    output = interrupt(stage, 0 if stage == "gloss cnn" else 0.3, method="cnn-vmssg", inventory=wordnet)
    (output.parent / "other.tsv").write_text("bank\t1\tmoney1\n")
    with pytest.raises(polyseme.OptionError, match="inventory was WordNet"):
        resume(lines, output, method="cnn-vmssg", inventory=output.parent / "other.tsv")
    resumed, (name, done, total) = resume(lines, output, method="cnn-vmssg", inventory=wordnet)
    assert done > 0.3 * total and name == ("vmssg" if stage == "vmssg" else "skipgram")
    assert np.array_equal(resumed.sense_table.vectors, vmssg.sense_table.vectors)
    assert [stage.name for stage in resumed.provenance.stages] == ["skipgram", "gloss cnn", "vmssg"]


@pytest.mark.parametrize(
    ("method", "stage"),
    [
        ("induced", "splitting words"),
        ("induced", "induced"),
        ("linked", "self-training 2"),
        ("linked", "linked"),
    ],
)
def test_the_default_methods_resume_too(interrupt, lines, wordnet, request, method, stage):
    options = {"method": method, "inventory": wordnet if method == "linked" else None}
    resumed, (_, done, total) = resume(lines, interrupt(stage, **options), **options)
    unbroken = request.getfixturevalue(method)
    assert done > 0.3 * total
    assert np.array_equal(resumed.sense_vectors, unbroken.sense_vectors)
    assert resumed.tag(lines[0] + " bank") == unbroken.tag(lines[0] + " bank")
