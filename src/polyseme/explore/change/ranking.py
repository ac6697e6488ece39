"""Sense shares by period or label, and words ranked by how much their shares change."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from polyseme.errors import OptionError
from polyseme.explore.change.dates import Order
from polyseme.explore.change.figures import Share, WordChange
from polyseme.explore.change.groups import Groups, sort_into_groups
from polyseme.explore.change.periods import checked_step
from polyseme.explore.change.report import ChangeReport
from polyseme.explore.change.resampling import Cells, Dependence, dependence, share_intervals
from polyseme.explore.concordance.uses import Keeper, Use
from polyseme.explore.pair_counts import PairCounts
from polyseme.explore.reading import Reading
from polyseme.kernels.tables import Indices
from polyseme.model.sense_model import SenseModel
from polyseme.support.machine import checked_workers
from polyseme.support.parallel import map_in_order
from polyseme.text.readers.sources import Source

_MIN_USES = 20
_FALSE_DISCOVERIES = 0.05
_EARLIEST = 3
# The very first use of a sense is often a wrong tag, so unsure uses count as later than any date.
_SURE, _UNSURE_DELAY = 0.8, 1e8


class Changes:
    """`words` is the ranking. `left_out` counts the documents that lack the field."""

    def __init__(
        self, model: SenseModel, reading: Reading, groups: Groups, min_count: int = _MIN_USES
    ) -> None:
        self._model, self._groups, self._reading = model, groups, reading
        self.groups, self.positions = groups.names, groups.positions
        self.left_out = int(np.count_nonzero(groups.units < 0))
        self._counts = PairCounts(len(model.sense_table), len(groups.of_unit))
        self._earliest = Keeper(reading, len(model.sense_table), _EARLIEST)
        self._count()
        totals, headwords = self._counts.totals(), model.headwords.of_sense
        self._senses: dict[int, list[int]] = {}
        for row in np.argsort(-totals, stable=True)[: np.count_nonzero(totals)].tolist():
            self._senses.setdefault(int(headwords[row]), []).append(row)
        uses = np.bincount(headwords, totals)
        self.words = self._rank(
            [word for word, rows in self._senses.items() if uses[word] >= min_count and len(rows) > 1]
        )

    def shares(self, word: str) -> list[Share]:
        """Each sense's in each group that has the word. There are none for a word of one sense."""
        headword = self._headword(word)
        if headword not in self._senses:
            return []
        cells, groups = self._cells(headword)
        counts, low, high = share_intervals(cells, headword)
        columns = counts, counts / counts.sum(axis=1, keepdims=True), low, high
        return [
            Share(self._model.sense_table.id_of(row), self.groups[group], *figures)
            for rank, row in enumerate(self._senses[headword])
            for group, *figures in zip(groups, *(column[:, rank].tolist() for column in columns), strict=True)
        ]

    def earliest(self, word: str) -> list[tuple[str, Use]]:
        """The first sure uses of each sense, with their dates as written."""
        groups, table = self._groups, self._model.sense_table
        return [
            (groups.values[groups.value_of_unit[groups.units[kept.document]]], kept.as_use(table.id_of(row)))
            for row in self._senses.get(self._headword(word), ())
            for kept in self._earliest.of(row)
        ]

    def report(self, words: Iterable[str] | None = None, topn: int = 20) -> ChangeReport:
        """Of those words, or else of the first in the ranking."""

        words = [words] if isinstance(words, str) else words or [word.word for word in self.words[:topn]]
        return ChangeReport(self, list(map(self._model.headword, words)))

    def _headword(self, word: str) -> int:
        return self._model.headwords.numbers[self._model.headword(word)]

    def _count(self) -> None:
        moments = self._groups.moments
        is_wanted = np.append(self._model.headwords.has_siblings(), False)
        for batch in self._reading.tagged(self._model, "counting senses", self._reading.index.blocks()):
            units = self._groups.units[batch.documents]
            positions = np.flatnonzero(is_wanted[batch.tags.senses] & (units >= 0))
            counted = positions[~batch.is_repeat[positions]]
            self._counts.add(batch.tags.senses[counted], units[counted])
            if moments is not None:  # The copy that came second in the corpus may be the earlier in time.
                delays = _UNSURE_DELAY * (batch.tags.probabilities[positions] < _SURE)
                self._earliest.offer(batch, positions, -(moments[units[positions]] + delays))

    def _cells(self, headword: int) -> tuple[Cells, Indices]:
        """Numbered afresh, and the groups that have the word."""
        documents, counts = zip(*map(self._counts.row, self._senses[headword]), strict=True)
        senses, every = np.repeat(np.arange(len(counts)), list(map(len, counts))), np.concatenate(documents)
        size = len(self._groups.of_unit)
        keys, numbers = np.unique(self._groups.of_unit[every] * size + every, return_inverse=True)
        present, groups = np.unique(keys // size, return_inverse=True)
        return Cells(numbers, senses, np.concatenate(counts), groups), present

    def _rank(self, headwords: list[int]) -> list[WordChange]:
        def judge(headword: int) -> tuple[Dependence, int, int]:
            cells = self._cells(headword)[0]
            return dependence(cells, headword), int(cells.counts.sum()), len(cells.groups)

        judged = []
        for result in map_in_order(judge, headwords, checked_workers(self._reading.workers)):
            judged.append(result)
            self._reading.progress("shuffling", len(judged), len(headwords))
        bar, names = _discovery_bar([found.p for found, _, _ in judged]), self._model.headwords.names
        words = [
            WordChange(
                names[word],
                round(found.observed - found.control, 12),
                found.control,
                found.p,
                found.p <= bar,
                *sizes,
            )
            for word, (found, *sizes) in zip(headwords, judged, strict=True)
        ]
        return sorted(words, key=lambda word: (not word.flagged, -word.change, word.word))


def _discovery_bar(chances: list[float]) -> float:
    """Benjamini and Hochberg's: of the words at or under it, few are expected to be there by chance."""
    ranked = enumerate(sorted(chances), 1)
    return max((p for rank, p in ranked if p <= _FALSE_DISCOVERIES * rank / len(chances)), default=-1)


def measure_change(
    model: SenseModel,
    corpus: Source,
    by: str,
    period: str | int | None = None,
    date_order: Order | None = None,
    min_count: int = _MIN_USES,
    **options: Any,
) -> Changes:
    """Compares the groups that the field `by` puts the records in. The options say how to read the corpus."""
    if not model.headwords.has_siblings().any():
        raise OptionError("every word of this model has one sense; train on more text, or by another method")
    step = checked_step(period, date_order)
    reading = Reading(corpus, **options)
    return Changes(model, reading, sort_into_groups(reading, by, step, date_order), min_count)
