import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import polyseme
from polyseme.kernels.tables import unit
from polyseme.model.search.top_k import Space
from polyseme.model.vectors import compact, compact_together


def normal(rows, seed=0):
    return np.random.default_rng(seed).standard_normal((rows, 300), np.float32)


@given(st.integers(-12, 3), st.integers(0, 99))
def test_rounding_hardly_moves_a_cosine_and_is_done_only_once(exponent, seed):
    table = normal(20, seed) * np.float32(10.0**exponent)
    table[0] = 0
    rounded = np.asarray(compact(table))
    assert not rounded[0].any() and np.array_equal(compact(rounded), rounded)
    assert np.abs(unit(rounded) @ unit(rounded).T - unit(table) @ unit(table).T).max() < 0.003


def test_a_word_that_equals_its_first_sense_is_not_stored():
    senses, firsts = normal(700), np.array([0, 2, 2, 699, 700])
    words = np.vstack([senses[0], normal(1, 1), senses[2], senses[699], normal(1, 2)])
    of_words, of_senses = pickle.loads(pickle.dumps(compact_together(words, senses, firsts)))
    assert of_words.pool is of_senses.pool and len(of_words.pool.values) == 702
    assert np.array_equal(of_words, compact(words)) and np.array_equal(of_senses, compact(senses))
    for index in 4, -1, slice(1, 3), np.array([[0, 4], [2, 2]]):
        assert np.array_equal(of_words[index], np.asarray(of_words)[index])


def test_search_gives_the_neighbours_of_the_expanded_table():
    table = compact(normal(900) * np.arange(1, 901, dtype=np.float32)[:, None])
    for queries in normal(2, 1), normal(301, 1):
        found, expected = (list(Space(one).nearest(queries, 3)) for one in (table, np.asarray(table)))
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_trained_model_is_small_and_stays_so_through_curation(lines, curated, tmp_path):
    model = polyseme.train(lines[:1500], "muse", output=tmp_path / "m", epochs=1, warm_epochs=1, workers=1)
    selector, size = model.parts.selector, (tmp_path / "m").stat().st_size
    as_floats = model.word_vectors.nbytes + 2 * model.sense_vectors.nbytes
    assert size - selector.keys.nbytes - selector.encoder.features.nbytes < 0.3 * as_floats
    edited = curated(model, "name bank#1 lender")
    assert (tmp_path / "curated.polyseme").stat().st_size < 1.01 * size
    assert np.array_equal(edited.sense_vectors, model.sense_vectors)
