"""The epoch loop that every method trains through, on any device and any number of ranks."""

import time
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xxhash
from threadpoolctl import threadpool_limits

from polyseme.errors import DivergenceError
from polyseme.model.provenance import StageReport
from polyseme.support.archive import Arrays
from polyseme.support.progress import Progress
from polyseme.text.corpus.encoding import EncodedCorpus
from polyseme.training import passes
from polyseme.training.backend import Backend, Step
from polyseme.training.checkpoints import Checkpoints, Position
from polyseme.training.ranks import Ranks
from polyseme.training.workers import Jobs

# Healthy weights stay near 1, so a larger one means that training has diverged.
_LARGEST_WEIGHT = 1e3
_ROWS_WATCHED = 64
_WORKERS_FEEDING_A_GPU = 4


@dataclass
class Trainer:
    corpus: EncodedCorpus
    workers: int
    seed: int
    checkpoints: Checkpoints
    progress: Progress
    backend: Backend
    ranks: Ranks = field(default_factory=Ranks)
    reports: list[StageReport] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.chunks = passes.cut_into_chunks(self.corpus.tokens)
        # The last stage's arrays, their number and its position. Held weakly, so that a recipe can free them.
        self._latest: tuple[Mapping[str, Any], int, Position] | None = None

    def seed_for(self, *purpose: object) -> int:
        """A seed that depends only on the run's seed and what it is for, not on threads or resuming."""
        return xxhash.xxh3_64_intdigest(repr((self.seed, purpose)).encode())

    def stage_arrays(self, stage: str, initialise: Callable[[], Arrays]) -> Arrays:
        """Enters a stage, with the checkpoint's arrays if the run was stopped in it, or else new ones."""
        arrays, position = self.checkpoints.restore(stage) or ({}, None)
        position = self.ranks.from_leader(position)
        return self.begin(stage, initialise()) if position is None else self._enter(arrays, position)

    def begin(self, stage: str, arrays: Arrays) -> Arrays:
        return self._enter(arrays, Position(stage, self.reports))

    def _enter(self, arrays: Arrays, position: Position) -> Arrays:
        # Every rank goes on from the leader's arrays, so a sense is the same row with the same key on all.
        arrays = self.ranks.leaders_arrays(arrays)
        self._latest = weakref.WeakValueDictionary(arrays), len(arrays), position
        return arrays

    def run_stage(
        self, arrays: Arrays, step: Step, epochs: int | None, trained: Sequence[str] = ("inputs", "outputs")
    ) -> None:
        """Trains the arrays from `stage_arrays` or `begin`. `trained` names those that `step` changes."""
        assert self._latest
        position, epochs = self._latest[2], epochs or passes.epochs_for(self.corpus.tokens_read)
        try:
            step(self.corpus.tokens[:0], 0, 1.0)  # Compiles before the clock starts.
            # Between exchanges, no rank has all that was learned. The last whole checkpoint must stay.
            with self.saving_on_interrupt() if self.ranks.size == 1 else nullcontext():
                _Stage(self, step, epochs, arrays, [arrays[key] for key in trained], position).run()
        finally:
            self.backend.release()
        speed = epochs * self.corpus.tokens_read / position.seconds
        report = StageReport(position.stage, epochs, position.seconds, speed)
        self.reports = [*position.finished_stages, report]

    def run_jobs(self, name: str, job: Callable[[int], None], total: int) -> None:
        """Runs this rank's share of job(0) to job(total - 1). They must not change the stage's arrays.

        The caller then merges the ranks' results, by `ranks.add_up` or `ranks.gathered`.
        """
        own = range(self.ranks.rank, total, self.ranks.size)
        jobs = Jobs(lambda number: job(own[number]), len(own), self.workers)
        # The workers already fill the cores, so BLAS gets one thread in each.
        with self.saving_on_interrupt(), threadpool_limits(1, "blas"):
            jobs.run(lambda: self.progress(name, 100 * jobs.started // max(len(own), 1), 100))
            self.progress(name, 100, 100)

    @contextmanager
    def saving_on_interrupt(self) -> Iterator[None]:
        """Ctrl-C in this block checkpoints the latest stage, whose arrays the block must keep valid."""
        try:
            yield
        except KeyboardInterrupt:
            if self._latest is not None:
                alive, needed, position = self._latest
                if len(arrays := dict(alive)) == needed:
                    _require_bounded(list(arrays.values()))
                    self.checkpoints.save(arrays, position)
            raise


class _Stage:
    """One stage's passes. Each epoch shuffles the chunks, and the position counts those that are done.

    Ranks take steps round-robin, and synchronise after each round. A single rank has one round, which it
    pauses when a checkpoint is due.
    """

    def __init__(
        self, trainer: Trainer, step: Step, epochs: int, arrays: Arrays, trained: list[Any], at: Position
    ) -> None:
        self._trainer, self._step, self._position = trainer, step, at
        self._arrays, self._trained = arrays, trained
        self._tokens = epochs * trainer.corpus.tokens_read
        random = np.random.default_rng(trainer.seed_for(at.stage, "order"))
        self._order = np.concatenate([random.permutation(len(trainer.chunks)) for _ in range(epochs)])

        ranks, max_tokens, total = trainer.ranks, trainer.backend.tokens_per_step, len(self._order)
        size = passes.chunks_per_step(trainer.chunks, max_tokens, total // ranks.size)
        self._workers = min(trainer.workers, _WORKERS_FEEDING_A_GPU) if max_tokens else trainer.workers
        steps = passes.steps_per_round(total // (size * ranks.size), self._workers)
        chunks_per_round = total if ranks.size == 1 else steps * size * ranks.size
        self._size, self._round = ranks.from_leader((size, chunks_per_round))

    def run(self) -> None:
        trainer, position, total = self._trainer, self._position, len(self._order)
        tables = list(map(trainer.backend.live, self._trained))
        exchange = trainer.ranks.exchange(tables, total // self._round)
        began = time.perf_counter() - position.seconds
        try:
            while position.steps_done < total:
                self._run_round()
                is_saving = trainer.ranks.from_leader(trainer.checkpoints.is_due(self._arrays))
                is_whole = is_saving or position.steps_done == total
                exchange(is_whole)
                self._check(_ROWS_WATCHED)  # Waits for the device, too.
                position.seconds = time.perf_counter() - began
                if is_whole:
                    self._check(None)
                if is_saving:
                    trainer.checkpoints.save(self._arrays, position)
        except KeyboardInterrupt:
            position.seconds = time.perf_counter() - began
            self._check(None)
            raise
        trainer.progress(position.stage, self._tokens, self._tokens)

    def _run_round(self) -> None:
        trainer, position, total = self._trainer, self._position, len(self._order)
        start, stride = position.steps_done, self._size * trainer.ranks.size
        end = min(start + self._round, total)
        firsts = range(start + self._size * trainer.ranks.rank, end, stride)

        def job(number: int) -> None:
            first = firsts[number]
            chunks = [trainer.chunks[chunk] for chunk in self._order[first : min(first + self._size, end)]]
            self._step(passes.joined(chunks), trainer.seed_for(position.stage, first), 1 - first / total)

        def reached() -> int:
            return end if jobs.started == jobs.total else start + jobs.started * stride

        def should_pause() -> bool:
            trainer.progress(position.stage, self._tokens * reached() // total, self._tokens)
            self._check(_ROWS_WATCHED)
            return trainer.ranks.size == 1 and trainer.checkpoints.is_due(self._arrays)

        jobs = Jobs(job, len(firsts), self._workers)
        try:
            jobs.run(should_pause)
        finally:
            position.steps_done = reached()
        trainer.progress(position.stage, self._tokens * position.steps_done // total, self._tokens)

    def _check(self, rows: int | None) -> None:
        """Checks the trained arrays for divergence, or their first rows: frequent words diverge first."""
        for array in self._trained:
            self._trainer.backend.fetch(array, rows)
        _require_bounded([array[:rows] for array in self._trained])


def _require_bounded(arrays: list[Any]) -> None:
    for array in (array for array in arrays if array.dtype == np.float32):
        if not -_LARGEST_WEIGHT < array.min(initial=0) <= array.max(initial=0) < _LARGEST_WEIGHT:  # Or NaN.
            raise DivergenceError("training diverged: the vectors grew without bound; lower --alpha")
