"""The selector that every model tags with. How it reads a context is data, not code."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from polyseme.kernels.tables import Floats, Indices, Tokens, read_only
from polyseme.text.marks import WORD

_CONTEXTS_AT_ONCE = 256


class SelectorSettings(msgspec.Struct, frozen=True):
    """See `Channel` for the first two. Probabilities are the softmax of the scores over `temperature`."""

    reach: Annotated[int, msgspec.Meta(ge=1, le=10_000)]
    decay: Annotated[float, msgspec.Meta(ge=0, le=1)]
    temperature: Annotated[float, msgspec.Meta(ge=1e-6)]


class Selection(NamedTuple):
    """The sense at each place. Place i's candidates have probabilities[starts[i] : starts[i + 1]]."""

    senses: Indices
    starts: Indices
    probabilities: Floats


@dataclass(frozen=True, eq=False)
class Selector:
    """`features` has a row for each word, then the pad. Keys and biases end with the last ambiguous word."""

    settings: SelectorSettings
    features: Floats
    keys: Floats
    biases: Floats

    def select(self, tokens: Tokens, places: Indices, offsets: Indices) -> Selection:
        """Chooses among the senses of the ambiguous words at `places`, which rise."""
        # Numba is slow to import, and most queries do without it.
        from polyseme.kernels.cpu.contexts import Channel
        from polyseme.kernels.cpu.selection import Keys, select_senses

        words = tokens[places] & WORD
        starts = np.zeros(len(places) + 1, np.int64)
        np.cumsum(offsets[words + 1] - offsets[words], out=starts[1:])
        selection = Selection(np.empty(len(places), np.int64), starts, np.empty(starts[-1], np.float32))
        select_senses(
            read_only(tokens),
            places,
            Channel(read_only(self.features), self.settings.reach, self.settings.decay),
            Keys(read_only(offsets), read_only(self.keys), read_only(self.biases), self.settings.temperature),
            np.empty((_CONTEXTS_AT_ONCE + 1, self.features.shape[1]), np.float32),
            selection.senses,
            selection.probabilities,
        )
        return selection


def ambiguous_places(tokens: Tokens, offsets: Indices) -> Indices:
    words = tokens & WORD
    return np.flatnonzero(offsets[words + 1] - offsets[words] > 1)


def keyed_rows(offsets: Indices) -> int:
    """How many rows a selector's keys need."""
    ambiguous = np.flatnonzero(np.diff(offsets) > 1)
    return int(offsets[ambiguous[-1] + 1]) if len(ambiguous) else 0
