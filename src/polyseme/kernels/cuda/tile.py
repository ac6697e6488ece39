"""The learning step of `kernels.cpu.tile`, as three matrix products on tensor cores.

Pair weights are indexed [input, output]. An unused slot has row -1. Updates are atomic, so none is lost.
Each is scaled by its row's damping.
"""

import triton
import triton.language as tl

_LANES = tl.constexpr(64)


@triton.jit
def train_tile(
    tables: tl.tuple,
    input_rows: tl.tensor,
    output_rows: tl.tensor,
    positive: tl.tensor,
    weight: tl.tensor,
    rate: tl.tensor,
    max_error: tl.tensor,
    width: tl.constexpr,
    members: tl.tensor = None,
) -> None:
    """For CBOW, `members` marks the rows that each input averages, and each gets the whole gradient."""
    inputs, outputs, input_damping, output_damping = tables
    input_shares = tl.load(input_damping + input_rows, input_rows >= 0, 0.0)[:, None]
    output_shares = tl.load(output_damping + output_rows, output_rows >= 0, 0.0)[:, None]
    scores = tl.zeros(positive.shape, tl.float32)
    for start in range(0, width, _LANES):
        old_inputs = _means(_load(inputs, input_rows, start, width), members)
        scores += tl.dot(old_inputs, tl.trans(_load(outputs, output_rows, start, width)))
    errors = positive - weight * tl.sigmoid(scores)
    gradients = errors * (rate * tl.minimum(1.0, max_error / (tl.sum(tl.abs(errors)) + 1e-9)))
    for start in range(0, width, _LANES):
        old_inputs = _means(_load(inputs, input_rows, start, width), members)
        changes = tl.dot(gradients, _load(outputs, output_rows, start, width))
        if members is not None:
            changes = tl.dot(tl.trans(members), changes)
        _add(inputs, input_rows, start, width, input_shares * changes)
        _add(outputs, output_rows, start, width, output_shares * tl.dot(tl.trans(gradients), old_inputs))


@triton.jit
def _means(rows: tl.tensor, members: tl.tensor) -> tl.tensor:
    if members is not None:
        rows = tl.dot(members, rows) / tl.maximum(tl.sum(members, 1), 1.0)[:, None]
    return rows


@triton.jit
def _load(table: tl.tensor, rows: tl.tensor, start: tl.tensor, width: tl.constexpr) -> tl.tensor:
    positions, is_used = cells(rows, start + tl.arange(0, _LANES), width)
    # Bypass the L1 cache, which does not see other programs' updates.
    return tl.load(table + positions, is_used, 0.0, cache_modifier=".cg")


@triton.jit
def _add(
    table: tl.tensor, rows: tl.tensor, start: tl.tensor, width: tl.constexpr, changes: tl.tensor
) -> None:
    positions, is_used = cells(rows, start + tl.arange(0, _LANES), width)
    tl.atomic_add(table + positions, changes, is_used, sem="relaxed")


@triton.jit
def cells(rows: tl.tensor, columns: tl.tensor, width: tl.constexpr) -> tuple[tl.tensor, tl.tensor]:
    """Flat indices into a table, and the mask of those in bounds."""
    positions = rows.to(tl.int64)[:, None] * width + columns[None, :]
    return positions, (rows >= 0)[:, None] & (columns < width)[None, :]
