"""The selector that every model tags with. How it reads a context is data, not code."""

import functools
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np

from polyseme.kernels.tables import Floats, Indices, Tokens, read_only
from polyseme.model.folding import Folding
from polyseme.model.matcher import Matcher
from polyseme.text.marks import WORD
lazy from polyseme.kernels.cpu.contexts import Channel
lazy from polyseme.kernels.cpu.selection import Keys, select_senses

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

    def channel(self, features: Floats) -> Channel:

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
    With `neighbours`, keys have more columns, for what `neighbour_context` makes of that table.
    With `folding`, its parts have the keys and biases.
    """

    settings: SelectorSettings
    features: Floats
    keys: Floats
    biases: Floats
    neighbours: Floats | None = None
    folding: Folding | None = None

    def among(self, matcher: Matcher) -> Chooser:
        return Chooser(self, matcher)


class Chooser:
    """A selector with the candidates that it chooses among."""

    def __init__(self, selector: Selector, matcher: Matcher) -> None:

        settings, self._folding = selector.settings, selector.folding
        offsets, keyed = selector.folding[:2] if selector.folding else (matcher.offsets, matcher.senses)
        candidates = read_only(offsets), read_only(keyed)
        weights = read_only(selector.keys), read_only(selector.biases)
        self.keys = Keys(*candidates, *weights, settings.temperature, settings.rule == "inverse-distance")
        self.neighbours = read_only(
            np.empty((0, 0), np.float32) if selector.neighbours is None else selector.neighbours
        )
        self.channel = settings.channel(read_only(selector.features))
        self.matcher = matcher
        self._select = functools.partial(select_senses, self.channel, self.neighbours, self.keys)

    def senses(self, entries: Tokens, places: Indices | slice = slice(None)) -> Indices:
        """The likeliest at each of the rising places, all of which have candidates."""
        matcher, places = self.matcher, np.arange(len(entries))[places]
        candidates, is_ambiguous = matcher.offsets[entries[places] & WORD], matcher.sizes(entries[places]) > 1
        candidates[is_ambiguous] += self.select(entries, places[is_ambiguous]).ranks
        return np.asarray(matcher.senses[candidates])

    def select(self, entries: Tokens, places: Indices) -> Selection:
        """`places` rise, and their entries have several candidates."""
        starts = np.zeros(len(places) + 1, np.int64)
        self.matcher.sizes(entries[places]).cumsum(out=starts[1:])
        scored = self._folding.sizes(entries[places]).sum() if self._folding else starts[-1]
        ranks, probabilities = np.empty(len(places), np.int64), np.empty(scored, np.float32)
        contexts = np.empty((_CONTEXTS_AT_ONCE + 1, self.channel.features.shape[1]), np.float32)
        near = np.empty(self.neighbours.shape[1], np.float32)
        words = read_only(self.matcher.as_words(entries))
        self._select(words, read_only(entries), places, contexts, near, ranks, probabilities)
        if self._folding:
            ranks, probabilities = self._folding.fold(entries[places], starts, probabilities)
        return Selection(ranks, starts, probabilities)


def keyed_rows(offsets: Indices) -> int:
    """How many candidates there are, up to the last ambiguous entry's."""
    ambiguous = np.flatnonzero(np.diff(offsets) > 1)
    return int(offsets[ambiguous[-1] + 1]) if len(ambiguous) else 0
