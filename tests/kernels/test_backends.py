"""One suite for both back ends. Without a GPU, Triton's interpreter runs its kernels."""

import importlib

import numpy as np
import pytest
import reference

from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.kernels.cpu.contexts import Pooling
from polyseme.kernels.cpu.sampling import new_sampler
from polyseme.kernels.cpu.scoring import Candidates
from polyseme.kernels.cpu.steps import muse_selector as reinforcement
from polyseme.kernels.cpu.steps.mssg import Clusters, Mssg
from polyseme.kernels.cpu.steps.muse import Muse
from polyseme.kernels.cpu.steps.skipgram import TOKENS_PER_TILE, Embeddings, Objective
from polyseme.kernels.tables import new_table, random_table, unit
from polyseme.model.matcher import Matcher
from polyseme.model.tagging.selector import Selector
from polyseme.text.marks import BOUNDS, NEW_SENTENCE, WORD
from polyseme.text.vocabulary import Vocabulary
from polyseme.training.cpu import CpuBackend
from polyseme.training.devices import open_backend

WORDS, SENSES, NOISE = 5, 9, 20
OFFSETS = np.array([0, 3, 5, 6, 7, 9])


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        pytest.importorskip("triton")
    return open_backend(request.param, 1)


def per_tile(backend, objective):
    if isinstance(backend, CpuBackend):
        return TOKENS_PER_TILE
    from polyseme.kernels.cuda.windows import tile_shape

    return tile_shape(objective).tokens


def plain_objective(window, negative, max_error=np.inf):
    """It keeps every token, and all its noise is one row."""
    sampler = new_sampler(np.full(NOISE + 1, 1 / (NOISE + 1)), 0)
    sampler.noise_share[:], sampler.noise_alias[:] = 0, NOISE
    return Objective(window, negative, sampler, max_error, 1e9)


def new_embeddings(size=20):
    embeddings = Embeddings(*(random_table(NOISE + 1, size, 1.5 / size**0.5, seed) for seed in (1, 2)))
    return embeddings, [table.astype(float) for table in embeddings]


def assert_trained(backend, arrays, expected, tolerance=1e-4):
    # Tensor cores round their inputs to ten bits.
    tolerance = max(tolerance, 2e-3) if backend.device != "cpu" else tolerance
    for array, wanted in zip(arrays, expected, strict=True):
        backend.fetch(array)
        np.testing.assert_allclose(array, wanted, atol=tolerance)


def tokens_of(count, words=WORDS, bound_chance=0.15):
    return reference.random_tokens(np.random.default_rng(count), count, words, bound_chance)


@pytest.mark.parametrize(
    ("count", "window", "negative", "size", "max_error"),
    [
        (0, 5, 5, 20, np.inf),
        (1, 5, 5, 20, np.inf),
        (77, 5, 5, 300, np.inf),
        (45, 1, 25, 20, np.inf),
        (70, 40, 1, 70, 9.0),
    ],
)
def test_skipgram_trains_each_pair_in_a_sentence_by_its_distance(
    backend, count, window, negative, size, max_error
):
    tokens, objective = tokens_of(count, NOISE, 0.5 / window), plain_objective(window, negative, max_error)
    embeddings, expected = new_embeddings(size)
    reference.skipgram(*expected, tokens & WORD, tokens, objective, NOISE, 0.01, per_tile(backend, objective))
    backend.skipgram(embeddings, objective, 0.02)(tokens, 1, 0.5)
    assert_trained(backend, embeddings, expected)
    assert not embeddings.inputs[:, size:].any()


@pytest.mark.parametrize("count", [2, 8, 45])
def test_cbow_predicts_each_token_from_the_mean_of_its_neighbours(backend, count):
    tokens, objective = tokens_of(count, NOISE), plain_objective(1, 3)
    tokens[:2] &= ~np.uint32(BOUNDS)
    embeddings, (inputs, outputs) = new_embeddings()
    neighbours, words, width = reference.pair_weights(tokens, 1), tokens & WORD, per_tile(backend, objective)
    for first in range(0, count, width):
        near = neighbours[first : first + width]
        means = near @ inputs[words] / np.maximum(near.sum(axis=1, keepdims=True), 1)
        before, positive = means.copy(), np.eye(len(near) + 1, len(near))
        weight = np.vstack([positive[:-1], np.full(len(near), 3)])
        rows = np.arange(len(near)), [*words[first : first + width], NOISE]
        reference.tile_step(means, outputs, *rows, positive, weight, 0.05)
        np.add.at(inputs, words, near.T @ (means - before))
    backend.cbow(embeddings, objective, 0.05)(tokens, 1, 1.0)
    assert_trained(backend, embeddings, [inputs, outputs], 1e-5)


