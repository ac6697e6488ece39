"""The CPU backend: Numba kernels on threads that update shared tables without locks (Hogwild)."""

import queue
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.sampling import noise_probabilities
from polyseme.kernels.cpu.steps import mssg as mssg_kernels
from polyseme.kernels.cpu.steps import muse as muse_kernels
from polyseme.kernels.cpu.steps import skipgram as skipgram_kernels
from polyseme.kernels.cpu.steps.cbow import train_cbow
from polyseme.kernels.cpu.steps.copies import NO_COPIES, Copies, merge_all, new_copies
from polyseme.kernels.cpu.steps.skipgram import TOKENS_PER_TILE, Embeddings, Objective, Scratch, new_scratch
from polyseme.kernels.tables import Floats, Indices, Tokens, new_table, read_only
from polyseme.model.tagging.selector import Scorer
from polyseme.text.marks import BOUNDS
from polyseme.training.backend import Step
from polyseme.training.memory import fits

_BATCH_TOKENS = 256
# Fewer threads seldom contend for a row. In a smaller table, most rows would be stale at once.
MIN_WORKERS_WITH_COPIES, MIN_ROWS_WITH_COPIES = 4, 10_000
_ROWS_COPIED = 256
# Bound the staleness of a copied row: its unmerged updates over all threads, and in one thread.
_MAX_USES_UNMERGED, _LONGEST_PERIOD = 128, 16

type _Work = Callable[[Tokens, Embeddings, Scratch, float], None]


class CpuBackend:
    device, tokens_per_step = "cpu", 0

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._extended: dict[int, Floats] = {}

    def skipgram(self, embeddings: Embeddings, objective: Objective, alpha: float) -> Step:
        def work(tokens: Tokens, tables: Embeddings, scratch: Scratch, remaining: float) -> None:
            skipgram_kernels.train_skipgram(tokens, tables, objective, scratch, alpha * remaining)

        return self._step(work, embeddings, objective)

    def cbow(self, embeddings: Embeddings, objective: Objective, alpha: float) -> Step:
        def work(tokens: Tokens, tables: Embeddings, scratch: Scratch, remaining: float) -> None:
            means = new_table(TOKENS_PER_TILE, tables.inputs.shape[1])
            windows = np.empty((TOKENS_PER_TILE, 2), np.int64)
            train_cbow(tokens, tables, objective, scratch, means, windows, alpha * remaining)

        columns = TOKENS_PER_TILE + max(objective.negative, TOKENS_PER_TILE)
        return self._step(work, embeddings, objective, columns)

    def muse(self, muse: muse_kernels.Muse, objective: Objective, alpha: float) -> Step:
        max_senses = int(np.diff(muse.selector.offsets).max())

        def work(tokens: Tokens, tables: Embeddings, scratch: Scratch, remaining: float) -> None:
            learner = muse.learner._replace(rate=muse.learner.rate * remaining)
            now = muse._replace(senses=tables, learner=learner)
            batch = muse_kernels.new_batch(_BATCH_TOKENS, muse, max_senses)
            muse_kernels.train_muse(tokens, now, objective, scratch, batch, alpha * remaining)

        return self._step(work, muse.senses, objective)

    def mssg(self, mssg: mssg_kernels.Mssg, objective: Objective, alpha: float) -> Step:
        max_senses = int(np.diff(mssg.clusters.selector.offsets).max())

        def work(entries: Tokens, tables: Embeddings, scratch: Scratch, remaining: float) -> None:
            now = mssg._replace(embeddings=tables)
            batch = mssg_kernels.new_batch(_BATCH_TOKENS, mssg, max_senses)
            mssg_kernels.train_mssg(entries, now, objective, scratch, batch, alpha * remaining)

        return self._step(work, mssg.embeddings, objective)

    def retraining(self, scorer: Scorer, embeddings: Embeddings, objective: Objective, alpha: float) -> Step:
        train = self.skipgram(embeddings, objective, alpha)

        def step(entries: Tokens, seed: int, remaining: float) -> None:
            train((scorer.senses(entries) | (entries & BOUNDS)).astype(np.uint32), seed, remaining)

        return step

    def choosing(self, scorer: Scorer) -> Callable[[Tokens], Indices]:
        return scorer.senses

    def live(self, array: NDArray[Any]) -> NDArray[Any]:
        return self._extended.get(id(array), array)

    def fetch(self, array: NDArray[Any], rows: int | None = None) -> None:
        if id(array) in self._extended:
            array[:rows] = self.live(array)[:rows]

    def release(self) -> None:
        self._extended.clear()

    def in_use(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _step(self, work: _Work, embeddings: Embeddings, objective: Objective, columns: int = 0) -> Step:
        columns = columns or skipgram_kernels.window_columns(objective)
        outputs, idle = self._with_copies(embeddings.outputs, objective)
        tables = embeddings._replace(outputs=outputs)

        def step(tokens: Tokens, seed: int, remaining: float) -> None:
            copies = idle.get()
            try:
                merge_all(outputs, copies)
                scratch = new_scratch(seed, len(tokens), columns, outputs.shape[1])
                work(read_only(tokens), tables, scratch._replace(copies=copies), remaining)
                merge_all(outputs, copies)
            finally:
                idle.put(copies)

        return step

    def _with_copies(self, table: Floats, objective: Objective) -> tuple[Floats, queue.SimpleQueue[Copies]]:
        """The table, extended with each worker's private copies of its busiest rows, and a pool of those."""
        idle, (rows, width) = queue.SimpleQueue[Copies](), table.shape
        is_contended = self._workers >= MIN_WORKERS_WITH_COPIES and rows >= MIN_ROWS_WITH_COPIES
        if not (is_contended and fits(2 * rows, width)):
            for _ in range(self._workers):
                idle.put(NO_COPIES)
            return table, idle
        busiest = np.argsort(-noise_probabilities(objective.sampler), stable=True)[:_ROWS_COPIED]
        period = int(np.clip(_MAX_USES_UNMERGED // self._workers, 2, _LONGEST_PERIOD))
        for worker in range(self._workers):
            idle.put(new_copies(busiest, rows, width, rows + worker * len(busiest), period))
        longer = new_table(rows + self._workers * len(busiest), width)
        longer[:rows] = table
        self._extended[id(table)] = longer[:rows]
        return longer, idle
