"""Runs of different lengths, laid end to end in one array."""

import numpy as np
from numpy.typing import NDArray


def runs(firsts: NDArray[np.int64], sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """The numbers from each first onwards, as many as its size."""
    return np.asarray(np.repeat(firsts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum()))


def owners(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """The run that each item is in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ranks(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """The place of each item within its run."""
    return np.asarray(np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets)))


def sizes_of(offsets: NDArray[np.int64], numbers: NDArray[np.integer]) -> NDArray[np.int64]:
    """The lengths of those runs."""
    return np.asarray(offsets[numbers + 1] - offsets[numbers])


def offsets_of(rising_owners: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """Where each of `count` runs starts, and where the last ends."""
    return np.searchsorted(rising_owners, np.arange(count + 1))
