"""Trains one system, sharing its first stage with the others that have the same one."""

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
from papers.systems import System
from polyseme.kernels.tables import take_rows
from polyseme.methods import catalogue
from polyseme.methods.config import Config
from polyseme.methods.word2vec import recipe as word2vec
from polyseme.support.outputs import replacing

_NOT_PART_OF_A_STAGE = ("workers", "min_count")


def train(system: System, corpus: list[Path], inventory: Path, path: Path, **options: Any) -> float:
    """Saves the model, and returns the processor seconds that it would have cost with nothing shared."""
    run_stage, borrowed = word2vec._run, []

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
            arrays = run_stage(name, step, trainer, config, start)
            seconds = time.process_time() - began
            with replacing(file) as draft:
                draft.write_bytes(pickle.dumps((arrays, trainer.reports[-1], seconds)))
        borrowed.append(seconds - (time.process_time() - began))
        return arrays

    began = time.process_time()
    with mock.patch.object(word2vec, "_run", run_once), mock.patch.dict(catalogue.METHODS, COMPARISONS):
        model = polyseme.train(
            corpus, inventory=inventory if system.reads else None, **options | system.options
        )
    model.save(path)
    return time.process_time() - began + sum(borrowed)
