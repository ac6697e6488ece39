"""A bounded sample of each word's uses in the sense space, gathered while a corpus is tagged."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.explore.change.distance import Documents
from polyseme.explore.change.groups import Groups
from polyseme.explore.reading import Batch
from polyseme.kernels.cpu.occurrences import add_by_group
from polyseme.kernels.tables import Floats, Indices, Quantised, new_table, take_rows, unit
from polyseme.lexicon.english import is_closed_class
from polyseme.lexicon.universal import PROPN
from polyseme.methods.shared.use_vectors import UseVectors
from polyseme.model.sense_model import SenseModel

_MAX_ROWS = 400  # Of a word. More documents than this would add little to its test.
_MIN_CONTENT_SHARE = 0.5


class Rows(NamedTuple):
    """A row is the mean of a word's uses in one document, or in one block of a long one.

    The first of those uses is at character starts[i] of the passage with the number passages[i].
    """

    vectors: NDArray[Any]
    units: Indices
    passages: Indices
    starts: Indices


class _Drawn(NamedTuple):
    """Rows that may be in the sample. A word keeps those whose priority is low for its number of rows."""

    words: Indices
    priorities: Floats
    rows: Rows


class Sampling:
    """Draws from the batches of one shard. It takes bare vectors, so that a new subject moves a word little.

    Names and function words are left out. `uses` counts all the other uses of each headword.
    """

    def __init__(self, model: SenseModel, passages_before: int) -> None:
        self.uses, self.rows_seen = np.zeros((2, len(model.headwords.names)), np.int64)
        self.drawn, self._passages = deque[_Drawn](), passages_before

    def add(self, model: SenseModel, groups: Groups, batch: Batch) -> None:
        assert batch.basis
        positions, words = _content_words(model, groups, batch)
        np.add.at(self.uses, words, 1)
        units = groups.units[batch.documents[positions]]
        keys, firsts, rows = np.unique(words << 32 | units, return_index=True, return_inverse=True)
        sums = new_table(len(keys), batch.basis.bare.shape[1])
        add_by_group(take_rows(batch.basis.bare, batch.basis.first_words[positions]), rows, sums)
        # A row that is too late for the sample of the rows so far is too late for that of all of them.
        np.add.at(self.rows_seen, words[firsts], 1)
        # The seed depends only on the batch, so that the sample is the same however the corpus is sharded.
        priorities = np.random.default_rng(self._passages).random(len(keys), np.float32)
        kept = np.flatnonzero(priorities * self.rows_seen[words[firsts]] < _MAX_ROWS)
        shown = positions[firsts[kept]]
        places = self._passages + batch.owners[shown], batch.tags.starts[shown]
        found = Rows(Quantised.of(sums[kept]).values, units[firsts[kept]], *places)
        self.drawn.append(_Drawn(words[firsts[kept]], priorities[kept], found))
        self._passages += len(batch.passages)


def _content_words(model: SenseModel, groups: Groups, batch: Batch) -> tuple[Indices, Indices]:
    """The positions of the tags that count, and their headwords."""
    assert batch.basis
    senses = batch.nearest_senses()
    is_content = batch.basis.classes[batch.basis.first_words, :PROPN].sum(1) > _MIN_CONTENT_SHARE
    is_grouped = groups.units[batch.documents] >= 0
    positions = np.flatnonzero((senses >= 0) & is_content & is_grouped & ~batch.is_repeat)
    return positions, model.headwords.of_sense[senses[positions]]


class WordSamples:
    """Merges the shards' draws, and empties them as it goes."""

    def __init__(self, model: SenseModel, groups: Groups, shards: Sequence[Sampling]) -> None:
        self._model, self._groups = model, groups
        self.uses = np.sum([shard.uses for shard in shards], 0)
        rows_seen, places = np.sum([shard.rows_seen for shard in shards], 0), [np.empty((2, 0), np.int64)]

        def survivors() -> Iterator[tuple[Indices, Indices, NDArray[Any]]]:
            for shard in shards:
                while shard.drawn:
                    words, priorities, rows = shard.drawn.popleft()
                    kept = priorities * rows_seen[words] < _MAX_ROWS
                    places.append(np.array([rows.passages[kept], rows.starts[kept]]))
                    yield words[kept], rows.units[kept], rows.vectors[kept]

        self._vectors = UseVectors(survivors(), len(self.uses))
        self._places = np.hstack(places)

    def words(self, min_count: int) -> list[int]:
        frequent, names = np.flatnonzero(self.uses >= max(min_count, 1)).tolist(), self._model.headwords.names
        return [word for word in frequent if not is_closed_class(names[word])]

    def rows(self, word: int) -> Rows:
        rows = self._vectors.uses(word)
        sample = self._vectors.sample(rows)
        return Rows(sample.vectors, sample.sources, *self._places[:, rows])

    def documents(self, word: int) -> Documents:
        rows = self.rows(word)
        units, numbers = np.unique(rows.units, return_inverse=True)
        sums = new_table(len(units), rows.vectors.shape[1])
        add_by_group(rows.vectors, numbers, sums)
        return Documents(unit(sums), self._groups.of_unit[units], bool(self._groups.positions))
