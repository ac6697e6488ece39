"""Spherical k-means over a sample of each word's contexts."""

from typing import NamedTuple

import numpy as np

from polyseme.jit import helper, kernel
from polyseme.kernels.cpu.contexts import Channel, fill_contexts
from polyseme.kernels.cpu.rows import add_row, clear_row, copy_row, dot, normalise_row
from polyseme.kernels.cpu.sampling import Random, below
from polyseme.kernels.tables import Floats, Indices, Tokens, new_table
from polyseme.text.marks import WORD

_ROUNDS = 8
_RESTARTS = 3


class Workspace(NamedTuple):
    """One thread's own memory."""

    random: Random
    contexts: Floats
    place: Indices
    centroids: Floats
    sums: Floats


def new_workspace(seed: int, samples: int, clusters: int, width: int) -> Workspace:
    contexts, centroids, sums = (new_table(rows, width) for rows in (samples + 1, clusters, clusters))
    return Workspace(np.array([seed], np.uint64), contexts, np.zeros(1, np.int64), centroids, sums)


@kernel
def sample_places(tokens: Tokens, counts: Indices, seen: Indices, places: Indices) -> None:
    """Fills row w of `places` with evenly spaced occurrences of word w, or with all of them if they fit."""
    for at in range(len(tokens)):
        word = tokens[at] & WORD
        if word < len(places):
            places[word, seen[word] * min(places.shape[1], counts[word]) // counts[word]] = at
            seen[word] += 1


@kernel
def cluster_contexts(
    tokens: Tokens, places: Indices, channel: Channel, workspace: Workspace, centroids: Floats
) -> None:
    """Sets `centroids` to the best of a few clusterings of the contexts at `places`."""
    for slot in range(len(places)):
        start = max(places[slot] - channel.reach, 0)
        workspace.place[0] = places[slot] - start
        nearby = tokens[start : places[slot] + channel.reach + 1]
        fill_contexts(nearby, workspace.place, channel, workspace.contexts[slot:])
    best_fit = -1.0
    for _ in range(_RESTARTS):
        fit = _cluster(workspace.contexts[: len(places)], workspace)
        if fit > best_fit:
            best_fit = fit
            for cluster in range(len(centroids)):
                copy_row(centroids[cluster], workspace.centroids[cluster])


@helper
def _cluster(contexts: Floats, workspace: Workspace) -> float:
    """Returns the sum of the contexts' cosines with their centroids."""
    centroids, sums = workspace.centroids, workspace.sums
    for centroid in centroids:
        copy_row(centroid, contexts[below(workspace.random, len(contexts))])
    fit = 0.0
    for _ in range(_ROUNDS):
        for total in sums:
            clear_row(total)
        for context in contexts:
            nearest, highest = 0, np.float32(-2)
            for cluster in range(len(centroids)):
                cosine = dot(context, centroids[cluster])
                if cosine > highest:
                    nearest, highest = cluster, cosine
            add_row(sums[nearest], 1, context)
        fit = 0.0
        for cluster in range(len(centroids)):
            fit += np.sqrt(dot(sums[cluster], sums[cluster]))
            copy_row(centroids[cluster], sums[cluster])
            normalise_row(centroids[cluster])
    return fit
