"""Detects and refuses Chinese, Japanese, Thai and similar text that has not been word-segmented."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.errors import InputError
from polyseme.support.jit import SHORT_IN_CHARACTERS, tagging_kernel
from polyseme.text.characters import Points
from polyseme.text.scanner import Spans
from polyseme.text.words import Words


class _Script(NamedTuple):
    first: int
    last: int
    # A run of this many letters is far longer than the script's words.
    shortest_run: int
    letters_per_word: int


_SCRIPTS = (
    _Script(0x0E00, 0x0EFF, 20, 5),  # Thai and Lao
    _Script(0x1000, 0x109F, 20, 5),  # Burmese
    _Script(0x1780, 0x17FF, 20, 5),  # Khmer
    _Script(0x3040, 0x309F, 6, 2),  # Hiragana
    _Script(0x3400, 0x9FFF, 6, 2),  # Han
)
_FIRST_LETTER, _SHORTEST_RUN = _SCRIPTS[0].first, min(script.shortest_run for script in _SCRIPTS)
# Below this share of the words, such text is taken for quotations, and its runs are just unknown words.
_LARGEST_SHARE = 0.1
# A passage is unsegmented if its runs hold this many words for each of its other words.
_RUNS_PER_OTHER_WORD = 3


class Unspaced(NamedTuple):
    """A batch's estimated words in unsegmented runs and in all, and its first unsegmented passage."""

    words: int
    total: int
    passage: int = 0
    example: str = ""


def find_unspaced(words: Words, is_unknown: NDArray[np.bool_] | bool = True) -> Unspaced:
    """Only passages that are mostly runs count, so a name in its own script is no fault."""
    spans, total = words.spans, len(words.starts)
    if not _may_have_runs(words.points, spans):
        return Unspaced(0, total)
    lasts = words.points[spans.ends - 1]
    tokens = np.flatnonzero((lasts >= _FIRST_LETTER) & is_unknown)
    lasts, lengths, hidden = lasts[tokens], spans.ends[tokens] - spans.starts[tokens], np.zeros(len(tokens))
    for script in _SCRIPTS:
        is_run = (lasts >= script.first) & (lasts <= script.last) & (lengths >= script.shortest_run)
        hidden[is_run] = lengths[is_run] / script.letters_per_word
    owners, sizes = words.offsets.searchsorted(tokens, "right") - 1, np.diff(words.offsets)
    by_passage = np.bincount(owners, hidden, len(sizes))
    others = sizes - np.bincount(owners, hidden > 0, len(sizes))
    runs = np.flatnonzero((hidden > 0) & (by_passage >= _RUNS_PER_OTHER_WORD * others)[owners])
    if not len(runs):
        return Unspaced(0, total)
    count, first = int(hidden[runs].sum()), tokens[runs[0]]
    return Unspaced(count, total + count - len(runs), int(owners[runs[0]]), words.spelling(first, first)[:20])


@tagging_kernel(SHORT_IN_CHARACTERS)
def _may_have_runs(points: Points, spans: Spans) -> bool:
    """A cheap pre-check that most text fails, which skips the full analysis."""
    count = 0
    for token in range(len(spans.ends)):
        end = spans.ends[token]
        count += end - spans.starts[token] >= _SHORTEST_RUN and points[end - 1] >= _FIRST_LETTER
    return count > 0


class SegmentationCheck:
    """Accumulates over the batches of one text, and raises InputError once too much is unsegmented."""

    def __init__(self) -> None:
        self._words = self._total = 0

    def add(self, found: Unspaced, name: str = "the text") -> None:
        self._words, self._total = self._words + found.words, self._total + found.total
        if self._words > _LARGEST_SHARE * self._total:
            raise InputError(
                f"{name} has no spaces between its words ({found.example}): segment it first, "
                "with a tool such as jieba, MeCab or PyThaiNLP, and separate the words with spaces"
            )
