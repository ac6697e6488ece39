"""The SGD step that all methods share: negative sampling on a tile, a few input rows by a few output rows.

    scores    = outputs @ inputs.T
    errors    = positive - weight * sigmoid(scores)
    gradients = errors * rate * min(1, max_error / abs(errors).sum())
    inputs   += gradients.T @ outputs
    outputs  += gradients @ inputs

Both updates use the values from before the step, and a row that is named twice gets both of its updates.
Summed updates can overshoot where sequential ones would not, so the errors' L1 norm is clipped.
"""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.cpu.rows import add_row, copy_row, sigmoid
from polyseme.kernels.cpu.simd import (
    REGISTER,
    absolute,
    add_weighted_rows,
    load,
    load_column,
    load_rows,
    multiply_add,
    prefetch_to_write,
    store,
    store_rows,
    sum_lanes,
    zero_rows,
    zeros,
)
from polyseme.kernels.tables import FLOATS_PER_LINE as LINE
from polyseme.kernels.tables import Floats, Indices, new_table
from polyseme.support.jit import helper, inlined

# Eight running sums keep two fused multiply-add units busy, and fit in AVX2's sixteen registers.
INPUTS = 8
# Scoring keeps these inputs' sums with two outputs, in half of the registers.
_INPUTS_SCORED = REGISTER // 2
# With AVX-512's 32 registers, an update can be two registers wide, and they share each gradient's load.
_LANES_UPDATED = 2 * LINE if REGISTER == LINE else REGISTER


class Tile(NamedTuple):
    """The pair arrays are indexed [output, input]. An unused input has any valid row and no weight.

    Only the first used[0] outputs count.
    """

    input_rows: Indices
    output_rows: Indices
    used: Indices
    positive: Floats  # How much each pair counts as seen in the text.
    weight: Floats  # That, plus how much it counts as a negative sample.
    gradients: Floats
    old_inputs: Floats
    input_updates: Floats


def new_tile(outputs: int, vector_size: int) -> Tile:
    rows = np.zeros(INPUTS, np.int64), np.zeros(outputs, np.int64), np.array([outputs])
    positive, weight, gradients = np.zeros((3, outputs, INPUTS), np.float32)
    tables = new_table(INPUTS, vector_size), new_table(INPUTS, vector_size)
    return Tile(*rows, positive, weight, gradients, *tables)


@helper
def train_tile(
    inputs: Floats, outputs: Floats, tile: Tile, following: Tile, rate: float, max_error: float
) -> None:
    """Takes the step for `tile`, and meanwhile prefetches the rows of the tile that follows it."""
    for slot in range(INPUTS):
        copy_row(tile.old_inputs[slot], inputs[tile.input_rows[slot]])
    rows, upcoming = tile.output_rows[: tile.used[0]], following.output_rows[: following.used[0]]
    _score(outputs, rows, tile)
    _scores_to_gradients(tile, len(rows), rate, max_error)
    width = outputs.shape[1]
    for at in range(0, width - _LANES_UPDATED + 1, _LANES_UPDATED):
        _prefetch_lanes(inputs, following.input_rows, at, _LANES_UPDATED)
        _update_lanes(outputs, rows, tile, upcoming, at, _LANES_UPDATED)
    if width % _LANES_UPDATED:
        _prefetch_lanes(inputs, following.input_rows, width - REGISTER, REGISTER)
        _update_lanes(outputs, rows, tile, upcoming, width - REGISTER, REGISTER)
    for slot in range(INPUTS):
        add_row(inputs[tile.input_rows[slot]], 1, tile.input_updates[slot])


@inlined
def _score(outputs: Floats, rows: Indices, tile: Tile) -> None:
    for column in range(0, len(rows), 2):
        other = min(column + 1, len(rows) - 1)
        left, right = outputs[rows[column]], outputs[rows[other]]
        for first in range(0, INPUTS, _INPUTS_SCORED):
            with_left = with_right = zero_rows(_INPUTS_SCORED, REGISTER)
            for at in range(0, len(left), REGISTER):
                inputs = load_rows(tile.old_inputs, first, at, _INPUTS_SCORED, REGISTER)
                with_left = multiply_add(inputs, load(left, at, REGISTER), with_left)
                with_right = multiply_add(inputs, load(right, at, REGISTER), with_right)
            store(tile.gradients[column], first, sum_lanes(with_left))
            store(tile.gradients[other], first, sum_lanes(with_right))


@inlined
def _scores_to_gradients(tile: Tile, columns: int, rate: float, max_error: float) -> None:
    gradients, positive, weight = tile.gradients.flat, tile.positive.flat, tile.weight.flat
    for pair in range(columns * INPUTS):
        gradients[pair] = positive[pair] - weight[pair] * sigmoid(gradients[pair])
    total = zeros(INPUTS)
    for column in range(columns):
        total = total + absolute(load(tile.gradients[column], 0, INPUTS))
    factor = np.float32(rate * min(1, max_error / sum_lanes(total)))
    for pair in range(columns * INPUTS):
        gradients[pair] *= factor


@inlined
def _update_lanes(outputs: Floats, rows: Indices, tile: Tile, upcoming: Indices, at: int, lanes: int) -> None:
    """Some lanes of both products. An unsigned index spares the check for counting from the end."""
    sums = zero_rows(INPUTS, lanes)
    for column in range(len(rows)):
        output, gradients = outputs[np.uint64(rows[column])], load_column(tile.gradients[column], 0, INPUTS)
        sums = multiply_add(gradients, load(output, at, lanes), sums)
    store_rows(tile.input_updates, 0, at, sums)
    inputs = load_rows(tile.old_inputs, 0, at, INPUTS, lanes)
    for column in range(len(rows)):
        # Spread among the arithmetic, prefetches do not queue for the core's few fill buffers.
        _prefetch_row_lanes(outputs, upcoming[np.uint64(min(column, len(upcoming) - 1))], at, lanes)
        output, gradients = outputs[np.uint64(rows[column])], load_column(tile.gradients[column], 0, INPUTS)
        store(output, at, add_weighted_rows(load(output, at, lanes), gradients, inputs))
    _prefetch_lanes(outputs, upcoming[len(rows) :], at, lanes)


@inlined
def _prefetch_lanes(table: Floats, rows: Indices, at: int, lanes: int) -> None:
    for row in rows:
        _prefetch_row_lanes(table, row, at, lanes)


@inlined
def _prefetch_row_lanes(table: Floats, row: int, at: int, lanes: int) -> None:
    prefetch_to_write(table[np.uint64(row)], at)
    if lanes > LINE:
        prefetch_to_write(table[np.uint64(row)], at + LINE)
