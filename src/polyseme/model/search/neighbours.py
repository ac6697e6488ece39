"""The words or senses nearest to a query."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from polyseme.errors import OptionError
from polyseme.kernels.tables import Floats, read_only, unit
from polyseme.model.search.terms import Meaning
from polyseme.model.search.top_k import Ranking, Space, top_rows
from polyseme.model.senses import SenseTable

type Nearest = list[tuple[str, float]]
# Keys, each to be added or taken away.
type Query = Sequence[tuple[int, Meaning]]

_WORD_DISCOUNT = 0.5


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

    def by_cosine(self, queries: Sequence[Query], topn: int) -> list[Nearest]:
        """Senses for a query that names one, and otherwise words."""
        answers: list[Nearest] = [[] for _ in queries]
        vectors = list(map(self._direction, queries))
        wants_senses = [any(key.sense is not None for _, key in query) for query in queries]
        for kind, space, names in (False, self._words, self._as_words), (True, self._senses, self._as_senses):
            # Nothing is near a sense whose lemma and gloss are all unknown words.
            mine = [at for at, vector in enumerate(vectors) if wants_senses[at] == kind and vector.any()]
            enough = _enough(topn, (queries[at] for at in mine))
            for at, ranking in zip(mine, space.nearest([vectors[at] for at in mine], enough), strict=True):
                answers[at] = [
                    (key, max(min(cosine, 1.0), -1.0)) for key, cosine in names(ranking, queries[at], topn)
                ]
        return answers

    def by_collocation(self, query: Query, topn: int) -> Nearest:
        if self._table.output_vectors is None:
            raise OptionError("this model keeps no output vectors, so it can only rank by cosine")
        scores = self._table.output_vectors @ sum(sign * self.vector(key) for sign, key in query)
        return self._as_senses(top_rows(scores, _enough(topn, [query])), query, topn)

    def telling(self, senses: Sequence[Meaning], topn: int) -> Iterator[Nearest]:
        """The words whose seen senses are near each sense, and less near to its word as a whole."""
        table, unseen = self._table, np.where(self._table.counts > 0, 0, -np.inf).astype(np.float32)
        queries = [
            unit(self.vector(key)) - _WORD_DISCOUNT * unit(self.vector(key._replace(sense=None)))
            for key in senses
        ]
        # Enough senses for `topn` words and the key's own, even if each brings all that it has.
        enough = (checked_topn(topn) + 1) * int(np.diff(table.matcher.offsets).max())
        for key, ranking in zip(senses, self._senses.nearest(queries, enough, unseen), strict=True):
            nearest, own = dict[str, float](), set(key.rows.tolist())
            for row, score in ranking if self.vector(key).any() else ():
                if len(nearest) == topn or score == -np.inf:
                    break
                if row not in own:
                    nearest.setdefault(table.word_of(row), score)
            yield list(nearest.items())

    def _direction(self, query: Query) -> Floats:
        if len(query) == 1 and query[0][0] > 0:
            return self.vector(query[0][1])
        return np.asarray(np.sum([sign * unit(self.vector(key)) for sign, key in query], 0))

    def _as_words(self, ranking: Ranking, query: Query, topn: int) -> Nearest:
        own, words = {key.word for _, key in query}, self._table.vocabulary.words
        return [(words[word], score) for word, score in ranking if word not in own][:topn]

    def _as_senses(self, ranking: Ranking, query: Query, topn: int) -> Nearest:
        own = {row for _, key in query for row in key.rows.tolist()}
        rows = [(row, score) for row, score in ranking if row not in own][:topn]
        return [(self._table.id_of(row), score) for row, score in rows]


def checked_topn(topn: int) -> int:
    if not isinstance(topn, int | np.integer) or topn < 1:
        raise OptionError("topn must be a whole number, 1 or more")
    return int(topn)


def _enough(topn: int, queries: Iterable[Query]) -> int:
    """So many rows that `topn` are left without any query's own."""
    return checked_topn(topn) + max((sum(len(key.rows) for _, key in query) for query in queries), default=0)
