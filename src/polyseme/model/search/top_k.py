"""Exact top-k cosine search, by blocked matrix products and a running threshold for each query."""

import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Floats, Indices, lengths, unit
from polyseme.model.vectors import Vectors
from polyseme.support.ragged import offsets_of, ranks

# (row, score) pairs, best first.
type Ranking = list[tuple[int, float]]
# As many scores as stay in the processor's cache until they are read.
_QUERIES_AT_ONCE, _SCORES_AT_ONCE = 1024, 1 << 21
_GROUP = 64


class Space:
    """Cosine search over a table of vectors, without a normalised copy of it."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors

    @functools.cached_property
    def _scales(self) -> Floats:
        return np.asarray(1 / lengths(np.asarray(self._vectors)))

    def nearest(
        self, queries: Sequence[Floats], topn: int, bonuses: Floats | None = None
    ) -> Iterator[Ranking]:
        """The `topn` rows for each query in turn. `bonuses`, one for each row, are added to the cosines."""
        if not len(self._vectors):  # A glossary of phrases alone has no words.
            yield from ([] for _ in queries)
            return
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            batch = unit(np.array(queries[start : start + _QUERIES_AT_ONCE], np.float32))
            yield from _rankings(self._blocks(batch, max(_SCORES_AT_ONCE // len(batch), topn), bonuses), topn)

    def _blocks(self, queries: Floats, size: int, bonuses: Floats | None) -> Iterator[Floats]:
        buffer = np.empty(len(queries) * min(size, len(self._vectors)), np.float32)
        for start in range(0, len(self._vectors), size):
            rows = slice(start, start + size)
            vectors, scales = np.asarray(self._vectors)[rows], self._scales[rows]
            scores = buffer[: len(queries) * len(scales)].reshape(len(queries), -1)
            if len(queries) > queries.shape[1]:  # Whichever takes fewer multiplications.
                np.matmul(queries, (vectors * scales[:, None]).T, out=scores)
            else:
                np.matmul(queries, vectors.T, out=scores)
                scores *= scales
            yield scores if bonuses is None else np.add(scores, bonuses[rows], out=scores)


def top_rows(scores: Floats, topn: int) -> Ranking:
    return next(_rankings(iter([scores[None]]), topn)) if len(scores) else []


def _rankings(blocks: Iterator[Floats], topn: int) -> Iterator[Ranking]:
    """Top-k over (queries, rows) blocks of scores. Only scores above a query's k-th best so far are kept."""
    scores = next(blocks)
    best, done = _initial_best(scores, topn), scores.shape[1]
    found = [_passing(scores >= best[:, :1], scores, 0)]
    for scores in blocks:
        # Ties go to the earlier row, so later ones must exceed the threshold.
        queries, rows, values = _passing(scores > best[:, :1], scores, done)
        found.append((queries, rows, values))
        best = _updated_best(best, queries, values)
        done += scores.shape[1]
    queries, rows, values = map(np.concatenate, zip(*found, strict=True))
    kept = np.flatnonzero(values >= best[queries, 0])
    kept = kept[np.lexsort((-values[kept], queries[kept]))]
    for first, last in itertools.pairwise(offsets_of(queries[kept], len(best)).tolist()):
        own = kept[first : min(first + topn, last)]
        yield list(zip(rows[own].tolist(), values[own].tolist(), strict=True))


def _passing(passes: NDArray[np.bool_], scores: Floats, first_row: int) -> tuple[Indices, Indices, Floats]:
    queries, columns = np.divmod(np.flatnonzero(passes), scores.shape[1])
    return queries, columns + first_row, scores[queries, columns]


def _updated_best(best: Floats, queries: Indices, values: Floats) -> Floats:
    """Merges new scores into each query's top k, and keeps the lowest of those in column 0."""
    columns = ranks(offsets_of(queries, len(best)))
    new = np.full((len(best), columns.max(initial=0) + 1), -np.inf, np.float32)
    new[queries, columns] = values
    return np.partition(np.hstack([best, new]), new.shape[1])[:, new.shape[1] :]


def _initial_best(scores: Floats, count: int) -> Floats:
    """`count` high scores for each query, the lowest first. Group maxima give a valid bound more quickly."""
    groups = scores.shape[1] // _GROUP
    if groups > 2 * count:
        scores = scores[:, : groups * _GROUP].reshape(len(scores), _GROUP, -1).max(axis=1)
    count = min(count, scores.shape[1])
    return np.partition(scores, -count)[:, -count:]
