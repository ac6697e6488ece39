"""The forward pass of the `fast` encoder. Each layer is a convolution, local attention and a gated ReLU.

A word's result is the same to the last bit wherever it lies in a batch, since each sum has one fixed order.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.rows import dot_bytes, exp, plus_bytes, prefetch_bytes, unit_length
from polyseme.kernels.cpu.scoring import softmax
from polyseme.kernels.cpu.simd import (
    REGISTER,
    as_column,
    block_size,
    load,
    load_rows,
    max_lanes,
    maximum,
    multiply_add,
    store,
    store_rows,
    sum_lanes,
    zero_rows,
    zeros,
)
from polyseme.kernels.network_shape import HEADS, REACH, TAPS, WIDTH, Weights
from polyseme.kernels.tables import FLOATS_PER_LINE as LINE
from polyseme.kernels.tables import Floats
from polyseme.lexicon.universal import WORD_CLASSES
from polyseme.support.jit import SHORT_IN_WORDS, helper, inlined, tagging_kernel

# A product keeps six rows of sums in registers: 24 of AVX-512's 32, or 12 of AVX2's 16.
ROWS_AT_ONCE = 6
_COLUMNS_AT_ONCE = 64 if REGISTER == 16 else 16
_WINDOW, _CLASSES = 2 * REACH, len(WORD_CLASSES)
# Slices of this mask the words outside a passage.
_STEP = np.repeat(np.array([0, 1, 0], np.float32), _WINDOW)


class Workspace(NamedTuple):
    """One thread's scratch. Each table has a row for each word, but for these.

    `keys` has a column for each word, `by_head` is `projected` with a row for each head of each query, key
    and value, and `shares` has a row for each head.
    """

    states: Floats
    normalised: Floats
    projected: Floats
    by_head: Floats
    keys: Floats
    shares: Floats
    attended: Floats
    attended_by_head: Floats
    hidden: Floats
    gated: Floats
    scores: Floats


@tagging_kernel(SHORT_IN_WORDS)
def run_network(
    inputs: NDArray[np.int32],
    bounds: NDArray[np.int32],
    weights: Weights,
    work: Workspace,
    vectors: Floats,
    classes: Floats,
) -> None:
    """Fills in each word's unit vector and the probabilities of its classes.

    A row of `inputs` is a word and its rows of features. Word i sees only the words from bounds[i, 0] up to
    bounds[i, 1].
    """
    count, states, normalised = len(inputs), work.states, work.normalised
    for word in range(count):
        prefetch_bytes(weights.words, inputs[min(word + 4, count - 1), 0])
        state = plus_bytes(zeros(WIDTH), np.float32(1), weights.words, inputs[word, 0])
        for feature in inputs[word, 1:]:
            state = plus_bytes(state, np.float32(1), weights.features, feature)
        store(states[word], 0, state)
    for layer in range(len(weights.taps)):
        _normalise(states, count, normalised)
        _convolve(normalised, weights.taps[layer], bounds, states)
        _normalise(states, count, normalised)
        _multiply(normalised, weights.attention_in[layer], count, work.projected, False)
        _attend(work, weights.positions[layer], bounds)
        _multiply(work.attended, weights.attention_out[layer], count, states, True)
        _normalise(states, count, normalised)
        _multiply(normalised, weights.hidden_in[layer], count, work.hidden, False)
        _gate(work.hidden, count, work.gated)
        _multiply(work.gated, weights.hidden_out[layer], count, states, True)
    _normalise(states, count, normalised)
    _multiply(normalised, weights.output, count, states, False)
    for word in range(count):
        _prefetch_own_parts(weights, inputs[min(word + 2, count - 1), 0])
        vector = _with_own_parts(weights, inputs[word, 0], normalised[word], work.scores, states[word])
        store(vectors[word], 0, unit_length(vector))
        _classify(normalised[word], weights.classes, classes[word])


@helper
def _normalise(states: Floats, count: int, normalised: Floats) -> None:
    """RMSNorm (Zhang and Sennrich 2019), with no gain."""
    for word in range(count):
        state = load(states[word], 0, WIDTH)
        mean_square = sum_lanes(state * state) * np.float32(1 / WIDTH) + np.float32(1e-6)
        store(normalised[word], 0, state * (np.float32(1) / np.sqrt(mean_square)))


@helper
def _multiply(rows: Floats, matrix: Floats, count: int, result: Floats, adds: bool) -> None:
    """result[:count] = rows[:count] @ matrix, or += if `adds`. The last block of rows may pass `count`."""
    height, width = block_size(ROWS_AT_ONCE, count), block_size(_COLUMNS_AT_ONCE, matrix.shape[1])
    for column in range(0, matrix.shape[1], width):
        for first in range(0, count, height):
            sums = load_rows(result, first, column, height, width) if adds else zero_rows(height, width)
            for inner in range(matrix.shape[0]):
                factors = load_rows(rows, first, inner, height, 1)
                sums = multiply_add(factors, load(matrix[inner], column, width), sums)
            store_rows(result, first, column, sums)


@helper
def _convolve(normalised: Floats, taps: Floats, bounds: NDArray[np.int32], states: Floats) -> None:
    """A depthwise convolution, which gives word order at almost no cost."""
    for word in range(len(bounds)):
        state, first = load(states[word], 0, WIDTH), word - TAPS // 2
        for other in range(max(first, bounds[word, 0]), min(first + TAPS, bounds[word, 1])):
            state = multiply_add(
                load(taps[other - first], 0, WIDTH), load(normalised[other], 0, WIDTH), state
            )
        store(states[word], 0, state)


@helper
def _attend(work: Workspace, positions: Floats, bounds: NDArray[np.int32]) -> None:
    """Keys lie in columns, so that one block holds a query's scores for its whole window, a row a head."""
    size = work.by_head.shape[1]
    for head in range(HEADS):
        for axis in range(size):
            keys = work.keys[axis * HEADS + head, REACH:]
            for word in range(len(bounds)):
                keys[word] = work.projected[word, np.uint64((HEADS + head) * size + axis)]
    for word in range(len(bounds)):
        origin = word - REACH
        first, past = max(origin, bounds[word, 0]), min(origin + _WINDOW, bounds[word, 1])
        scores = zero_rows(HEADS, _WINDOW)
        for axis in range(size):
            queries = load_rows(work.by_head, 3 * HEADS * word, axis, HEADS, 1)
            scores = multiply_add(queries, load_rows(work.keys, axis * HEADS, word, HEADS, _WINDOW), scores)
        is_seen = load(_STEP, _WINDOW - (first - origin), _WINDOW) * load(
            _STEP, 2 * _WINDOW - (past - origin), _WINDOW
        )
        biases = load_rows(positions, 0, 0, HEADS, _WINDOW) + (is_seen - 1) * 1e4
        scores = multiply_add(scores, np.float32(1 / np.sqrt(size)), biases)
        powers = is_seen * exp(maximum(scores - as_column(max_lanes(scores)), np.float32(-20)))
        store_rows(work.shares, 0, 0, powers * as_column(1 / sum_lanes(powers)))
        for at in range(0, size, LINE):
            sums = zero_rows(HEADS, LINE)
            for other in range(first, past):
                values = load_rows(work.by_head, (3 * other + 2) * HEADS, at, HEADS, LINE)
                sums = multiply_add(load_rows(work.shares, 0, other - origin, HEADS, 1), values, sums)
            store_rows(work.attended_by_head, HEADS * word, at, sums)


