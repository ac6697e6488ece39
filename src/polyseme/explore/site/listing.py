"""Keeps where each use lies in the corpus, for a page's list of all its word's uses, in bounded memory."""

import bisect

import numpy as np
from numpy.typing import NDArray

from polyseme.explore.reading import Batch
from polyseme.kernels.tables import Indices

# A browser lists and sorts this many of a sense with ease, and the build holds this many in under 300 MB.
_MAX_OF_A_SENSE, _MAX_USES = 10_000, 3_000_000
_USE = np.dtype(
    [(name, np.int32) for name in ("sense", "passage", "document", "start", "end")]
    + [(name, np.float32) for name in ("probability", "priority")]
)
type Uses = NDArray[np.void]


class Listing:
    """Every use, in the corpus's order. Past the limits, the commonest senses keep a uniform sample.

    Each sense keeps its uses of lowest random priority. The limit only falls, so no dropped use is missed.
    """

    def __init__(self, senses: int) -> None:
        self._parts = [np.empty(0, _USE)]
        self._thresholds = np.ones(senses, np.float32)
        self._random = np.random.default_rng(1)
        self._passages = self._size = 0
        self._limit = _MAX_OF_A_SENSE

    def add(self, batch: Batch, positions: Indices) -> None:
        """Takes every block of the corpus in turn, and numbers their passages."""
        tags, uses = batch.tags, np.empty(len(positions), _USE)
        passages, self._passages = self._passages + batch.owners, self._passages + len(batch.passages)
        uses["sense"], uses["probability"] = tags.senses[positions], tags.probabilities[positions]
        uses["passage"], uses["document"] = passages[positions], batch.documents[positions]
        uses["start"], uses["end"] = tags.starts[positions], tags.ends[positions]
        uses["priority"] = self._random.random(len(uses), np.float32)
        self._parts.append(uses[uses["priority"] < self._thresholds[uses["sense"]]])
        self._size += len(self._parts[-1])
        if self._size > 1.5 * _MAX_USES:
            self.uses()

    def uses(self) -> Uses:
        """Drops what is over the limits, and returns the rest."""
        uses, self._parts = np.concatenate(self._parts), []
        sizes = np.bincount(uses["sense"], minlength=len(self._thresholds))
        limits = range(1, self._limit + 1)
        self._limit = max(bisect.bisect(limits, _MAX_USES, key=lambda limit: sizes.clip(max=limit).sum()), 1)
        if len(full := np.flatnonzero(sizes > self._limit)):
            order = np.argsort(uses["sense"] + uses["priority"].astype(np.float64))
            first_dropped = order[(sizes.cumsum() - sizes)[full] + self._limit]
            self._thresholds[full] = uses["priority"][first_dropped]
            uses = uses[uses["priority"] < self._thresholds[uses["sense"]]]
        self._parts, self._size = [uses], len(uses)
        return uses
