"""Reinforcement learning for MUSE's selector: exploration, and the Q-learning and policy gradient updates.

The matrix Q of Lee and Chen (2017) is `selector.keys`. Their P is updated in `muse_paper._reward`.
"""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.cpu.rows import add_row, sigmoid
from polyseme.kernels.cpu.sampling import Random, below, uniform
from polyseme.kernels.cpu.scoring import Candidates, best, softmax
from polyseme.kernels.tables import Floats
from polyseme.support.jit import helper

# The last three are Q-learning, and differ only in how they explore.
POLICY, GREEDY, EPSILON_GREEDY, BOLTZMANN = range(4)


class Learner(NamedTuple):
    rule: int
    epsilon: float
    rate: float


@helper
def explore(scores: Floats, learner: Learner, temperature: float, random: Random, spare: Floats) -> int:
    """Picks a sense: greedily, epsilon-greedily, or from the softmax (Boltzmann and policy gradient)."""
    if learner.rule == EPSILON_GREEDY and uniform(random) < learner.epsilon:
        return below(random, len(scores))
    if learner.rule == GREEDY or learner.rule == EPSILON_GREEDY:
        return best(scores)
    softmax(scores, temperature, spare)
    sense, left = 0, uniform(random)
    while sense < len(scores) - 1 and left >= spare[sense]:
        left -= spare[sense]
        sense += 1
    return sense


@helper
def scores_to_ascent(
    scores: Floats, chosen: int, fit: np.float32, baseline: np.float32, learner: Learner, temperature: float
) -> None:
    """The selector update: replaces the scores with their gradients, for the reward R = sigmoid(fit).

    Policy gradient (REINFORCE) ascends R * log softmax(scores)[chosen]. Q-learning descends the cross-entropy
    between R and sigmoid(scores[chosen]). `baseline` is the `fit` of an average sense, or NaN for none.
    In the paper, `fit` is the dot product of the sense's row of U with its collocate's row of V.
    """
    reward = sigmoid(fit)
    has_baseline = not np.isnan(baseline)
    if learner.rule == POLICY:
        advantage = reward - sigmoid(baseline) if has_baseline else reward
        softmax(scores, temperature, scores)
        for sense in range(len(scores)):
            scores[sense] = advantage * ((sense == chosen) - scores[sense])
    else:
        value = sigmoid(scores[chosen] + baseline if has_baseline else scores[chosen])
        scores[:] = 0
        scores[chosen] = reward - value


@helper
def update_keys(selector: Candidates, first: int, context: Floats, ascent: Floats, rate: float) -> None:
    """One SGD step on the word's rows of Q, from the gradients that `scores_to_ascent` left."""
    for sense in range(len(ascent)):
        if ascent[sense]:
            add_row(selector.keys[first + sense], rate * ascent[sense], context)
