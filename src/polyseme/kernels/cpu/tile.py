"""The SGD step that all methods share: negative sampling on a tile, a few input rows by a few output rows.

    scores    = outputs @ inputs.T
    errors    = positive - weight * sigmoid(scores)
    gradients = errors * rate * min(1, max_error / abs(errors).sum())
    inputs   += gradients.T @ outputs
    outputs  += gradients @ inputs

Both updates use the values from before the step, and a row that is named twice gets both of its updates.
Summed updates can overshoot where sequential ones would not, so the errors' L1 norm is clipped.
"""

from typing import Any, NamedTuple

import numpy as np

from polyseme.kernels.cpu.rows import copy_row, sigmoid
from polyseme.kernels.cpu.simd import (
    REGISTER,
    absolute,
    add,
    load,
    multiply_add,
    prefetch,
    splat,
    store,
    sum_lanes,
)
from polyseme.kernels.tables import FLOATS_PER_LINE, Floats, Indices, new_table, round_up
from polyseme.support.jit import helper, inlined

# Rows are handled four at a time, which keeps eight running sums in AVX2's sixteen registers.
ROWS_AT_ONCE = 4


class Tile(NamedTuple):
    """The pair arrays are indexed [output, input]. An unused slot has any valid row and no weight."""

    input_rows: Indices
    output_rows: Indices
    positive: Floats  # How much each pair counts as seen in the text.
    weight: Floats  # That, plus how much it counts as a negative sample.
    gradients: Floats
    old_inputs: Floats
    in_order: Indices


def new_tile(inputs: int, outputs: int, vector_size: int) -> Tile:
    inputs, outputs = round_up(inputs, ROWS_AT_ONCE), round_up(outputs, ROWS_AT_ONCE)
    return Tile(
        input_rows=np.zeros(inputs, np.int64),
        output_rows=np.zeros(outputs, np.int64),
        positive=np.zeros((outputs, inputs), np.float32),
        weight=np.zeros((outputs, inputs), np.float32),
        gradients=np.zeros((outputs, inputs), np.float32),
        old_inputs=new_table(inputs, vector_size),
        in_order=np.arange(inputs),
    )


@helper
def train_tile(
    inputs: Floats, outputs: Floats, tile: Tile, following: Tile, rate: float, max_error: float
) -> None:
    """Takes the step for `tile`, and meanwhile prefetches the rows of the tile that follows it."""
    for slot in range(len(tile.input_rows)):
        copy_row(tile.old_inputs[slot], inputs[tile.input_rows[slot]])
    _score(tile.old_inputs, outputs, tile.output_rows, tile.gradients)
    _scores_to_gradients(tile, rate, max_error)
    _add_products(inputs, tile.input_rows, following.input_rows, tile.gradients.T, outputs, tile.output_rows)
    _add_products(
        outputs, tile.output_rows, following.output_rows, tile.gradients, tile.old_inputs, tile.in_order
    )


@inlined
def _score(inputs: Floats, outputs: Floats, output_rows: Indices, scores: Floats) -> None:
    zero = splat(0.0, REGISTER)
    for column in range(0, len(output_rows), 2):
        left, right = outputs[output_rows[column]], outputs[output_rows[column + 1]]
        for first in range(0, len(inputs), ROWS_AT_ONCE):
            a, b, c, d = inputs[first], inputs[first + 1], inputs[first + 2], inputs[first + 3]
            with_left = with_right = (zero, zero, zero, zero)
            for at in range(0, len(a), REGISTER):
                four = (
                    load(a, at, REGISTER),
                    load(b, at, REGISTER),
                    load(c, at, REGISTER),
                    load(d, at, REGISTER),
                )
                with_left = _multiply_add_four(four, load(left, at, REGISTER), with_left)
                with_right = _multiply_add_four(four, load(right, at, REGISTER), with_right)
            _store_sums(with_left, scores[column, first:])
            _store_sums(with_right, scores[column + 1, first:])


@inlined
def _store_sums(four: Any, sums: Floats) -> None:
    sums[0], sums[1] = sum_lanes(four[0]), sum_lanes(four[1])
    sums[2], sums[3] = sum_lanes(four[2]), sum_lanes(four[3])


@inlined
def _scores_to_gradients(tile: Tile, rate: float, max_error: float) -> None:
    gradients, positive, weight = tile.gradients.flat, tile.positive.flat, tile.weight.flat
    for pair in range(tile.gradients.size):
        gradients[pair] = positive[pair] - weight[pair] * sigmoid(gradients[pair])
    total = splat(0.0, FLOATS_PER_LINE)
    for pair in range(0, tile.gradients.size, FLOATS_PER_LINE):
        total = add(total, absolute(load(tile.gradients, pair, FLOATS_PER_LINE)))
    factor = np.float32(rate * min(1, max_error / sum_lanes(total)))
    for pair in range(tile.gradients.size):
        gradients[pair] *= factor


@inlined
def _add_products(
    table: Floats, rows: Indices, upcoming: Indices, factors: Floats, source: Floats, source_rows: Indices
) -> None:
    """table[rows] += factors @ source[source_rows]"""
    zero = splat(0.0, FLOATS_PER_LINE)
    for first in range(0, len(rows), ROWS_AT_ONCE):
        a, b, c, d = _four_rows(table, rows, first)
        soon = _four_rows(table, upcoming, first)
        for at in range(0, len(a), FLOATS_PER_LINE):
            prefetch(soon[0], at)
            prefetch(soon[1], at)
            prefetch(soon[2], at)
            prefetch(soon[3], at)
            sums = (zero, zero, zero, zero)
            for term in range(len(source_rows)):
                four = (
                    splat(factors[np.uint64(first), term], FLOATS_PER_LINE),
                    splat(factors[np.uint64(first + 1), term], FLOATS_PER_LINE),
                    splat(factors[np.uint64(first + 2), term], FLOATS_PER_LINE),
                    splat(factors[np.uint64(first + 3), term], FLOATS_PER_LINE),
                )
                # An unsigned index spares Numba's check for counting from the end.
                line = load(source[np.uint64(source_rows[term])], at, FLOATS_PER_LINE)
                sums = _multiply_add_four(four, line, sums)
            store(a, at, add(load(a, at, FLOATS_PER_LINE), sums[0]))
            store(b, at, add(load(b, at, FLOATS_PER_LINE), sums[1]))
            store(c, at, add(load(c, at, FLOATS_PER_LINE), sums[2]))
            store(d, at, add(load(d, at, FLOATS_PER_LINE), sums[3]))


@inlined
def _four_rows(table: Floats, rows: Indices, first: int) -> tuple[Floats, Floats, Floats, Floats]:
    return table[rows[first]], table[rows[first + 1]], table[rows[first + 2]], table[rows[first + 3]]


@inlined
def _multiply_add_four(four: Any, shared: Any, sums: Any) -> Any:
    return (
        multiply_add(four[0], shared, sums[0]),
        multiply_add(four[1], shared, sums[1]),
        multiply_add(four[2], shared, sums[2]),
        multiply_add(four[3], shared, sums[3]),
    )
