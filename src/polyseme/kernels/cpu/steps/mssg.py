"""The step of MSSG and VMSSG: a token's context joins its nearest cluster, and skip-gram trains that sense.

Line numbers are those of Algorithm 1 in Chen, Xu, He and Wang (2015).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu import scoring
from polyseme.kernels.cpu.contexts import Pooling, fill_contexts
from polyseme.kernels.cpu.rows import add_row, dot, normalise_row
from polyseme.kernels.cpu.sampling import subsample
from polyseme.kernels.cpu.scoring import Candidates, best, find_ambiguous, score_senses, senses_of
from polyseme.kernels.cpu.steps.skipgram import Embeddings, Objective, Scratch, train_windows
from polyseme.kernels.tables import Floats, Indices, Tokens, new_table
from polyseme.support.jit import helper, kernel
from polyseme.text.marks import BOUNDS, WORD


class Clusters(NamedTuple):
    """A cluster is the sum of its contexts: the selector's key is its unit centroid, and `masses` its norm.

    One with no mass has not been opened. Its key is zero, so its bias is the cosine under which it wins.
    Each context brings `anchoring` times the cluster's anchor, so that no amount of text outweighs that.
    """

    selector: Candidates
    masses: NDArray[np.float64]
    anchors: Floats
    anchoring: float


class Mssg(NamedTuple):
    """Senses are the inputs, and words the outputs. `heads` has the word that stands for each entry."""

    embeddings: Embeddings
    pooling: Pooling
    clusters: Clusters
    heads: Indices


class Batch(NamedTuple):
    """One thread's memory for a run of tokens. A slot is one of its ambiguous tokens."""

    words: Tokens
    senses: Tokens
    positions: Indices
    contexts: Floats
    scores: Floats


def new_batch(tokens: int, mssg: Mssg, max_senses: int) -> Batch:
    return Batch(
        words=np.empty(tokens, np.uint32),
        senses=np.empty(tokens, np.uint32),
        positions=np.empty(tokens, np.int64),
        contexts=new_table(tokens + 1, mssg.pooling.features.shape[1]),
        scores=np.empty(max_senses, np.float32),
    )


@kernel
def train_mssg(
    tokens: Tokens, mssg: Mssg, objective: Objective, scratch: Scratch, batch: Batch, rate: float
) -> None:
    """Algorithm 1 in batches, with wide contexts. The tokens and the subsampling are by entry, not word."""
    selector = mssg.clusters.selector
    kept = scratch.kept[: subsample(tokens, objective.sampler, scratch.random, scratch.kept)]
    for start in range(0, len(kept), len(batch.words)):
        entries = kept[start : start + len(batch.words)]
        words, senses = batch.words[: len(entries)], batch.senses[: len(entries)]
        for at in range(len(entries)):
            words[at] = mssg.heads[entries[at] & WORD] | (entries[at] & BOUNDS)
        positions = batch.positions[: find_ambiguous(entries, selector, senses, batch.positions)]
        fill_contexts(words, positions, mssg.pooling, batch.contexts)
        for slot in range(len(positions)):
            scoring.prefetch_senses(selector.keys, entries, positions, slot, selector)
            at = positions[slot]
            senses[at] = assign(entries[at], batch.contexts[slot], 1.0, mssg.clusters, batch.scores)
        train_windows(senses, words, mssg.embeddings, objective, scratch, rate)


@helper
def assign(entry: np.uint32, context: Floats, length: float, clusters: Clusters, scores: Floats) -> int:
    """Context clustering (lines 7-9): online k-means moves the nearest centroid. Returns its sense.

    `context` is a unit vector, and joins its cluster at `length`.
    """
    selector = clusters.selector
    first, count = senses_of(entry, selector)
    if count == 1:
        return int(selector.senses[first])
    score_senses(selector, first, context, scores[:count])
    chosen = first + best(scores[:count])
    sense = selector.senses[chosen]
    key, mass = selector.keys[sense], clusters.masses[sense]
    if not mass:
        if not dot(context, context):
            return int(selector.senses[first])  # A word on its own says nothing, and opens nothing.
        selector.biases[chosen], mass = 0, 1e-6
    add_row(key, length / mass, context)
    if clusters.anchoring:
        add_row(key, clusters.anchoring / mass, clusters.anchors[sense])
    clusters.masses[sense] = max(mass * np.sqrt(dot(key, key)), 1e-6)
    normalise_row(key)
    return int(sense)
