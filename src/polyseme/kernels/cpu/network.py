"""The forward pass of the `fast` encoder. Each layer is a convolution, local attention and a gated ReLU.

A word's result is the same to the last bit wherever it lies in a batch, since each sum has one fixed order.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.rows import add_bytes, clear_row, copy_row, dot, dot_bytes, normalise_row
from polyseme.kernels.cpu.scoring import softmax
from polyseme.kernels.cpu.simd import (
    REGISTER,
    add,
    load,
    max_lanes,
    maximum,
    multiply,
    multiply_add,
    splat,
    store,
    sum_lanes,
)
from polyseme.kernels.network_shape import HEADS, REACH, TAPS, Weights
from polyseme.kernels.tables import FLOATS_PER_LINE as LINE
from polyseme.kernels.tables import Floats
from polyseme.support.jit import helper, inlined, kernel

# A product keeps six rows of sums in registers: 24 of AVX-512's 32, or 12 of AVX2's 16.
ROWS_AT_ONCE = 6
_COLUMNS_AT_ONCE = 64 if REGISTER == 16 else 16
_WINDOW = 2 * REACH
# Slices of this mask the words outside a passage.
_STEP = np.repeat(np.array([0, 1, 0], np.float32), _WINDOW)


class Workspace(NamedTuple):
    """One thread's scratch. Each table has a row for each word, except `keys`, which has a column."""

    states: Floats
    normalised: Floats
    projected: Floats
    keys: Floats
    attended: Floats
    hidden: Floats
    gated: Floats
    scores: Floats


@kernel
def run_network(
    weights: Weights,
    inputs: NDArray[np.int32],
    bounds: NDArray[np.int32],
    work: Workspace,
    vectors: Floats,
    classes: Floats,
) -> None:
    """Fills in each word's unit vector and the probabilities of its classes.

    A row of `inputs` is a word and its rows of features. Word i sees only the words from bounds[i, 0] up to
    bounds[i, 1].
    """
    count, states = len(inputs), work.states
    for word in range(count):
        clear_row(states[word])
        add_bytes(states[word], 1, weights.words, inputs[word, 0])
        for feature in inputs[word, 1:]:
            add_bytes(states[word], 1, weights.features, feature)
    for layer in range(len(weights.taps)):
        _normalise(states, count, work.normalised)
        _convolve(work.normalised, weights.taps[layer], bounds, states)
        _normalise(states, count, work.normalised)
        _multiply(work.normalised, weights.attention_in[layer], count, work.projected, False)
        _attend(work, weights.positions[layer], bounds)
        _multiply(work.attended, weights.attention_out[layer], count, states, True)
        _normalise(states, count, work.normalised)
        _multiply(work.normalised, weights.hidden_in[layer], count, work.hidden, False)
        _gate(work.hidden, count, work.gated)
        _multiply(work.gated, weights.hidden_out[layer], count, states, True)
    _normalise(states, count, work.normalised)
    _multiply(work.normalised, weights.output, count, states, False)
    for word in range(count):
        _add_own_parts(weights, inputs[word, 0], work.normalised[word], work.scores, states[word])
        normalise_row(states[word])
        copy_row(vectors[word], states[word])
        for number in range(classes.shape[1]):
            classes[word, number] = dot(work.normalised[word], weights.classes[number])
        softmax(classes[word], 1.0, classes[word])


@helper
def _normalise(states: Floats, count: int, normalised: Floats) -> None:
    """RMSNorm (Zhang and Sennrich 2019), with no gain."""
    width = np.float32(states.shape[1])
    for word in range(count):
        state = states[word]
        factors = splat(1 / np.sqrt(dot(state, state) / width + np.float32(1e-6)), LINE)
        for at in range(0, len(state), LINE):
            store(normalised[word], at, multiply(factors, load(state, at, LINE)))


@helper
def _multiply(rows: Floats, matrix: Floats, count: int, result: Floats, adds: bool) -> None:
    """result[:count] = rows[:count] @ matrix, or += if `adds`. The last block of rows may pass `count`."""
    for column in range(0, matrix.shape[1], _COLUMNS_AT_ONCE):
        for first in range(0, count, ROWS_AT_ONCE):
            a = b = c = d = e = f = splat(0.0, _COLUMNS_AT_ONCE)
            block = rows[first:]
            for inner in range(matrix.shape[0]):
                factors = load(matrix[inner], column, _COLUMNS_AT_ONCE)
                a = multiply_add(splat(block[0, inner], _COLUMNS_AT_ONCE), factors, a)
                b = multiply_add(splat(block[1, inner], _COLUMNS_AT_ONCE), factors, b)
                c = multiply_add(splat(block[2, inner], _COLUMNS_AT_ONCE), factors, c)
                d = multiply_add(splat(block[3, inner], _COLUMNS_AT_ONCE), factors, d)
                e = multiply_add(splat(block[4, inner], _COLUMNS_AT_ONCE), factors, e)
                f = multiply_add(splat(block[5, inner], _COLUMNS_AT_ONCE), factors, f)
            _put(result[first], column, a, adds)
            _put(result[first + 1], column, b, adds)
            _put(result[first + 2], column, c, adds)
            _put(result[first + 3], column, d, adds)
            _put(result[first + 4], column, e, adds)
            _put(result[first + 5], column, f, adds)