def test_subsampling_keeps_its_share_and_a_dropped_words_bounds(backend):
    """Words 0 and 2 could only meet over word 1, which starts a sentence and is always dropped."""
    objective, embeddings = (
        plain_objective(1, 1),
        Embeddings(new_table(NOISE + 1, 16), new_table(NOISE + 1, 16)),
    )
    objective.sampler.keep[[1, 4]], embeddings.inputs[:, 0] = (0, 0.3), 1
    tokens = np.tile(np.array([0 | NEW_SENTENCE, 1 | NEW_SENTENCE, 2, 3 | NEW_SENTENCE, 4], np.uint32), 400)
    backend.skipgram(embeddings, objective, 1e-5)(tokens, 1, 1.0)
    backend.fetch(embeddings.outputs)
    assert embeddings.outputs[:5, 0] / (400 * 0.5e-5) == pytest.approx([0, 0, 0, 0.3, 0.3], abs=0.07)


def test_noise_follows_the_alias_table(backend):
    objective = plain_objective(1, 4)._replace(sampler=new_sampler(np.array([1e-9, 81, 16, 1]) / 98, 0))
    embeddings = Embeddings(new_table(4, 16), new_table(4, 16))
    embeddings.inputs[:, 0] = 1
    backend.skipgram(embeddings, objective, 1e-6)(np.zeros(2000, np.uint32), 1, 1.0)
    backend.fetch(embeddings.outputs)
    assert embeddings.outputs[1:, 0] / embeddings.outputs[1:, 0].sum() == pytest.approx(
        np.array([27, 8, 1]) / 36, abs=0.03
    )


def best_candidates(entries, contexts, keys, senses, biases):
    runs = [np.arange(*OFFSETS[entry:][:2]) for entry in entries & WORD]
    return np.array(
        [
            run[(keys[senses[run]] @ context + biases[run]).argmax()]
            for run, context in zip(runs, contexts, strict=True)
        ]
    )


@pytest.mark.parametrize(("near", "bound_chance"), [(0, 0), (16, 0.15)])
def test_senses_are_chosen_and_retrained_by_their_contexts(backend, near, bound_chance, monkeypatch):
    if not isinstance(backend, CpuBackend):  # Two or three batches, whose contexts cross their ends.
        monkeypatch.setattr("polyseme.training.cuda._BATCH_FLOATS", 2500)
    tokens, matcher = (
        tokens_of(90, bound_chance=bound_chance),
        Matcher.plain(Vocabulary(list("abcde"), np.ones(5)), OFFSETS),
    )
    matcher.senses[:6] = [5, 0, 2, 3, 2, 1]  # Words may share senses.
    features, keys, biases = (
        random_table(6, 48, 1, 1),
        random_table(SENSES, 48 + near, 0.3, 2),
        np.linspace(0, 0.1, 9, dtype="f4"),
    )
    table = random_table(20, near, 0.5, 3) if near else None
    scorer = Selector(CorpusEncoder(ContextWindow(40, 0.8), features, table), keys, biases, 1.0).among(
        matcher
    )
    contexts = [
        [
            *reference.context(tokens, at, features, 40, 0.8),
            *(reference.neighbours(tokens, at, table) if near else []),
        ]
        for at in range(len(tokens))
    ]
    senses = matcher.senses[best_candidates(tokens, contexts, keys, matcher.senses, biases)]
    assert backend.choosing(scorer)(tokens).tolist() == senses.tolist()
    objective, (embeddings, expected) = plain_objective(3, 2), new_embeddings()
    tagged = (senses | tokens & BOUNDS).astype(np.uint32)
    reference.skipgram(*expected, senses, tagged, objective, NOISE, 0.01, per_tile(backend, objective))
    backend.retraining(scorer, embeddings, objective, 0.01)(tokens, 1, 1.0)
    assert_trained(backend, embeddings, expected)


@pytest.mark.parametrize("anchoring", [0.0, 1.5])
def test_mssg_moves_the_chosen_clusters_and_trains_their_senses(backend, anchoring):
    """The clusters are heavy, so it makes no odds whether they move after each token or after all."""
    entries, heads, listed = tokens_of(40), np.array([0, 1, 2, 3, 2]), np.array([0, 1, 2, 2, 3, 4, 5, 6, 7])
    words, objective = (heads[entries & WORD] | entries & BOUNDS).astype(np.uint32), plain_objective(3, 2)
    selector = Candidates(
        OFFSETS, listed, unit(random_table(8, 16, 1, 1)), np.linspace(0, 0.1, 9, dtype="f4"), 1.0
    )
    clusters = Clusters(selector, np.linspace(400, 800, 8), random_table(8, 16, 0.2, 2), anchoring)
    (embeddings, expected), pooling = new_embeddings(), Pooling(random_table(5, 16, 1, 5), 64, 0.8)
    contexts = np.array([reference.context(words, at, *pooling) for at in range(40)])
    senses = listed[best_candidates(entries, contexts, selector.keys, listed, selector.biases)]
    sums, is_ambiguous = selector.keys * clusters.masses[:, None], np.diff(OFFSETS)[entries & WORD] > 1
    np.add.at(sums, senses[is_ambiguous], (contexts + anchoring * clusters.anchors[senses])[is_ambiguous])
    reference.skipgram(*expected, senses, words, objective, NOISE, 0.01, per_tile(backend, objective))
    backend.mssg(Mssg(embeddings, pooling, clusters, heads), objective, 0.01)(entries, 1, 1.0)
    assert_trained(backend, [*embeddings, selector.keys], [*expected, unit(sums)])
    assert_trained(backend, [clusters.masses], [np.linalg.norm(sums, axis=1)], 1e-2)


