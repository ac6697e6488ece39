"""A bounded sample of each word's uses in the sense space, gathered while a corpus is tagged."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from polyseme.explore.change.distance import Documents
from polyseme.explore.change.groups import Groups
from polyseme.explore.reading import Batch
from polyseme.kernels.cpu.occurrences import add_by_group
from polyseme.kernels.tables import Floats, Indices, new_table, take_rows, unit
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

    vectors: Floats
    units: Indices
    passages: Indices
    starts: Indices


class WordSamples:
    """It takes bare vectors, so that a word whose subject changes while its meaning stays moves little.

    Names and function words are left out. `uses` counts all the other uses of each headword.
    """

    def __init__(self, model: SenseModel, groups: Groups, batches: Iterable[Batch]) -> None:
        self._model, self._groups, self._random = model, groups, np.random.default_rng(0)
        self.uses, self._rows_seen = np.zeros((2, len(model.headwords.names)), np.int64)
        self._places: list[Indices] = [np.empty((2, 0), np.int64)]
        self._priorities: list[Floats] = [np.empty(0, np.float32)]
        self._vectors = UseVectors(self._sampled(batches), len(self.uses))
        self._places, self._priorities = [np.hstack(self._places)], [np.hstack(self._priorities)]

    def words(self, min_count: int) -> list[int]:
        frequent, names = np.flatnonzero(self.uses >= max(min_count, 1)).tolist(), self._model.headwords.names
        return [word for word in frequent if not is_closed_class(names[word])]

    def rows(self, word: int) -> Rows:
        rows = self._vectors.uses(word)
        rows = rows[self._priorities[0][rows] * self._rows_seen[word] < _MAX_ROWS]
        sample = self._vectors.sample(rows)
        return Rows(sample.vectors, sample.sources, *self._places[0][:, rows])

    def documents(self, word: int) -> Documents:
        rows = self.rows(word)
        units, numbers = np.unique(rows.units, return_inverse=True)
        sums = new_table(len(units), rows.vectors.shape[1])
        add_by_group(rows.vectors, numbers, sums)
        return Documents(unit(sums), self._groups.of_unit[units], bool(self._groups.positions))

    def _sampled(self, batches: Iterable[Batch]) -> Iterator[tuple[Indices, Indices, Floats]]:
        passages = 0
        for batch in batches:
            assert batch.basis
            positions, words = self._content_words(batch)
            np.add.at(self.uses, words, 1)
            units = self._groups.units[batch.documents[positions]]
            keys, firsts, rows = np.unique(words << 32 | units, return_index=True, return_inverse=True)
            sums = new_table(len(keys), batch.basis.bare.shape[1])
            add_by_group(take_rows(batch.basis.bare, batch.basis.first_words[positions]), rows, sums)
            # A row that is too late for the sample of the rows so far is too late for that of all of them.
            np.add.at(self._rows_seen, words[firsts], 1)
            priorities = self._random.random(len(keys), np.float32)
            kept = np.flatnonzero(priorities * self._rows_seen[words[firsts]] < _MAX_ROWS)
            shown = positions[firsts[kept]]
            self._priorities.append(priorities[kept])
            self._places.append(np.array([passages + batch.owners[shown], batch.tags.starts[shown]]))
            passages += len(batch.passages)
            yield words[firsts[kept]], units[firsts[kept]], sums[kept]

    def _content_words(self, batch: Batch) -> tuple[Indices, Indices]:
        """The positions of the tags that count, and their headwords."""
        assert batch.basis
        senses = batch.nearest_senses()
        is_content = batch.basis.classes[batch.basis.first_words, :PROPN].sum(1) > _MIN_CONTENT_SHARE
        is_grouped = self._groups.units[batch.documents] >= 0
        positions = np.flatnonzero((senses >= 0) & is_content & is_grouped & ~batch.is_repeat)
        return positions, self._model.headwords.of_sense[senses[positions]]
