"""How a curated model chooses: among the senses as they were trained, with merged ones' chances added up."""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.model.matcher import Matcher
from polyseme.support.ragged import owners, runs, sizes_of
from polyseme.text.marks import WORD


class Folding(NamedTuple):
    """An ambiguous entry e has the parts from offsets[e] to offsets[e + 1].

    Each has a bias and one of the selector's `keys`, and counts for the entry's candidate of that rank.
    """

    offsets: Indices
    keys: Indices
    ranks: Indices

    def senses(self, matcher: Matcher) -> Indices:
        """The sense that each part counts for."""
        return np.asarray(matcher.senses[matcher.offsets[owners(self.offsets)] + self.ranks])

    def sizes(self, entries: Tokens) -> Indices:
        """How many parts each has."""
        return sizes_of(self.offsets, entries & WORD)

    def fold(self, entries: Tokens, starts: Indices, chances: Floats) -> tuple[Indices, Floats]:
        """Each entry's best rank, and its candidates' chances as `starts` lays them out."""
        firsts, sizes = self.offsets[entries & WORD], self.sizes(entries)
        candidates = np.repeat(starts[:-1], sizes) + self.ranks[runs(firsts, sizes)]
        folded = np.minimum(np.bincount(candidates, chances, starts[-1]), 1).astype(np.float32)
        highest = np.repeat(np.maximum.reduceat(folded, starts[:-1]), np.diff(starts))
        best = np.flatnonzero(~(folded < highest))
        return best[best.searchsorted(starts[:-1])] - starts[:-1], folded
