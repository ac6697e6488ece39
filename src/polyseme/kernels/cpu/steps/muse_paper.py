"""MUSE's step as published: one collocate and its own negatives for each token, and P is trained too."""

import numpy as np

from polyseme.kernels.cpu.contexts import train_window_features, window_context
from polyseme.kernels.cpu.rows import add_row, clear_row, dot
from polyseme.kernels.cpu.sampling import Random, below, noise_row, subsample, window_around
from polyseme.kernels.cpu.scoring import find_ambiguous, senses_of
from polyseme.kernels.cpu.steps.muse import Batch, Muse, choose_senses
from polyseme.kernels.cpu.steps.muse_selector import scores_to_ascent, update_keys
from polyseme.kernels.cpu.steps.skipgram import Objective, Scratch
from polyseme.kernels.cpu.tile import Tile, train_tile
from polyseme.kernels.tables import Indices, Tokens
from polyseme.support.jit import helper, kernel
from polyseme.text.marks import WORD


@kernel
def train_muse_as_published(
    tokens: Tokens,
    muse: Muse,
    objective: Objective,
    scratch: Scratch,
    batch: Batch,
    draws: Indices,
    rate: float,
) -> None:
    """`draws` is scratch too: a row of radii and a row of collocates, as long as the batch."""
    kept = scratch.kept[: subsample(tokens, objective.sampler, scratch.random, scratch.kept)]
    for start in range(0, len(kept), len(batch.senses)):
        words = kept[start : start + len(batch.senses)]
        radii, collocates = draws[0, : len(words)], draws[1, : len(words)]
        for at in range(len(words)):
            radii[at] = 1 + below(scratch.random, objective.window)
            collocates[at] = _draw_collocate(words, at, radii[at], scratch.random)
        positions = batch.positions[: find_ambiguous(words, muse.selector, batch.senses, batch.positions)]
        for slot in range(len(positions)):
            window_context(words, positions[slot], radii[positions[slot]], muse.pooling, batch.contexts[slot])
        choose_senses(words, positions, muse, batch, scratch.random)
        _train_pairs(batch.senses, collocates, muse, objective, scratch, rate)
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
def _train_pairs(
    senses: Tokens, collocates: Indices, muse: Muse, objective: Objective, scratch: Scratch, rate: float
) -> None:
    """The sense representation module: skip-gram with negative sampling on U and V."""
    tile, following = scratch.tile, scratch.spare_tile
    _fill_tile(tile, senses, 0, collocates[0], objective, scratch.random)
    for at in range(len(collocates)):
        upcoming = min(at + 1, len(collocates) - 1)
        _fill_tile(following, senses, upcoming, collocates[upcoming], objective, scratch.random)
        if collocates[at] != at:
            train_tile(muse.senses.inputs, muse.senses.outputs, tile, following, rate, np.inf)
        tile, following = following, tile


@helper
def _fill_tile(
    tile: Tile, senses: Tokens, at: int, collocate: int, objective: Objective, random: Random
) -> None:
    tile.input_rows[0] = senses[at] & WORD
    tile.output_rows[0] = senses[collocate] & WORD
    tile.positive[0, 0] = tile.weight[0, 0] = 1
    for column in range(1, objective.negative + 1):
        tile.output_rows[column] = noise_row(objective.sampler, random)
        tile.weight[column, 0] = tile.output_rows[column] != tile.output_rows[0]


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
