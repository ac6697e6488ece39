"""Trains or resumes one system, sharing its first stage with the others that have the same one."""

import pickle
import time
from pathlib import Path
from typing import Any
from unittest import mock

import msgspec
import numpy as np
import xxhash
from comparisons import COMPARISONS

import polyseme
from papers.results import Result
from polyseme.kernels.tables import take_rows
from polyseme.methods import catalogue
from polyseme.methods.config import Config
from polyseme.methods.word2vec import recipe as word2vec
from polyseme.support.outputs import replacing
from polyseme.training.checkpoints import Checkpoints, checkpoint_path

_NOT_PART_OF_A_STAGE = ("workers", "min_count")


def train(result: Result, corpus: list[Path], **options: Any) -> None:
    """Saves the model, and records the processor seconds that it would have cost unshared and unbroken."""
    path, run_stage, save = result.model_path, word2vec._run, Checkpoints.save
    earlier = result.facts.get("checkpoint_seconds", 0) if checkpoint_path(path).exists() else 0
    result.facts.clear()
    began, borrowed = time.process_time(), []

    def spent() -> float:
        return time.process_time() - began + (earlier or sum(borrowed))

    def save_and_record(checkpoints, arrays, position):
        save(checkpoints, arrays, position)
        result.record("checkpoint_seconds", spent())

    def run_once(name, step, trainer, config, start):
        settings = [
            getattr(config, field) for field in Config.__struct_fields__ if field not in _NOT_PART_OF_A_STAGE
        ]
        file = path.with_name(f"{name}-{xxhash.xxh32_hexdigest(msgspec.json.encode(settings))}.stage")
        began = time.process_time()
        if file.exists():
            arrays, report, seconds = pickle.loads(file.read_bytes())
            trainer.reports = [*trainer.reports, report]
            arrays = {key: take_rows(table, np.arange(len(table))) for key, table in arrays.items()}
        else:
            # Other systems are charged this stage's time, so it runs in one piece.
            with mock.patch.object(trainer, "checkpoints", Checkpoints(None, resume=False)):
                arrays = run_stage(name, step, trainer, config, start)
            seconds = time.process_time() - began
            with replacing(file) as draft:
                draft.write_bytes(pickle.dumps((arrays, trainer.reports[-1], seconds)))
        borrowed.append(seconds - (time.process_time() - began))
        return arrays

    with (
        mock.patch.object(word2vec, "_run", run_once),
        mock.patch.object(Checkpoints, "save", save_and_record),
        mock.patch.dict(catalogue.METHODS, COMPARISONS),
    ):
        polyseme.train(corpus, output=path, resume=True, **options | result.system.options)
    result.record("cpu_seconds", spent())
