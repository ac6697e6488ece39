"""Exact nearest-neighbour search."""

import functools
from collections.abc import Iterable

import numpy as np

from polyseme.kernels.tables import Floats, lengths, unit


class Space:
    """Cosines against a table, without a normalised copy of it."""

    def __init__(self, vectors: Floats) -> None:
        self._vectors = vectors

    @functools.cached_property
    def _lengths(self) -> Floats:
        return lengths(self._vectors)

    def cosines(self, query: Floats) -> Floats:
        return np.clip(self._vectors @ unit(query) / self._lengths, -1, 1)


def top_rows(scores: Floats, topn: int, excluded: Iterable[int]) -> list[tuple[int, float]]:
    """The highest scores, falling, or as many as there are."""
    excluded = set(excluded)
    wanted = min(topn + len(excluded), len(scores))
    rows = np.argpartition(scores, -wanted)[len(scores) - wanted :]
    rows = rows[np.lexsort((rows, -scores[rows]))]
    return [(row, float(scores[row])) for row in rows.tolist() if row not in excluded][:topn]
