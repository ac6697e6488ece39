"""Exact nearest-neighbour search."""

import functools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from polyseme.errors import OptionError
from polyseme.kernels.tables import Floats, lengths, read_only, unit
from polyseme.model.keys import Meaning
from polyseme.model.senses import SenseTable

Nearest = list[tuple[str, float]]
# Keys, each to be added or taken away.
Query = Sequence[tuple[int, Meaning]]

_SCORES_AT_ONCE = 1 << 26
_GROUP = 64
_WORD_DISCOUNT = 0.5


class Space:
    """Cosines against a table, without a normalised copy of it."""

    def __init__(self, vectors: Floats) -> None:
        self._vectors = vectors

    @functools.cached_property
    def _scales(self) -> Floats:
        return np.asarray(1 / lengths(self._vectors))

    def cosines(self, queries: Sequence[Floats]) -> Iterator[Floats]:
        """Those of each query in turn, in an array that is soon used again. One pass serves many queries."""
        size = min(max(_SCORES_AT_ONCE // len(self._vectors), 1), len(queries))
        room = np.empty((size, len(self._vectors)), np.float32)
        for start in range(0, len(queries), size or 1):
            block = unit(np.array(queries[start : start + size], np.float32))
            for scores in np.matmul(block, self._vectors.T, out=room[: len(block)]):
                scores *= self._scales
                yield scores


def top_rows(scores: Floats, topn: int, excluded: Iterable[int]) -> list[tuple[int, float]]:
    """The highest scores, falling, or as many as there are."""
    if topn < 1:
        raise OptionError("topn must be 1 or more")
    excluded = set(excluded)
    wanted, groups = min(topn + len(excluded), len(scores)), len(scores) // _GROUP
    # The best of enough groups give a bar that few rows pass, for much less than sorting them all.
    rivals = scores[: groups * _GROUP].reshape(_GROUP, -1).max(axis=0) if groups > 4 * wanted else scores
    rows = np.flatnonzero(scores >= np.partition(rivals, -wanted)[-wanted])
    rows = rows[np.argsort(-scores[rows], stable=True)[:wanted]]
    return [(row, float(scores[row])) for row in rows.tolist() if row not in excluded][:topn]


class Neighbours:
    def __init__(self, word_vectors: Floats, table: SenseTable) -> None:
        self._word_vectors = word_vectors
        self._table = table
        self._words = Space(word_vectors)
        self._senses = Space(table.vectors)

    def vector(self, key: Meaning) -> Floats:
        table = self._table
        if key.sense is not None:
            return np.asarray(table.vectors[key.sense])
        if key.word is not None:
            return np.asarray(self._word_vectors[key.word])
        weights = (table.counts[key.rows] + 1).astype(np.float32)
        return read_only(np.asarray(weights / weights.sum() @ table.vectors[key.rows]))

    def by_cosine(self, queries: Sequence[Query], topn: int) -> Iterator[Nearest]:
        """Senses for a query that names one, and otherwise words."""
        vectors = [np.sum([sign * unit(self.vector(key)) for sign, key in query], 0) for query in queries]
        wants_senses = [any(key.sense is not None for _, key in query) for query in queries]
        cosines = [
            space.cosines(
                [vector for vector, kind in zip(vectors, wants_senses, strict=True) if kind == mine]
            )
            for mine, space in enumerate((self._words, self._senses))
        ]
        for query, vector, kind in zip(queries, vectors, wants_senses, strict=True):
            nearest = (self._top_senses if kind else self._top_words)(next(cosines[kind]), query, topn)
            # Nothing is near a sense whose lemma and gloss are all unknown words.
            yield [(key, max(min(cosine, 1.0), -1.0)) for key, cosine in nearest] if vector.any() else []

    def by_collocation(self, query: Query, topn: int) -> Nearest:
        if self._table.output_vectors is None:
            raise OptionError("this model keeps no output vectors, so it can only rank by cosine")
        scores = self._table.output_vectors @ sum(sign * self.vector(key) for sign, key in query)
        return self._top_senses(scores, query, topn)

    def telling(self, senses: Sequence[Meaning], topn: int) -> Iterator[Nearest]:
        """The words whose seen senses are near each sense, and less near to its word as a whole."""
        table, unseen = self._table, np.where(self._table.counts > 0, 0, -np.inf).astype(np.float32)
        queries = [
            unit(self.vector(key)) - _WORD_DISCOUNT * unit(self.vector(key._replace(sense=None)))
            for key in senses
        ]
        # Enough senses for `topn` words, even if each word brings all of its own.
        enough = topn * int(np.diff(table.matcher.offsets).max())
        for key, scores in zip(senses, self._senses.cosines(queries), strict=True):
            nearest: dict[str, float] = {}
            for row, score in top_rows(scores + unseen, enough, key.rows.tolist()):
                if len(nearest) == topn or score == -np.inf:
                    break
                nearest.setdefault(table.word_of(row), score)
            yield list(nearest.items())

    def _top_words(self, scores: Floats, query: Query, topn: int) -> Nearest:
        own = (key.word for _, key in query if key.word is not None)
        return [(self._table.vocabulary.words[word], score) for word, score in top_rows(scores, topn, own)]

    def _top_senses(self, scores: Floats, query: Query, topn: int) -> Nearest:
        own = (row for _, key in query for row in key.rows.tolist())
        return [(self._table.id_of(row), score) for row, score in top_rows(scores, topn, own)]
