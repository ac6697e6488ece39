"""Accumulates a sparse co-occurrence matrix from a stream of (row, column) pairs."""

import numpy as np
from scipy import sparse

from polyseme.kernels.tables import Indices

_BUFFERED_PAIRS = 1 << 23  # 64 MB. Each flush rebuilds the matrix, so flushes should be rare.


class PairCounts:
    def __init__(self, rows: int, columns: int) -> None:
        self._counts = sparse.csr_array((rows, columns), dtype=np.int32)
        self._buffer: list[Indices] = []
        self._size = 0

    def add(self, rows: Indices, columns: Indices) -> None:
        self._buffer.append(np.array([rows, columns], np.int32))
        self._size += len(rows)
        if self._size > _BUFFERED_PAIRS:
            self._flush()

    def merge(self, other: PairCounts) -> None:
        other._flush()
        self._counts += other._counts

    def row(self, number: int) -> tuple[Indices, Indices]:
        """The columns that are not zero in this row, and their counts."""
        self._flush()
        counts = self._counts
        part = slice(*counts.indptr[number : number + 2])
        return counts.indices[part].astype(np.int64), counts.data[part].astype(np.int64)

    def totals(self) -> Indices:
        self._flush()
        return np.asarray(self._counts.sum(axis=1, dtype=np.int64))

    def _flush(self) -> None:
        if self._buffer:
            pairs, self._buffer, self._size = np.hstack(self._buffer), [], 0
            self._counts += sparse.csr_array((np.ones(pairs.shape[1], np.int32), pairs), self._counts.shape)
