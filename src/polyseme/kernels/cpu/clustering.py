"""Spherical k-means over a sample of each word's contexts, merging clusters that are not really two."""

from typing import NamedTuple

import numpy as np

from polyseme.jit import helper, kernel
from polyseme.kernels.cpu.contexts import Channel, split_context
from polyseme.kernels.cpu.rows import add_row, clear_row, copy_row, dot, normalise_row
from polyseme.kernels.cpu.sampling import Random, below
from polyseme.kernels.tables import Floats, Indices, Tokens, new_table
from polyseme.text.marks import WORD

_RESTARTS, _ROUNDS, _ROUNDS_AFTER_MERGING = 6, 6, 2
_SAME_CLUSTER_COSINE = 0.62
# In standard errors, and over at least this many contexts.
_LEAST_AGREEMENT, _FEWEST_TO_JUDGE = 3.0, 20


class Workspace(NamedTuple):
    """One thread's own memory, sized for one word's sample."""

    random: Random
    contexts: Floats
    halves: Floats  # Two for each context.
    labels: Indices
    trials: Floats
    sums: Floats
    half_means: Floats


def new_workspace(seed: int, samples: int, clusters: int, width: int) -> Workspace:
    return Workspace(
        random=np.array([seed], np.uint64),
        contexts=new_table(samples, width),
        halves=new_table(2 * samples, width).reshape(samples, 2, -1),
        labels=np.zeros(samples, np.int64),
        trials=new_table(clusters, width),
        sums=new_table(clusters, width),
        half_means=new_table(2, width),
    )


@kernel
def sample_places(tokens: Tokens, counts: Indices, starts: Indices, seen: Indices, places: Indices) -> None:
    """Fills places[starts[w] : starts[w + 1]] with evenly spaced occurrences of word w."""
    for at in range(len(tokens)):
        word = tokens[at] & WORD
        if word < len(seen):
            places[starts[word] + seen[word] * (starts[word + 1] - starts[word]) // counts[word]] = at
            seen[word] += 1


@kernel
def cluster_contexts(
    tokens: Tokens, places: Indices, channel: Channel, workspace: Workspace, centroids: Floats, sizes: Indices
) -> None:
    """Fills `centroids` and `sizes` from the contexts at `places`. Rows that are not needed get size 0."""
    for slot in range(len(places)):
        split_context(tokens, places[slot], channel, workspace.contexts[slot], workspace.halves[slot])
    best_fit = -1.0
    for _ in range(_RESTARTS):
        for trial in workspace.trials:
            copy_row(trial, workspace.contexts[below(workspace.random, len(places))])
        fit = _refine(workspace.trials, workspace, _ROUNDS)
        if fit > best_fit:
            best_fit = fit
            for cluster in range(len(centroids)):
                copy_row(centroids[cluster], workspace.trials[cluster])
    clusters = len(centroids)
    while True:
        _refine(centroids[:clusters], workspace, _ROUNDS_AFTER_MERGING)
        kept, lost = _pair_to_merge(centroids[:clusters], workspace)
        if kept == lost:
            break
        add_row(workspace.sums[kept], 1, workspace.sums[lost])
        copy_row(centroids[kept], workspace.sums[kept])
        normalise_row(centroids[kept])
        clusters -= 1
        copy_row(centroids[lost], centroids[clusters])
    for label in workspace.labels:
        sizes[label] += 1


@helper
def _refine(centroids: Floats, workspace: Workspace, rounds: int) -> float:
    """Lloyd's algorithm. Returns the sum of the contexts' cosines with their centroids."""
    sums, fit = workspace.sums, 0.0
    for _ in range(rounds):
        for total in sums:
            clear_row(total)
        for slot, context in enumerate(workspace.contexts):
            nearest, highest = 0, np.float32(-2)
            for cluster in range(len(centroids)):
                cosine = dot(context, centroids[cluster])
                if cosine > highest:
                    nearest, highest = cluster, cosine
            add_row(sums[nearest], 1, context)
            workspace.labels[slot] = nearest
        fit = 0.0
        for cluster in range(len(centroids)):
            fit += np.sqrt(dot(sums[cluster], sums[cluster]))
            copy_row(centroids[cluster], sums[cluster])
            normalise_row(centroids[cluster])
    return fit


@helper
def _pair_to_merge(centroids: Floats, workspace: Workspace) -> tuple[int, int]:
    """The closest two clusters that are alike or that chance could have parted; 0 twice if there are none."""
    pair, highest = (0, 0), np.float32(-2)
    for later in range(len(centroids)):
        for earlier in range(later):
            cosine = dot(centroids[earlier], centroids[later])
            if cosine > highest and (
                cosine > _SAME_CLUSTER_COSINE or _agreement(earlier, later, workspace) < _LEAST_AGREEMENT
            ):
                pair, highest = (earlier, later), cosine
    return pair


@helper
def _agreement(one: int, other: int, workspace: Workspace) -> float:
    """The covariance of a context's two halves over two clusters, in standard errors.

    k-means parts short contexts by whichever word they happen to hold. If two clusters are one meaning,
    then half of a context's words tell nothing about the other half.
    """
    means, count = workspace.half_means, 0
    clear_row(means[0])
    clear_row(means[1])
    for slot, halves in enumerate(workspace.halves):
        if _can_testify(halves, workspace.labels[slot], one, other):
            count += 1
            for side in range(2):
                add_row(means[side], -1 / count, means[side])
                add_row(means[side], 1 / count, halves[side])
    if count < _FEWEST_TO_JUDGE:
        return np.inf
    total = squares = 0.0
    for slot, halves in enumerate(workspace.halves):
        if _can_testify(halves, workspace.labels[slot], one, other):
            product = dot(halves[0], halves[1]) + dot(means[0], means[1])
            product -= dot(halves[0], means[1]) + dot(means[0], halves[1])
            total += product
            squares += product * product
    return float(total / np.sqrt(squares + 1e-12))


@helper
def _can_testify(halves: Floats, label: int, one: int, other: int) -> bool:
    return bool(label in (one, other) and dot(halves[1], halves[1]) > 0)
