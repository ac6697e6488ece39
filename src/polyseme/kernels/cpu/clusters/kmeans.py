"""Spherical k-means."""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.cpu.rows import add_row, clear_row, copy_row, dot, normalise_row
from polyseme.kernels.cpu.sampling import Random, below, uniform
from polyseme.kernels.cpu.simd import REGISTER, load, load_rows, multiply_add, store, sum_lanes, zero_rows
from polyseme.kernels.tables import Floats, Indices, new_table, round_up
from polyseme.support.jit import inlined, kernel

# Cosine distances under this are rounding errors: the contexts are copies.
_MIN_DISTANCE = 1e-5
_CENTROIDS_AT_ONCE = 4


class KMeans(NamedTuple):
    """One thread's own memory. `labels` and `sums` are those of the last round."""

    random: Random
    contexts: Floats
    labels: Indices
    trials: Floats
    sums: Floats
    scored: Floats  # The centroids, in whole blocks.
    cosines: Floats


def new_k_means(seed: int, contexts: Floats, clusters: int) -> KMeans:
    width, rounded = contexts.shape[1], round_up(clusters, _CENTROIDS_AT_ONCE)
    table = new_table(2 * clusters + rounded, width)
    trials, sums, scored = table[:clusters], table[clusters : 2 * clusters], table[2 * clusters :]
    labels, cosines = np.zeros(len(contexts), np.int64), np.empty(rounded, np.float32)
    return KMeans(np.array([seed], np.uint64), contexts, labels, trials, sums, scored, cosines)


@kernel
def fit_centroids(state: KMeans, centroids: Floats, restarts: int, rounds: int) -> None:
    """Keeps the best of several starts from random contexts."""
    best_fit = -1.0
    for _ in range(restarts):
        for trial in state.trials:
            copy_row(trial, state.contexts[below(state.random, len(state.contexts))])
        fit = refine(state.trials, state, rounds)
        if fit > best_fit:
            best_fit = fit
            for cluster in range(len(centroids)):
                copy_row(centroids[cluster], state.trials[cluster])


@kernel
def spread_centroids(state: KMeans, centroids: Floats, distances: Floats) -> int:
    """k-means++ (Arthur and Vassilvitskii 2007). Returns how many it found: fewer, if few contexts differ.

    `distances` start equal, and become each context's cosine distance from its nearest centroid.
    """
    for cluster in range(len(centroids)):
        total, chosen = 0.0, -1
        for distance in distances:
            total += distance
        remaining = uniform(state.random) * total
        for slot, distance in enumerate(distances):
            if distance > 0 and remaining >= 0:
                chosen, remaining = slot, remaining - distance
        if chosen < 0:
            return cluster
        copy_row(centroids[cluster], state.contexts[chosen])
        for slot, context in enumerate(state.contexts):
            distance = 1 - dot(centroids[cluster], context)
            distances[slot] = min(distances[slot], distance) if distance > _MIN_DISTANCE else 0
    return len(centroids)


@kernel
def refine(centroids: Floats, state: KMeans, rounds: int) -> float:
    """Lloyd's algorithm. Returns the sum of the contexts' cosines with their centroids."""
    sums, fit = state.sums, 0.0
    for number in range(rounds):
        for cluster in range(len(centroids)):
            copy_row(state.scored[cluster], centroids[cluster])
        # Two loops, since a sum must wait for its label, and the next label need not wait for the sum.
        moved = 0
        for slot, context in enumerate(state.contexts):
            old, new = state.labels[slot], _nearest(context, len(centroids), state)
            state.labels[slot], moved = new, moved + (new != old)
        if number and not moved:
            break
        for total in sums:
            clear_row(total)
        for slot, context in enumerate(state.contexts):
            add_row(sums[state.labels[slot]], 1, context)
        fit = 0.0
        for cluster in range(len(centroids)):
            fit += np.sqrt(dot(sums[cluster], sums[cluster]))
            copy_row(centroids[cluster], sums[cluster])
            normalise_row(centroids[cluster])
    return fit


@inlined
def _nearest(context: Floats, clusters: int, state: KMeans) -> int:
    for first in range(0, clusters, _CENTROIDS_AT_ONCE):
        sums = zero_rows(_CENTROIDS_AT_ONCE, REGISTER)
        for at in range(0, len(context), REGISTER):
            block = load_rows(state.scored, first, at, _CENTROIDS_AT_ONCE, REGISTER)
            sums = multiply_add(block, load(context, at, REGISTER), sums)
        store(state.cosines, first, sum_lanes(sums))
    nearest, highest = 0, state.cosines[0]
    for cluster in range(1, clusters):
        nearest += (cluster - nearest) * (state.cosines[cluster] > highest)  # A branch would be mispredicted.
        highest = max(highest, state.cosines[cluster])
    return nearest
