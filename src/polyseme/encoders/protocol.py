"""The interface that every encoder implements: uses in, batches of vectors out."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from polyseme.kernels.tables import Floats, Indices, Tokens
lazy from polyseme.text.words import Words

# A NamedTuple evaluates its annotations, and Words would bring in Numba. An alias is lazy.
type _Text = Words | None


class Uses(NamedTuple):
    """The occurrences to encode: sorted `positions` in `tokens`, which are word ids with `text.marks` flags.

    In tagging, `text` also has the words as written, with case and punctuation, and token i starts at its
    word `first_words[i]`. Training has only the ids.
    """

    tokens: Tokens
    positions: Indices
    text: _Text = None
    first_words: Indices | None = None


class Encoder(Protocol):
    @property
    def width(self) -> int:
        """The length of a vector: a multiple of 16, as `kernels.tables.new_table` pads its rows."""

    def encode(self, uses: Uses) -> Iterator[Floats]:
        """Yields a row for each use, in order, as (n, width) batches. Each batch may overwrite the last.

        A use's vector depends on its own passage alone. Several threads may call this at once.
        """
