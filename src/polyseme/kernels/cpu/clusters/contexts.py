"""Initialises MUSE and MSSG: k-means on a sample of a word's contexts, then merging of alike clusters."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.clusters.kmeans import KMeans, fit_centroids, new_k_means, refine
from polyseme.kernels.cpu.contexts import Pooling
from polyseme.kernels.cpu.rows import add_row, copy_row, dot, normalise_row, plus_bytes, unit_length
from polyseme.kernels.cpu.sampling import window_around
from polyseme.kernels.cpu.simd import load, prefetch, store, sum_lanes, zeros
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import FLOATS_PER_LINE as LINE
from polyseme.kernels.tables import Floats, Indices, Quantised, Tokens, new_table
from polyseme.support.jit import helper, inlined, kernel
from polyseme.text.marks import STARTS_PASSAGE, WORD

_RESTARTS, _ROUNDS, _SETTLING_ROUNDS = 6, 6, 2
# Restarts see only this many contexts. After some rounds on all, the fit is within 0.2% of seeing all.
_CONTEXTS_IN_RESTARTS = 200
_SAME_CLUSTER_COSINE = 0.62  # Clusters closer than this merge. Hand-set, like the rest.
# So do clusters whose split-half `_agreement` is under this z-score, given at least this many contexts.
_MIN_AGREEMENT, _MIN_CONTEXTS = 3.0, 20
_ROWS_AT_ONCE = 4096


class BytePooling(NamedTuple):
    """A decayed `Pooling` with rows of WIDTH bytes. Scattered contexts wait on memory, so size is time."""

    features: Quantised
    reach: int
    decay: float

    @classmethod
    def of(cls, pooling: Pooling) -> BytePooling:
        words, width = pooling.features.shape
        rounded = Quantised(new_table(words, WIDTH // 4).view(np.int8), np.empty(words, np.float32))
        for start in range(0, words, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            rounded.values[rows, :width], rounded.scales[rows] = Quantised.of(pooling.features[rows])
        return cls(rounded, pooling.reach, pooling.decay)


class Workspace(NamedTuple):
    """One thread's scratch arrays for clustering one word's sampled contexts."""

    k_means: KMeans
    restarts: KMeans  # Over the first contexts alone.
    halves: Floats  # For each context, the unit sums of two interleaved halves of its words.
    has_halves: NDArray[np.bool_]


def new_scratch(samples: int) -> Floats:
    """Room for that many contexts and their halves, which a thread reuses from word to word."""
    return new_table(3 * samples, WIDTH).reshape(3, samples, WIDTH)


def new_workspace(seed: int, scratch: Floats, samples: int, clusters: int) -> Workspace:
    k_means = new_k_means(seed, scratch[0, :samples], clusters)
    first = slice(_CONTEXTS_IN_RESTARTS)
    restarts = k_means._replace(contexts=k_means.contexts[first], labels=k_means.labels[first])
    return Workspace(k_means, restarts, scratch[1:].reshape(-1, 2, WIDTH)[:samples], np.empty(samples, bool))


@kernel
def cluster_contexts(
    tokens: Tokens,
    positions: Indices,
    pooling: BytePooling,
    work: Workspace,
    centroids: Floats,
    sizes: Indices,
) -> None:
    """Fills `centroids` and `sizes` from the contexts at the shuffled `positions`. Spare rows get size 0."""
    read_contexts(tokens, positions, pooling, work)
    fit_centroids(work.restarts, centroids, _RESTARTS, _ROUNDS)
    refine(centroids, work.k_means, _SETTLING_ROUNDS)
    clusters = len(centroids)
    while True:
        refine(centroids[:clusters], work.k_means, _SETTLING_ROUNDS)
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
def read_contexts(tokens: Tokens, positions: Indices, pooling: BytePooling, work: Workspace) -> None:
    """Selection's contexts, but for rounding. The next one's rows, and the tokens after, are prefetched."""
    for slot, at in enumerate(positions):
        following, later = (
            positions[min(slot + 1, len(positions) - 1)],
            positions[min(slot + 2, len(positions) - 1)],
        )
        for other in range(
            max(later - pooling.reach, 0), min(later + pooling.reach + LINE, len(tokens)), LINE
        ):
            prefetch(tokens, other)
        start, end = window_around(tokens, at, pooling.reach, STARTS_PASSAGE)
        # Words go to the halves in turn, leftwards and then rightwards.
        turn, ahead = (at - start) % 2, following - at
        one = _add_alternate(tokens, at, -1, start - 1, pooling, ahead, zeros(WIDTH))
        one = _add_alternate(tokens, at, 1 + turn, end, pooling, ahead, one)
        two = _add_alternate(tokens, at, -2, start - 1, pooling, ahead, zeros(WIDTH))
        two = _add_alternate(tokens, at, 2 - turn, end, pooling, ahead, two)
        store(work.k_means.contexts[slot], 0, unit_length(one + two))
        store(work.halves[slot, 0], 0, unit_length(one))
        store(work.halves[slot, 1], 0, unit_length(two))
        work.has_halves[slot] = end - start > 2


@inlined
def _add_alternate(
    tokens: Tokens, at: int, first: int, past: int, pooling: BytePooling, ahead: int, total: Any
) -> Any:
    """Adds every second word, outwards from at + first. It prefetches for the words `ahead` of those."""
    decay, features = np.float32(pooling.decay), pooling.features
    weight = decay if abs(first) == 1 else decay * decay
    for other in range(at + first, past, 2 if first > 0 else -2):
        soon = np.uint64(tokens[np.uint64(min(max(other + ahead, 0), len(tokens) - 1))] & WORD)
        for byte in range(0, WIDTH, 4 * LINE):
            prefetch(features.values[soon], byte)
        total = plus_bytes(total, weight, features, np.uint64(tokens[np.uint64(other)] & WORD))
        weight *= decay * decay
    return total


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
    first_mean = second_mean = zeros(WIDTH)
    count = 0
    for slot, halves in enumerate(work.halves):
        if _is_evidence(work, slot, one, other):
            count += 1
            first_mean = first_mean + load(halves[0], 0, WIDTH)
            second_mean = second_mean + load(halves[1], 0, WIDTH)
    if count < _MIN_CONTEXTS:
        return np.inf
    first_mean, second_mean = first_mean / count, second_mean / count
    total = squares = 0.0
    for slot, halves in enumerate(work.halves):
        if _is_evidence(work, slot, one, other):
            first, second = load(halves[0], 0, WIDTH), load(halves[1], 0, WIDTH)
            product = sum_lanes((first - first_mean) * (second - second_mean))
            total += product
            squares += product * product
    return float(total / np.sqrt(squares + 1e-12))


@inlined
def _is_evidence(work: Workspace, slot: int, one: int, other: int) -> bool:
    return bool(work.k_means.labels[slot] in (one, other) and work.has_halves[slot])
