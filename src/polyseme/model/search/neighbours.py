"""Nearest-neighbour queries over word and sense vectors."""

import functools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from polyseme.errors import OptionError
from polyseme.kernels.tables import Floats, read_only, unit
from polyseme.model.search.terms import Meaning
from polyseme.model.search.top_k import Ranking, Space, top_rows
from polyseme.model.senses import SenseTable
from polyseme.model.vectors import Vectors

type Nearest = list[tuple[str, float]]
# Terms with their signs: 1 to add, and -1 to subtract.
type Query = Sequence[tuple[int, Meaning]]

_WORD_DISCOUNT = 0.5
# An inventory's sense that is rarer than this ranks after all others, since no cosine makes up the demotion.
_FAMILIAR_FREQUENCY, _DEMOTION = 6e-7, 4


class Neighbours:
    def __init__(self, word_vectors: Vectors, table: SenseTable) -> None:
        self._word_vectors = word_vectors
        self._table = table
        self._words = Space(word_vectors)
        self._senses = Space(table.vectors)

    def vector(self, term: Meaning) -> Floats:
        table = self._table
        if term.sense is not None:
            return np.asarray(table.vectors[term.sense])
        if term.word is not None:
            return np.asarray(self._word_vectors[term.word])
        weights = (table.counts[term.rows] + 1).astype(np.float32)
        return read_only(np.asarray(weights / weights.sum() @ table.vectors[term.rows]))

    def by_cosine(self, queries: Sequence[Query], topn: int) -> list[Nearest]:
        """Each query's neighbours: senses if it names a sense, and otherwise words."""
        answers: list[Nearest] = [[] for _ in queries]
        vectors = list(map(self._direction, queries))
        wants_senses = [any(term.sense is not None for _, term in query) for query in queries]
        for kind, space, names in (False, self._words, self._as_words), (True, self._senses, self._as_senses):
            # A sense whose lemma and gloss are all unknown words has a zero vector, and no neighbours.
            batch = [at for at, vector in enumerate(vectors) if wants_senses[at] == kind and vector.any()]
            needed = _rows_needed(topn, (queries[at] for at in batch))
            rankings = space.nearest(
                [vectors[at] for at in batch], needed, self._demotions if kind and batch else None
            )
            for at, ranking in zip(batch, rankings, strict=True):
                ranking = [(row, score + _DEMOTION * (score < -_DEMOTION / 2)) for row, score in ranking]
                nearest = names(ranking, queries[at], topn)
                answers[at] = [(term, max(min(cosine, 1.0), -1.0)) for term, cosine in nearest]
        return answers

    @functools.cached_property
    def _demotions(self) -> Floats | None:
        """Most of an inventory's senses are hardly ever used, and would crowd out the familiar ones."""
        return np.where(self._is_familiar, 0, -_DEMOTION).astype(np.float32) if self._table.is_tied else None

    @functools.cached_property
    def _is_familiar(self) -> NDArray[np.bool_]:
        counts = self._table.counts
        min_count = counts.sum() * _FAMILIAR_FREQUENCY if self._table.is_tied else 0
        return np.asarray((counts > min_count) | (not counts.any()))  # A glossary has no counts.

    def by_collocation(self, query: Query, topn: int) -> Nearest:
        if self._table.output_vectors is None:
            raise OptionError("this model keeps no output vectors, so it can only rank by cosine")
        scores = np.asarray(self._table.output_vectors) @ sum(
            sign * self.vector(term) for sign, term in query
        )
        return self._as_senses(top_rows(scores, _rows_needed(topn, [query])), query, topn)

    def telling(self, senses: Sequence[Meaning], topn: int) -> Iterator[Nearest]:
        """For each sense, the words with an attested sense nearest to: sense - _WORD_DISCOUNT * its word."""
        table, unseen = self._table, np.where(self._is_familiar, 0, -np.inf).astype(np.float32)
        queries = [
            unit(self.vector(term)) - _WORD_DISCOUNT * unit(self.vector(term._replace(sense=None)))
            for term in senses
        ]
        # Enough senses for `topn` words and the term's own, even if each brings all that it has.
        needed = (checked_topn(topn) + 1) * int(np.diff(table.matcher.offsets).max())
        for term, ranking in zip(senses, self._senses.nearest(queries, needed, unseen), strict=True):
            nearest, own = dict[str, float](), set(term.rows.tolist())
            for row, score in ranking if self.vector(term).any() else ():
                if len(nearest) == topn or score == -np.inf:
                    break
                if row not in own:
                    nearest.setdefault(table.word_of(row), score)
            yield list(nearest.items())

    def _direction(self, query: Query) -> Floats:
        if len(query) == 1 and query[0][0] > 0:
            return self.vector(query[0][1])
        return np.asarray(np.sum([sign * unit(self.vector(term)) for sign, term in query], 0))

    def _as_words(self, ranking: Ranking, query: Query, topn: int) -> Nearest:
        own, words = {term.word for _, term in query}, self._table.vocabulary.words
        return [(words[word], score) for word, score in ranking if word not in own][:topn]

    def _as_senses(self, ranking: Ranking, query: Query, topn: int) -> Nearest:
        own = {row for _, term in query for row in term.rows.tolist()}
        rows = [(row, score) for row, score in ranking if row not in own][:topn]
        return [(self._table.id_of(row), score) for row, score in rows]


def checked_topn(topn: int) -> int:
    if not isinstance(topn, int | np.integer) or topn < 1:
        raise OptionError("topn must be a whole number, 1 or more")
    return int(topn)


def _rows_needed(topn: int, queries: Iterable[Query]) -> int:
    """How many rows to retrieve, so that `topn` remain once a query's own senses are dropped."""
    own_senses = (sum(len(term.rows) for _, term in query) for query in queries)
    return checked_topn(topn) + max(own_senses, default=0)
