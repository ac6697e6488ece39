"""Arithmetic on single rows. Their length is a whole number of cache lines, as in `new_table`."""

from typing import Any

import numpy as np

from polyseme.kernels.cpu.simd import (
    load,
    load_bytes,
    multiply_add,
    prefetch,
    prefetch_to_write,
    store,
    sum_lanes,
    zeros,
)
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import FLOATS_PER_LINE as LINE
from polyseme.kernels.tables import Floats, Quantised
from polyseme.support.jit import inlined


@inlined
def dot(one: Floats, other: Floats) -> Any:
    # Two accumulators take turns, to hide the latency of each addition.
    total = resting = zeros(LINE)
    for at in range(0, len(one), LINE):
        total, resting = resting, multiply_add(load(one, at, LINE), load(other, at, LINE), total)
    return sum_lanes(total + resting)


@inlined
def dot_bytes(vector: Any, table: Quantised, row: int) -> Any:
    """For a vector of the sense space that is in registers."""
    return sum_lanes(vector * load_bytes(table.values[row], 0, WIDTH)) * table.scales[row]


@inlined
def plus_bytes(total: Any, factor: np.float32, table: Quantised, row: int | np.uint64) -> Any:
    return multiply_add(factor * table.scales[row], load_bytes(table.values[row], 0, WIDTH), total)


@inlined
def unit_length(vector: Any) -> Any:
    """`normalise_row` for a vector that is in registers."""
    return vector * (np.float32(1) / np.sqrt(sum_lanes(vector * vector) + np.float32(1e-20)))


@inlined
def copy_row(target: Floats, source: Floats) -> None:
    for at in range(0, len(target), LINE):
        store(target, at, load(source, at, LINE))


@inlined
def clear_row(target: Floats) -> None:
    for at in range(0, len(target), LINE):
        store(target, at, zeros(LINE))


@inlined
def add_row(target: Floats, factor: float | np.float32, source: Floats) -> None:
    for at in range(0, len(target), LINE):
        store(target, at, multiply_add(np.float32(factor), load(source, at, LINE), load(target, at, LINE)))


@inlined
def add_and_scale_row(target: Floats, source: Floats, factor: float) -> None:
    for at in range(0, len(target), LINE):
        store(target, at, np.float32(factor) * (load(target, at, LINE) + load(source, at, LINE)))


@inlined
def normalise_row(target: Floats) -> None:
    factor = np.float32(1) / np.sqrt(dot(target, target) + np.float32(1e-20))
    for at in range(0, len(target), LINE):
        store(target, at, factor * load(target, at, LINE))


@inlined
def prefetch_row(row: Floats) -> None:
    for at in range(0, len(row), LINE):
        prefetch(row, at)


@inlined
def prefetch_row_to_write(row: Floats) -> None:
    for at in range(0, len(row), LINE):
        prefetch_to_write(row, at)


@inlined
def prefetch_bytes(table: Quantised, row: int) -> None:
    """Such a row need not start a cache line, so it may reach into one more."""
    for at in range(0, table.values.shape[1] + 1, 4 * LINE):
        prefetch(table.values[row], at)
    prefetch(table.scales, row)


@inlined
def exp(x: Any) -> Any:
    """Of a number or of lanes, from -20 to 20: the Taylor series of exp(x / 32), squared five times.

    Unlike a call to the C library or a table, it vectorises. Up to 0, it is within 1e-5.
    """
    x, one = x * np.float32(1 / 32), np.float32(1)
    power = one + x * (one + x * (np.float32(1 / 2) + x * (np.float32(1 / 6) + x * np.float32(1 / 24))))
    for _ in range(5):
        power = power * power
    return power


@inlined
def sigmoid(score: np.float32) -> Any:
    """Within 1e-5 of the logistic function."""
    return np.float32(1) / (np.float32(1) + exp(-min(max(score, np.float32(-16)), np.float32(16))))
