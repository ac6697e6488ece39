import numpy as np
import pytest
import reference

from polyseme.kernels.cpu.sampling import new_sampler
from polyseme.kernels.cpu.scoring import Candidates
from polyseme.kernels.cpu.steps.mssg import Clusters
from polyseme.kernels.cpu.steps.mssg_paper import Averaged, Published, Scratch, train_mssg_as_published
from polyseme.kernels.cpu.steps.skipgram import Objective
from polyseme.kernels.tables import random_table, unit
from polyseme.text.marks import WORD

# The second word shares a sense with the first, and the last is only ever a negative sample.
OFFSETS, SENSES = np.array([0, 3, 5, 6, 7, 9]), np.array([0, 1, 2, 2, 3, 4, 5, 6, 7])
NOISE, NEGATIVES, DELTA = 4, 2, 0.1


class DualAveraging:
    """AdaGrad in its textbook form, which keeps the sums."""

    def __init__(self, start, rate):
        self.sums, self.squares, self.rate = start.astype(float), np.zeros(start.shape), rate

    def __getitem__(self, row):
        scale = self.rate / (DELTA + np.sqrt(self.squares[row])) if self.squares[row].any() else 1
        return self.sums[row] * scale

    def ascend(self, row, gradient):
        self.sums[row] += gradient
        self.squares[row] += gradient**2


@pytest.mark.parametrize("rate", [0.025, 0.3])
def test_the_published_step_matches_algorithm_1(rate):
    tokens = reference.random_tokens(np.random.default_rng(1), 40, 4)
    tables = random_table(8, 32, 0.3, 3), random_table(5, 32, 0.3, 4)
    keys, masses = unit(random_table(8, 32, 1, 1)), np.linspace(1, 3, 8)
    biases, sums = np.linspace(0, 0.1, 9, dtype="f4"), keys * masses[:, None]
    senses, words = (DualAveraging(table, rate) for table in tables)
    for at, near in enumerate(reference.pair_weights(tokens, 1) > 0):
        if not near.any():
            continue
        context = np.mean([words[word] for word in tokens[near] & WORD], axis=0)
        candidates = np.arange(*OFFSETS[tokens[at] & WORD :][:2])
        scores = unit(sums[SENSES[candidates]]) @ unit(context) + biases[candidates]
        sense = SENSES[candidates[scores.argmax()]]
        sums[sense] += context * (len(candidates) > 1)
        for neighbour in tokens[near] & WORD:
            for word in [neighbour] + NEGATIVES * [NOISE]:
                one, other = senses[sense], words[word]
                error = (word != NOISE) - reference.sigmoid(one @ other)
                senses.ascend(sense, error * other)
                words.ascend(word, error * one)

    sampler = new_sampler(np.ones(5) / 5, 0)
    sampler.noise_share[:], sampler.noise_alias[:] = 0, NOISE
    clusters = Clusters(Candidates(OFFSETS, SENSES, keys, biases, 1.0), masses, keys, 0.0)
    averaged = (Averaged(table, np.zeros_like(table), np.zeros(len(table), np.uint8)) for table in tables)
    scratch = Scratch(np.ones(1, np.uint64), np.empty_like(tokens), np.empty(32, "f4"), np.empty(3, "f4"))
    objective = Objective(1, NEGATIVES, sampler, np.inf)
    train_mssg_as_published(tokens, Published(*averaged, clusters, rate, DELTA), objective, scratch)
    np.testing.assert_allclose(keys * masses[:, None], sums, atol=1e-4)
    for table, expected in zip(tables, (senses, words), strict=True):
        np.testing.assert_allclose(table, [expected[row] for row in range(len(table))], atol=1e-4)
