import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

from polyseme.kernels.cpu.agglomeration import Limits, agglomerate
from polyseme.kernels.cpu.supervision import Examples, fit_keys
from polyseme.kernels.tables import random_table


def merged_in_numpy(sums, sizes, limits):
    """Works from the halves' sums, which the kernel never sees."""
    groups = [[cluster] for cluster in range(len(sums))]
    while len(groups) > 1:
        counts = np.array([sizes[group].sum(axis=0) for group in groups])
        totals = np.array([sums[group].sum(axis=0) for group in groups])
        products, pairs = totals[:, 0] @ totals[:, 1].T, np.outer(counts[:, 0], counts[:, 1])
        products = (products + products.T) / (pairs + pairs.T)
        lengths = np.sqrt(np.maximum(products.diagonal(), 0.02))
        cosines = products / np.outer(lengths, lengths) - 1e9 * np.eye(len(groups))
        one, other = np.unravel_index(cosines.argmax(), cosines.shape)
        if counts.sum(axis=1).min() < limits.min_uses:
            one = counts.sum(axis=1).argmin()
            other = cosines[one].argmax()
        elif cosines.max() < limits.highest_cosine and len(groups) <= limits.max_clusters:
            break
        groups[min(one, other)] += groups.pop(max(one, other))
    return sorted(map(sorted, groups))


@given(st.integers(1, 9), st.floats(0, 120), st.floats(-0.5, 1), st.integers(1, 9), st.integers(0, 99))
def test_agglomeration_matches_numpy(clusters, minimum, cosine, most, seed):
    random, limits = np.random.default_rng(seed), Limits(minimum, cosine, most)
    sizes = random.integers(3, 60, (clusters, 2))
    sums = (random.normal(size=(clusters, 1, 5)) + random.normal(size=(clusters, 2, 5))) * sizes[..., None]
    products, assignments = sums[:, 0] @ sums[:, 1].T, np.empty(clusters, np.int64)
    left = agglomerate((products + products.T) / 2, sizes.copy(), limits, assignments)
    found = [np.flatnonzero(assignments == home).tolist() for home in np.unique(assignments)]
    assert found == merged_in_numpy(sums, sizes, limits) and left == len(found)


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
