"""Counts pairs of numbers as they stream by, in memory that follows the distinct pairs."""

import numpy as np
from scipy import sparse

from polyseme.kernels.tables import Indices

_PAIRS_HELD = 1 << 23


class PairCounts:
    def __init__(self, rows: int, columns: int) -> None:
        self._counts = sparse.csr_array((rows, columns), dtype=np.int32)
        self._held: list[Indices] = []
        self._size = 0

    def add(self, rows: Indices, columns: Indices) -> None:
        self._held.append(np.array([rows, columns], np.int32))
        self._size += len(rows)
        if self._size > _PAIRS_HELD:
            self._settle()

    def row(self, number: int) -> tuple[Indices, Indices]:
        """Its columns, and their counts."""
        self._settle()
        counts = self._counts
        part = slice(*counts.indptr[number : number + 2])
        return counts.indices[part].astype(np.int64), counts.data[part].astype(np.int64)

    def totals(self) -> Indices:
        self._settle()
        return np.asarray(self._counts.sum(axis=1, dtype=np.int64))

    def _settle(self) -> None:
        if self._held:
            pairs, self._held, self._size = np.hstack(self._held), [], 0
            self._counts += sparse.csr_array((np.ones(pairs.shape[1], np.int32), pairs), self._counts.shape)
