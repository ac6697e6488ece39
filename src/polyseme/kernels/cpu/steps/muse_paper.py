"""MUSE's step as published: one collocate and its own negatives for each token, and P is trained too."""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.cpu.contexts import train_window_features, window_context
from polyseme.kernels.cpu.rows import add_row, clear_row, dot, prefetch_row_to_write, sigmoid
from polyseme.kernels.cpu.sampling import Random, below, noise_row, subsample, window_around
from polyseme.kernels.cpu.scoring import find_ambiguous, senses_of
from polyseme.kernels.cpu.steps.muse import Batch, Muse, choose_senses
from polyseme.kernels.cpu.steps.muse_selector import scores_to_ascent, update_keys
from polyseme.kernels.cpu.steps.skipgram import Embeddings, Objective
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.support.jit import helper, kernel
from polyseme.text.marks import WORD


class Draws(NamedTuple):
    """One thread's random choices: the tokens that subsampling keeps, and the rest for each of a batch."""

    random: Random
    kept: Tokens
    radii: Indices
    collocates: Indices
    outputs: Indices  # Rows of V: the collocate's sense, and then the negatives.


def new_draws(seed: int, tokens: int, batch: Batch, negative: int) -> Draws:
    radii, collocates = np.empty((2, len(batch.senses)), np.int64)
    outputs = np.empty((len(batch.senses), 1 + negative), np.int64)
    return Draws(np.array([seed], np.uint64), np.empty(tokens, np.uint32), radii, collocates, outputs)


@kernel
def train_muse_as_published(
    tokens: Tokens, muse: Muse, objective: Objective, batch: Batch, draws: Draws, rate: float
) -> None:
    random, radii, collocates = draws.random, draws.radii, draws.collocates
    kept = draws.kept[: subsample(tokens, objective.sampler, random, draws.kept)]
    for start in range(0, len(kept), len(batch.senses)):
        words = kept[start : start + len(batch.senses)]
        for at in range(len(words)):
            radii[at] = 1 + below(random, objective.window)
            collocates[at] = _draw_collocate(words, at, radii[at], random)
        positions = batch.positions[: find_ambiguous(words, muse.selector, batch.senses, batch.positions)]
        for slot in range(len(positions)):
            window_context(words, positions[slot], radii[positions[slot]], muse.pooling, batch.contexts[slot])
        choose_senses(words, positions, muse, batch, random)
        for at in range(len(words)):
            draws.outputs[at, 0] = batch.senses[collocates[at]] & WORD
            for column in range(1, 1 + objective.negative):
                draws.outputs[at, column] = noise_row(objective.sampler, random)
        _train_pairs(batch.senses[: len(words)], draws, muse.senses, batch.spare_row, np.float32(rate))
        for slot in range(len(positions)):
            if collocates[positions[slot]] != positions[slot]:
                _reward(words, slot, radii[positions[slot]], collocates[positions[slot]], muse, batch)


@helper
def _draw_collocate(words: Tokens, at: int, radius: int, random: Random) -> int:
    """A uniform draw from the window's other positions, or `at` itself if there is none."""
    start, end = window_around(words, at, radius)
    other = start + below(random, end - start - 1)
    return min(other + (other >= at), end - 1)


@helper
def _train_pairs(senses: Tokens, draws: Draws, tables: Embeddings, change: Floats, rate: np.float32) -> None:
    """The sense representation module, by word2vec's update: each row of V at once, and U's at the end."""
    for at in range(len(senses)):
        if draws.collocates[at] == at:
            continue
        sense, rows = tables.inputs[senses[at] & WORD], draws.outputs[at]
        upcoming = draws.outputs[min(at + 1, len(senses) - 1)]
        clear_row(change)
        for column in range(len(rows)):
            prefetch_row_to_write(tables.outputs[upcoming[column]])
            if not column or rows[column] != rows[0]:
                output = tables.outputs[rows[column]]
                gradient = rate * (np.float32(not column) - sigmoid(dot(sense, output)))
                add_row(change, gradient, output)
                add_row(output, gradient, sense)
        add_row(sense, 1, change)


@helper
def _reward(words: Tokens, slot: int, radius: int, collocate: int, muse: Muse, batch: Batch) -> None:
    """Updates the selector's Q and P, with the reward sigmoid(U[sense] . V[collocate]) and no baseline."""
    at = batch.positions[slot]
    first, count = senses_of(words[at], muse.selector)
    sense, ascent = batch.senses[at] & WORD, batch.scores[slot, :count]
    fit = dot(muse.senses.inputs[sense], muse.senses.outputs[batch.senses[collocate] & WORD])
    scores_to_ascent(ascent, sense - first, fit, np.float32(np.nan), muse.learner, muse.selector.temperature)
    clear_row(batch.spare_row)
    for other in range(count):
        add_row(batch.spare_row, muse.learner.rate * ascent[other], muse.selector.keys[first + other])
    update_keys(muse.selector, first, batch.contexts[slot], ascent, muse.learner.rate)
    train_window_features(words, at, radius, muse.pooling, batch.spare_row)
