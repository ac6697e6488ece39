"""Skip-gram over words or senses: a tile is a run of tokens, their context words, and shared negatives."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu import sampling
from polyseme.kernels.cpu.sampling import Random, Sampler, noise_row, subsample, window_around
from polyseme.kernels.cpu.simd import load, store, zeros
from polyseme.kernels.cpu.steps.copies import NO_COPIES, Copies, use_copies
from polyseme.kernels.cpu.tile import INPUTS, Tile, new_tile, train_tile
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.support.jit import helper, inlined, kernel
from polyseme.text.marks import WORD

TOKENS_PER_TILE = INPUTS
# Gradient clipping, at twice a tile's usual error. The second binds where a few words fill every tile.
MAX_ERROR, _MAX_ERROR_ON_ONE_WORD = 160.0, 4.0


class Embeddings(NamedTuple):
    inputs: Floats
    outputs: Floats


class Objective(NamedTuple):
    """Negative sampling's settings. `crowding` is the expected overlap of two training pairs' rows."""

    window: int
    negative: int
    sampler: Sampler
    max_error: float
    crowding: float = 1.0


def new_objective(
    window: int, negative: int, sample: float, counts: NDArray[Any], senses: Indices | int = 1
) -> Objective:
    frequencies = counts / counts.sum()
    # As in gensim, a threshold of 1 or more is a count.
    sampler = sampling.new_sampler(frequencies, sample if sample < 1 else sample / counts.sum(), senses)
    kept = frequencies * sampler.keep
    kept /= kept.sum()
    first_senses = np.cumsum(np.broadcast_to(senses, len(kept))) - senses
    noise = np.add.reduceat(sampling.noise_probabilities(sampler), first_senses)
    crowding = float(np.linalg.norm(kept) * np.linalg.norm(kept + negative * noise))
    max_error = min(MAX_ERROR, _MAX_ERROR_ON_ONE_WORD / float(kept @ kept))
    return Objective(window, negative, sampler, max_error, crowding)


class Scratch(NamedTuple):
    """One thread's own memory."""

    random: Random
    kept: Tokens
    tile: Tile
    spare_tile: Tile
    copies: Copies


def new_scratch(seed: int, tokens: int, outputs: int, vector_size: int) -> Scratch:
    tile, spare = (new_tile(outputs, vector_size) for _ in range(2))
    return Scratch(np.array([seed], np.uint64), np.empty(tokens, np.uint32), tile, spare, NO_COPIES)


def window_columns(objective: Objective) -> int:
    """A tile's most outputs. Fewer negatives, each with more weight, cost accuracy on analogies."""
    return TOKENS_PER_TILE + 2 * objective.window + max(objective.negative, 2 * objective.window + 4)


@kernel
def train_skipgram(
    tokens: Tokens, embeddings: Embeddings, objective: Objective, scratch: Scratch, rate: float
) -> None:
    kept = scratch.kept[: subsample(tokens, objective.sampler, scratch.random, scratch.kept)]
    train_windows(kept, kept, embeddings, objective, scratch, rate)


@helper
def train_windows(
    targets: Tokens, tokens: Tokens, tables: Embeddings, objective: Objective, scratch: Scratch, rate: float
) -> None:
    """Each position's input row, from `targets`, predicts the output rows of its window, from `tokens`."""
    if not len(tokens):
        return
    tile, following = scratch.tile, scratch.spare_tile
    width = len(tile.input_rows)
    _fill_tile(tile, targets, tokens, 0, objective, scratch.random)
    use_copies(tile.output_rows[: tile.used[0]], tables.outputs, scratch.copies)
    for first in range(0, len(tokens), width):
        _fill_tile(following, targets, tokens, first + width, objective, scratch.random)
        use_copies(following.output_rows[: following.used[0]], tables.outputs, scratch.copies)
        train_tile(tables.inputs, tables.outputs, tile, following, rate, objective.max_error)
        tile, following = following, tile


@helper
def _fill_tile(
    tile: Tile, targets: Tokens, tokens: Tokens, first: int, objective: Objective, random: Random
) -> None:
    """The outputs are negatives, then those tokens that are in the window and sentence of any input."""
    window = objective.window
    span = TOKENS_PER_TILE + 2 * window
    column = negatives = len(tile.output_rows) - span
    fill_rows(tile.input_rows, targets, first)
    start = end = 0
    for other in range(max(first - window, 0), min(first - window + span, len(tokens))):
        if other >= end:
            start, end = window_around(tokens, other, span)
        lowest, past = (
            max(start, first, other - window),
            min(end, first + TOKENS_PER_TILE, other + window + 1),
        )
        weights = tile.positive[column]
        store(weights, 0, zeros(TOKENS_PER_TILE))
        for at in range(lowest, past):
            weights[np.uint64(at - first)] = closeness(at, other, window)
        tile.output_rows[column] = tokens[other] & WORD
        column += lowest < past
    tile.used[0], pairs = column, zeros(TOKENS_PER_TILE)
    for column in range(negatives, tile.used[0]):
        positive = load(tile.positive[column], 0, TOKENS_PER_TILE)
        store(tile.weight[column], 0, positive)
        pairs = pairs + positive
    add_noise(tile, negatives, pairs, objective, random)


@inlined
def closeness(at: int, other: int, window: int) -> np.float32:
    """The chance that word2vec's dynamic window reaches `other`, used as the pair's weight."""
    return np.float32(0 if other == at else window + 1 - abs(other - at)) * np.float32(1 / window)


@inlined
def fill_rows(rows: Indices, tokens: Tokens, first: int) -> None:
    for slot in range(len(rows)):
        rows[slot] = tokens[min(first + slot, len(tokens) - 1)] & WORD


@inlined
def add_noise(tile: Tile, columns: int, pairs: Any, objective: Objective, random: Random) -> None:
    """Fills the first `columns` with shared negatives, weighted as `negative` draws per positive pair."""
    weights = pairs * (objective.negative / columns)
    for column in range(columns):
        tile.output_rows[column] = noise_row(objective.sampler, random)
        store(tile.weight[column], 0, weights)
