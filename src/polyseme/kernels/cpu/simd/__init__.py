"""Small float32 arrays that kernels keep in SIMD registers: a vector of lanes, or a block of such rows.

They take `+`, `-`, `*` and `/`, and broadcast as in NumPy. Each function here is defined in NumPy, which is
what runs when a kernel is interpreted. `lowering.py` compiles it to LLVM vectors that round in the same way.
Numbers of rows and lanes are constants, and those of lanes are powers of two.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Floats
from polyseme.support.jit import before_compiling

# The floats in one register. NEON's are half as wide as AVX2's, but there are twice as many.
REGISTER = 16 if "X86_V4" in np.show_config("dicts")["SIMD Extensions"].get("found", ()) else 8

before_compiling(f"{__name__}.lowering")


def block_size(in_registers: int, whole: int) -> int:
    """How many of `whole` rows or lanes to take at once. Compiled, it is the constant `in_registers`."""
    return whole


def load(row: Floats, start: int, lanes: int) -> Any:
    return row[start : start + lanes].copy()


def load_bytes(row: NDArray[np.int8], start: int, lanes: int) -> Any:
    return row[start : start + lanes].astype(np.float32)


def load_rows(table: Floats, first: int, start: int, rows: int, lanes: int) -> Any:
    return table[first : first + rows, start : start + lanes].copy()


def store(row: Floats, start: int, vector: Any) -> None:
    row[start : start + len(vector)] = vector


def store_rows(table: Floats, first: int, start: int, block: Any) -> None:
    table[first : first + block.shape[0], start : start + block.shape[1]] = block


def zeros(lanes: int) -> Any:
    return np.zeros(lanes, np.float32)


def zero_rows(rows: int, lanes: int) -> Any:
    return np.zeros((rows, lanes), np.float32)


def load_column(row: Floats, start: int, rows: int) -> Any:
    """A block with one lane, which broadcasts a number of `row` to each row of another block."""
    return row[start : start + rows, None].copy()


def as_column(vector: Any) -> Any:
    return vector[:, None]


def multiply_add(one: Any, other: Any, total: Any) -> Any:
    """one * other + total, fused. Through float64, about one result in a billion rounds the other way."""
    return (np.multiply(one, other, dtype=float) + total).astype(np.float32)


def add_weighted_rows(total: Any, weights: Any, block: Any) -> Any:
    """total + weights.T @ block, for a column of weights. It is summed in two halves, which overlap."""
    sums = [total, 0]
    for row in range(len(block)):
        sums[row % 2] = multiply_add(weights[row], block[row], sums[row % 2])
    return sums[0] + sums[1]


def maximum(one: Any, other: Any) -> Any:
    return np.maximum(one, other)


def absolute(values: Any) -> Any:
    return np.abs(values)


def over_root(one: Any, other: Any) -> Any:
    """Compiled, it is only approximate: the processor's reciprocal square root is several times faster."""
    return one / np.sqrt(other)


def sum_lanes(values: Any) -> Any:
    """A number for a vector, and for a block a vector with a lane for each row."""
    return _fold_halves(np.add, values)


def max_lanes(values: Any) -> Any:
    return _fold_halves(np.maximum, values)


def prefetch(row: NDArray[Any], start: int) -> None:
    """Starts to fetch the cache line at row[start]."""


def prefetch_to_write(row: NDArray[Any], start: int) -> None:
    """Also takes the line from any other core that has it, which would slow cores that only read it."""


def _fold_halves(combine: Callable[[Any, Any], Any], values: Any) -> Any:
    while half := values.shape[-1] // 2:
        values = combine(values[..., :half], values[..., half:])
    return values.T[0]
