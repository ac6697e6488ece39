"""What the rest of polyseme asks of an encoder."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from polyseme.kernels.tables import Floats, Indices, Tokens
lazy from polyseme.text.words import Words


class Uses(NamedTuple):
    """The uses at the rising `positions` of `tokens`, which are vocabulary ids with `text.marks` bits.

    In tagging, `text` also has the words as written, with case and punctuation, and token i starts at its
    word `first_words[i]`. Training has only the ids.
    """

    tokens: Tokens
    positions: Indices
    text: Words | None = None
    first_words: Indices | None = None


class Encoder(Protocol):
    @property
    def width(self) -> int:
        """The length of a vector: a multiple of FLOATS_PER_LINE, so that kernels can read it."""

    def encode(self, uses: Uses) -> Iterator[Floats]:
        """Yields a row for each use, in order, as (n, width) batches. A batch may reuse the last one's memory.

        A use's vector depends on its own passage alone. Several threads may call this at once.
        """
