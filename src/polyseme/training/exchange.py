"""Local SGD: synchronises the ranks' copies of a table, sending each row about as often as it changes."""

from collections.abc import Callable

import torch
from torch import Tensor

# A row that moved by this share of its length is sent twice as often, and by under half that, half as often.
_LARGE_CHANGE = 0.7
_FIRST_PERIOD, _MIN_SYNCS = 4, 3
# The plain mean of parallel changes slows a row that is far from settled. Any factor under 2 still converges.
_OVER_RELAXATION = 1.5
# Each all-reduce takes milliseconds, however small it is.
_FLOATS_AT_ONCE = 1 << 23
# A CPU works on as many as its cache holds.
_FLOATS_IN_CACHE = 1 << 16


class SharedTable:
    """`all_reduce` sums a tensor over the ranks in place. Choices follow from the sums, so ranks agree."""

    def __init__(self, table: Tensor, rounds: int, ranks: int, all_reduce: Callable[[Tensor], None]) -> None:
        self._table, self._synced = table, table.clone()
        self._ranks, self._all_reduce = ranks, all_reduce
        self._longest_period = max(rounds // _MIN_SYNCS, 1)
        first_period = min(_FIRST_PERIOD, self._longest_period)
        self._periods = torch.full((len(table),), first_period, device=table.device)
        self._waits = 1 + torch.arange(len(table), device=table.device) % self._periods
        width = table.shape[1:].numel()
        self._changes = table.new_empty((min(len(table) + 1, _FLOATS_AT_ONCE // width), *table.shape[1:]))
        self._piece = len(self._changes) if table.is_cuda else _FLOATS_IN_CACHE // width

    def exchange(self, everything: bool) -> None:
        """After `everything`, the table is the same on every rank."""
        if self._table.ndim == 1:  # Counts, which simply add up.
            changes = self._table - self._synced
            self._all_reduce(changes)
            self._table.copy_(self._synced.add_(changes))
            return
        self._waits -= 1
        due, at_once = ((self._waits <= 0) | everything).nonzero()[:, 0], len(self._changes)
        for start in range(0, len(due), at_once):
            rows = due[start : start + at_once]
            moved, periods = self._send(rows) / _LARGE_CHANGE, self._periods[rows]
            periods = torch.where(moved > 1, periods // 2, periods * (1 + (moved < 0.5)))
            self._waits[rows] = self._periods[rows] = periods.clamp(1, self._longest_period)

    def _send(self, rows: Tensor) -> Tensor:
        """Merges the rows that any rank has changed, and returns each one's change relative to its norm."""
        sums = self._table.new_empty((2, len(rows)))
        for piece in self._pieces(len(rows)):
            synced = self._synced.index_select(0, rows[piece])
            changes = torch.index_select(self._table, 0, rows[piece], out=self._changes[piece]).sub_(synced)
            sums[0, piece], sums[1, piece] = changes.norm(dim=1), synced.norm(dim=1)
        self._all_reduce(sums.square_())
        changed = sums[0].nonzero()[:, 0]
        if len(changed):
            for piece in self._pieces(len(changed)):
                self._changes[piece] = self._changes.index_select(0, changed[piece])
            self._all_reduce(self._changes[: len(changed)])
            self._merge(rows[changed], sums[0, changed])
        return (sums[0] / (sums[1] / self._ranks).clamp(min=1)).sqrt()

    def _merge(self, rows: Tensor, squares: Tensor) -> None:
        """Orthogonal changes are summed. Parallel ones are about averaged, as their sum overshoots."""
        for piece in self._pieces(len(rows)):
            changes = self._changes[piece]
            shares = (_OVER_RELAXATION * squares[piece] / changes.norm(dim=1).square_()).clamp_(max=1)
            synced = self._synced.index_select(0, rows[piece]).addcmul_(changes, shares[:, None])
            self._synced.index_copy_(0, rows[piece], synced)
            self._table.index_copy_(0, rows[piece], synced)

    def _pieces(self, rows: int) -> list[slice]:
        return [slice(start, min(start + self._piece, rows)) for start in range(0, rows, self._piece)]
