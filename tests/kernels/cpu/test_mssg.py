import numpy as np
import reference

from polyseme.kernels.cpu.contexts import Pooling
from polyseme.kernels.cpu.sampling import new_sampler
from polyseme.kernels.cpu.scoring import Candidates
from polyseme.kernels.cpu.steps.mssg import Clusters, Mssg, new_batch, train_mssg_as_published
from polyseme.kernels.cpu.steps.skipgram import Embeddings, Objective, new_scratch
from polyseme.kernels.tables import random_table, unit
from polyseme.text.marks import WORD

# Five entries: the second shares a sense with the first, and the last is a phrase whose head is word 2.
OFFSETS, SENSES, HEADS = (
    np.array([0, 3, 5, 6, 7, 9]),
    np.array([0, 1, 2, 2, 3, 4, 5, 6, 7]),
    np.array([0, 1, 2, 3, 2]),
)
NOISE = 4


def objective(window):
    sampler = new_sampler(np.ones(5) / 5, 0)
    sampler.noise_share[:], sampler.noise_alias[:] = 0, NOISE
    return Objective(window, 2, sampler, np.inf)


def clusters():
    keys = Candidates(
        OFFSETS, SENSES, unit(random_table(8, 16, 1, 1)), np.linspace(0, 0.1, 9, dtype="f4"), 1.0
    )
    return Clusters(keys, np.linspace(1, 3, 8), random_table(8, 16, 0.2, 2), 0.0)


def assign(entry, context, sums, start):
    candidates = np.arange(*OFFSETS[entry:][:2])
    scores = unit(sums[SENSES[candidates]]) @ context + start.selector.biases[candidates]
    sense = SENSES[candidates[scores.argmax()]]
    if len(candidates) > 1:
        sums[sense] += context
    return sense


def test_the_published_step_matches_algorithm_1():
    tokens = reference.random_tokens(np.random.default_rng(1), 40, 4)
    embeddings = Embeddings(random_table(8, 16, 0.3, 3), random_table(5, 16, 0.3, 4))
    mssg = Mssg(embeddings, Pooling(embeddings.outputs, 1, 0.0, False), clusters(), HEADS)
    sums = mssg.clusters.selector.keys * mssg.clusters.masses[:, None]
    inputs, outputs = (table.astype(float) for table in embeddings)
    for at, near in enumerate(reference.pair_weights(tokens, 1) > 0):
        if near.any():
            sense = assign(
                tokens[at] & WORD, reference.context(tokens, at, outputs, 1, 0, False), sums, mssg.clusters
            )
            positive = np.array([[1]] * near.sum() + [[0]])
            weight = np.array([[1]] * near.sum() + [[2 * near.sum()]])
            reference.tile_step(
                inputs, outputs, [sense], [*tokens[near] & WORD, NOISE], positive, weight, 0.1
            )
    train_mssg_as_published(
        tokens, mssg, objective(1), new_scratch(1, 40, 1, 6, 16), new_batch(1, mssg, 3), 0.1
    )
    np.testing.assert_allclose(mssg.clusters.selector.keys * mssg.clusters.masses[:, None], sums, atol=1e-4)
    np.testing.assert_allclose(embeddings.inputs, inputs, atol=1e-4)
    np.testing.assert_allclose(embeddings.outputs, outputs, atol=1e-4)
