"""The epoch loop that every method trains through."""

import itertools
import math
import time
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xxhash
from threadpoolctl import threadpool_limits

from polyseme.errors import DivergenceError
from polyseme.kernels.tables import Tokens
from polyseme.model.archive import Arrays
from polyseme.model.provenance import StageReport
from polyseme.progress import Progress
from polyseme.text.corpus import Corpus
from polyseme.text.marks import STARTS_DOCUMENT
from polyseme.training.checkpoints import Checkpoints, Position
from polyseme.training.workers import Jobs

# Called with a chunk of the corpus, a seed, and the part of the stage that is still to come, from 1 to 0.
Step = Callable[[Tokens, int, float], None]

_SHORTEST_CHUNK, _LONGEST_CHUNK, _CHUNKS_WANTED = 1_000, 50_000, 200
# A small corpus needs many passes, and can afford them.
_TOKENS_WANTED, _FEWEST_EPOCHS, _MOST_EPOCHS = 10_000_000, 3, 30
# Healthy weights stay near 1.
_LARGEST_WEIGHT = 1e3
_ROWS_WATCHED = 64


@dataclass
class Trainer:
    corpus: Corpus
    workers: int
    seed: int
    checkpoints: Checkpoints
    progress: Progress
    reports: list[StageReport] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.chunks = _cut_into_chunks(self.corpus.tokens)
        # The last stage's arrays, their number and its position. Held weakly, so that a recipe can free them.
        self._latest: tuple[Mapping[str, Any], int, Position] | None = None

    def seed_for(self, *purpose: object) -> int:
        """A seed that depends only on the run's seed and what it is for, not on threads or resuming."""
        return xxhash.xxh3_64_intdigest(repr((self.seed, purpose)).encode())

    def run_stage(
        self, name: str, epochs: int | None, start: Callable[[], Arrays], prepare: Callable[[Arrays], Step]
    ) -> Arrays:
        """Trains the arrays that `start` makes, or those of a checkpoint, and returns them.

        `start` may run earlier stages. A run that resumes in this stage skips them with it.
        """
        epochs = epochs or epochs_for(self.corpus.tokens_read)
        arrays, position = self.checkpoints.restore(name) or (start(), Position(name, self.reports))
        self._latest = weakref.WeakValueDictionary(arrays), len(arrays), position
        step = prepare(arrays)
        step(self.corpus.tokens[:0], 0, 1.0)  # Compiles before the clock starts.
        random = np.random.default_rng(self.seed_for(name, "order"))
        order = np.concatenate([random.permutation(len(self.chunks)) for _ in range(epochs)])

        def job(number: int) -> None:
            step(self.chunks[order[number]], self.seed_for(name, number), 1 - number / len(order))

        tokens = epochs * self.corpus.tokens_read
        with self.saving_on_interrupt():
            self._supervise(
                Jobs(job, len(order), self.workers, position.steps_done), arrays, position, tokens
            )
        report = StageReport(name, epochs, position.seconds, tokens / position.seconds)
        self.reports = [*position.finished_stages, report]
        return arrays

    def _supervise(self, jobs: Jobs, arrays: Arrays, position: Position, tokens: int) -> None:
        def should_pause() -> bool:
            self.progress(position.stage, tokens * jobs.started // jobs.total, tokens)
            # The most frequent words come first, and blow up first.
            _require_healthy({key: array[:_ROWS_WATCHED] for key, array in arrays.items()})
            return self.checkpoints.is_due(arrays)

        began = time.perf_counter() - position.seconds
        while jobs.started < jobs.total:
            try:
                jobs.run(should_pause)
            finally:
                position.steps_done, position.seconds = jobs.started, time.perf_counter() - began
            _require_healthy(arrays)
            if self.checkpoints.is_due(arrays):
                self.checkpoints.save(arrays, position)
        self.progress(position.stage, tokens, tokens)

    def run_jobs(self, name: str, job: Callable[[int], None], total: int) -> None:
        """Spreads work over the workers. It must leave the last stage's arrays as they are."""
        jobs = Jobs(job, total, self.workers)
        # The workers are the threads, so their matrix products need none.
        with self.saving_on_interrupt(), threadpool_limits(1, "blas"):
            jobs.run(lambda: self.progress(name, 100 * jobs.started // max(total, 1), 100))
            self.progress(name, 100, 100)

    @contextmanager
    def saving_on_interrupt(self) -> Iterator[None]:
        """Ctrl-C in here saves the last stage, which must be left as it is."""
        try:
            yield
        except KeyboardInterrupt:
            if self._latest is not None:
                alive, needed, position = self._latest
                if len(arrays := dict(alive)) == needed:
                    _require_healthy(arrays)
                    self.checkpoints.save(arrays, position)
            raise


def epochs_for(tokens: int, fewest: int = _FEWEST_EPOCHS) -> int:
    return min(max(math.ceil(_TOKENS_WANTED / tokens), fewest), _MOST_EPOCHS)


def _cut_into_chunks(tokens: Tokens) -> list[Tokens]:
    """Chunks of similar size whatever the lines' lengths, cut between documents where one ends nearby."""
    size = min(max(len(tokens) // _CHUNKS_WANTED, _SHORTEST_CHUNK), _LONGEST_CHUNK)
    cuts = [0]
    while (cut := cuts[-1] + size) < len(tokens) - size // 2:
        cuts.append(cut + int(np.argmax(tokens[cut : cut + size // 2] >= STARTS_DOCUMENT)))
    return [tokens[start:end] for start, end in itertools.pairwise([*cuts, len(tokens)])]


def _require_healthy(arrays: Arrays) -> None:
    for array in arrays.values():
        # Written so that NaN fails too.
        if (
            array.dtype == np.float32
            and not -_LARGEST_WEIGHT < array.min(initial=0) <= array.max(initial=0) < _LARGEST_WEIGHT
        ):
            raise DivergenceError("training diverged: the vectors grew without bound; lower --alpha")
