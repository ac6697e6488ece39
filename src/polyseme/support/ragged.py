"""Helpers for ragged (CSR-style) arrays, in which run i is values[offsets[i] : offsets[i + 1]]."""

import numpy as np
from numpy.typing import NDArray


def runs(firsts: NDArray[np.int64], sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """arange(first, first + size) for each first and size, concatenated."""
    return np.asarray(np.repeat(firsts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum()))


def owners(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """The run that each item is in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ranks(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """The position of each item within its run."""
    return np.asarray(np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets)))


def sizes_of(offsets: NDArray[np.int64], numbers: NDArray[np.integer]) -> NDArray[np.int64]:
    """The lengths of the runs with the given `numbers`."""
    return np.asarray(offsets[numbers + 1] - offsets[numbers])


def distinct(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """np.unique, whose hash table is slower than sorting, and which imports masked arrays."""
    numbers = np.sort(numbers)
    return np.asarray(numbers[np.diff(numbers, prepend=numbers[:1] - 1) > 0])


def renumbered(labels: NDArray[np.int64]) -> NDArray[np.int64]:
    """Small labels in the same order, from 0 and with no gaps."""
    return np.asarray((np.bincount(labels) > 0).cumsum()[labels] - 1)


def offsets_of(rising_owners: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """The inverse of `owners`: the (count + 1,) offsets, from each item's run number in sorted order."""
    return np.searchsorted(rising_owners, np.arange(count + 1))
