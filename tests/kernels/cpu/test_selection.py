import numpy as np
import pytest
import reference
from compiling import compiled
from hypothesis import given
from hypothesis import strategies as st

from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.kernels.cpu.clusters import contexts as clustering
from polyseme.kernels.cpu.contexts import Pooling
from polyseme.kernels.cpu.sampling import new_sampler
from polyseme.kernels.cpu.scoring import Candidates
from polyseme.kernels.cpu.steps import muse_selector as reinforcement
from polyseme.kernels.cpu.steps.muse import Muse, new_batch
from polyseme.kernels.cpu.steps.muse_paper import new_draws, train_muse_as_published
from polyseme.kernels.cpu.steps.skipgram import Embeddings, Objective
from polyseme.kernels.tables import random_table, unit
from polyseme.model.matcher import Matcher
from polyseme.model.tagging.selector import Selector
from polyseme.text.marks import STARTS_PASSAGE, WORD
from polyseme.text.vocabulary import Vocabulary

to_ascent = compiled(lambda *arguments: reinforcement.scores_to_ascent(*arguments))
SCORES = np.array([0.2, 0.5, -0.1], np.float32)


@given(
    st.sampled_from([(3, 0.0, True), (3, 0.0, False), (40, 0.7, True)]),
    st.integers(1, 700),
    st.sampled_from([0, 0.15]),
    st.integers(0, 99),
)
def test_selection_matches_numpy(pooling, count, bound_chance, seed):
    reach, decay, padded = pooling
    tokens = reference.random_tokens(np.random.default_rng(seed), count, 5, bound_chance)
    matcher = Matcher.plain(Vocabulary(list("abcde"), np.ones(5)), np.array([0, 3, 4, 6, 7, 8]))
    matcher.senses[:6] = [5, 0, 2, 3, 2, 1]  # Words may share senses.
    features, keys = random_table(6, 20, 1, 1), random_table(6, 20, 0.1, 2)
    biases = np.arange(6, dtype="f4") / 20
    encoder, rule = (
        CorpusEncoder(ContextWindow(reach, decay, padded), features),
        "softmax" if padded else "inverse-distance",
    )
    positions = np.flatnonzero(matcher.sizes(tokens) > 1)[:: 1 + count // 50].copy()
    selection = Selector(encoder, keys, biases, 0.5, rule).among(matcher).select(tokens, positions)
    for slot, at in enumerate(positions):
        candidates = np.arange(*matcher.offsets[tokens[at] & WORD :][:2])
        context = reference.context(tokens, at, features, *pooling)
        scores = keys[matcher.senses[candidates]] @ context + biases[candidates]
        expected = reference.softmax(scores / 0.5 if padded else -np.log(1 - scores))
        np.testing.assert_allclose(
            selection.probabilities[slice(*selection.starts[slot:][:2])], expected, atol=1e-4
        )
        assert selection.ranks[slot] == expected.argmax()


@given(st.integers(1, 60), st.integers(0, 99))
def test_neighbours_match_numpy_in_selection_and_in_training(count, seed):
    tokens = reference.random_tokens(np.random.default_rng(seed), count, 5)
    matcher = Matcher.plain(Vocabulary(list("abcde"), np.ones(5)), np.arange(0, 11, 2))
    encoder = CorpusEncoder(ContextWindow(99, 0.8), random_table(6, 16, 1, 1), random_table(20, 16, 1, 2))
    keys, positions = random_table(10, 32, 0.3, 3), np.arange(count)
    selection = (
        Selector(encoder, keys, np.zeros(10, np.float32), 1.0).among(matcher).select(tokens, positions)
    )
    for at, found in enumerate(encoder.encode_samples(tokens, positions)):
        word, near = tokens[at] & WORD, reference.neighbours(tokens, at, encoder.word_order)
        context = np.concatenate([reference.context(tokens, at, encoder.features, 99, 0.8), near])
        expected = reference.softmax(keys[2 * word : 2 * word + 2] @ context)
        np.testing.assert_allclose(selection.probabilities[2 * at : 2 * at + 2], expected, atol=1e-4)
        others = encoder.features * (np.arange(6) != word)[:, None]
        np.testing.assert_allclose(found, [*reference.context(tokens, at, others, 99, 0.8), *near], atol=1e-4)


read_contexts = compiled(lambda *arguments: clustering.read_contexts(*arguments))


@given(st.integers(1, 40), st.integers(0, 99))
def test_clustering_reads_the_context_of_selection_in_two_interleaved_halves(reach, seed):
    random = np.random.default_rng(seed)
    tokens, positions = reference.random_tokens(random, 40, 5), random.permutation(40)
    pooling = clustering.BytePooling.of(Pooling(random_table(6, 16, 1, 1), reach, 0.8))
    features, work = (
        pooling.features.rows(slice(None)),
        clustering.new_workspace(0, clustering.new_scratch(50), 40, 2),
    )
    read_contexts(tokens, positions, pooling, work)
    passages = np.cumsum(tokens & STARTS_PASSAGE > 0)
    for slot, at in enumerate(positions):
        outwards = [*range(at - 1, -1, -1), *range(at + 1, 40)]
        near = np.array(
            [one for one in outwards if passages[one] == passages[at] and abs(one - at) <= reach], int
        )
        rows = features[tokens[near] & WORD] * 0.8 ** abs(near - at)[:, None]
        np.testing.assert_allclose(work.k_means.contexts[slot], unit(rows.sum(0)), atol=1e-5)
        np.testing.assert_allclose(
            work.halves[slot], [unit(rows[side::2].sum(0)) for side in (0, 1)], atol=1e-5
        )
        assert work.has_halves[slot] == (len(near) > 1)


@pytest.mark.parametrize("baseline", [np.nan, -0.7])
@pytest.mark.parametrize("rule", [reinforcement.POLICY, reinforcement.BOLTZMANN])
def test_the_ascent_is_the_gradient_of_the_rules_objective(rule, baseline):
    reward = reference.sigmoid(-0.4)

    def objective(scores):
        if rule == reinforcement.POLICY:
            return (reward - np.nan_to_num(reference.sigmoid(baseline))) * np.log(
                reference.softmax(scores)[2]
            )
        value = reference.sigmoid(scores[2] + np.nan_to_num(baseline))
        return reward * np.log(value) + (1 - reward) * np.log(1 - value)

    expected = [(objective(SCORES + nudge) - objective(SCORES - nudge)) / 2e-4 for nudge in 1e-4 * np.eye(3)]
    ascent = SCORES.copy()
    to_ascent(ascent, 2, np.float32(-0.4), np.float32(baseline), reinforcement.Learner(rule, 0.0, 1.0), 1.0)
    np.testing.assert_allclose(ascent, expected, atol=1e-4)


def test_the_published_step_matches_numpy():
    """Two words and a window of 1 leave nothing to chance: each is the other's collocate."""
    tables = [random_table(rows, 16, 0.5, seed) for seed, rows in enumerate([6, 6, 4, 6])]
    u, v, p, q = (table.astype(float) for table in tables)
    context = p[0] + p[1] + p[3]
    senses = [2 * word + (q[2 * word : 2 * word + 2] @ context).argmax() for word in (0, 1)]
    values = reference.sigmoid(q[senses] @ context)
    for sense, collocate in (senses, senses[::-1]):
        old = u[sense].copy()
        for row in [collocate] + 25 * [5]:
            gradient = 0.025 * ((row == collocate) - reference.sigmoid(old @ v[row]))
            u[sense] += gradient * v[row]
            v[row] += gradient * old
    for sense, collocate, value in zip(senses, senses[::-1], values, strict=True):
        ascent = 0.3 * (reference.sigmoid(u[sense] @ v[collocate]) - value)
        p[[0, 1, 3]] += ascent * q[sense]
        q[sense] += ascent * context
    sampler = new_sampler(np.ones(3) / 3, 0, 2)
    sampler.noise_share[:], sampler.noise_alias[:] = 0, 5
    muse = Muse(
        Embeddings(*tables[:2]),
        Pooling(tables[2], 1, 0.0),
        Candidates(np.arange(0, 7, 2), np.arange(6), tables[3], np.zeros(6, np.float32), 1.0),
        reinforcement.Learner(reinforcement.GREEDY, 0.0, 0.3),
    )
    tokens, batch = np.array([0, 1], np.uint32), new_batch(8, muse, 2)
    objective = Objective(1, 25, sampler, np.inf)
    train_muse_as_published(tokens, muse, objective, batch, new_draws(1, 2, batch, 25), 0.025)
    for table, expected in zip(tables, (u, v, p, q), strict=True):
        np.testing.assert_allclose(table, expected, atol=1e-5)
