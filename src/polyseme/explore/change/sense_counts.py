"""Counts each sense in each document, and keeps its earliest uses, while a corpus is tagged."""

import functools

import numpy as np

from polyseme.explore.change.distance import Documents
from polyseme.explore.change.groups import Groups
from polyseme.explore.change.resampling import Cells
from polyseme.explore.concordance.uses import CONFIDENT, ScoredUse, TopUses, Use
from polyseme.explore.pair_counts import PairCounts
from polyseme.explore.reading import Batch, Reading
from polyseme.kernels.tables import Indices
from polyseme.model.sense_model import SenseModel

_EARLIEST = 3  # Uses shown for each sense, so that one wrong tag does not date it.
_UNSURE_DELAY = 1e8  # The very first use of a sense is often a wrong tag, so unsure ones come after any date.


type Counted = tuple[PairCounts, dict[int, list[ScoredUse]]]


class SenseCounts:
    """Add every batch before asking for anything. A word with one sense needs `counts_all` to be counted."""

    def __init__(self, model: SenseModel, reading: Reading, groups: Groups, counts_all: bool) -> None:
        self._model, self._groups = model, groups
        self._is_wanted = np.append(model.headwords.has_siblings() | counts_all, False)
        self._counts = PairCounts(len(model.sense_table), len(groups.of_unit))
        self._earliest = TopUses(reading, len(model.sense_table), _EARLIEST)

    def add(self, batch: Batch) -> None:
        units, timestamps = self._groups.units[batch.documents], self._groups.timestamps
        positions = np.flatnonzero(self._is_wanted[batch.tags.senses] & (units >= 0))
        counted = positions[~batch.is_repeat[positions]]
        self._counts.add(batch.tags.senses[counted], units[counted])
        if timestamps is not None:  # The copy that came second in the corpus may be the earlier in time.
            delays = _UNSURE_DELAY * (batch.tags.probabilities[positions] < CONFIDENT)
            self._earliest.offer(batch, positions, -(timestamps[units[positions]] + delays))

    def counted(self) -> Counted:
        """What was added, in a form that can be sent to another process."""
        return self._counts, self._earliest.all()

    def merge(self, counted: Counted) -> None:
        """Adds the next shard's."""
        self._counts.merge(counted[0])
        for sense, uses in counted[1].items():
            for use in uses:
                self._earliest.keep(sense, use)

    def senses(self, headword: int) -> list[int]:
        """The rows of those that occur, the commonest first."""
        return self._senses.get(headword, [])

    def ambiguous_words(self, min_count: int) -> list[int]:
        uses = np.bincount(self._model.headwords.of_sense, self._counts.totals())
        return [word for word, rows in self._senses.items() if uses[word] >= min_count and len(rows) > 1]

    def cells(self, headword: int) -> tuple[Cells, Indices]:
        """The word's counts with documents, senses and groups renumbered, and the groups that have it."""
        documents, counts = zip(*map(self._counts.row, self._senses[headword]), strict=True)
        senses, every = np.repeat(np.arange(len(counts)), list(map(len, counts))), np.concatenate(documents)
        size = len(self._groups.of_unit)
        keys, numbers = np.unique(self._groups.of_unit[every] * size + every, return_inverse=True)
        present, groups = np.unique(keys // size, return_inverse=True)
        return Cells(numbers, senses, np.concatenate(counts), groups), present

    def documents(self, headword: int) -> Documents:
        """Each document's vector has its shares of the word's senses."""
        cells, present = self.cells(headword)
        counts = np.zeros((len(cells.groups), cells.shape[1]), np.float32)
        counts[cells.documents, cells.senses] = cells.counts
        return Documents(
            counts / counts.sum(1, keepdims=True), present[cells.groups], bool(self._groups.positions)
        )

    def earliest(self, headword: int) -> list[tuple[str, Use]]:
        """A sense shows unsure uses only if it has no others, so that its lines are in date order."""
        groups, found = self._groups, list[tuple[str, Use]]()
        for row in self.senses(headword):
            uses, sense = self._earliest.of(row), self._model.sense_table.id_of(row)
            found += (
                (groups.value_of(groups.units[use.document]), use.as_use(sense))
                for use in [use for use in uses if use.probability >= CONFIDENT] or uses
            )
        return found

    @functools.cached_property
    def _senses(self) -> dict[int, list[int]]:
        totals, senses = self._counts.totals(), dict[int, list[int]]()
        for row in np.argsort(-totals, stable=True)[: np.count_nonzero(totals)].tolist():
            senses.setdefault(int(self._model.headwords.of_sense[row]), []).append(row)
        return senses
