"""Agglomerative clustering of a word's clusters, by cosines taken across two halves of their uses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Indices
from polyseme.support.jit import helper, kernel

# Keeps the cosine finite for a cluster whose two halves have nothing in common.
_MIN_SQUARED_LENGTH = 0.02
_MIN_IN_A_HALF = 3


class Limits(NamedTuple):
    """Merging goes on while a cluster is too small, two are too alike, or there are too many."""

    min_uses: float
    highest_cosine: float
    max_clusters: int


@kernel
def agglomerate(products: NDArray[np.float64], sizes: Indices, limits: Limits, assignments: Indices) -> int:
    """Fills `assignments`, and returns how many clusters are left. It overwrites `products` and `sizes`.

    products[i, j] is the sum over cluster i's first half times the sum over j's second, averaged with the
    reverse. Chance and bursts in one document inflate a sum's own length, but not that product.
    """
    for cluster in range(len(assignments)):
        assignments[cluster] = cluster
    for left in range(len(assignments), 1, -1):
        small = _smallest(sizes, assignments, limits.min_uses)
        kept, lost, highest = 0, 0, -np.inf
        for one in range(len(assignments)):
            for other in range(one):
                if assignments[one] == one and assignments[other] == other and small in (-1, one, other):
                    cosine = _product(products, sizes, one, other) / (
                        _length(products, sizes, one) * _length(products, sizes, other)
                    )
                    if cosine > highest:
                        kept, lost, highest = other, one, cosine
        if small < 0 and highest < limits.highest_cosine and left <= limits.max_clusters:
            return left
        _merge(products, sizes, assignments, kept, lost)
    return 1


@helper
def _smallest(sizes: Indices, assignments: Indices, minimum: float) -> int:
    """The smallest cluster if it is too small, and otherwise -1."""
    found = -1
    for cluster in range(len(assignments)):
        first, second = sizes[cluster, 0], sizes[cluster, 1]
        uses = first + second if min(first, second) >= _MIN_IN_A_HALF else 0
        if assignments[cluster] == cluster and uses < minimum:
            found, minimum = cluster, uses
    return found


@helper
def _product(products: NDArray[np.float64], sizes: Indices, one: int, other: int) -> float:
    """The dot product of two clusters' means, estimated across halves."""
    pairs = (sizes[one, 0] * sizes[other, 1] + sizes[one, 1] * sizes[other, 0]) / 2
    return float(products[one, other] / max(pairs, 1))


@helper
def _length(products: NDArray[np.float64], sizes: Indices, cluster: int) -> float:
    return float(np.sqrt(max(_product(products, sizes, cluster, cluster), _MIN_SQUARED_LENGTH)))


@helper
def _merge(products: NDArray[np.float64], sizes: Indices, assignments: Indices, kept: int, lost: int) -> None:
    for cluster in range(len(assignments)):
        products[kept, cluster] += products[lost, cluster]
    for cluster in range(len(assignments)):
        products[cluster, kept] += products[cluster, lost]
        if assignments[cluster] == lost:
            assignments[cluster] = kept
    for half in range(2):
        sizes[kept, half] += sizes[lost, half]