@inlined
def _put(row: Floats, column: int, sums: Any, adds: bool) -> None:
    store(row, column, add(sums, load(row, column, _COLUMNS_AT_ONCE)) if adds else sums)


@helper
def _convolve(normalised: Floats, taps: Floats, bounds: NDArray[np.int32], states: Floats) -> None:
    """A depthwise convolution, which gives word order at almost no cost."""
    for word in range(len(bounds)):
        state, first = states[word], word - TAPS // 2
        for other in range(max(first, bounds[word, 0]), min(first + TAPS, bounds[word, 1])):
            tap, source = taps[other - first], normalised[other]
            for at in range(0, len(state), LINE):
                store(
                    state,
                    at,
                    multiply_add(load(tap, at, LINE), load(source, at, LINE), load(state, at, LINE)),
                )


@helper
def _attend(work: Workspace, positions: Floats, bounds: NDArray[np.int32]) -> None:
    """Keys lie in columns, so that one vector holds a query's scores for its whole window."""
    width, projected, shares = work.attended.shape[1], work.projected, work.scores
    size = width // HEADS
    for word in range(len(bounds)):
        for axis in range(width):
            work.keys[axis, word + REACH] = projected[word, width + axis]
    for word in range(len(bounds)):
        origin = word - REACH
        first, past = max(origin, bounds[word, 0]), min(origin + _WINDOW, bounds[word, 1])
        is_seen = multiply(
            load(_STEP, _WINDOW - (first - origin), _WINDOW),
            load(_STEP, 2 * _WINDOW - (past - origin), _WINDOW),
        )
        penalties = multiply_add(is_seen, splat(1e4, _WINDOW), splat(-1e4, _WINDOW))
        for head in range(HEADS):
            scores = splat(0.0, _WINDOW)
            for axis in range(head * size, (head + 1) * size):
                scores = multiply_add(
                    splat(projected[word, axis], _WINDOW), load(work.keys[axis], word, _WINDOW), scores
                )
            scores = multiply_add(
                scores, splat(size**-0.5, _WINDOW), add(load(positions[head], 0, _WINDOW), penalties)
            )
            powers = multiply(is_seen, _exp(add(scores, splat(-max_lanes(scores), _WINDOW))))
            store(shares, head * _WINDOW, multiply(powers, splat(1 / sum_lanes(powers), _WINDOW)))
        # The four heads' sums are independent, so their additions overlap.
        for at in range(0, size, LINE):
            a = b = c = d = splat(0.0, LINE)
            for other in range(first, past):
                values, own = projected[other][2 * width + at :], shares[other - origin :]
                a = multiply_add(splat(own[0], LINE), load(values, 0, LINE), a)
                b = multiply_add(splat(own[_WINDOW], LINE), load(values, size, LINE), b)
                c = multiply_add(splat(own[2 * _WINDOW], LINE), load(values, 2 * size, LINE), c)
                d = multiply_add(splat(own[3 * _WINDOW], LINE), load(values, 3 * size, LINE), d)
            store(work.attended[word], at, a)
            store(work.attended[word], at + size, b)
            store(work.attended[word], at + 2 * size, c)
            store(work.attended[word], at + 3 * size, d)


@inlined
def _exp(scores: Any) -> Any:
    """Of scores up to 0, to within 1e-5: the Taylor series of exp(x / 32), squared five times."""
    x, power = (
        multiply(maximum(scores, splat(-20.0, _WINDOW)), splat(1 / 32, _WINDOW)),
        splat(1 / 24, _WINDOW),
    )
    for coefficient in 1 / 6, 1 / 2, 1.0, 1.0:
        power = multiply_add(power, x, splat(coefficient, _WINDOW))
    for _ in range(5):
        power = multiply(power, power)
    return power


@helper
def _gate(hidden: Floats, count: int, gated: Floats) -> None:
    """ReGLU (Shazeer 2020)."""
    width = gated.shape[1]
    for word in range(count):
        for at in range(0, width, LINE):
            gates = maximum(load(hidden[word], at, LINE), splat(0.0, LINE))
            store(gated[word], at, multiply(gates, load(hidden[word], width + at, LINE)))


@helper
def _add_own_parts(weights: Weights, word: int, state: Floats, scores: Floats, vector: Floats) -> None:
    """Adds the word's offset, and its prototypes as mixed by how well their cues fit the state."""
    add_bytes(vector, 1, weights.offsets, word)
    first = weights.link_offsets[word]
    shares = scores[: weights.link_offsets[word + 1] - first]
    for link in range(len(shares)):
        fit = dot_bytes(state, weights.cues, weights.link_prototypes[first + link])
        shares[link] = fit * np.float32(len(state) ** -0.5) + weights.link_biases[first + link]
    if len(shares):
        softmax(shares, 1.0, shares)
    for link in range(len(shares)):
        add_bytes(vector, shares[link], weights.prototypes, weights.link_prototypes[first + link])
