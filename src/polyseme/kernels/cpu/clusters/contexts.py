"""Initialises MUSE and MSSG: k-means on a sample of a word's contexts, then merging of alike clusters."""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.cpu.clusters.kmeans import KMeans, fit_centroids, new_k_means, refine
from polyseme.kernels.cpu.contexts import Pooling, add_decayed
from polyseme.kernels.cpu.rows import add_row, clear_row, copy_row, dot, normalise_row
from polyseme.kernels.tables import Floats, Indices, Tokens, new_table
from polyseme.support.jit import helper, kernel

_RESTARTS, _ROUNDS, _ROUNDS_AFTER_MERGING = 6, 6, 2
_SAME_CLUSTER_COSINE = 0.62  # Clusters closer than this merge. Hand-set, like the rest.
# So do clusters whose split-half `_agreement` is under this z-score, given at least this many contexts.
_MIN_AGREEMENT, _MIN_CONTEXTS = 3.0, 20


class Workspace(NamedTuple):
    """One thread's scratch arrays for clustering one word's sampled contexts."""

    k_means: KMeans
    halves: Floats  # For each context, the sums of two interleaved halves of its words.
    half_means: Floats


def new_workspace(seed: int, samples: int, clusters: int, width: int) -> Workspace:
    k_means = new_k_means(seed, new_table(samples, width), clusters)
    return Workspace(k_means, new_table(2 * samples, width).reshape(samples, 2, -1), new_table(2, width))


@kernel
def cluster_contexts(
    tokens: Tokens, positions: Indices, pooling: Pooling, work: Workspace, centroids: Floats, sizes: Indices
) -> None:
    """Fills `centroids` and `sizes` from the contexts at `positions`. Rows that are not needed get size 0."""
    for slot in range(len(positions)):
        context, halves = work.k_means.contexts[slot], work.halves[slot]
        add_decayed(tokens, positions[slot], pooling, pooling.decay, -1, halves)
        for half in halves:
            add_row(context, 1, half)
            normalise_row(half)
        normalise_row(context)
    fit_centroids(work.k_means, centroids, _RESTARTS, _ROUNDS)
    clusters = len(centroids)
    while True:
        refine(centroids[:clusters], work.k_means, _ROUNDS_AFTER_MERGING)
        kept, lost = _pair_to_merge(centroids[:clusters], work)
        if kept == lost:
            break
        add_row(work.k_means.sums[kept], 1, work.k_means.sums[lost])
        copy_row(centroids[kept], work.k_means.sums[kept])
        normalise_row(centroids[kept])
        clusters -= 1
        copy_row(centroids[lost], centroids[clusters])
    for label in work.k_means.labels:
        sizes[label] += 1


@helper
def _pair_to_merge(centroids: Floats, work: Workspace) -> tuple[int, int]:
    """The closest two clusters that are alike or may differ by chance, or (0, 0) if there are none."""
    pair, highest = (0, 0), np.float32(-2)
    for later in range(len(centroids)):
        for earlier in range(later):
            cosine = dot(centroids[earlier], centroids[later])
            if cosine > highest and (
                cosine > _SAME_CLUSTER_COSINE or _agreement(earlier, later, work) < _MIN_AGREEMENT
            ):
                pair, highest = (earlier, later), cosine
    return pair


@helper
def _agreement(one: int, other: int, work: Workspace) -> float:
    """The covariance of a context's two halves over two clusters, in standard errors.

    k-means splits short contexts by whichever word they happen to hold. If two clusters are one meaning,
    then half of a context's words tell nothing about the other half.
    """
    means, count = work.half_means, 0
    clear_row(means[0])
    clear_row(means[1])
    for slot, halves in enumerate(work.halves):
        if _is_evidence(halves, work.k_means.labels[slot], one, other):
            count += 1
            for side in range(2):
                add_row(means[side], -1 / count, means[side])
                add_row(means[side], 1 / count, halves[side])
    if count < _MIN_CONTEXTS:
        return np.inf
    total = squares = 0.0
    for slot, halves in enumerate(work.halves):
        if _is_evidence(halves, work.k_means.labels[slot], one, other):
            product = dot(halves[0], halves[1]) + dot(means[0], means[1])
            product -= dot(halves[0], means[1]) + dot(means[0], halves[1])
            total += product
            squares += product * product
    return float(total / np.sqrt(squares + 1e-12))


@helper
def _is_evidence(halves: Floats, label: int, one: int, other: int) -> bool:
    return bool(label in (one, other) and dot(halves[1], halves[1]) > 0)
