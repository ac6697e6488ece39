"""Ranks words by lexical semantic change: the mutual information between their senses and time or label."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from polyseme.errors import OptionError
from polyseme.explore.change.figures import Share, WordChange
from polyseme.explore.change.groups import Groups, sort_into_groups
from polyseme.explore.change.report import ChangeReport
from polyseme.explore.change.resampling import Cells, dependence, share_intervals
from polyseme.explore.concordance.uses import TopUses, Use
from polyseme.explore.dating.dates import Order
from polyseme.explore.dating.periods import checked_step
from polyseme.explore.pair_counts import PairCounts
from polyseme.explore.reading import Reading
from polyseme.kernels.tables import Indices
from polyseme.model.sense_model import SenseModel
from polyseme.support.machine import checked_workers
from polyseme.support.parallel import map_in_order
from polyseme.text.readers.sources import Source

_MIN_USES = 20  # Rarer words give the permutation test little power.
_FALSE_DISCOVERY_RATE = 0.05  # The conventional level: the expected share of flagged words that are chance.
_EARLIEST = 3  # Uses shown for each sense, so that one wrong tag does not date it.
# The very first use of a sense is often a wrong tag, so unsure uses count as later than any date.
_CONFIDENT, _UNSURE_DELAY = 0.8, 1e8


class Changes:
    """The result of `measure_change`. `words` is the ranking, and `groups` names the periods or labels.

    `positions` places periods on a time axis. `left_out` counts the documents that lack the field.

    >>> records = [{"text": text, "year": 1990 + at % 2} for at, text in enumerate(texts)]
    >>> sorted({share.group for share in polyseme.measure_change(model, records, "year").shares("bank")})
    ['1990', '1991']
    """

    def __init__(
        self, model: SenseModel, reading: Reading, groups: Groups, min_count: int = _MIN_USES
    ) -> None:
        self._model, self._groups, self._reading = model, groups, reading
        self.groups, self.positions = groups.names, groups.positions
        self.left_out = int(np.count_nonzero(groups.units < 0))
        self._counts = PairCounts(len(model.sense_table), len(groups.of_unit))
        self._earliest = TopUses(reading, len(model.sense_table), _EARLIEST)
        self._count()
        totals, headwords = self._counts.totals(), model.headwords.of_sense
        self._senses: dict[int, list[int]] = {}
        for row in np.argsort(-totals, stable=True)[: np.count_nonzero(totals)].tolist():
            self._senses.setdefault(int(headwords[row]), []).append(row)
        uses = np.bincount(headwords, totals)
        testable = [word for word, rows in self._senses.items() if uses[word] >= min_count and len(rows) > 1]
        self.words = self._rank(testable)

    def shares(self, word: str) -> list[Share]:
        """The share of each sense of `word` in each group that uses it. Empty for a word with one sense."""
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
        """The earliest confidently tagged uses of each sense of `word`, with their dates as written."""
        groups, table = self._groups, self._model.sense_table
        return [
            (groups.values[groups.value_of_unit[groups.units[kept.document]]], kept.as_use(table.id_of(row)))
            for row in self._senses.get(self._headword(word), ())
            for kept in self._earliest.of(row)
        ]

    def report(self, words: Iterable[str] | None = None, topn: int = 20) -> ChangeReport:
        """A report on `words`, or else on the first `topn` of the ranking, to write as CSV, JSON or SVG."""
        words = [words] if isinstance(words, str) else words or [word.word for word in self.words[:topn]]
        return ChangeReport(self, list(map(self._model.headword, words)))

    def _headword(self, word: str) -> int:
        return self._model.headwords.numbers[self._model.headword(word)]

    def _count(self) -> None:
        timestamps = self._groups.timestamps
        is_wanted = np.append(self._model.headwords.has_siblings(), False)
        for batch in self._reading.tagged(self._model, "counting senses", self._reading.index.blocks()):
            units = self._groups.units[batch.documents]
            positions = np.flatnonzero(is_wanted[batch.tags.senses] & (units >= 0))
            counted = positions[~batch.is_repeat[positions]]
            self._counts.add(batch.tags.senses[counted], units[counted])
            if timestamps is not None:  # The copy that came second in the corpus may be the earlier in time.
                delays = _UNSURE_DELAY * (batch.tags.probabilities[positions] < _CONFIDENT)
                self._earliest.offer(batch, positions, -(timestamps[units[positions]] + delays))

    def _cells(self, headword: int) -> tuple[Cells, Indices]:
        """The word's counts with documents, senses and groups renumbered, and the groups that have it."""
        documents, counts = zip(*map(self._counts.row, self._senses[headword]), strict=True)
        senses, every = np.repeat(np.arange(len(counts)), list(map(len, counts))), np.concatenate(documents)
        size = len(self._groups.of_unit)
        keys, numbers = np.unique(self._groups.of_unit[every] * size + every, return_inverse=True)
        present, groups = np.unique(keys // size, return_inverse=True)
        return Cells(numbers, senses, np.concatenate(counts), groups), present

    def _rank(self, headwords: list[int]) -> list[WordChange]:
        def test(headword: int) -> WordChange:
            cells, name = self._cells(headword)[0], self._model.headwords.names[headword]
            observed, control, p = dependence(cells, headword)
            change, uses = round(observed - control, 12), int(cells.counts.sum())
            return WordChange(name, change, control, p, False, uses, len(cells.groups))

        words = []
        for word in map_in_order(test, headwords, checked_workers(self._reading.workers)):
            words.append(word)
            self._reading.progress("shuffling", len(words), len(headwords))
        threshold = _benjamini_hochberg([word.p for word in words])
        words = [word._replace(flagged=word.p <= threshold) for word in words]
        return sorted(words, key=lambda word: (not word.flagged, -word.change, word.word))


def _benjamini_hochberg(p_values: list[float]) -> float:
    """The largest p-value that the Benjamini-Hochberg procedure calls significant, or -1."""
    ranked = enumerate(sorted(p_values), 1)
    return max((p for rank, p in ranked if p <= _FALSE_DISCOVERY_RATE * rank / len(p_values)), default=-1)


def measure_change(
    model: SenseModel,
    corpus: Source,
    by: str,
    period: str | int | None = None,
    date_order: Order | None = None,
    min_count: int = _MIN_USES,
    **options: Any,
) -> Changes:
    """Tags `corpus` with `model`, and tests whether each word's senses differ between groups of documents.

    `by` is a field of dates or labels, or "file" or "folder". `period` is "month", "year", "decade",
    "century", a number of years, or "none" for labels. `date_order` is "day-first" or "month-first". Words
    with under `min_count` uses are not ranked. `options` say how to read the corpus, as for `concordance`.

    >>> records = [{"text": text, "year": 1990 + at % 2} for at, text in enumerate(texts)]
    >>> polyseme.measure_change(model, records, by="year").groups
    ['1990', '1991']
    """
    if not model.headwords.has_siblings().any():
        raise OptionError("every word of this model has one sense; train on more text, or by another method")
    step = checked_step(period, date_order)
    reading = Reading(corpus, **options)
    return Changes(model, reading, sort_into_groups(reading, by, step, date_order), min_count)
