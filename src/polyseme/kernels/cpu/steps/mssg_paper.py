"""The step of MSSG and VMSSG as published: one token at a time, with its own negatives, by AdaGrad.

Line numbers are those of Algorithm 1 in Chen, Xu, He and Wang (2015).
"""

from typing import Any, NamedTuple

import numpy as np

from polyseme.kernels.cpu.rows import add_row, clear_row, dot, normalise_row, sigmoid
from polyseme.kernels.cpu.sampling import Random, below, noise_row, subsample, window_around
from polyseme.kernels.cpu.scoring import senses_of
from polyseme.kernels.cpu.simd import load, multiply_add, over_root, prefetch_to_write, store
from polyseme.kernels.cpu.steps.mssg import Clusters, assign
from polyseme.kernels.cpu.steps.skipgram import Objective
from polyseme.kernels.tables import FLOATS_PER_LINE as LINE
from polyseme.kernels.tables import Floats, Indices, Tokens, new_table
from polyseme.support.jit import helper, inlined, kernel
from polyseme.text.marks import WORD

# AdaGrad ignores the gradients' scale, and this one keeps their sums inside the check for divergence.
GRADIENT_SCALE = 2.0**-10
_NEGATIVES_AHEAD = 4  # How early a negative is drawn, so that its rows can be prefetched.


class AdaGrad(NamedTuple):
    """weight += rate * gradient / sqrt(squares), after squares += gradient ** 2 (Duchi et al. 2011)."""

    weights: Floats
    squares: Floats


class Published(NamedTuple):
    """The global vectors, `words`, are both the outputs and what contexts are made of."""

    senses: AdaGrad
    words: AdaGrad
    clusters: Clusters
    rate: float


class Scratch(NamedTuple):
    """One thread's own memory. A pair is the chosen sense with one context word or one negative."""

    random: Random
    kept: Tokens
    context: Floats
    gradient: Floats
    scores: Floats
    pair_rows: Indices
    pair_errors: Floats
    negatives: Indices  # A queue: those that a token needs, and then those that are drawn early.


def new_scratch(seed: int, tokens: int, objective: Objective, max_senses: int, vector_size: int) -> Scratch:
    context, gradient = new_table(2, vector_size)
    pairs = 2 * objective.window * (1 + objective.negative)
    return Scratch(
        random=np.array([seed], np.uint64),
        kept=np.empty(tokens, np.uint32),
        context=context,
        gradient=gradient,
        scores=np.empty(max_senses, np.float32),
        pair_rows=np.empty(pairs, np.int64),
        pair_errors=np.empty(pairs, np.float32),
        negatives=np.empty(pairs + _NEGATIVES_AHEAD, np.int64),
    )


@kernel
def train_mssg_as_published(tokens: Tokens, mssg: Published, objective: Objective, scratch: Scratch) -> None:
    """Algorithm 1."""
    random, negatives = scratch.random, scratch.negatives
    kept = scratch.kept[: subsample(tokens, objective.sampler, random, scratch.kept)]
    for slot in range(_NEGATIVES_AHEAD):
        negatives[slot] = noise_row(objective.sampler, random)
    for at in range(len(kept)):
        start, end = window_around(kept, at, 1 + below(random, objective.window))  # Lines 4 and 5.
        seen = end - start - 1
        if not seen:
            continue
        for slot in range(seen):
            scratch.pair_rows[slot] = kept[start + slot + (start + slot >= at)] & WORD
        noisy = seen * objective.negative
        for slot in range(noisy):  # Line 10.
            negatives[slot + _NEGATIVES_AHEAD] = noise_row(objective.sampler, random)
            scratch.pair_rows[seen + slot] = negatives[slot]
        for slot in range(_NEGATIVES_AHEAD):
            negatives[slot] = negatives[noisy + slot]
        sense = _choose_sense(kept[at], seen, mssg, scratch)
        _update(mssg, sense, seen, noisy, int(kept[min(at + 3, len(kept) - 1)] & WORD), scratch)


@helper
def _choose_sense(target: np.uint32, seen: int, mssg: Published, scratch: Scratch) -> int:
    """Lines 6-9: the mean of the neighbours' global vectors joins the nearest of the target's clusters."""
    context, length = scratch.context, 0.0
    if senses_of(target, mssg.clusters.selector)[1] > 1:
        clear_row(context)
        for word in scratch.pair_rows[:seen]:
            add_row(context, 1 / seen, mssg.words.weights[word])
        length = np.sqrt(dot(context, context))
        normalise_row(context)
    return assign(target, context, length, mssg.clusters, scratch.scores)


@helper
def _update(mssg: Published, sense: int, seen: int, noisy: int, next_word: int, scratch: Scratch) -> None:
    """Line 11: one gradient step on the sense, its context words and their negatives."""
    vector, words, gradient = mssg.senses.weights[sense], mssg.words, scratch.gradient
    rows, errors = scratch.pair_rows[: seen + noisy], scratch.pair_errors
    for pair in range(len(rows)):
        errors[pair] = dot(vector, words.weights[rows[pair]])
    for pair in range(len(rows)):
        errors[pair] = (np.float32(pair < seen) - sigmoid(errors[pair])) * np.float32(GRADIENT_SCALE)
    clear_row(gradient)
    rate = np.float32(mssg.rate)
    for pair in range(len(rows)):
        weights, squares = words.weights[rows[pair]], words.squares[rows[pair]]
        error, soon = errors[pair], scratch.negatives[pair // 2 % _NEGATIVES_AHEAD]
        upcoming = words.squares[soon] if pair % 2 else words.weights[soon]
        for at in range(0, len(vector), LINE):
            prefetch_to_write(upcoming, at)
            store(gradient, at, multiply_add(error, load(weights, at, LINE), load(gradient, at, LINE)))
            _ascend(weights, squares, at, error * load(vector, at, LINE), rate)
    for at in range(0, len(vector), LINE):
        prefetch_to_write(words.weights[next_word], at)
        prefetch_to_write(words.squares[next_word], at)
        _ascend(vector, mssg.senses.squares[sense], at, load(gradient, at, LINE), rate)


@inlined
def _ascend(weights: Floats, squares: Floats, at: int, gradient: Any, rate: np.float32) -> None:
    """AdaGrad on one cache line of a row."""
    total = multiply_add(gradient, gradient, load(squares, at, LINE))
    store(squares, at, total)
    store(weights, at, multiply_add(over_root(gradient, total), rate, load(weights, at, LINE)))