def new_muse(rule, temperature, rate, biases):
    selector = Candidates(
        OFFSETS, np.arange(SENSES), random_table(SENSES, 16, 0.5, 3), np.array(biases, "f4"), temperature
    )
    pooling = Pooling(random_table(6, 16, 1, 4), 64, 0.8)
    return Muse(new_embeddings()[0], pooling, selector, reinforcement.Learner(rule, 0.3, rate))


def rewarded_keys(muse, tokens, contexts, senses, rate):
    keys, weights = muse.selector.keys.astype(float), reference.pair_weights(tokens, 2)
    for at, sense in enumerate(senses):
        own = np.arange(*OFFSETS[tokens[at] & WORD :][:2])
        if len(own) > 1 and weights[at].any():
            fits = muse.senses.inputs[own] @ np.average(muse.senses.outputs[senses], 0, weights[at])
            reward, scores = reference.sigmoid(fits[sense - own[0]]), muse.selector.keys[own] @ contexts[at]
            if muse.learner.rule == reinforcement.POLICY:
                ascent = (reward - reference.sigmoid(fits.mean())) * (
                    (own == sense) - reference.softmax(scores / 0.5)
                )
            else:
                ascent = (own == sense) * (reward - reference.sigmoid(scores + fits.mean()))
            keys[own] += rate * np.outer(ascent, contexts[at])
    return keys


@pytest.mark.parametrize("rule", [reinforcement.GREEDY, reinforcement.POLICY])
def test_muse_rewards_its_choices_and_trains_them(backend, rule, monkeypatch):
    if not isinstance(backend, CpuBackend):
        monkeypatch.setattr("polyseme.training.cuda.SHARE_REWARDED", 1)
    objective, seed = plain_objective(2, 2), 4  # With this seed, the CPU rewards its one batch.
    # Each word occurs once, so the senses that were drawn can be read from the rows that changed.
    tokens, muse = np.array([1, 4, 2, 0], np.uint32), new_muse(rule, 0.5, 0.4, [0] * SENSES)
    before = new_muse(rule, 0.5, 0.4, [0] * SENSES)
    backend.muse(muse, objective, 0.02)(tokens, seed, 0.5)
    backend.fetch(muse.senses.inputs)
    senses = np.flatnonzero((muse.senses.inputs != before.senses.inputs).any(axis=1))[[1, 3, 2, 0]]
    contexts = [reference.context(tokens, at, *muse.pooling) for at in range(4)]
    if rule == reinforcement.GREEDY:
        assert np.all(
            senses == best_candidates(tokens, contexts, before.selector.keys, np.arange(9), np.zeros(9))
        )
    keys, expected = rewarded_keys(before, tokens, contexts, senses, 0.2), new_embeddings()[1]
    reference.skipgram(*expected, senses, senses.astype(np.uint32), objective, NOISE, 0.01, 8)
    assert_trained(backend, [*muse.senses, muse.selector.keys], [*expected, keys], 1e-5)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (reinforcement.GREEDY, [0, 1, 0]),
        (reinforcement.EPSILON_GREEDY, [0.1, 0.8, 0.1]),
        (reinforcement.BOLTZMANN, reference.softmax(np.array([0.4, 1, -0.2]))),
        (reinforcement.POLICY, reference.softmax(np.array([0.4, 1, -0.2]))),
    ],
)
def test_each_rule_explores_as_it_should(backend, rule, expected):
    """Outputs start at zero, so how far each has moved counts the times that its sense was chosen."""
    muse = new_muse(rule, 0.5, 0.0, [0.2, 0.5, -0.1] + [0] * 6)
    muse.selector.keys[:], muse.senses.outputs[:], muse.senses.inputs[:] = 0, 0, 0
    muse.senses.inputs[:, 0] = 1
    backend.muse(muse, plain_objective(1, 1), 1e-6)(np.zeros(1500, np.uint32), 1, 1.0)
    backend.fetch(muse.senses.outputs)
    assert muse.senses.outputs[:3, 0] / muse.senses.outputs[:3, 0].sum() == pytest.approx(expected, abs=0.04)


def test_a_gpu_holds_only_a_batch_of_contexts_and_trains_every_token(monkeypatch):
    pytest.importorskip("triton")
    cuda, sizes = importlib.import_module("polyseme.training.cuda"), []
    contexts_of = cuda.contexts_of

    def recorded(text, pooling):
        sizes.append(len(text.entries))
        return contexts_of(text, pooling)

    monkeypatch.setattr(cuda, "contexts_of", recorded)
    monkeypatch.setattr(cuda, "_BATCH_FLOATS", 40 * 16)
    muse = new_muse(reinforcement.BOLTZMANN, 0.5, 0.1, [0] * SENSES)
    open_backend("cuda", 1).muse(muse, plain_objective(1, 1), 0.01)(tokens_of(100), 1, 1.0)
    assert sum(sizes) == 100 and max(sizes) <= 40
