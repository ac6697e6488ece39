"""Agglomerative clustering of a word's clusters, by their means' cosines, corrected for sampling noise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.rows import dot
from polyseme.kernels.tables import Floats, Indices
from polyseme.support.jit import helper, kernel

# Of the typical squared length. It keeps the cosine finite for a cluster whose uses have nothing in common.
_MIN_SQUARED_LENGTH = 0.02
# The rarer a cluster is, the further apart it must be to be a sense. Beside a cluster with all other uses,
# one with a tenth merges from 0.86 of the threshold on, and one with a hundredth from 0.62 of it.
_BALANCE_EXPONENT = 0.15


class Clusters(NamedTuple):
    """products[i, j] sums the dot products of cluster i's uses with j's, over the pairs[i, j] that count."""

    products: NDArray[np.float64]
    pairs: NDArray[np.float64]
    sizes: Indices


class Limits(NamedTuple):
    """Merging goes on while two clusters are one sense, one is too small, or there are too many.

    Two halves of the uses are one sense from `same_cosine` on. `typical_product` is the dot product of two
    uses of one sense, and stands in for a cluster's own until it has pairs to show.
    """

    same_cosine: float
    typical_product: float
    min_uses: float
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
        smallest = _smallest_unsupported(clusters, limits, assignments)
        kept, lost, is_one_sense = _likest(clusters, limits, assignments, -1)
        if not is_one_sense and smallest >= 0:
            kept, lost, _ = _likest(clusters, limits, assignments, smallest)
        elif not is_one_sense and left <= limits.max_clusters:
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
def _likest(clusters: Clusters, limits: Limits, assignments: Indices, member: int) -> tuple[int, int, bool]:
    """The pair to merge next, among all or among those with `member`, and whether it is one sense.

    That is the likest pair that is one sense, or else the pair that comes nearest to being one.
    """
    kept, lost, is_one_sense, highest = 0, 0, False, -np.inf
    sizes, uses = clusters.sizes, 0
    for cluster in range(len(sizes)):
        uses += sizes[cluster] * (assignments[cluster] == cluster)
    for one in range(len(sizes)):
        for other in range(one):
            if assignments[one] == one and assignments[other] == other and member in (-1, one, other):
                lengths = _length(clusters, limits, one) * _length(clusters, limits, other)
                pairs = clusters.pairs[one, other]
                # Two clusters of one source show no difference that would hold outside it.
                cosine = clusters.products[one, other] / pairs / lengths if pairs else 1.0
                balance = 4 * sizes[one] * sizes[other] / (sizes[one] + sizes[other]) / uses
                margin = cosine - limits.same_cosine * balance**_BALANCE_EXPONENT
                passes, score = margin >= 0, cosine if margin >= 0 or member >= 0 else margin
                if passes > is_one_sense or (passes == is_one_sense and score > highest):
                    kept, lost, is_one_sense, highest = other, one, passes, score
    return kept, lost, is_one_sense


@helper
def _smallest_unsupported(clusters: Clusters, limits: Limits, assignments: Indices) -> int:
    """The smallest cluster with too few uses to stand alone, or -1."""
    found = -1
    for cluster, size in enumerate(clusters.sizes):
        # The more of its uses share a source, the fewer pairs it has, and the fewer uses they are worth.
        worth = 0.5 + np.sqrt(0.25 + clusters.pairs[cluster, cluster])
        is_unsupported = assignments[cluster] == cluster and worth < limits.min_uses
        if is_unsupported and (found < 0 or size < clusters.sizes[found]):
            found = cluster
    return found


@helper
def _length(clusters: Clusters, limits: Limits, cluster: int) -> float:
    typical = limits.typical_product
    squared = (clusters.products[cluster, cluster] + typical) / (clusters.pairs[cluster, cluster] + 1)
    return float(np.sqrt(max(squared, _MIN_SQUARED_LENGTH * typical)))
