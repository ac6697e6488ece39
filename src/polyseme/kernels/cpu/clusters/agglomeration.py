"""Agglomerative clustering of a word's clusters, by their means' cosines, corrected for sampling noise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.rows import dot
from polyseme.kernels.tables import Floats, Indices
from polyseme.support.jit import helper, kernel

# Of the typical squared length. It keeps the cosine finite for a cluster whose uses have nothing in common.
_MIN_SQUARED_LENGTH = 0.02


class Clusters(NamedTuple):
    """products[i, j] sums the dot products of cluster i's uses with j's, over the pairs[i, j] that count."""

    products: NDArray[np.float64]
    pairs: NDArray[np.float64]
    sizes: Indices


class Limits(NamedTuple):
    """Merging goes on while a cluster is too small, two reach `same_cosine`, or there are too many.

    A cluster with under `rare_uses` merges from `rare_cosine` on. `typical_product` is the dot product of two
    uses of one sense, and stands in for a cluster's own until it has pairs to show.
    """

    same_cosine: float
    typical_product: float
    min_uses: float
    rare_uses: float
    rare_cosine: float
    min_clusters: int
    max_clusters: int


@kernel
def leave_out_neighbours(vectors: Floats, labels: Indices, sources: Indices, clusters: Clusters) -> None:
    """Takes out the pairs of uses with one source, a use and itself included. A source's uses lie together.

    Chance and a document's repetitions lengthen a cluster's mean, but not its products across sources.
    """
    first = 0
    for use in range(len(labels)):
        if sources[use] != sources[first]:
            first = use
        for other in range(first, use + 1):
            weight = 0.5 if other == use else 1.0
            product = weight * dot(vectors[use], vectors[other])
            for one, two in (labels[use], labels[other]), (labels[other], labels[use]):
                clusters.products[one, two] -= product
                clusters.pairs[one, two] -= weight


@kernel
def agglomerate(clusters: Clusters, limits: Limits, assignments: Indices) -> None:
    """Gives each cluster the lowest number among those that it merges with. It overwrites `clusters`."""
    sizes = clusters.sizes
    for cluster in range(len(assignments)):
        assignments[cluster] = cluster
    for left in range(len(assignments), limits.min_clusters, -1):
        kept, lost, cosine = _likest(clusters, limits, assignments, -1)
        if cosine < limits.same_cosine:
            smallest = _likest_to_small(clusters, limits, assignments)
            if smallest[0] != smallest[1]:
                kept, lost, _ = smallest
            elif left <= limits.max_clusters:
                return
        for table in clusters.products, clusters.pairs:
            for cluster in range(len(sizes)):
                table[kept, cluster] += table[lost, cluster]
            for cluster in range(len(sizes)):
                table[cluster, kept] += table[cluster, lost]
        sizes[kept] += sizes[lost]
        for cluster in range(len(sizes)):
            if assignments[cluster] == lost:
                assignments[cluster] = kept


@helper
def _likest(clusters: Clusters, limits: Limits, assignments: Indices, member: int) -> tuple[int, int, float]:
    """The pair with the highest cosine, among all or among those with `member`."""
    kept, lost, highest = 0, 0, -np.inf
    for one in range(len(assignments)):
        for other in range(one):
            if assignments[one] == one and assignments[other] == other and member in (-1, one, other):
                lengths = _length(clusters, limits, one) * _length(clusters, limits, other)
                pairs = clusters.pairs[one, other]
                # Two clusters of one source show no difference that would hold outside it.
                cosine = clusters.products[one, other] / pairs / lengths if pairs else 1.0
                if cosine > highest:
                    kept, lost, highest = other, one, cosine
    return kept, lost, highest


@helper
def _likest_to_small(clusters: Clusters, limits: Limits, assignments: Indices) -> tuple[int, int, float]:
    """The pair of the smallest cluster that cannot stand alone, or else two zeros."""
    found, smallest = (0, 0, 0.0), np.inf
    for cluster, size in enumerate(clusters.sizes):
        if assignments[cluster] == cluster and size < smallest:
            pair = _likest(clusters, limits, assignments, cluster)
            # The more of its uses share a source, the fewer pairs it has, and the fewer uses they are worth.
            worth = 0.5 + np.sqrt(0.25 + clusters.pairs[cluster, cluster])
            if worth < limits.min_uses or (size < limits.rare_uses and pair[2] >= limits.rare_cosine):
                found, smallest = pair, size
    return found


@helper
def _length(clusters: Clusters, limits: Limits, cluster: int) -> float:
    typical = limits.typical_product
    squared = (clusters.products[cluster, cluster] + typical) / (clusters.pairs[cluster, cluster] + 1)
    return float(np.sqrt(max(squared, _MIN_SQUARED_LENGTH * typical)))
