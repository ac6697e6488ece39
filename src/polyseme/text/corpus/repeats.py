"""Exact sentence-level deduplication by hashing, so that copies and boilerplate count once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.support.jit import inlined, kernel
from polyseme.support.limits import MAX_SENTENCES_REMEMBERED
from polyseme.text.marks import STARTS_SENTENCE
from polyseme.text.words import Words

type _Hashes = NDArray[np.uint64]

# Shorter sentences recur by chance. One is a repeat only where the text before it is one too.
_MIN_WORDS = 6
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Sentences(NamedTuple):
    """Each one's hash, and its number of tokens."""

    hashes: _Hashes
    sizes: NDArray[np.int64]


def hash_sentences(words: Words) -> Sentences:
    """Hashes the words alone, so that neither line wrapping nor spacing hides a duplicate."""
    firsts = np.flatnonzero(words.spans.bounds & STARTS_SENTENCE != 0)
    sentences = Sentences(np.empty(len(firsts), np.uint64), np.diff(firsts, append=len(words.starts)))
    _hash(words.spans.hashes, sentences)
    return sentences


class RepeatFinder:
    """A hash set of the sentences seen so far. It is emptied when it reaches its size limit."""

    def __init__(self) -> None:
        self._slots, self._size = np.zeros(1 << 16, np.uint64), 0
        self._latest = np.zeros(1, np.uint64)

    def mark(self, sentences: Sentences) -> NDArray[np.bool_]:
        """For each token, whether its sentence is a repeat. Batches come in the corpus's order."""
        while 2 * (self._size + len(sentences.sizes)) > len(self._slots):
            self._make_room()
        is_repeat = np.zeros(len(sentences.sizes), bool)
        self._size += _insert(sentences, self._latest, self._slots, is_repeat)
        return np.repeat(is_repeat, sentences.sizes)

    def _make_room(self) -> None:
        if self._size and len(self._slots) >= 2 * MAX_SENTENCES_REMEMBERED:
            self._slots[:], self._size = 0, 0
            return
        kept, self._slots = self._slots[self._slots != 0], np.zeros(2 * len(self._slots), np.uint64)
        known = Sentences(kept, np.full(len(kept), _MIN_WORDS))
        _insert(known, self._latest.copy(), self._slots, np.empty(len(kept), bool))


@kernel
def _hash(words: _Hashes, sentences: Sentences) -> None:
    token = 0
    for sentence in range(len(sentences.sizes)):
        mixed = np.uint64(0)
        for _ in range(sentences.sizes[sentence]):
            # Addresses all hash to 0, which suits: copies of a message differ in their tracking links.
            mixed = _mix(mixed, words[token])
            token += 1
        sentences.hashes[sentence] = mixed | np.uint64(1)  # 0 is an empty slot.


@kernel
def _insert(sentences: Sentences, latest: _Hashes, slots: _Hashes, is_repeat: NDArray[np.bool_]) -> int:
    """Returns how many were new. `latest` has the key of the sentence before, and 0 until a long one."""
    added = 0
    for sentence in range(len(is_repeat)):
        if sentences.sizes[sentence] >= _MIN_WORDS:
            latest[0] = sentences.hashes[sentence]
        elif latest[0]:
            latest[0] = _mix(latest[0] * _MULTIPLIER, sentences.hashes[sentence]) | np.uint64(1)
        else:
            continue
        slot = np.int64(latest[0] >> np.uint64(32)) & (len(slots) - 1)
        while slots[slot] and slots[slot] != latest[0]:
            slot = (slot + 1) & (len(slots) - 1)
        is_repeat[sentence] = slots[slot] != 0
        added += not is_repeat[sentence]
        slots[slot] = latest[0]
    return added


@inlined
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    mixed = (state + value + np.uint64(1)) * _MULTIPLIER
    return mixed ^ (mixed >> np.uint64(29))
