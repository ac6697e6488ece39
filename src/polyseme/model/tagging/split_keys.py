"""An inventory's keys. Most are of a lemma's only sense, which tagging never scores, and so take 8 bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Floats, Indices, Quantised, take_rows
from polyseme.model.vectors import compact
from polyseme.support.archive import Arrays
from polyseme.support.shapes import require_shape


class SplitKeys:
    """Reads like a float32 table. Its rows are, in order, those of `exact` or `spare`, as `is_exact` says.

    Curation reads a spare key when it gives a word a second sense.
    """

    def __init__(self, is_exact: NDArray[np.bool_], exact: Floats, spare: Quantised) -> None:
        self._is_exact, self._exact, self._spare = is_exact, exact, spare
        self.shape, self.dtype = (len(is_exact), exact.shape[1]), np.dtype(np.float32)

    @classmethod
    def of(cls, keys: Floats, offsets: Indices, rows: Indices) -> SplitKeys:
        """Entry e scores with the keys rows[offsets[e] : offsets[e + 1]]."""
        is_exact = np.zeros(len(keys), bool)
        is_exact[_scored(offsets, rows)] = is_exact[0] = True
        return cls(is_exact, take_rows(keys, np.flatnonzero(is_exact)), compact(keys[~is_exact]).pool)

    @classmethod
    def stored(cls, arrays: Arrays) -> SplitKeys:
        is_exact, exact = arrays["key_is_exact"].ravel() > 0, arrays["keys"]
        require_shape("keys", exact, np.float32, max(int(is_exact.sum()), 1), exact.shape[-1])
        spare = Quantised.stored(arrays, "spare_keys", len(is_exact) - len(exact), exact.shape[1])
        return cls(is_exact, exact, spare)

    def arrays(self) -> Arrays:
        exact: Arrays = {"keys": self._exact, "key_is_exact": self._is_exact.view(np.uint8)}
        return exact | self._spare.arrays("spare_keys")

    def for_scoring(self, offsets: Indices, rows: Indices) -> tuple[Floats, Indices]:
        """A table for the kernels, and `rows` in it. A lone candidate may get any row, since it must win."""
        if not self._is_exact[_scored(offsets, rows)].all():
            return np.asarray(self), rows
        return self._exact, (self._is_exact.cumsum() - 1).clip(0)[rows]

    def __len__(self) -> int:
        return len(self._is_exact)

    def __getitem__(self, index: Any) -> Floats:
        return np.asarray(np.asarray(self)[index])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        table = np.empty(self.shape, dtype or self.dtype)
        table[self._is_exact], table[~self._is_exact] = self._exact, self._spare.rows(slice(None))
        return table


def _scored(offsets: Indices, rows: Indices) -> Indices:
    sizes = np.diff(offsets)
    return rows[np.repeat(sizes > 1, sizes)]
