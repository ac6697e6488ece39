"""Runs the `fast` network over a batch of words, in pieces that stay in the processor's cache."""

import functools
import threading
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from polyseme.encoders.fast import features
from polyseme.encoders.fast.weights import read_weights
from polyseme.encoders.space import Description, Reading, SpaceEncoder
from polyseme.kernels.network_shape import HEADS, REACH, WIDTH, margin
from polyseme.kernels.tables import Indices, new_table
from polyseme.lexicon.universal import WORD_CLASSES
from polyseme.support.archive import Arrays
from polyseme.support.ragged import owners
lazy from polyseme.kernels.cpu.network import ROWS_AT_ONCE, Workspace, run_network
lazy from polyseme.kernels.cuda.device import reporting_full_memory
lazy from polyseme.kernels.cuda.network import Network
lazy from polyseme.text.lookup import Lookup
lazy from polyseme.text.words import Words

_WORDS_AT_ONCE = 400
# The lookup keeps one number for a spelling, so its word and three features are packed at these bits.
_SHIFTS, _MASKS = np.array([42, 0, 14, 28]), np.array([(1 << 21) - 1, *[(1 << 14) - 1] * 3])
_NO_WORD = features.SHAPES + features.ADDRESS | features.AFFIXES << 14 | features.AFFIXES << 28


class FastEncoder(SpaceEncoder):
    def __init__(self, description: Description, arrays: Arrays, gpu: str | None = None) -> None:
        super().__init__(description, arrays, gpu)
        self._vocabulary, self._weights = read_weights(arrays)
        self._margin = margin(self._weights)
        self._threads, self._turn = threading.local(), threading.Lock()

    def inputs(self, words: Words) -> NDArray[np.int32]:
        """For each word, its number in the network's vocabulary and its five rows of other features."""
        packed, inputs = self._lookup.entries(words), np.empty((len(words.starts), 6), np.int32)
        inputs[:, :4] = np.where(packed < 0, _NO_WORD, packed)[:, None] >> _SHIFTS & _MASKS
        inputs[:, 4], inputs[:, 5] = features.sign_features(words)
        return inputs

    def _read_text(self, words: Words) -> Reading:
        inputs, passages = self.inputs(words), owners(words.offsets)
        if self.gpu and len(inputs):
            with self._turn, reporting_full_memory():
                return Reading(*self._gpu_network.read(inputs, passages))
        work = self._workspace()
        bounds = np.stack([words.offsets[passages], words.offsets[passages + 1]], 1)
        reading = Reading(
            new_table(len(inputs), WIDTH), np.empty((len(inputs), len(WORD_CLASSES)), np.float32)
        )
        for start, first, end in self._pieces(bounds):
            seen = (bounds[start:end] - start).clip(0, end - start).astype(np.int32)
            # The margin before a piece has been done, with all its context, by the piece before.
            done = [table[start:first].copy() for table in reading]
            run_network(
                inputs[start:end], seen, self._weights, work, *(table[start:end] for table in reading)
            )
            for table, rows in zip(reading, done, strict=True):
                table[start:first] = rows
        return reading

    def _pieces(self, bounds: Indices) -> Iterator[tuple[int, int, int]]:
        """Whole passages where they fit. A longer one is read in overlapping pieces, with the same result."""
        first = 0
        while first < len(bounds):
            past = end = min(first + _WORDS_AT_ONCE, len(bounds))
            if past < len(bounds) and bounds[past, 0] > first:
                past = end = int(bounds[past, 0])
            elif past < len(bounds):
                end = min(past + self._margin, int(bounds[past, 1]))
            yield max(first - self._margin, int(bounds[first, 0])), first, end
            first = past

    def _workspace(self) -> Workspace:
        if not hasattr(self._threads, "work"):
            weights, rows = self._weights, _WORDS_AT_ONCE + 2 * self._margin + ROWS_AT_ONCE
            attention, hidden = weights.attention_out.shape[1], weights.hidden_out.shape[1]
            projected, attended = new_table(rows, 3 * attention), new_table(rows, attention)
            self._threads.work = Workspace(
                states=new_table(rows, WIDTH),
                normalised=new_table(rows, WIDTH),
                projected=projected,
                by_head=projected.reshape(3 * HEADS * rows, -1),
                keys=new_table(attention, rows + 2 * REACH),
                shares=new_table(HEADS, 2 * REACH),
                attended=attended,
                attended_by_head=attended.reshape(HEADS * rows, -1),
                hidden=new_table(rows, 2 * hidden),
                gated=new_table(rows, hidden),
                scores=np.empty(np.diff(weights.link_offsets).max(), np.float32),
            )
        work: Workspace = self._threads.work
        return work

    @functools.cached_property
    def _gpu_network(self) -> Network:
        return Network(self._weights, str(self.gpu))

    @functools.cached_property
    def _lookup(self) -> Lookup:
        numbers = dict(zip(self._vocabulary, range(len(self._vocabulary)), strict=True))

        def pack(spellings: list[str]) -> Indices:
            rows = [
                (numbers.get(features.plain_word(word), 0), *features.spelling_features(word))
                for word in spellings
            ]
            return np.asarray((np.array(rows) << _SHIFTS).sum(1))

        return Lookup(pack)
