"""Adds its passage's topic to each word's vector, as the simplified Lesk algorithm does with glosses."""

import numpy as np

from polyseme.kernels.cpu.rows import add_row, clear_row, copy_row, dot, normalise_row
from polyseme.kernels.tables import Floats, Indices
from polyseme.support.jit import inlined, kernel

DECAY = 0.95


@kernel
def add_topics(
    vectors: Floats, weights: Floats, offsets: Indices, mean: Floats, pull: float, work: Floats
) -> None:
    """A word's topic sums its passage's other `vectors`, less `mean`, times `weights` x DECAY ** distance.

    It is scaled to a length just under `pull`, or less if it has few words. `work` has one more row than the
    longest passage has words.
    """
    running = work[-1]
    for passage in range(len(offsets) - 1):
        first, past = offsets[passage], offsets[passage + 1]
        clear_row(running)
        for word in range(first, past):
            copy_row(work[word - first], running)
            _carry(running, vectors[word], weights[word], mean)
        clear_row(running)
        for word in range(past - 1, first - 1, -1):
            topic = work[word - first]
            add_row(topic, 1, running)
            _carry(running, vectors[word], weights[word], mean)
            add_row(vectors[word], pull / np.sqrt(dot(topic, topic) + 1), topic)
            normalise_row(vectors[word])


@inlined
def _carry(running: Floats, vector: Floats, weight: np.float32, mean: Floats) -> None:
    add_row(running, weight, vector)
    add_row(running, -weight, mean)
    add_row(running, DECAY - 1, running)
