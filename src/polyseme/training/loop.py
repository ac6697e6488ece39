"""The epoch loop that every method trains through."""

import itertools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import xxhash

from polyseme.errors import DivergenceError
from polyseme.kernels.tables import Tokens
from polyseme.model.archive import Arrays
from polyseme.model.provenance import StageReport
from polyseme.progress import Progress
from polyseme.text.corpus import Corpus
from polyseme.text.marks import STARTS_DOCUMENT
from polyseme.training.checkpoints import Checkpoints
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

    def seed_for(self, *purpose: object) -> int:
        """A seed that depends only on the run's seed and what it is for, not on threads or resuming."""
        return xxhash.xxh3_64_intdigest(repr((self.seed, purpose)).encode())

    def run_stage(
        self, name: str, epochs: int | None, start: Callable[[], Arrays], prepare: Callable[[Arrays], Step]
    ) -> Arrays:
        """Trains the arrays that `start` makes, or those of a checkpoint, and returns them.

        `start` may run earlier stages. A run that resumes in this stage skips them with it.
        """
        epochs = epochs or _epochs_for(self.corpus.tokens_read)
        arrays, steps_done = self.checkpoints.restore(name) or (start(), 0)
        step = prepare(arrays)
        step(self.corpus.tokens[:0], 0, 1.0)  # Compiles before the clock starts.
        random = np.random.default_rng(self.seed_for(name, "order"))
        order = np.concatenate([random.permutation(len(self.chunks)) for _ in range(epochs)])

        def job(number: int) -> None:
            step(self.chunks[order[number]], self.seed_for(name, number), 1 - number / len(order))

        jobs = Jobs(job, len(order), self.workers, steps_done)
        began = time.perf_counter()
        self._supervise(name, jobs, arrays, epochs * self.corpus.tokens_read)
        passes = (jobs.total - steps_done) / len(self.chunks)
        seconds = time.perf_counter() - began
        self.reports.append(StageReport(name, epochs, seconds, passes * self.corpus.tokens_read / seconds))
        return arrays

    def _supervise(self, name: str, jobs: Jobs, arrays: Arrays, tokens: int) -> None:
        def should_pause() -> bool:
            self.progress(name, tokens * jobs.started // jobs.total, tokens)
            # The most frequent words come first, and blow up first.
            _require_healthy({key: array[:_ROWS_WATCHED] for key, array in arrays.items()})
            return self.checkpoints.is_due(arrays)

        try:
            while jobs.started < jobs.total:
                jobs.run(should_pause)
                _require_healthy(arrays)
                if self.checkpoints.is_due(arrays):
                    self.checkpoints.save(name, arrays, jobs.started)
        except KeyboardInterrupt:
            _require_healthy(arrays)
            self.checkpoints.save(name, arrays, jobs.started)
            raise
        self.progress(name, tokens, tokens)

    def run_jobs(self, name: str, job: Callable[[int], None], total: int) -> None:
        """Spreads work that needs no checkpoint over the workers."""
        jobs = Jobs(job, total, self.workers)
        jobs.run(lambda: self.progress(name, 100 * jobs.started // max(total, 1), 100))
        self.progress(name, 100, 100)


def _epochs_for(tokens: int) -> int:
    return min(max(math.ceil(_TOKENS_WANTED / tokens), _FEWEST_EPOCHS), _MOST_EPOCHS)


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
