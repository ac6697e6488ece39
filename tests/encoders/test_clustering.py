import numpy as np
import pytest

import polyseme
from polyseme.encoders.clustering import Rule, Sample, cluster_uses, stabilities
from polyseme.kernels.tables import unit

RULE = Rule(same_cosine=0.6, typical_product=0.75)


def planted(sizes, centres=None):
    """Uses of one sense have a cosine of about 0.75, and by default uses of two have about 0."""
    senses = np.repeat(range(len(sizes)), sizes)
    noise = np.random.default_rng(1).standard_normal((len(senses), 32), np.float32)
    centres = np.eye(32) if centres is None else np.pad(centres, [(0, 0), (0, 30)])
    return unit(centres[senses].astype(np.float32) + noise / 10), senses


@pytest.mark.parametrize("sizes", [[1], [1, 1], [3, 2], [200], [12_000, 6000, 2000]])
def test_it_finds_how_many_senses_there_are_and_numbers_the_commonest_first(sizes):
    vectors, senses = planted(sizes)
    assert cluster_uses(Sample.of(vectors), RULE).tolist() == senses.tolist()


@pytest.mark.parametrize(("rare_uses", "cosine", "senses"), [(15, 0, 2), (15, 0.5, 1), (200, 0.5, 2)])
def test_a_rare_sense_survives_if_it_is_clearly_apart(rare_uses, cosine, senses):
    vectors, _ = planted([500, rare_uses], [[1, 0], [cosine, (1 - cosine**2) ** 0.5]])
    assert cluster_uses(Sample.of(vectors), RULE._replace(min_uses=8)).max() + 1 == senses


def test_what_a_whole_corpus_shares_does_not_hide_senses():
    vectors, senses = planted([100, 80])
    style = np.eye(32, dtype=np.float32)[5]
    in_one_style = unit(vectors + 1.5 * style)
    assert not cluster_uses(Sample.of(in_one_style), RULE).any()
    assert cluster_uses(Sample.of(in_one_style, background=0.8 * style), RULE).tolist() == senses.tolist()


def test_a_stray_use_is_no_sense():
    vectors, senses = planted([60, 40, 1])
    for rule in RULE, RULE.exactly(2):
        found = cluster_uses(Sample.of(vectors), rule._replace(min_uses=2))
        assert found.max() == 1 and found[:100].tolist() == senses[:100].tolist()


def test_what_only_one_document_repeats_is_no_sense():
    vectors, senses = planted([100, 60])
    rule, one_document = RULE._replace(min_uses=8), np.minimum(np.arange(160), 100)
    assert cluster_uses(Sample.of(vectors), rule).tolist() == senses.tolist()
    assert not cluster_uses(Sample.of(vectors, one_document), rule).any()


def test_a_word_must_first_split_by_the_stricter_cosine():
    near = planted([100, 100], [[1, 0], [0.45, 0.89]])[0]
    rule = RULE._replace(first_cosine=0.2)
    assert not cluster_uses(Sample.of(near), rule).any()
    with_homonym = np.vstack([near, np.roll(planted([100])[0], 5, 1)])
    assert cluster_uses(Sample.of(with_homonym), rule).max() == 2


@pytest.mark.parametrize("senses", [1, 2, 5, 20, 50])
def test_the_number_can_be_fixed(senses):
    assert set(cluster_uses(Sample.of(planted([30, 10, 10])[0]), RULE.exactly(senses))) == set(range(senses))


def test_copies_of_a_use_share_a_sense():
    copies = Sample.of(planted([1, 1])[0][[0, 1, 1, 1]])
    assert cluster_uses(copies, RULE.exactly(3)).tolist() == [1, 0, 0, 0]


def test_real_senses_are_stable_and_an_arbitrary_cut_is_not():
    for sizes, low, high in ([120, 80], 0.99, 1), ([200], 0, 0.7):
        sample = Sample.of(planted(sizes)[0])
        found = stabilities(sample, cluster_uses(sample, RULE.exactly(2)), RULE, 1)
        assert low <= found.mean() <= high


def test_the_encoder_clusters_text():
    fast = polyseme.encoder("fast")
    texts = ["the bank of the muddy river", "the bank lent me the money", "the bank lent us the money"]
    assert fast.cluster(iter(texts), [(4, 8)] * 3, senses=2).tolist() == [1, 0, 0]
    assert fast.cluster([], []).tolist() == []
    for senses in 0, 4, 1.5:
        with pytest.raises(polyseme.OptionError, match="from 1 to"):
            fast.cluster(texts, [(4, 8)] * 3, senses)
