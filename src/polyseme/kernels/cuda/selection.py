"""Context vectors and the linear sense selector."""

import math
from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.nn import functional

from polyseme.kernels.cuda.positions import distances, read
from polyseme.kernels.cuda.text import Text, around
from polyseme.kernels.cuda.tile import cells
from polyseme.kernels.tables import WORD_ORDER_SLOTS

_TOKENS = tl.constexpr(32)


def contexts_of(text: Text, pooling: Any) -> Tensor:
    """Each token's unit context vector. The text's entries must be word ids."""
    count, width = len(text.entries), pooling.features.shape[1]
    contexts: Tensor = pooling.features.new_empty((count, width))
    _sum_contexts[_grid(count)](
        (text.entries, text.documents),
        count,
        pooling.features,
        contexts,
        math.log2(pooling.decay),
        pooling.reach,
        width,
        triton.next_power_of_2(width),
    )
    return contexts


def word_order_of(text: Text, table: Tensor) -> Tensor:
    """See `kernels.cpu.contexts.word_order_context`."""
    rows, device = len(table) // WORD_ORDER_SLOTS, table.device
    positions = torch.arange(len(text.entries), device=device)
    steps = torch.tensor([-1, -2, 1, 2], device=device)
    others, is_open = around(text.clauses, positions, steps)
    within = torch.where(is_open, text.entries[others].clamp(max=rows - 2), rows - 1)
    return functional.embedding_bag(
        within + rows * torch.arange(WORD_ORDER_SLOTS, device=device), table, mode="sum"
    )


def candidates_of(entries: Tensor, selector: Any) -> tuple[Tensor, Tensor]:
    """Each token's first candidate and its number of candidates."""
    firsts = selector.offsets[entries]
    return firsts, selector.offsets[entries + 1] - firsts


def choose(entries: Tensor, contexts: Tensor, selector: Any, random: torch.Generator | None = None) -> Tensor:
    """Each token's best candidate or, with `random`, a sample from the softmax."""
    (chosen, sizes), width = candidates_of(entries, selector), contexts.shape[1]
    seed = sizes.new_zeros(1)
    if random is not None:
        seed.random_(generator=random)
    _choose[_grid(len(entries))](
        (chosen, sizes, contexts),
        len(entries),
        (selector.senses, selector.keys, selector.biases),
        seed,
        0.0 if random is None else selector.temperature,
        width,
        triton.next_power_of_2(width),
        num_warps=8,
    )
    return chosen


def _grid(tokens: int) -> tuple[int]:
    return (max(triton.cdiv(tokens, _TOKENS.value), 1),)


@triton.jit(do_not_specialize=["count"])
def _sum_contexts(
    text: tl.tuple,
    count: tl.tensor,
    features: tl.tensor,
    contexts: tl.tensor,
    log_decay: tl.tensor,
    reach: tl.constexpr,
    width: tl.constexpr,
    lanes: tl.constexpr,
) -> None:
    """Multiplies a banded matrix of distance weights by the words' features, block by block."""
    words, documents = text
    at, columns = tl.program_id(0) * _TOKENS + tl.arange(0, _TOKENS), tl.arange(0, lanes)
    sums = tl.zeros((_TOKENS, lanes), tl.float32)
    for shift in range(-reach, reach + _TOKENS, _TOKENS):
        apart = distances(documents, at, at + shift, count)
        positions, is_used = cells(read(words, at + shift, count), columns, width)
        weights = tl.where(apart <= reach, tl.exp2(log_decay * apart), 0.0)
        sums += tl.dot(weights, tl.load(features + positions, is_used, 0.0))
    positions, is_used = cells(tl.where(at < count, at, -1), columns, width)
    tl.store(contexts + positions, sums / tl.sqrt(tl.sum(sums * sums, 1) + 1e-20)[:, None], is_used)


@triton.jit(do_not_specialize=["count"])
def _choose(
    tokens: tl.tuple,
    count: tl.tensor,
    selector: tl.tuple,
    seed: tl.tensor,
    temperature: tl.tensor,
    width: tl.constexpr,
    lanes: tl.constexpr,
) -> None:
    """Overwrites each token's first candidate with its choice. Sampling uses the Gumbel-max trick."""
    candidates, sizes, contexts = tokens
    senses, keys, biases = selector
    at, columns = tl.program_id(0) * _TOKENS + tl.arange(0, _TOKENS), tl.arange(0, lanes)
    first, size = read(candidates, at, count), read(sizes, at, count).to(tl.int32)
    positions, is_used = cells(tl.where(size > 1, at, -1), columns, width)
    context = tl.load(contexts + positions, is_used, 0.0)
    highest = tl.full((_TOKENS,), -1e30, tl.float32)
    best = first
    for rank in range(tl.max(size)):
        is_open = (rank < size) & (size > 1)
        rows, has_key = cells(tl.load(senses + first + rank, is_open, -1), columns, width)
        score = tl.sum(context * tl.load(keys + rows, has_key, 0.0), 1) + tl.load(
            biases + first + rank, is_open, 0.0
        )
        if temperature > 0:
            score -= temperature * tl.log(-tl.log(tl.rand(tl.load(seed), at + rank * count) + 1e-20))
        is_better = is_open & (score > highest)
        highest, best = tl.where(is_better, score, highest), tl.where(is_better, first + rank, best)
    tl.store(candidates + at, best, size > 1)
