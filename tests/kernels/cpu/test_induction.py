import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

from polyseme.kernels.cpu.clusters.agglomeration import Clusters, Limits, agglomerate, leave_out_neighbours
from polyseme.kernels.cpu.supervision import Examples, fit_keys
from polyseme.kernels.tables import random_table


def merged_in_numpy(vectors, labels, sources, limits):
    """Works from every pair of uses, which the kernel never sees."""
    is_apart = sources[:, None] != sources
    groups = [[cluster] for cluster in range(labels.max() + 1)]
    while len(groups) > limits.min_clusters:
        members = np.array([np.isin(labels, group) for group in groups], float)
        products, pairs = (members @ (table * is_apart) @ members.T for table in (vectors @ vectors.T, 1))
        lengths = np.sqrt(np.maximum((products.diagonal() + 1) / (pairs.diagonal() + 1), 0.02))
        cosines = products / pairs.clip(1) / np.outer(lengths, lengths) - 1e9 * np.eye(len(groups))
        sizes = members.sum(1)
        balances = 4 * np.outer(sizes, sizes) / np.add.outer(sizes, sizes) / len(labels)
        margins = cosines - limits.same_cosine * balances**0.15
        is_small = pairs.diagonal() < limits.min_uses * (limits.min_uses - 1)
        if margins.max() >= 0:
            one, other = np.unravel_index(np.where(margins >= 0, cosines, -np.inf).argmax(), cosines.shape)
        elif is_small.any():
            one = np.where(is_small, sizes, np.inf).argmin()
            other = cosines[one].argmax()
        elif len(groups) > limits.max_clusters:
            one, other = np.unravel_index(margins.argmax(), cosines.shape)
        else:
            break
        groups[min(one, other)] += groups.pop(max(one, other))
    return sorted(map(sorted, groups))


@given(st.integers(1, 9), st.floats(1, 30), st.floats(-0.5, 1), st.integers(1, 9), st.integers(0, 99))
def test_agglomeration_matches_numpy(count, minimum, cosine, most, seed):
    random, limits = np.random.default_rng(seed), Limits(cosine, 1.0, minimum + 0.01, 1, most)
    labels = random.permutation(np.repeat(range(count), random.integers(6, 40, count)))
    vectors = random_table(count, 16, 1, seed)[labels] + random_table(len(labels), 16, 1, seed + 1)
    sources, members = np.arange(len(labels)) // 3, np.eye(count)[labels].T
    sums, sizes = members @ vectors, np.bincount(labels)
    clusters = Clusters(sums @ sums.T, np.outer(sizes, sizes).astype(float), sizes)
    leave_out_neighbours(vectors, labels, sources, clusters)
    agglomerate(clusters, limits, assignments := np.empty(count, np.int64))
    found = [np.flatnonzero(assignments == lowest).tolist() for lowest in np.unique(assignments)]
    assert found == merged_in_numpy(vectors, labels, sources, limits)


@pytest.mark.parametrize("is_right", [[False, True, False], [True, False, True]])
def test_supervision_climbs_the_log_likelihood(is_right):
    context, keys = random_table(1, 16, 1, 1), random_table(4, 16, 0.3, 2)
    senses, biases = np.array([3, 0, 1]), np.array([0.5, 0, -1], np.float32)

    def likelihood(table):
        return np.log(reference.softmax(table[senses] @ context[0] + biases)[is_right].sum())

    nudges = 1e-4 * np.eye(64).reshape(64, 4, 16)
    gradient = [(likelihood(keys + nudge) - likelihood(keys - nudge)) / 2e-4 for nudge in nudges]
    expected = keys + 0.1 * np.reshape(gradient, (4, 16))
    examples = Examples(
        context, context * np.float32(0.1), np.array([0, 3]), senses, biases, np.array(is_right)
    )
    fit_keys(examples, np.array([0]), keys, np.empty(3, np.float32))
    np.testing.assert_allclose(keys, expected, atol=1e-5)
