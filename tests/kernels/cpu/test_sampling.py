import numpy as np
from compiling import compiled
from hypothesis import given
from hypothesis import strategies as st

from polyseme.kernels.cpu.sampling import new_sampler, noise_probabilities, noise_row, subsample
from polyseme.text.marks import BOUNDS, WORD

draw = compiled(lambda sampler, random, count: [noise_row(sampler, random) for _ in range(count)])
thin = compiled(lambda *arguments: subsample(*arguments))


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=60))
def test_the_alias_table_is_exact(counts):
    frequencies = np.array(counts) / sum(counts)
    chances = noise_probabilities(new_sampler(frequencies, 0))
    np.testing.assert_allclose(chances, frequencies**0.75 / (frequencies**0.75).sum(), atol=1e-6)


def test_noise_is_split_evenly_over_a_words_senses():
    sampler = new_sampler(np.array([16, 1]) / 17, 0, np.array([2, 1]))
    rows = draw(sampler, np.array([5], np.uint64), 90_000)
    np.testing.assert_allclose(np.bincount(rows) / 10_000, [4, 4, 1], atol=0.06)


def test_subsampling_follows_word2vec_and_keeps_bounds():
    tokens = np.tile(np.array([0 | BOUNDS, 1], np.uint32), 50_000)
    kept = np.empty_like(tokens)
    kept = kept[: thin(tokens, new_sampler(np.array([0.1, 0.001]), 0.001), np.array([5], np.uint64), kept)]
    np.testing.assert_allclose(np.bincount(kept & WORD) / 50_000, [0.11, 1], atol=0.005)
    assert np.count_nonzero(kept & BOUNDS) == 50_000
