"""Thread-local copies of the busiest output rows, which spare Hogwild's cores contention for cache lines.

The copies lie past the end of the table, where a tile can name them as it names any row.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.rows import add_row, copy_row
from polyseme.kernels.tables import Floats, Indices, new_table
from polyseme.support.jit import helper, inlined, kernel


class Copies(NamedTuple):
    """Copy c is row first + c, and stands for originals[c]. `positions` has each row's c, or -1.

    A copy is merged at every `period`-th use, which bounds the updates that other threads have not seen.
    """

    originals: Indices
    positions: NDArray[np.int16]
    first: int
    period: int
    uses: Indices
    when_merged: Floats


def new_copies(originals: Indices, rows: int, width: int, first: int, period: int) -> Copies:
    positions = np.full(rows, -1, np.int16)
    positions[originals] = np.arange(len(originals))
    when_merged = new_table(len(originals), width)
    return Copies(originals, positions, first, period, np.zeros_like(originals), when_merged)


NO_COPIES = new_copies(np.empty(0, np.int64), 0, 0, 0, 1)


@inlined
def use_copies(rows: Indices, table: Floats, copies: Copies) -> None:
    """Points `rows` at the copies of those that have one."""
    for slot in range(len(rows) if len(copies.originals) else 0):
        copy = copies.positions[rows[slot]]
        if copy >= 0:
            rows[slot] = copies.first + copy
            copies.uses[copy] += 1
            if copies.uses[copy] == copies.period:
                _merge(table, copies, copy)


@kernel
def merge_all(table: Floats, copies: Copies) -> None:
    for copy in range(len(copies.originals)):
        _merge(table, copies, np.int16(copy))


@helper
def _merge(table: Floats, copies: Copies, copy: np.int16) -> None:
    """Passes on what the copy has learned, and takes over what the other threads have."""
    own, shared, before = table[copies.first + copy], table[copies.originals[copy]], copies.when_merged[copy]
    add_row(own, -1, before)
    add_row(shared, 1, own)
    copy_row(own, shared)
    copy_row(before, own)
    copies.uses[copy] = 0
