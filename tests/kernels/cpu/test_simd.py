"""Compiled SIMD functions equal their NumPy definitions to the last bit."""

import numpy as np
import pytest
from compiling import compiled

from polyseme.kernels.cpu.rows import exp
from polyseme.kernels.cpu.simd import (
    absolute,
    add_weighted_rows,
    as_column,
    load,
    load_bytes,
    load_column,
    load_rows,
    max_lanes,
    maximum,
    multiply_add,
    store,
    store_rows,
    sum_lanes,
    zero_rows,
)


def broadcasting(table, _):
    block, row = load_rows(table, 1, 3, 6, 32), load(table[9], 5, 32)
    store_rows(table, 8, 16, multiply_add(load_rows(table, 2, 7, 6, 1), row, block) / (2 + absolute(row)))
    store_rows(table, 0, 0, maximum(zero_rows(6, 32) - block * 0.1, table[15, 0]))


def folding(table, _):
    block = load_rows(table, 0, 1, 4, 32)
    store_rows(table, 0, 0, exp(block - as_column(max_lanes(block))))
    store(table[5], 0, sum_lanes(load_rows(table, 0, 0, 16, 16)))
    store(table[6], 0, sum_lanes(load_rows(table, 7, 0, 8, 8)))
    table[7, 0] = sum_lanes(load(table[8], 0, 64))


def weighting(table, values):
    weights, block = load_column(table[0], 2, 8), load_rows(table, 1, 0, 8, 16)
    store(table[0], 0, add_weighted_rows(load_bytes(values, 3, 16), weights, block))


@pytest.mark.parametrize("register", [8, 16])
@pytest.mark.parametrize("function", [broadcasting, folding, weighting])
def test_compiled_code_rounds_as_numpy_does(function, register, monkeypatch):
    monkeypatch.setattr("polyseme.kernels.cpu.simd.REGISTER", register)
    random = np.random.default_rng(0)
    before, values = random.normal(size=(16, 64)).astype(np.float32), random.integers(-128, 128, 64, np.int8)
    expected, found = before.copy(), before.copy()
    function(expected, values)
    compiled(function)(found, values)
    assert (found != before).any()
    np.testing.assert_array_equal(found, expected)
