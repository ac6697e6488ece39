import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from polyseme.evaluation import bootstrap, clustering
from polyseme.evaluation.tasks import effect


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1))
def test_clustering_measures_agree_with_scikit_learn(rows):
    classes, clusters = zip(*rows, strict=True)
    (_, only_clusters), (only_classes, both) = metrics.pair_confusion_matrix(classes, clusters)
    assert clustering.agreement(classes, clusters) == pytest.approx(
        {
            "ARI": metrics.adjusted_rand_score(classes, clusters),
            "V-measure": 100 * metrics.v_measure_score(classes, clusters),
            "paired_F": 200 * both / (2 * both + only_clusters + only_classes or 1),
        },
        abs=1e-9,
    )


def test_weighted_spearman_is_scipys_on_the_resample_itself():
    random = np.random.default_rng(0)
    one, other = random.integers(6, size=(2, 50))
    resample = random.multinomial(50, np.full(50, 0.02))
    expected = stats.spearmanr(one.repeat(resample), other.repeat(resample)).statistic
    assert bootstrap.spearman(resample[None], one, other) == pytest.approx([100 * expected])


def test_the_interval_of_a_mean_is_about_two_standard_errors():
    values = np.random.default_rng(0).normal(3, 2, 900)
    estimate = bootstrap.score(bootstrap.mean, np.ones(900, bool), values).all
    margin = 1.96 * stats.sem(values)
    assert estimate.value == pytest.approx(values.mean())
    assert (estimate.value - estimate.low, estimate.high - estimate.value) == pytest.approx(
        [margin] * 2, rel=0.12
    )


def test_what_is_undefined_is_none():
    assert bootstrap.score(bootstrap.spearman, np.ones(3, bool), [1, 2, 3], [1, 1, 1]).all is None
    assert bootstrap.score(bootstrap.mean, np.zeros(2, bool), [1, 2]).covered is None


def test_effect_measures_agree_with_scikit_learn():
    labels, guesses = np.random.default_rng(0).integers(3, size=(2, 80))
    scores = effect.measures(np.eye(3)[guesses], labels, np.ones(80, bool))
    expected = np.transpose(
        metrics.precision_recall_fscore_support(labels, guesses, average=None)[:3]
    ).ravel()
    assert [score.all.value / 100 for score in scores.values()] == pytest.approx(
        [metrics.accuracy_score(labels, guesses), *expected]
    )
