"""Spherical k-means over a sample of each word's contexts, merging clusters that turn out alike."""

from typing import NamedTuple

import numpy as np

from polyseme.jit import helper, kernel
from polyseme.kernels.cpu.contexts import Channel, fill_contexts
from polyseme.kernels.cpu.rows import add_row, clear_row, copy_row, dot, normalise_row
from polyseme.kernels.cpu.sampling import Random, below
from polyseme.kernels.tables import Floats, Indices, Tokens, new_table
from polyseme.text.marks import WORD

_ROUNDS = 8
_ROUNDS_AFTER_MERGING = 2
_RESTARTS = 3
_SAME_CLUSTER_COSINE = 0.55


class Workspace(NamedTuple):
    """One thread's own memory."""

    random: Random
    contexts: Floats
    place: Indices
    trials: Floats
    sums: Floats


def new_workspace(seed: int, samples: int, clusters: int, width: int) -> Workspace:
    contexts, trials, sums = (new_table(rows, width) for rows in (samples + 1, clusters, clusters))
    return Workspace(np.array([seed], np.uint64), contexts, np.zeros(1, np.int64), trials, sums)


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
        start = max(places[slot] - channel.reach, 0)
        workspace.place[0] = places[slot] - start
        nearby = tokens[start : places[slot] + channel.reach + 1]
        fill_contexts(nearby, workspace.place, channel, workspace.contexts[slot:])
    contexts, best_fit = workspace.contexts[: len(places)], -1.0
    for _ in range(_RESTARTS):
        for trial in workspace.trials:
            copy_row(trial, contexts[below(workspace.random, len(contexts))])
        fit = _refine(contexts, workspace.trials, workspace.sums, sizes, _ROUNDS)
        if fit > best_fit:
            best_fit = fit
            for cluster in range(len(centroids)):
                copy_row(centroids[cluster], workspace.trials[cluster])
    clusters = len(centroids)
    while True:
        _refine(contexts, centroids[:clusters], workspace.sums, sizes, _ROUNDS_AFTER_MERGING)
        kept, lost = _most_alike(centroids[:clusters])
        if kept == lost:
            return
        add_row(workspace.sums[kept], 1, workspace.sums[lost])
        copy_row(centroids[kept], workspace.sums[kept])
        normalise_row(centroids[kept])
        clusters -= 1
        copy_row(centroids[lost], centroids[clusters])


@helper
def _refine(contexts: Floats, centroids: Floats, sums: Floats, sizes: Indices, rounds: int) -> float:
    """Lloyd's algorithm. Returns the sum of the contexts' cosines with their centroids."""
    fit = 0.0
    for _ in range(rounds):
        sizes[:] = 0
        for total in sums:
            clear_row(total)
        for context in contexts:
            nearest, highest = 0, np.float32(-2)
            for cluster in range(len(centroids)):
                cosine = dot(context, centroids[cluster])
                if cosine > highest:
                    nearest, highest = cluster, cosine
            add_row(sums[nearest], 1, context)
            sizes[nearest] += 1
        fit = 0.0
        for cluster in range(len(centroids)):
            fit += np.sqrt(dot(sums[cluster], sums[cluster]))
            copy_row(centroids[cluster], sums[cluster])
            normalise_row(centroids[cluster])
    return fit


@helper
def _most_alike(centroids: Floats) -> tuple[int, int]:
    """The closest two rows that are alike enough to merge, or 0 twice."""
    pair, highest = (0, 0), _SAME_CLUSTER_COSINE
    for later in range(len(centroids)):
        for earlier in range(later):
            cosine = dot(centroids[earlier], centroids[later])
            if cosine > highest:
                pair, highest = (earlier, later), cosine
    return pair
