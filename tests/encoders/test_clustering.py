import numpy as np
import pytest

import polyseme
from polyseme.encoders.clustering import cluster_uses
from polyseme.kernels.tables import unit


def planted(sizes):
    """Uses of one sense have a cosine of about 0.75, and uses of two about 0."""
    senses = np.repeat(range(len(sizes)), sizes)
    noise = np.random.default_rng(1).standard_normal((len(senses), 32), np.float32)
    return unit(np.eye(32, dtype=np.float32)[senses] + noise / 10), senses


@pytest.mark.parametrize("sizes", [[1], [1, 1], [3, 2], [200], [12_000, 6000, 2000]])
def test_it_finds_how_many_senses_there_are_and_numbers_the_commonest_first(sizes):
    vectors, senses = planted(sizes)
    assert cluster_uses(vectors, 0.4).tolist() == senses.tolist()


def test_a_stray_use_is_no_sense():
    vectors, senses = planted([60, 40, 1])
    for found in cluster_uses(vectors, 0.4), cluster_uses(vectors, 0.4, senses=2):
        assert found.max() == 1 and found[:100].tolist() == senses[:100].tolist()


@pytest.mark.parametrize("senses", [1, 2, 5, 20, 50])
def test_the_number_can_be_fixed(senses):
    assert set(cluster_uses(planted([30, 10, 10])[0], 0.4, senses)) == set(range(senses))


def test_copies_of_a_use_share_a_sense():
    assert cluster_uses(planted([1, 1])[0][[0, 1, 1, 1]], 0.4, senses=3).tolist() == [1, 0, 0, 0]


def test_the_encoder_clusters_text():
    fast = polyseme.encoder("fast")
    texts = ["the bank of the muddy river", "the bank lent me the money", "the bank lent us the money"]
    assert fast.cluster(iter(texts), [(4, 8)] * 3, senses=2).tolist() == [1, 0, 0]
    assert fast.cluster([], []).tolist() == []
    for senses in 0, 4, 1.5:
        with pytest.raises(polyseme.OptionError, match="from 1 to"):
            fast.cluster(texts, [(4, 8)] * 3, senses)
