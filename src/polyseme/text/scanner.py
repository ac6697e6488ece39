"""Finds the words of a text, and the sentence and document bounds between them."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.jit import inlined, kernel
from polyseme.text import characters as kinds
from polyseme.text.marks import AFTER_BREAK, AFTER_HYPHEN, NEW_DOCUMENT, NEW_SENTENCE

# What has been seen since the last word, from the weakest bound to the strongest.
_NOTHING, _HYPHEN, _SPACE, _SIGN, _AFTER_PERIOD, _AFTER_PERIOD_AND_SPACE, _NEW_SENTENCE, _NEW_DOCUMENT = (
    range(8)
)


class Spans(NamedTuple):
    """Where each token lies in its text, in code points, and the bits of the bounds before it."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    bounds: NDArray[np.uint32]

    def after(self, count: int) -> Spans:
        return Spans(self.starts[count:], self.ends[count:], self.bounds[count:])


class Scanner:
    """Scans a stream of text that was cut at white space. A newline ends a document."""

    def __init__(self, pretokenized: bool) -> None:
        self._classes = kinds.character_classes(pretokenized)
        self._gap = _NEW_DOCUMENT

    def scan(self, points: NDArray[np.uint32]) -> Spans:
        most = len(points) // 2 + 1
        spans = Spans(np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.uint32))
        found, self._gap = _scan(points, self._classes, self._gap, *spans)
        return Spans(spans.starts[:found], spans.ends[:found], spans.bounds[:found])

    def follow(self, other: Scanner, points: NDArray[np.uint32], spans: Spans) -> None:
        """Takes over the stream's next piece from a new scanner that read it, and mends its first bounds."""
        if not len(spans.starts):
            self.scan(points)
            return
        spans.bounds[0] = self.scan(points[: spans.ends[0]]).bounds[0]
        self._gap = other._gap


def spans_of_tokens(documents: Sequence[Sequence[str]]) -> Spans:
    """The spans of ready-made tokens, laid end to end. Each document is one sentence."""
    lengths = np.fromiter(map(len, itertools.chain.from_iterable(documents)), np.int64)
    ends = np.cumsum(lengths)
    bounds = np.zeros(len(lengths) + 1, np.uint32)
    bounds[[0, *itertools.accumulate(map(len, documents))]] = NEW_DOCUMENT
    return Spans(ends - lengths, ends, bounds[:-1])


@kernel
def _scan(
    points: NDArray[np.uint32],
    classes: NDArray[np.uint8],
    gap: int,
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    bounds: NDArray[np.uint32],
) -> tuple[int, int]:
    found = at = 0
    while at < len(points):
        kind = classes[points[at]]
        if kind > kinds.DIGIT:
            gap = _widen_gap(gap, kind)
            at += 1
            continue
        start, at = at, _word_end(points, classes, at)
        starts[found], ends[found], bounds[found] = start, at, _bounds(gap, kind)
        found += 1
        gap = _NOTHING
        if (
            at < len(points)
            and classes[points[at]] == kinds.PERIOD
            and _is_initial(points, classes, start, at)
        ):
            at += 1
    return found, gap


@inlined
def _word_end(points: NDArray[np.uint32], classes: NDArray[np.uint8], at: int) -> int:
    while True:
        while at < len(points) and classes[points[at]] <= kinds.MARK:
            at += 1
        if at + 1 >= len(points):
            return at
        if not _joins(classes[points[at - 1]], classes[points[at]], classes[points[at + 1]]):
            return at
        at += 1


@inlined
def _joins(before: int, kind: int, after: int) -> bool:
    """Whether a sign between two characters leaves the word whole: don't, new_york, 3.14, 1,000."""
    if kind == kinds.APOSTROPHE:
        return after <= kinds.LOWERCASE
    if kind == kinds.JOINER:
        return after <= kinds.MARK
    return kinds.COMMA <= kind <= kinds.PERIOD and before == kinds.DIGIT and after == kinds.DIGIT


@inlined
def _is_initial(points: NDArray[np.uint32], classes: NDArray[np.uint8], start: int, end: int) -> bool:
    """One letter, with any combining accents, as in "É. Zola": its period ends no sentence."""
    at = start + 1
    while at < end and classes[points[at]] == kinds.MARK:
        at += 1
    return bool(at == end and classes[points[start]] != kinds.DIGIT)


@inlined
def _widen_gap(gap: int, kind: int) -> int:
    if kind == kinds.SPACE:
        # A hyphen with a space beside it is a dash.
        return (
            _AFTER_PERIOD_AND_SPACE if gap == _AFTER_PERIOD else max(gap, _SIGN if gap == _HYPHEN else _SPACE)
        )
    if kind == kinds.HYPHEN and gap == _NOTHING:
        return _HYPHEN
    if kind == kinds.PERIOD:
        return max(gap, _AFTER_PERIOD)
    if kind == kinds.FULL_STOP or kind == kinds.LINE_BREAK:
        return max(gap, _NEW_SENTENCE)
    return _NEW_DOCUMENT if kind == kinds.DOCUMENT_END else max(gap, _SIGN)


@inlined
def _bounds(gap: int, first_kind: int) -> int:
    if gap == _NEW_DOCUMENT:
        return NEW_DOCUMENT
    if gap == _NEW_SENTENCE or (gap == _AFTER_PERIOD_AND_SPACE and first_kind != kinds.LOWERCASE):
        return NEW_SENTENCE
    return AFTER_BREAK if gap >= _SIGN else AFTER_HYPHEN if gap == _HYPHEN else 0
