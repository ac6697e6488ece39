"""Skip-gram and CBOW. Each Triton program trains on its own part of the text, a tile at a time."""

from typing import Any, NamedTuple

import torch
import triton
import triton.language as tl
from torch import Tensor

from polyseme.kernels.cpu.steps.skipgram import MAX_ERROR, TOKENS_PER_TILE, Objective
from polyseme.kernels.cuda.positions import distances, read
from polyseme.kernels.cuda.text import Text, noise_rows
from polyseme.kernels.cuda.tile import train_tile

WIDEST_WINDOW = 40
_MIN_NOISE_ROWS, _MAX_NOISE_ROWS = 16, 32
# Concurrent programs read stale rows (Hogwild), so their updates add up. This bounds pairs in flight x rate
# x crowding, and the same for each row alone. In a simulation, the first without the second diverges.
_MAX_IN_FLIGHT = 4.0
_MIN_TILES_EACH = 16


class Shape(NamedTuple):
    tokens: int
    columns: int
    max_error: float


def tile_shape(objective: Objective) -> Shape:
    """With many negatives, fewer tokens share them, or each noise row would take too large a step."""
    tokens = 32 if objective.negative <= 8 and objective.window <= 8 else 16
    noise = min(max(objective.negative, _MIN_NOISE_ROWS), _MAX_NOISE_ROWS)
    # A tiny vocabulary has a lower error limit, which must not grow with the tile.
    scale = tokens / TOKENS_PER_TILE if objective.max_error >= MAX_ERROR else 1
    columns = triton.next_power_of_2(tokens + 2 * objective.window + noise)
    return Shape(tokens, columns, objective.max_error * scale)


def programs_in_flight(objective: Objective, tokens: int, rate: float) -> int:
    per_tile = tile_shape(objective).tokens
    load = per_tile * (objective.window + 1) * objective.crowding * rate
    return int(max(1, min(_MAX_IN_FLIGHT / load, tokens / per_tile / _MIN_TILES_EACH)))


def damping(uses: Tensor, programs: int, rate: float) -> Tensor:
    """The share of its updates that each row takes, if a tile has it in this many pairs on average.

    On real text, it is under 1 for only some dozens of rows, which have far more updates than they need.
    """
    return (_MAX_IN_FLIGHT / ((programs - 1) * rate * uses)).clamp(max=1)


def train_windows(
    targets: Tensor, text: Text, embeddings: Any, objective: Objective, random: torch.Generator, rate: float
) -> None:
    """Each token's input row, from `targets`, predicts the output rows in its window, from `text`."""
    _launch(_skipgram, targets, targets, objective.window + 1, text, embeddings, objective, random, rate)


def train_cbow(
    text: Text, embeddings: Any, objective: Objective, random: torch.Generator, rate: float
) -> None:
    radii = torch.randint(1, objective.window + 1, text.entries.shape, generator=random, device=random.device)
    _launch(_cbow, radii, text.entries, 1, text, embeddings, objective, random, rate)


def _launch(
    kernel: Any,
    of_each: Tensor,
    input_rows: Tensor,
    pairs_per_token: int,
    text: Text,
    embeddings: Any,
    objective: Objective,
    random: torch.Generator,
    rate: float,
) -> None:
    count, shape = len(text.entries), tile_shape(objective)
    noise = noise_rows(objective.sampler, triton.cdiv(count, shape.tokens) * shape.columns, random)
    programs = programs_in_flight(objective, count, rate)
    if noise.is_cuda:  # A program fills a multiprocessor's registers, so any more would only wait their turn.
        programs = min(programs, torch.cuda.get_device_properties(noise.device).multi_processor_count)
    inputs, outputs = embeddings
    as_input = (objective.window + 1) * (1 + objective.negative) * _shares(input_rows, len(inputs))
    as_output = _shares(text.entries, len(outputs)) + objective.negative * _shares(noise, len(outputs))
    dampings = (
        damping(shape.tokens * uses, programs, rate) for uses in (as_input, pairs_per_token * as_output)
    )
    kernel[(programs,)](
        (of_each, text.entries, text.sentences, noise),
        count,
        (inputs, outputs, *dampings),
        (rate, shape.max_error, float(objective.negative)),
        objective.window,
        inputs.shape[1],
        shape.tokens,
        shape.columns,
        num_warps=8,
        num_stages=1,
    )


def _shares(rows: Tensor, size: int) -> Tensor:
    """Unlike bincount, it does not wait for the device."""
    ones = torch.ones(len(rows), device=rows.device)
    return ones.new_zeros(size).index_add_(0, rows, ones) / max(len(rows), 1)


@triton.jit(do_not_specialize=["count"])
def _skipgram(
    text: tl.tuple,
    count: tl.tensor,
    tables: tl.tuple,
    step: tl.tuple,
    window: tl.constexpr,
    width: tl.constexpr,
    tokens: tl.constexpr,
    columns: tl.constexpr,
) -> None:
    """The outputs are the tokens from a window before the tile to a window past it, and then noise."""
    targets, words, sentences, noise = text
    rate, max_error, negative = step
    column = tl.arange(0, columns)
    first, end = _own_tiles(count, tokens)
    is_noise = column >= tokens + 2 * window
    for tile in range(first, end):
        at = tile * tokens + tl.arange(0, tokens)
        other = tl.where(is_noise, -1, tile * tokens - window + column)
        closeness = tl.maximum(window + 1 - distances(sentences, at, other, count), 0) / window
        positive = closeness.to(tl.float32)
        shares = tl.sum(positive, 1) * (negative / (columns - tokens - 2 * window))
        rows = tl.where(is_noise, tl.load(noise + tile * columns + column), read(words, other, count))
        weight = tl.where(is_noise[None, :], shares[:, None], positive)
        train_tile(tables, read(targets, at, count), rows, positive, weight, rate, max_error, width)


@triton.jit(do_not_specialize=["count"])
def _cbow(
    text: tl.tuple,
    count: tl.tensor,
    tables: tl.tuple,
    step: tl.tuple,
    window: tl.constexpr,
    width: tl.constexpr,
    tokens: tl.constexpr,
    columns: tl.constexpr,
) -> None:
    """The input rows are the tile's tokens and their windows. The outputs are its tokens, then noise."""
    radii, words, sentences, noise = text
    rate, max_error, negative = step
    slot, column = tl.arange(0, tokens), tl.arange(0, columns)
    first, end = _own_tiles(count, tokens)
    is_noise = column >= tokens
    for tile in range(first, end):
        at = tile * tokens + slot
        other = tl.where(column < tokens + 2 * window, tile * tokens - window + column, -1)
        members = (distances(sentences, at, other, count) <= read(radii, at, count)[:, None]).to(tl.float32)
        is_used = (at < count).to(tl.float32)[:, None]
        positive = tl.where(slot[:, None] == column[None, :], is_used, 0.0)
        weight = tl.where(is_noise[None, :], is_used * (negative / (columns - tokens)), positive)
        rows = tl.where(
            is_noise, tl.load(noise + tile * columns + column), read(words, tile * tokens + column, count)
        )
        train_tile(
            tables,
            read(words, other, count),
            rows,
            positive,
            weight,
            rate,
            max_error,
            width,
            members,
        )


@triton.jit
def _own_tiles(count: tl.tensor, tokens: tl.constexpr) -> tuple[tl.tensor, tl.tensor]:
    tiles = tl.cdiv(count, tokens)
    share = tl.cdiv(tiles, tl.num_programs(0))
    return tl.program_id(0) * share, tl.minimum((tl.program_id(0) + 1) * share, tiles)
