"""Ranks words by lexical semantic change: how far their uses move between groups, and how their senses do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from polyseme.errors import OptionError
from polyseme.explore.change.distance import largest_shift, p_value
from polyseme.explore.change.explanation import sense_label, sense_moves, telling_lines, turn_at
from polyseme.explore.change.figures import Move, Share, Turn, WordChange
from polyseme.explore.change.gathering import Engine, gather, has_space, require_shardable
from polyseme.explore.change.groups import Groups, sort_into_groups
from polyseme.explore.change.report import ChangeReport
from polyseme.explore.change.resampling import dependence, share_intervals
from polyseme.explore.change.sample import WordSamples
from polyseme.explore.concordance.uses import Use
from polyseme.explore.dating.dates import Order
from polyseme.explore.dating.periods import checked_step
from polyseme.explore.reading import Reading
from polyseme.model.sense_model import SenseModel
from polyseme.support.machine import checked_workers
from polyseme.support.parallel import map_in_order
from polyseme.text.readers.sources import Source

_MIN_USES = 20  # Rarer words give the permutation test little power.
_FALSE_DISCOVERY_RATE = 0.05  # The conventional level: the expected share of flagged words that are chance.
_THIN_DOCUMENTS = 5  # With fewer, a group shows little more than its authors' habits.
# Style and subject move every word a little. That drift is this quantile of the words' shifts, among which
# some words are counted as still, so that a corpus of a few words does not set its own bar.
_DRIFT_QUANTILE, _STILL_WORDS = 0.75, 30


class Changes:
    """The result of `measure_change`. `words` is the ranking, and `groups` names the periods or labels.

    `positions` places periods on a time axis, and `documents` has each group's size. `left_out` counts the
    documents in no group: `outside` of them are in none of the named periods, and the rest lack the field.

    >>> records = [{"text": text, "year": 1990 + at % 2} for at, text in enumerate(texts)]
    >>> sorted({share.group for share in polyseme.measure_change(model, records, "year").shares("bank")})
    ['1990', '1991']
    """

    def __init__(
        self,
        model: SenseModel,
        reading: Reading,
        groups: Groups,
        min_count: int = _MIN_USES,
        engine: Engine | None = None,
        shards: int = 1,
    ) -> None:
        self._model, self._groups, self._reading = model, groups, reading
        self.groups, self.positions, self.outside = groups.names, groups.positions, groups.outside
        self.documents = np.bincount(groups.of_unit + 1, minlength=len(groups.names) + 1)[1:].tolist()
        self._pivots: dict[int, tuple[int, Turn] | None] = {}
        self._is_ambiguous = model.headwords.has_siblings()
        self.left_out, self.has_distances = groups.left_out, has_space(model)
        self._counts, self._samples = gather(model, reading, groups, engine, shards)
        if self._samples:
            words = self._by_distance(self._samples, min_count)
        else:
            words = list(self._each("shuffling", self._by_senses, self._counts.ambiguous_words(min_count)))
        self.words = _ranked(words)

    @property
    def thin(self) -> list[str]:
        """The groups that have too few documents to rely on."""
        return [
            name for name, size in zip(self.groups, self.documents, strict=True) if size < _THIN_DOCUMENTS
        ]

    def shares(self, word: str) -> list[Share]:
        """The share of each sense of `word` in each group that uses it. Empty for a word with one sense."""
        headword = self._headword(word)
        if not (rows := self._counts.senses(headword)) or not self._is_ambiguous[rows[0]]:
            return []
        cells, groups = self._counts.cells(headword)
        counts, low, high = share_intervals(cells, headword)
        columns = counts, counts / counts.sum(axis=1, keepdims=True), low, high
        return [
            Share(self._model.sense_table.id_of(row), self.groups[group], *figures)
            for rank, row in enumerate(rows)
            for group, *figures in zip(groups, *(column[:, rank].tolist() for column in columns), strict=True)
        ]

    def earliest(self, word: str) -> list[tuple[str, Use]]:
        """The earliest confidently tagged uses of each sense of `word`, with their dates as written."""
        return self._counts.earliest(self._headword(word))

    def labels(self, word: str) -> dict[str, str]:
        """The gloss or the collocates of each sense of `word` that occurs and has either."""
        table, rows = self._model.sense_table, self._counts.senses(self._headword(word))
        return {table.id_of(row): label for row in rows if (label := sense_label(self._model, row))}

    def turn(self, word: str) -> Turn | None:
        """The two sides between which the uses of `word` differ most. None if only one group has it."""
        found = self._pivot(self._headword(word))
        return found and found[1]

    def moves(self, word: str) -> list[Move]:
        """The senses of `word` that rise at its turn, the steepest first, and then those that fall."""
        headword = self._headword(word)
        if not (found := self._pivot(headword)):
            return []
        return sense_moves(
            self._model, self._counts.senses(headword), self._counts.documents(headword), *found
        )

    def contrast(self, word: str) -> list[tuple[str, Use]]:
        """Lines that show the change: a few from each side of the turn, each with its date or label.

        They need no senses, and so show a move that the model's senses miss. `corpus` models give none.
        """
        headword, groups = self._headword(word), self._groups
        if not self._samples or not (found := self._pivot(headword)):
            return []
        return telling_lines(self._model, self._reading, groups, self._samples.rows(headword), found[0])

    def report(self, words: Iterable[str] | None = None, topn: int = 20) -> ChangeReport:
        """A report on `words`, or else on the first `topn` of the ranking, to write as CSV, JSON or SVG."""
        words = [words] if isinstance(words, str) else words or [word.word for word in self.words[:topn]]
        return ChangeReport(self, list(map(self._model.headword, words)))

    def _headword(self, word: str) -> int:
        return self._model.headwords.numbers[self._model.headword(word)]

    def _pivot(self, headword: int) -> tuple[int, Turn] | None:
        if headword not in self._pivots:
            self._pivots[headword] = self._find_pivot(headword)
        return self._pivots[headword]

    def _find_pivot(self, headword: int) -> tuple[int, Turn] | None:
        if not self._counts.senses(headword):
            return None
        documents = (self._samples or self._counts).documents(headword)
        if len(present := np.unique(documents.groups)) < 2:
            return None
        pivot = largest_shift(documents, headword).pivot
        return pivot, turn_at(self._groups, present, pivot)

    def _by_senses(self, headword: int) -> WordChange:
        cells, name = self._counts.cells(headword)[0], self._model.headwords.names[headword]
        observed, control, p = dependence(cells, headword)
        change, uses = round(observed - control, 12), int(cells.counts.sum())
        return WordChange(name, change, control, p, False, uses, len(cells.groups))

    def _by_distance(self, samples: WordSamples, min_count: int) -> list[WordChange]:
        words = list(filter(self._counts.senses, samples.words(min_count)))
        found = self._each("measuring", lambda word: largest_shift(samples.documents(word), word), words)
        shifts = dict(zip(words, found, strict=True))
        excesses = [shift.observed - shift.control for shift in shifts.values()] + [0] * _STILL_WORDS
        drift = max(float(np.quantile(excesses, _DRIFT_QUANTILE)), 0)

        def test(word: int) -> WordChange:
            return self._by_senses(word)._replace(
                distance=round(shifts[word].distance, 12),
                distance_p=p_value(samples.documents(word), drift, word),
            )

        return list(self._each("shuffling", test, words))

    def _each[Result](
        self, stage: str, job: Callable[[int], Result], words: Sequence[int]
    ) -> Iterator[Result]:
        for done, result in enumerate(map_in_order(job, words, checked_workers(self._reading.workers)), 1):
            self._reading.progress(stage, done, len(words))
            yield result


def _ranked(words: list[WordChange]) -> list[WordChange]:
    """Flagged words come first, by distance. The rest follow by evidence, since theirs may be noise."""
    p_values = [word.p if word.distance_p is None else word.distance_p for word in words]
    threshold = _benjamini_hochberg(p_values)

    def rank(word: WordChange) -> tuple[bool, float, float, float, str]:
        doubt = 0 if word.flagged else word.distance_p or 0
        return not word.flagged, doubt, -(word.distance or 0), -word.change, word.word

    flagged = (word._replace(flagged=p <= threshold) for word, p in zip(words, p_values, strict=True))
    return sorted(flagged, key=rank)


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
    *,
    engine: Engine | None = None,
    shards: int = 64,
    **options: Any,
) -> Changes:
    """Tags `corpus` with `model`, and ranks its words by how far their uses move between groups of documents.

    `by` is a field of dates or labels, or "file" or "folder". `period` is "month", "year", "decade",
    "century", a number of years, spans such as "1790-1860,1861-1913", or "none" for labels. `date_order` is
    "day-first" or "month-first". Words with under `min_count` uses are not ranked. `options` say how to read
    the corpus, as for `concordance`.

    An `engine`, such as a process pool's `map`, tags a saved index in up to `shards` parts, to the same end.

    >>> records = [{"text": text, "year": 1990 + at % 2} for at, text in enumerate(texts)]
    >>> polyseme.measure_change(model, records, by="year").groups
    ['1990', '1991']
    """
    if not (has_space(model) or model.headwords.has_siblings().any()):
        raise OptionError("every word of this model has one sense; train on more text, or by another method")
    step = checked_step(period, date_order)
    reading = Reading(corpus, **options)
    if engine is not None:
        require_shardable(reading, shards)
    return Changes(model, reading, sort_into_groups(reading, by, step, date_order), min_count, engine, shards)
