"""Adds its passage's topic to each word's vector, as the simplified Lesk algorithm does with glosses."""

from typing import Any

import numpy as np

from polyseme.kernels.cpu.rows import unit_length
from polyseme.kernels.cpu.simd import load, multiply_add, store, sum_lanes, zeros
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, Indices
from polyseme.support.jit import SHORT_IN_WORDS, inlined, tagging_kernel

DECAY = 0.95


@tagging_kernel(SHORT_IN_WORDS)
def add_topics(
    bare: Floats, weights: Floats, offsets: Indices, mean: Floats, pull: float, vectors: Floats
) -> None:
    """A word's topic sums the passage's other `bare` vectors, less `mean`, by weight x DECAY ** distance.

    It is scaled to a length just under `pull`, or less if it has few words. `vectors` get the unit sums.
    """
    for passage in range(len(offsets) - 1):
        first, past = offsets[passage], offsets[passage + 1]
        running = zeros(WIDTH)
        for word in range(first, past):
            store(vectors[word], 0, running)
            running = _carried(running, bare[word], weights[word], mean)
        running = zeros(WIDTH)
        for word in range(past - 1, first - 1, -1):
            topic = load(vectors[word], 0, WIDTH) + running
            running = _carried(running, bare[word], weights[word], mean)
            factor = np.float32(pull) / np.sqrt(sum_lanes(topic * topic) + np.float32(1))
            vector = multiply_add(factor, topic, load(bare[word], 0, WIDTH))
            store(vectors[word], 0, unit_length(vector))


@inlined
def _carried(running: Any, vector: Floats, weight: np.float32, mean: Floats) -> Any:
    return DECAY * multiply_add(weight, load(vector, 0, WIDTH) - load(mean, 0, WIDTH), running)