@helper
def _gate(hidden: Floats, count: int, gated: Floats) -> None:
    """ReGLU (Shazeer 2020)."""
    width = gated.shape[1]
    for word in range(count):
        for at in range(0, width, _COLUMNS_AT_ONCE):
            gates = maximum(load(hidden[word], at, _COLUMNS_AT_ONCE), np.float32(0))
            store(gated[word], at, gates * load(hidden[word], width + at, _COLUMNS_AT_ONCE))


@inlined
def _with_own_parts(weights: Weights, word: int, state: Floats, scores: Floats, output: Floats) -> Any:
    """Adds the word's offset, and its prototypes as mixed by how well their cues fit the state."""
    first = weights.link_offsets[word]
    shares = scores[: weights.link_offsets[word + 1] - first]
    for link in range(len(shares)):
        fit = dot_bytes(load(state, 0, WIDTH), weights.cues, weights.link_prototypes[first + link])
        shares[link] = fit * np.float32(WIDTH**-0.5) + weights.link_biases[first + link]
    if len(shares):
        softmax(shares, 1.0, shares)
    vector = plus_bytes(load(output, 0, WIDTH), np.float32(1), weights.offsets, word)
    for link in range(len(shares)):
        vector = plus_bytes(vector, shares[link], weights.prototypes, weights.link_prototypes[first + link])
    return vector


@helper
def _prefetch_own_parts(weights: Weights, word: int) -> None:
    prefetch_bytes(weights.offsets, word)
    for row in weights.link_prototypes[weights.link_offsets[word] : weights.link_offsets[word + 1]]:
        prefetch_bytes(weights.cues, row)
        prefetch_bytes(weights.prototypes, row)


@helper
def _classify(state: Floats, classes: Floats, probabilities: Floats) -> None:
    sums = zero_rows(_CLASSES, LINE)
    for at in range(0, WIDTH, LINE):
        sums = multiply_add(load_rows(classes, 0, at, _CLASSES, LINE), load(state, at, LINE), sums)
    scores = sum_lanes(sums)
    powers = exp(maximum(scores - max_lanes(scores), np.float32(-20)))
    store(probabilities, 0, powers / sum_lanes(powers))
