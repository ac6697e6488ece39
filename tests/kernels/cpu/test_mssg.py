import numpy as np
import pytest
import reference

from polyseme.kernels.cpu.sampling import new_sampler
from polyseme.kernels.cpu.scoring import Candidates
from polyseme.kernels.cpu.steps.mssg import Clusters
from polyseme.kernels.cpu.steps.mssg_paper import (
    GRADIENT_SCALE,
    AdaGrad,
    Published,
    new_scratch,
    train_mssg_as_published,
)
from polyseme.kernels.cpu.steps.skipgram import Objective
from polyseme.kernels.tables import random_table, unit
from polyseme.text.marks import WORD

# The second word shares a sense with the first, and the last is only ever a negative sample.
OFFSETS, SENSES = np.array([0, 3, 5, 6, 7, 9]), np.array([0, 1, 2, 2, 3, 4, 5, 6, 7])
NOISE, NEGATIVES, DELTA = 4, 2, 0.1


def ascend(weights, squares, row, gradient, rate):
    squares[row] += gradient**2
    weights[row] += rate * gradient / np.sqrt(DELTA**2 + squares[row])


@pytest.mark.parametrize("rate", [0.025, 0.3])
def test_the_published_step_matches_algorithm_1(rate):
    tokens = reference.random_tokens(np.random.default_rng(1), 40, 4)
    tables = random_table(8, 32, 0.3, 3), random_table(5, 32, 0.3, 4)
    keys, masses = unit(random_table(8, 32, 1, 1)), np.linspace(1, 3, 8)
    biases, sums = np.linspace(0, 0.1, 9, dtype="f4"), keys * masses[:, None]
    senses, words = (table.astype(float) for table in tables)
    sense_squares, word_squares = np.zeros_like(senses), np.zeros_like(words)
    for at, near in enumerate(reference.pair_weights(tokens, 1) > 0):
        if not near.any():
            continue
        context = words[tokens[near] & WORD].mean(axis=0)
        candidates = np.arange(*OFFSETS[tokens[at] & WORD :][:2])
        scores = unit(sums[SENSES[candidates]]) @ unit(context) + biases[candidates]
        sense = SENSES[candidates[scores.argmax()]]
        sums[sense] += context * (len(candidates) > 1)
        rows = np.array([*tokens[near] & WORD, *[NOISE] * (NEGATIVES * near.sum())])
        errors, gradient = (rows != NOISE) - reference.sigmoid(words[rows] @ senses[sense]), 0
        for row, error in zip(rows, errors, strict=True):
            gradient += error * words[row]
            ascend(words, word_squares, row, error * senses[sense], rate)
        ascend(senses, sense_squares, sense, gradient, rate)

    sampler = new_sampler(np.ones(5) / 5, 0)
    sampler.noise_share[:], sampler.noise_alias[:] = 0, NOISE
    clusters = Clusters(Candidates(OFFSETS, SENSES, keys, biases, 1.0), masses, keys, 0.0)
    trained = (AdaGrad(table, np.full_like(table, (DELTA * GRADIENT_SCALE) ** 2)) for table in tables)
    objective = Objective(1, NEGATIVES, sampler, np.inf)
    scratch = new_scratch(1, len(tokens), objective, 3, 32)
    train_mssg_as_published(tokens, Published(*trained, clusters, rate), objective, scratch)
    np.testing.assert_allclose(keys * masses[:, None], sums, atol=1e-4)
    for table, expected in zip(tables, (senses, words), strict=True):
        np.testing.assert_allclose(table, expected, atol=1e-4)
