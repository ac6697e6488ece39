"""Keeps the ranks' copies of a table together, by sending each row about as often as it changes."""

from collections.abc import Callable

import torch
from torch import Tensor

# A row that moved by this share of its length is sent twice as often, and by under half that, half as often.
_LARGE_CHANGE = 0.5
_FIRST_PERIOD, _FEWEST_SENDINGS = 4, 3
# Ranks that all make the same correction must not apply it once each.
_LARGEST_OVERSHOOT = 1.5
_ROWS_AT_ONCE = 4096


class SharedTable:
    """`add_up` sums a tensor over the ranks, in place. All ranks reach the same choices from those sums."""

    def __init__(self, table: Tensor, rounds: int, add_up: Callable[[Tensor], None]) -> None:
        self._table, self._agreed = table, table.clone()
        self._add_up = add_up
        self._longest_period = max(rounds // _FEWEST_SENDINGS, 1)
        self._periods = torch.full(
            (len(table),), min(_FIRST_PERIOD, self._longest_period), device=table.device
        )
        self._waits = 1 + torch.arange(len(table), device=table.device) % self._periods

    def exchange(self, everything: bool) -> None:
        """After `everything`, the table is the same on every rank."""
        if self._table.ndim == 1:  # Counts, which simply add up.
            self._table -= self._agreed
            self._add_up(self._table)
            self._agreed.copy_(self._table.add_(self._agreed))
            return
        self._waits -= 1
        due = ((self._waits <= 0) | everything).nonzero()[:, 0]
        for start in range(0, len(due), _ROWS_AT_ONCE):
            rows = due[start : start + _ROWS_AT_ONCE]
            moved, periods = self._send(rows), self._periods[rows]
            periods = torch.where(
                moved > _LARGE_CHANGE, periods // 2, periods * (1 + (moved < _LARGE_CHANGE / 2))
            )
            self._waits[rows] = self._periods[rows] = periods.clamp(1, self._longest_period)

    def _send(self, rows: Tensor) -> Tensor:
        """Merges those that any rank has changed, and returns how far each moved for its length."""
        agreed = self._agreed.index_select(0, rows)
        changes = self._table.index_select(0, rows).sub_(agreed)
        squares = changes.norm(dim=1).square_()
        self._add_up(squares)
        changed, moved = squares.nonzero()[:, 0], torch.zeros_like(squares)
        if len(changed) < len(rows):
            rows, agreed, changes = (tensor.index_select(0, changed) for tensor in (rows, agreed, changes))
        if len(changed):
            self._add_up(changes)
            lengths = changes.norm(dim=1)
            # Unrelated changes are summed, and equal ones nearly averaged.
            agreed.addcmul_(
                changes, (_LARGEST_OVERSHOOT * squares[changed] / lengths**2).clamp(max=1)[:, None]
            )
            self._agreed.index_copy_(0, rows, agreed)
            self._table.index_copy_(0, rows, agreed)
            moved[changed] = lengths / agreed.norm(dim=1).clamp(min=1)
        return moved
