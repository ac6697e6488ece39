"""The vocabulary, and the word counter that builds it in bounded memory."""

import functools
import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyseme.errors import InputError
from polyseme.support.limits import MAX_WORDS_COUNTED


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words by falling count."""

    words: list[str]
    counts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.words)

    @functools.cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def find(self, words: Iterable[str]) -> NDArray[np.int64]:
        """The index of each word, or -1."""
        return np.fromiter(map(self.index.get, words, itertools.repeat(-1)), np.int64)

    @functools.cached_property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def frequencies(self) -> NDArray[np.float64]:
        return np.asarray(self.counts / self.counts.sum())


class WordCounter:
    def __init__(self) -> None:
        self._counts: dict[str, int] = {}
        self._tokens = 0

    def add(self, words: list[str], counts: NDArray[np.int64]) -> None:
        totals = self._counts
        for word, count in zip(words, counts.tolist(), strict=True):
            totals[word] = totals.get(word, 0) + count
        totals.pop("", None)
        self._tokens += int(counts.sum())
        if len(totals) > MAX_WORDS_COUNTED:
            floor = np.median(np.fromiter(totals.values(), np.int64))
            self._counts = {word: count for word, count in totals.items() if count > floor}

    def vocabulary(self, min_count: int) -> Vocabulary:
        words = sorted(word for word, count in self._counts.items() if count >= min_count)
        if len(words) < 2:
            has_words = len(self._counts) > 1
            remedy = "lower --min-count or add text" if has_words else "give text with words in it"
            raise InputError(
                f"nothing to learn from: {self._tokens:,} tokens of {len(self._counts):,} distinct words, "
                f"of which {len(words)} occur at least {min_count} times, and two are needed; {remedy}"
            )
        words.sort(key=self._counts.__getitem__, reverse=True)
        return Vocabulary(words, np.array([self._counts[word] for word in words], np.int64))
