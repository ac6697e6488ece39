"""The step of MSSG and VMSSG as published: one pair at a time, by the optimiser of MSSG's authors' code.

Line numbers are those of Algorithm 1 in Chen, Xu, He and Wang (2015).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.rows import add_row, clear_row, dot, normalise_row, sigmoid
from polyseme.kernels.cpu.sampling import Random, below, noise_row, subsample, window_around
from polyseme.kernels.cpu.scoring import senses_of
from polyseme.kernels.cpu.simd import (
    add,
    divide,
    load,
    multiply,
    multiply_add,
    prefetch,
    splat,
    square_root,
    store,
)
from polyseme.kernels.cpu.steps.mssg import Clusters, assign
from polyseme.kernels.cpu.steps.skipgram import Objective
from polyseme.kernels.tables import FLOATS_PER_LINE as LINE
from polyseme.kernels.tables import Floats, Tokens
from polyseme.support.jit import helper, inlined, kernel
from polyseme.text.marks import WORD


class Averaged(NamedTuple):
    """Vectors under AdaGrad's dual averaging (Duchi et al. 2011), with no penalty. From its first update on,

        weight = rate * (its start + the sum of its gradients) / (delta + the norm of its gradients)

    So a start counts as one more gradient, and fades. The sum is implied by the weight, and is not stored.
    """

    weights: Floats
    norms: Floats  # Times the rate, which keeps them in the range that the check for divergence allows.
    is_updated: NDArray[np.uint8]  # For each row.


class Published(NamedTuple):
    """The global vectors, `words`, are both the outputs and what contexts are made of."""

    senses: Averaged
    words: Averaged
    clusters: Clusters
    rate: float
    delta: float


class Scratch(NamedTuple):
    """One thread's own memory."""

    random: Random
    kept: Tokens
    context: Floats
    scores: Floats


@kernel
def train_mssg_as_published(tokens: Tokens, mssg: Published, objective: Objective, scratch: Scratch) -> None:
    """Algorithm 1."""
    random = scratch.random
    kept = scratch.kept[: subsample(tokens, objective.sampler, random, scratch.kept)]
    noise = noise_row(objective.sampler, random)
    for at in range(len(kept)):
        start, end = window_around(kept, at, 1 + below(random, objective.window))  # Lines 4 and 5.
        if end - start == 1:
            continue
        sense = _choose_sense(kept[start:end], at - start, mssg, scratch)
        for other in range(start, end):
            if other != at:
                # Line 10. Each negative is drawn a step early, so that its rows can be prefetched.
                _train_pair(mssg, sense, int(kept[other] & WORD), True, noise)
                for _ in range(objective.negative):
                    word, noise = noise, noise_row(objective.sampler, random)
                    _train_pair(mssg, sense, word, False, noise)


@helper
def _choose_sense(window: Tokens, target: int, mssg: Published, scratch: Scratch) -> int:
    """Lines 6-9: the mean of the neighbours' global vectors joins the nearest of the target's clusters."""
    context, length = scratch.context, 0.0
    if senses_of(window[target], mssg.clusters.selector)[1] > 1:
        clear_row(context)
        for at in range(len(window)):
            if at != target:
                add_row(context, 1 / (len(window) - 1), mssg.words.weights[window[at] & WORD])
        length = np.sqrt(dot(context, context))
        normalise_row(context)
    return assign(window[target], context, length, mssg.clusters, scratch.scores)


@helper
def _train_pair(mssg: Published, sense: int, word: int, is_seen: bool, upcoming: int) -> None:
    """Line 11, for one context word or negative. Both updates use the values from before the step."""
    senses, words, rate = mssg.senses, mssg.words, mssg.rate
    one, other = senses.weights[sense], words.weights[word]
    error = splat(rate * (np.float32(is_seen) - sigmoid(dot(one, other))), LINE)
    # Until its first update a weight is just its start, as if the divisor were the rate.
    one_delta = mssg.delta if senses.is_updated[sense] else rate
    other_delta = mssg.delta if words.is_updated[word] else rate
    for at in range(0, len(one), LINE):
        prefetch(words.weights[upcoming], at)
        prefetch(words.norms[upcoming], at)
        one_step, other_step = multiply(error, load(other, at, LINE)), multiply(error, load(one, at, LINE))
        _average_in(one, senses.norms[sense], at, one_step, rate, one_delta, mssg.delta)
        _average_in(other, words.norms[word], at, other_step, rate, other_delta, mssg.delta)
    senses.is_updated[sense] = words.is_updated[word] = 1


@inlined
def _average_in(
    weights: Floats, norms: Floats, at: int, step: Any, rate: float, old_delta: float, delta: float
) -> None:
    """Updates one cache line of a row. `step` is its gradient times the rate."""
    old = load(norms, at, LINE)
    new = square_root(multiply_add(step, step, multiply(old, old)))
    total = multiply(load(weights, at, LINE), add(old, splat(rate * old_delta, LINE)))
    total = multiply_add(step, splat(rate, LINE), total)
    store(weights, at, divide(total, add(new, splat(rate * delta, LINE))))
    store(norms, at, new)
