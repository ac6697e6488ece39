"""Ties candidate senses to their keys. A merged sense has several, and their probabilities are summed."""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.model.matcher import Matcher
from polyseme.support.ragged import owners, ranks, runs, sizes_of
from polyseme.text.marks import WORD

# A model file's names for a Folding's fields.
FOLDING_TABLES = "part_offsets", "part_keys", "part_ranks"


class Folding(NamedTuple):
    """A *part* is a candidate sense as trained. Entry e has the parts offsets[e] : offsets[e + 1].

    Part p scores with the selector's key keys[p], and adds its probability to the entry's candidate ranks[p].
    """

    offsets: Indices
    keys: Indices
    ranks: Indices

    @classmethod
    def of(cls, matcher: Matcher) -> Folding:
        """What a selector with no folding does: every candidate is a part, with its own sense's key."""
        return cls(matcher.offsets, matcher.senses, ranks(matcher.offsets))

    def senses(self, matcher: Matcher) -> Indices:
        """The row of the sense that each part belongs to."""
        return np.asarray(matcher.senses[matcher.offsets[owners(self.offsets)] + self.ranks])

    def fold(
        self, entries: Tokens | Indices, offsets: Indices, probabilities: Floats
    ) -> tuple[Indices, Floats]:
        """Sums parts' probabilities by candidate. Returns each use's argmax, and the sums at `offsets`."""
        firsts, sizes = self.offsets[entries & WORD], sizes_of(self.offsets, entries & WORD)
        candidates = np.repeat(offsets[:-1], sizes) + self.ranks[runs(firsts, sizes)]
        folded = np.minimum(np.bincount(candidates, probabilities, offsets[-1]), 1).astype(np.float32)
        highest = np.repeat(np.maximum.reduceat(folded, offsets[:-1]), np.diff(offsets))
        best = np.flatnonzero(~(folded < highest))
        return best[best.searchsorted(offsets[:-1])] - offsets[:-1], folded
