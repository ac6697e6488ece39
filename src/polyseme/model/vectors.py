"""A trained model's word and sense vectors, which are held in 8 bits and expanded on demand."""

import functools
from typing import Any

import numpy as np

from polyseme.kernels.tables import Floats, Indices, Quantised, read_only

type Vectors = Floats | Compact

_LEVELS = 127  # Rounding to these moves a cosine by about 0.001 at 300 dimensions.
_ROWS_AT_ONCE = 256  # They stay in the processor's cache from one operation to the next.


class Compact:
    """Reads like a float32 table whose row r is row rows[r] of `pool`. Tables may share a pool.

    Indexing expands only those rows, so processes that tag share the mapped file. `np.asarray` expands all.
    """

    def __init__(self, pool: Quantised, rows: Indices) -> None:
        self.pool, self.rows = pool, rows
        self.shape, self.dtype = (len(rows), pool.values.shape[1]), np.dtype(np.float32)

    def __reduce__(self) -> tuple[Any, ...]:
        return Compact, (self.pool, self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Floats:
        rows = self.rows[index]
        expanded: Floats = self.pool.values[rows] * self.pool.scales[rows][..., None]
        return read_only(expanded)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(self._expanded, dtype, copy=copy)

    @functools.cached_property
    def _expanded(self) -> Floats:
        table = self.pool.values.take(self.rows, 0).astype(np.float32)
        table *= self.pool.scales[self.rows, None]
        return read_only(table)


def compact(table: Vectors) -> Compact:
    return Compact(_quantised(table), np.arange(len(table)))


def compact_together(words: Vectors, senses: Vectors, first_senses: Indices) -> tuple[Compact, Compact]:
    """The pool has the senses, and then the words. Most words equal their only sense, and take its row."""
    of_senses = _quantised(senses)
    of_words = of_senses if words is senses else _quantised(words)
    rows = first_senses.clip(0, len(senses) - 1)
    differs = of_words.scales != of_senses.scales[rows]
    for block in _blocks(len(rows)):
        differs[block] |= (of_words.values[block] != of_senses.values[rows[block]]).any(1)
    rows[differs] = len(senses) + np.arange(differs.sum())
    values = np.concatenate([of_senses.values, of_words.values[differs]])
    pool = Quantised(values, np.concatenate([of_senses.scales, of_words.scales[differs]]))
    return sharing(pool, rows, len(senses))


def sharing(pool: Quantised, word_rows: Indices, senses: int) -> tuple[Compact, Compact]:
    """The words' table and the senses'. They are one object if each word is just its one sense."""
    words, sense_rows = Compact(pool, word_rows), np.arange(senses)
    return words, words if np.array_equal(word_rows, sense_rows) else Compact(pool, sense_rows)


def _quantised(table: Vectors) -> Quantised:
    values, scales = np.empty(table.shape, np.int8), np.empty(len(table), np.float32)
    for block in _blocks(len(table)):
        rows = table[block]
        scales[block] = (np.abs(rows).max(1) / np.float32(_LEVELS)).clip(1e-30)
        # With a 16-bit mantissa, a scale times a value is exact, and so rounding again changes nothing.
        scales.view(np.uint32)[block] &= 0xFFFFFF00
        np.rint(rows / scales[block, None], out=values[block], casting="unsafe")
    return Quantised(values, scales)


def _blocks(rows: int) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, rows, _ROWS_AT_ONCE)]
