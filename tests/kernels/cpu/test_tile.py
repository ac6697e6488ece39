import numpy as np
import reference
from compiling import compiled
from hypothesis import given
from hypothesis import strategies as st

from polyseme.kernels.cpu.rows import sigmoid
from polyseme.kernels.cpu.tile import INPUTS, new_tile, train_tile
from polyseme.kernels.tables import random_table

step = compiled(lambda *arguments: train_tile(*arguments))


@given(st.integers(1, INPUTS), st.integers(1, 40), st.integers(1, 330), st.integers(0, 99))
def test_a_tile_of_any_shape_matches_numpy_even_with_repeated_rows(width, height, size, seed):
    random = np.random.default_rng(seed)
    inputs, outputs = random_table(9, size, 0.5, seed), random_table(12, size, 0.5, seed + 1)
    tile = new_tile(height + seed % 3, size)
    tile.used[0] = height
    tile.input_rows[:width] = random.integers(9, size=width)
    tile.output_rows[:height] = random.integers(12, size=height)
    tile.positive[:height, :width] = random.random((height, width))
    tile.weight[:height, :width] = tile.positive[:height, :width] + random.random((height, width))
    expected = inputs.astype(float), outputs.astype(float)
    reference.tile_step(*expected, tile.input_rows, tile.output_rows, tile.positive, tile.weight, 0.05, 30.0)
    tile.weight[height:] = 1
    step(inputs, outputs, tile, tile, 0.05, 30.0)
    np.testing.assert_allclose(inputs, expected[0], atol=2e-5)
    np.testing.assert_allclose(outputs, expected[1], atol=2e-5)
    assert not inputs[:, size:].any()


def test_the_fast_sigmoid_is_close_everywhere():
    fast = compiled(lambda score: sigmoid(score))
    scores = np.linspace(-60, 60, 2001, dtype=np.float32)
    np.testing.assert_allclose([fast(score) for score in scores], reference.sigmoid(scores), atol=1e-5)
