"""Tables of vectors: their types, their layout in training, and their lengths."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.support.shapes import require_shape

type Floats = NDArray[np.float32]
type Indices = NDArray[np.int64]
type Tokens = NDArray[np.uint32]

FLOATS_PER_LINE = 16
# A word-order table has a block of rows for each of the two positions on each side of a word.
WORD_ORDER_SLOTS = 4


class Quantised(NamedTuple):
    """A table whose row r is values[r] * scales[r]. It takes a quarter of the memory, and compresses well."""

    values: NDArray[np.int8]
    scales: Floats

    @classmethod
    def of(cls, table: Floats, levels: int = 127) -> Quantised:
        """Each row's largest value becomes `levels`, so that quantising again changes no value."""
        scales = (np.abs(table).max(1) / np.float32(levels)).clip(1e-30)
        return cls(read_only(np.rint(table / scales[:, None]).astype(np.int8)), read_only(scales))

    @classmethod
    def stored(cls, arrays: Mapping[str, NDArray[Any]], name: str, rows: int, width: int) -> Quantised:
        require_shape(name, arrays[name], np.int8, rows, width)
        require_shape(name, arrays[f"{name}_scales"], np.float32, rows)
        return cls(read_only(arrays[name]), read_only(arrays[f"{name}_scales"]))

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        return {name: self.values, f"{name}_scales": self.scales}

    def rows(self, numbers: Indices | slice) -> Floats:
        return np.asarray(self.values[numbers] * self.scales[numbers, None])


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def new_table(rows: int, vector_size: int) -> Floats:
    """Zeroed rows of whole, aligned cache lines. The padding stays zero through every update."""
    width = round_up(vector_size, FLOATS_PER_LINE)
    memory = np.zeros(rows * width + FLOATS_PER_LINE, np.float32)
    start = -(memory.ctypes.data // memory.itemsize) % FLOATS_PER_LINE
    return memory[start : start + rows * width].reshape(rows, width)


def empty_like(shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """An array to be filled. A two-dimensional one is an aligned table."""
    return new_table(*shape) if len(shape) == 2 else np.empty(shape, dtype)


def random_table(rows: int, vector_size: int, limit: float, seed: int) -> Floats:
    """Uniform between -limit and limit."""
    table = new_table(rows, vector_size)
    np.random.default_rng(seed).random(dtype=np.float32, out=table)
    table -= 0.5
    table *= 2 * limit
    table[:, vector_size:] = 0
    return table


def take_rows(table: Floats, rows: Indices) -> Floats:
    """table[rows], aligned."""
    # Any mode but the default lets take() write straight into the new table.
    return table.take(rows, 0, new_table(len(rows), table.shape[1]), "clip")


def padded(vectors: Floats) -> Floats:
    """A copy that is laid out as `new_table` does it."""
    table = new_table(*vectors.shape)
    table[:, : vectors.shape[1]] = vectors
    return table


def unpadded(table: Floats, vector_size: int) -> Floats:
    return np.ascontiguousarray(table[:, :vector_size])


def read_only[Array: NDArray[Any]](array: Array) -> Array:
    """A view that cannot be written. Numba would compile a kernel again for a writable array."""
    view = array.view()
    view.flags.writeable = False
    return view


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis. A zero vector stays zero."""
    return np.asarray(vectors / lengths(vectors)[..., None])


def lengths(vectors: Floats) -> Floats:
    """L2 norms along the last axis, kept just above zero so that they can be divided by."""
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors) + np.float32(1e-30)))
