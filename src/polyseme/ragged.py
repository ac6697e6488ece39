"""Runs of different lengths, laid end to end in one array."""

import numpy as np
from numpy.typing import NDArray


def runs(firsts: NDArray[np.int64], sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """The numbers from each first onwards, as many as its size."""
    return np.asarray(np.repeat(firsts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum()))


def owners(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """The run that each item is in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def offsets_of(rising_owners: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """Where each of `count` runs starts, and where the last ends."""
    return np.searchsorted(rising_owners, np.arange(count + 1))
