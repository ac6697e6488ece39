"""Encodes a use as a weighted bag of its context words, concatenated with a word-order vector."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polyseme.encoders.protocol import Encoder, Uses
from polyseme.errors import OptionError
from polyseme.kernels.tables import Floats, Indices, Tokens, new_table, read_only
lazy from polyseme.kernels.cpu.contexts import Pooling, encode_samples, encode_uses

# A batch of vectors stays in the processor's cache until it has been scored.
_USES_PER_BATCH = 1024


class ContextWindow(NamedTuple):
    """Which words make a context, and their weights. `kernels.cpu.contexts.Pooling` defines the fields."""

    reach: int
    decay: float
    padded: bool = True

    def pooling(self, features: Floats) -> Pooling:
        return Pooling(features, *self)


@dataclass(frozen=True, eq=False)
class CorpusEncoder:
    """`features` is (words + 1, d), with padding last. `word_order` comes from `word_order_table`."""

    window: ContextWindow
    features: Floats
    word_order: Floats | None = None

    @property
    def width(self) -> int:
        return int(self.features.shape[1] + (0 if self.word_order is None else self.word_order.shape[1]))

    @functools.cached_property
    def tables(self) -> tuple[Pooling, Floats]:
        """The pooling settings and the word-order table, in the form that kernels take."""
        word_order = np.empty((0, 0), np.float32) if self.word_order is None else self.word_order
        return self.window.pooling(read_only(self.features)), read_only(word_order)

    def encode(self, uses: Uses) -> Iterator[Floats]:
        tokens, done, passage = read_only(uses.tokens), 0, (0, 0)
        vectors = np.empty((min(len(uses.positions), _USES_PER_BATCH) + 1, self.width), np.float32)
        while done < len(uses.positions):
            count, passage = encode_uses(tokens, uses.positions[done:], passage, *self.tables, vectors)
            done += count
            yield vectors[:count]

    def encode_samples(self, tokens: Tokens, positions: Indices, is_normalised: bool = True) -> Floats:
        """Encodes sampled uses, to learn keys from. Repeats of the target word are masked in its context."""
        vectors = new_table(len(positions), self.width)
        encode_samples(read_only(tokens), positions, *self.tables, is_normalised, vectors)
        return vectors


def as_corpus_encoder(encoder: Encoder, purpose: str) -> CorpusEncoder:
    """Narrows the type, for code that reads this encoder's tables. `purpose` goes in the error."""
    if not isinstance(encoder, CorpusEncoder):
        raise OptionError(f"{purpose} needs a model with the corpus encoder")
    return encoder
