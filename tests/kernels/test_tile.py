import numba
import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

from polyseme.kernels.cpu.cbow import train_cbow
from polyseme.kernels.cpu.rows import sigmoid
from polyseme.kernels.cpu.sampling import new_sampler
from polyseme.kernels.cpu.skipgram import Embeddings, Objective, new_scratch, train_skipgram, window_columns
from polyseme.kernels.cpu.tile import new_tile, train_tile
from polyseme.kernels.tables import new_table, random_table
from polyseme.text.marks import BOUNDS, WORD

step = numba.njit(lambda *arguments: train_tile(*arguments))


@given(st.integers(1, 20), st.integers(1, 40), st.integers(1, 330), st.integers(0, 99))
def test_a_tile_of_any_shape_matches_numpy_even_with_repeated_rows(width, height, size, seed):
    random = np.random.default_rng(seed)
    inputs, outputs = random_table(9, size, 0.5, seed), random_table(12, size, 0.5, seed + 1)
    tile = new_tile(width, height, size)
    tile.input_rows[:width] = random.integers(9, size=width)
    tile.output_rows[:height] = random.integers(12, size=height)
    tile.positive[:height, :width] = random.random((height, width))
    tile.weight[:height, :width] = tile.positive[:height, :width] + random.random((height, width))
    expected = inputs.astype(float), outputs.astype(float)
    reference.tile_step(*expected, tile.input_rows, tile.output_rows, tile.positive, tile.weight, 0.05, 30.0)
    step(inputs, outputs, tile, tile, 0.05, 30.0)
    np.testing.assert_allclose(inputs, expected[0], atol=2e-5)
    np.testing.assert_allclose(outputs, expected[1], atol=2e-5)
    assert not inputs[:, size:].any()


def test_the_fast_sigmoid_is_close_everywhere():
    fast = numba.njit(lambda score: sigmoid(score))
    scores = np.linspace(-60, 60, 2001, dtype=np.float32)
    np.testing.assert_allclose([fast(score) for score in scores], reference.sigmoid(scores), atol=1e-5)


def noise_only_from_the_last(words):
    sampler = new_sampler(np.full(words, 1 / words), 0)
    sampler.noise_share[:], sampler.noise_alias[:] = 0, words - 1
    return sampler


@given(st.integers(0, 45), st.integers(1, 12), st.integers(1, 30), st.integers(0, 99))
def test_skipgram_trains_each_pair_in_a_sentence_by_its_distance(count, window, negative, seed):
    tokens = reference.random_tokens(np.random.default_rng(seed), count, 20)
    embeddings = Embeddings(random_table(21, 20, 0.3, 1), random_table(21, 20, 0.3, 2))
    expected = [table.astype(float) for table in embeddings]
    weights, words = reference.pair_weights(tokens, window), tokens & WORD
    for first in range(0, count, 8):
        positive = weights[:, first : first + 8]
        weight = np.vstack([positive, negative * positive.sum(axis=0)])
        positive = np.pad(positive, [(0, 1), (0, 0)])
        reference.tile_step(*expected, words[first : first + 8], [*words, 20], positive, weight, 0.002)
    objective = Objective(window, negative, noise_only_from_the_last(21), np.inf)
    train_skipgram(
        tokens, embeddings, objective, new_scratch(1, count, 8, window_columns(objective), 20), 0.002
    )
    np.testing.assert_allclose(embeddings, expected, atol=1e-4)


@pytest.mark.parametrize("count", [2, 8, 21])
def test_cbow_predicts_each_token_from_the_mean_of_its_neighbours(count):
    tokens = reference.random_tokens(np.random.default_rng(count), count, 20)
    tokens[:2] &= ~np.uint32(BOUNDS)
    embeddings = Embeddings(random_table(21, 20, 0.3, 1), random_table(21, 20, 0.3, 2))
    inputs, outputs = (table.astype(float) for table in embeddings)
    neighbours, words = reference.pair_weights(tokens, 1), tokens & WORD
    for first in range(0, count, 8):
        near = neighbours[first : first + 8]
        means = near @ inputs[words] / np.maximum(near.sum(axis=1, keepdims=True), 1)
        before, positive = means.copy(), np.eye(len(near) + 1, len(near))
        weight = np.vstack([positive[:-1], np.full(len(near), 3)])
        reference.tile_step(
            means, outputs, np.arange(len(near)), [*words[first : first + 8], 20], positive, weight, 0.1
        )
        np.add.at(inputs, words, near.T @ (means - before))
    objective, scratch = (
        Objective(1, 3, noise_only_from_the_last(21), np.inf),
        new_scratch(1, count, 8, 16, 20),
    )
    train_cbow(tokens, embeddings, objective, scratch, new_table(8, 20), np.empty((8, 2), np.int64), 0.1)
    np.testing.assert_allclose(embeddings, [inputs, outputs], atol=1e-5)
