"""Arithmetic on single rows. Their length is a whole number of cache lines, as in `new_table`."""

from typing import Any

import numpy as np

from polyseme.kernels.cpu.simd import (
    add,
    load,
    load_bytes,
    multiply,
    multiply_add,
    prefetch,
    splat,
    store,
    sum_lanes,
)
from polyseme.kernels.tables import FLOATS_PER_LINE as LINE
from polyseme.kernels.tables import Floats, Quantised
from polyseme.support.jit import inlined


@inlined
def dot(one: Floats, other: Floats) -> Any:
    # Two accumulators take turns, to hide the latency of each addition.
    total = resting = splat(0.0, LINE)
    for at in range(0, len(one), LINE):
        total, resting = resting, multiply_add(load(one, at, LINE), load(other, at, LINE), total)
    return sum_lanes(add(total, resting))


@inlined
def dot_bytes(one: Floats, table: Quantised, row: int) -> Any:
    total, other = splat(0.0, LINE), table.values[row]
    for at in range(0, len(one), LINE):
        total = multiply_add(load(one, at, LINE), load_bytes(other, at, LINE), total)
    return sum_lanes(total) * table.scales[row]


@inlined
def add_bytes(target: Floats, factor: float | np.float32, table: Quantised, row: int) -> None:
    factors, source = splat(factor * table.scales[row], LINE), table.values[row]
    for at in range(0, len(target), LINE):
        store(target, at, multiply_add(factors, load_bytes(source, at, LINE), load(target, at, LINE)))


@inlined
def copy_row(target: Floats, source: Floats) -> None:
    for at in range(0, len(target), LINE):
        store(target, at, load(source, at, LINE))


@inlined
def clear_row(target: Floats) -> None:
    for at in range(0, len(target), LINE):
        store(target, at, splat(0.0, LINE))


@inlined
def add_row(target: Floats, factor: float | np.float32, source: Floats) -> None:
    factors = splat(factor, LINE)
    for at in range(0, len(target), LINE):
        store(target, at, multiply_add(factors, load(source, at, LINE), load(target, at, LINE)))


@inlined
def add_and_scale_row(target: Floats, source: Floats, factor: float) -> None:
    factors = splat(factor, LINE)
    for at in range(0, len(target), LINE):
        store(target, at, multiply(factors, add(load(target, at, LINE), load(source, at, LINE))))


@inlined
def normalise_row(target: Floats) -> None:
    factors = splat(1 / np.sqrt(dot(target, target) + np.float32(1e-20)), LINE)
    for at in range(0, len(target), LINE):
        store(target, at, multiply(factors, load(target, at, LINE)))


@inlined
def prefetch_row(row: Floats) -> None:
    for at in range(0, len(row), LINE):
        prefetch(row, at)


@inlined
def sigmoid(score: np.float32) -> np.float32:
    """Within 1e-5 of the logistic function. Unlike a call to exp or a table, it vectorises."""
    one = np.float32(1)
    x = min(max(score, np.float32(-16)), np.float32(16)) * np.float32(-1 / 32)
    power = one + x * (one + x * (np.float32(1 / 2) + x * (np.float32(1 / 6) + x * np.float32(1 / 24))))
    for _ in range(5):
        power *= power
    return one / (one + power)
