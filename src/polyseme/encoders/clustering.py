"""Sense induction in the sense space: over-cluster by spherical k-means, then merge by average linkage."""

import numpy as np

from polyseme.kernels.tables import Floats, Indices, unit

_FIRST_CLUSTERS, _MAX_ITERATIONS = 12, 25
# A cluster with a smaller share of the uses is taken for noise, and joins its nearest.
_MIN_SHARE = 0.03
# Cosine distances under this are rounding errors: the uses are copies.
_MIN_DISTANCE = 1e-5


def cluster_uses(vectors: Floats, same_cosine: float, senses: int | None = None) -> Indices:
    """The sense of each of one word's unit vectors, numbered from 0 for the commonest."""
    if not len(vectors):
        return np.empty(0, np.int64)
    clusters = spherical_k_means(vectors, max(_FIRST_CLUSTERS, 2 * (senses or 0)))
    assignments = _merge(_sums(vectors, clusters), np.bincount(clusters), same_cosine, senses)[clusters]
    _, firsts, sizes = np.unique(assignments, return_index=True, return_counts=True)
    return np.lexsort((firsts, -sizes)).argsort()[assignments]


def spherical_k_means(vectors: Floats, max_clusters: int) -> Indices:
    """Each vector's cluster. None is empty, so there are fewer if too few of the vectors differ."""
    centres, assignments = _first_centres(vectors, max_clusters), np.empty(0, np.int64)
    for _ in range(_MAX_ITERATIONS):
        previous = assignments
        assignments = np.unique((vectors @ centres.T).argmax(1), return_inverse=True)[1]
        if np.array_equal(assignments, previous):
            break
        centres = unit(_sums(vectors, assignments))
    return assignments


def _first_centres(vectors: Floats, max_clusters: int) -> Floats:
    """k-means++ (Arthur and Vassilvitskii 2007), with a fixed seed."""
    random, chosen, distances = np.random.default_rng(0), list[int](), np.full(len(vectors), 2.0)
    while len(chosen) < max_clusters and distances.any():
        chosen.append(random.choice(len(vectors), p=distances / distances.sum()))
        distances = np.minimum(distances, 1 - vectors @ vectors[chosen[-1]])
        distances[distances < _MIN_DISTANCE] = 0
    return vectors[chosen]


def _merge(sums: Floats, sizes: Indices, same_cosine: float, senses: int | None) -> Indices:
    """The sense of each cluster. Two clusters merge if their uses' mean cosine reaches `same_cosine`."""
    merged, min_size = np.arange(len(sizes)), _MIN_SHARE * sizes.sum()
    while len(sizes) > (senses or 1):
        # The mean cosine between two sets of unit vectors is the dot product of their means.
        cosines = sums @ sums.T / np.outer(sizes, sizes)
        np.fill_diagonal(cosines, -np.inf)
        pair = divmod(cosines.argmax(), len(sizes))
        if cosines.max() < same_cosine:
            if sizes.min() < min_size:
                pair = sizes.argmin(), cosines[sizes.argmin()].argmax()
            elif senses is None:
                break
        kept, gone = sorted(pair)
        sums[kept] += sums[gone]
        sizes[kept] += sizes[gone]
        sums, sizes = np.delete(sums, gone, 0), np.delete(sizes, gone)
        merged = np.where(merged == gone, kept, merged - (merged > gone))
    return merged


def _sums(vectors: Floats, assignments: Indices) -> Floats:
    return np.stack([vectors[assignments == cluster].sum(0) for cluster in range(assignments.max() + 1)])
