"""Interns spellings (*forms*) in an open-addressing hash table, with no Python string for each token."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.support.jit import SHORT_IN_CHARACTERS, SHORT_IN_WORDS, inlined, kernel, tagging_kernel
from polyseme.support.limits import LONGEST_TOKEN
from polyseme.text.characters import from_code_points
from polyseme.text.marks import AFTER_BREAK, BOUNDS, WORD
from polyseme.text.scanner import Spans

_TOKENS_FETCHED = 128


class FormTable:
    """A hash table of bounded size. Form 0 is the empty string, and stands for whatever is no word.

    One thread at a time may `number`, while any others `find`. A form that is half written is just not found.
    """

    def __init__(self, capacity: int) -> None:
        self._slots = np.zeros(1 << (2 * capacity - 1).bit_length(), np.uint32)
        self._letters = np.zeros(12 * capacity + LONGEST_TOKEN, np.uint32)
        self._offsets = np.zeros(capacity + 1, np.uint32)
        self._counts = np.zeros(capacity, np.int64)
        self._size = 1

    def find(self, points: NDArray[np.uint32], spans: Spans) -> Found:
        forms = np.empty(len(spans.starts), np.uint32)
        _find(points, spans, self._slots, self._letters, self._offsets, forms)
        return Found(self, forms)

    def number(
        self, points: NDArray[np.uint32], spans: Spans, found: Found | None = None
    ) -> NDArray[np.uint32]:
        """Interns and counts tokens. Returns form ids with boundary flags, cut short if the table fills."""
        tokens = found.forms if found and found.table is self else np.zeros(len(spans.starts), np.uint32)
        done, self._size = _number(
            points, spans, self._slots, self._letters, self._offsets, self._counts, self._size, tokens
        )
        return tokens[:done]

    def __len__(self) -> int:
        return self._size

    @property
    def counts(self) -> NDArray[np.int64]:
        return self._counts[: self._size]

    def forms(self, first: int = 0) -> list[str]:
        offsets = self._offsets[first : self._size + 1]
        letters = from_code_points(self._letters[offsets[0] : offsets[-1]])
        return [letters[start:end] for start, end in itertools.pairwise((offsets - offsets[0]).tolist())]


class Found(NamedTuple):
    """Each token's form in that table, or 0 if it was not there yet."""

    table: FormTable
    forms: NDArray[np.uint32]


@kernel
def _find(
    points: NDArray[np.uint32],
    spans: Spans,
    slots: NDArray[np.uint32],
    letters: NDArray[np.uint32],
    offsets: NDArray[np.uint32],
    forms: NDArray[np.uint32],
) -> None:
    for first in range(0, len(forms), _TOKENS_FETCHED):
        batch = range(first, min(first + _TOKENS_FETCHED, len(forms)))
        # This loop only fills the cache. It has no branches, so its misses overlap, as a probe's cannot.
        for at in batch:
            forms[at] = letters[offsets[slots[_first_slot(spans.hashes[at], slots)]]]
        for at in batch:
            token = points[spans.starts[at] : spans.ends[at]]
            forms[at] = _probe(token, spans.hashes[at], slots, letters, offsets)[1] if spans.hashes[at] else 0


@tagging_kernel(SHORT_IN_CHARACTERS)
def _number(
    points: NDArray[np.uint32],
    spans: Spans,
    slots: NDArray[np.uint32],
    letters: NDArray[np.uint32],
    offsets: NDArray[np.uint32],
    counts: NDArray[np.int64],
    size: int,
    tokens: NDArray[np.uint32],
) -> tuple[int, int]:
    for at in range(len(tokens)):
        form = tokens[at]
        if not form and spans.hashes[at] and spans.ends[at] - spans.starts[at] <= LONGEST_TOKEN:
            token = points[spans.starts[at] : spans.ends[at]]
            slot, form = _probe(token, spans.hashes[at], slots, letters, offsets)
            if not form:
                if size == len(counts) or offsets[size] + len(token) > len(letters):
                    return at, size
                for index in range(len(token)):
                    letters[offsets[size] + index] = token[index]
                offsets[size + 1] = offsets[size] + len(token)
                form = slots[slot] = np.uint32(size)
                size += 1
        counts[form] += 1
        tokens[at] = form | spans.bounds[at]
    return len(tokens), size


@inlined
def _probe(
    token: NDArray[np.uint32],
    hashed: np.uint64,
    slots: NDArray[np.uint32],
    letters: NDArray[np.uint32],
    offsets: NDArray[np.uint32],
) -> tuple[int, np.uint32]:
    """Linear probing. Returns the token's slot and form id, or the first empty slot and 0."""
    slot = _first_slot(hashed, slots)
    while True:
        form = slots[slot]  # Read once, since another thread may fill it.
        if not form or _equal(token, letters[offsets[form] : offsets[form + 1]]):
            return slot, form
        slot = (slot + 1) & (len(slots) - 1)


@inlined
def _first_slot(hashed: np.uint64, slots: NDArray[np.uint32]) -> int:
    return int(np.int64(hashed >> np.uint64(36))) & (len(slots) - 1)


@inlined
def _equal(one: NDArray[np.uint32], other: NDArray[np.uint32]) -> bool:
    if len(one) != len(other):
        return False
    at = 0
    while at < len(one) and one[np.uint64(at)] == other[np.uint64(at)]:
        at += 1
    return at == len(one)


@tagging_kernel(SHORT_IN_WORDS)
def keep_known(tokens: NDArray[np.uint32], word_of_form: NDArray[np.int64], bounds: int) -> tuple[int, int]:
    """Maps form ids to word ids in place, dropping those that map to -1. Returns how many are kept.

    A dropped token's boundary flags pass to the next kept one. Pending flags are returned for the next call.
    """
    kept = 0
    for token in tokens:
        bounds |= token & BOUNDS
        word = word_of_form[token & WORD]
        if word >= 0:
            tokens[kept] = word | bounds
            kept += 1
            bounds = 0
        else:
            bounds |= AFTER_BREAK
    return kept, bounds
