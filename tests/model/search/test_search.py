from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from polyseme.model.search import top_k as search


@given(
    st.integers(1, 3000),
    st.integers(1, 9),
    st.integers(1, 30),
    st.sampled_from([1, 500, 10**6]),
    st.integers(0, 99),
)
def test_search_equals_sorting_all_scores_ties_included(rows, queries, topn, scores_at_once, seed):
    random, axes = np.random.default_rng(seed), np.eye(4, dtype=np.float32)
    # Cosines of 0 and 1 and whole bonuses are exact, so ties are too.
    vectors, asked = axes[random.integers(4, size=rows)] * 2, axes[random.integers(4, size=queries)]
    bonuses = random.integers(random.choice([1, 5, 5000]), size=rows).astype(np.float32)
    with mock.patch.multiple(search, _SCORES_AT_ONCE=scores_at_once, _QUERIES_AT_ONCE=6):
        found = list(search.Space(vectors).nearest(list(asked), topn, bonuses))
    assert found == [
        [(row, scores[row]) for row in np.argsort(-scores, stable=True)[:topn]]
        for scores in asked @ vectors.T / 2 + bonuses
    ]
