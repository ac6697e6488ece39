"""Spherical k-means."""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.cpu.rows import add_row, clear_row, copy_row, dot, normalise_row
from polyseme.kernels.cpu.sampling import Random, below, uniform
from polyseme.kernels.tables import Floats, Indices, new_table
from polyseme.support.jit import kernel

# Cosine distances under this are rounding errors: the contexts are copies.
_MIN_DISTANCE = 1e-5


class KMeans(NamedTuple):
    """One thread's own memory. `labels` and `sums` are those of the last round."""

    random: Random
    contexts: Floats
    labels: Indices
    trials: Floats
    sums: Floats


def new_k_means(seed: int, contexts: Floats, clusters: int) -> KMeans:
    width = contexts.shape[1]
    tables = new_table(clusters, width), new_table(clusters, width)
    return KMeans(np.array([seed], np.uint64), contexts, np.zeros(len(contexts), np.int64), *tables)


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
    for _ in range(rounds):
        for total in sums:
            clear_row(total)
        for slot, context in enumerate(state.contexts):
            nearest, highest = 0, np.float32(-2)
            for cluster in range(len(centroids)):
                cosine = dot(centroids[cluster], context)
                if cosine > highest:
                    nearest, highest = cluster, cosine
            add_row(sums[nearest], 1, context)
            state.labels[slot] = nearest
        fit = 0.0
        for cluster in range(len(centroids)):
            fit += np.sqrt(dot(sums[cluster], sums[cluster]))
            copy_row(centroids[cluster], sums[cluster])
            normalise_row(centroids[cluster])
    return fit
