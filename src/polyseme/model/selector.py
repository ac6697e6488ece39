"""The selector that every model tags with. How it reads a context is data, not code."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

import msgspec
import numpy as np

from polyseme.kernels.tables import Floats, Indices, Tokens, read_only
from polyseme.model.matcher import Matcher

if TYPE_CHECKING:
    from polyseme.kernels.cpu.contexts import Channel

_CONTEXTS_AT_ONCE = 256


class SelectorSettings(msgspec.Struct, frozen=True):
    """See `Channel` for `reach`, `decay` and `padded`.

    Probabilities are the softmax of the scores over `temperature`, or else go by 1 / (1 - score).
    """

    reach: Annotated[int, msgspec.Meta(ge=1, le=10_000)]
    decay: Annotated[float, msgspec.Meta(ge=0, le=1)]
    temperature: Annotated[float, msgspec.Meta(ge=1e-6)]
    padded: bool = True
    rule: Literal["softmax", "inverse-distance"] = "softmax"

    def channel(self, features: Floats) -> "Channel":
        # Numba is slow to import, and most queries do without it.
        from polyseme.kernels.cpu.contexts import Channel

        return Channel(features, self.reach, self.decay, self.padded)


class Selection(NamedTuple):
    """Place i chose its candidate number ranks[i], by probabilities[starts[i] : starts[i + 1]]."""

    ranks: Indices
    starts: Indices
    probabilities: Floats


@dataclass(frozen=True, eq=False)
class Selector:
    """`features` has a row for each word, then the pad. A sense has a key, and a candidate a bias.

    Both may end with the last that an ambiguous entry needs.
    """

    settings: SelectorSettings
    features: Floats
    keys: Floats
    biases: Floats

    def select(self, entries: Tokens, places: Indices, matcher: Matcher) -> Selection:
        """Chooses among the candidates of the ambiguous entries at `places`, which rise."""
        from polyseme.kernels.cpu.selection import Keys, select_senses

        starts = np.cumulative_sum(matcher.sizes(entries[places]), include_initial=True)
        selection = Selection(np.empty(len(places), np.int64), starts, np.empty(starts[-1], np.float32))
        candidates = read_only(matcher.offsets), read_only(matcher.senses)
        weights = read_only(self.keys), read_only(self.biases)
        select_senses(
            read_only(matcher.as_words(entries)),
            read_only(entries),
            places,
            self.settings.channel(read_only(self.features)),
            Keys(*candidates, *weights, self.settings.temperature, self.settings.rule == "inverse-distance"),
            np.empty((_CONTEXTS_AT_ONCE + 1, self.features.shape[1]), np.float32),
            selection.ranks,
            selection.probabilities,
        )
        return selection


def keyed_rows(offsets: Indices) -> int:
    """How many candidates there are, up to the last ambiguous entry's."""
    ambiguous = np.flatnonzero(np.diff(offsets) > 1)
    return int(offsets[ambiguous[-1] + 1]) if len(ambiguous) else 0
