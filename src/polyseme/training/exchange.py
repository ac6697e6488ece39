"""Keeps the ranks' copies of a table together, by sending each row about as often as it changes."""

from collections.abc import Callable

import torch
from torch import Tensor

# A row that moved by this share of its length is sent twice as often, and by under half that, half as often.
_LARGE_CHANGE = 0.6
_FIRST_PERIOD, _FEWEST_SENDINGS = 4, 3
# A CPU wants them in its cache, and a GPU wants few launches.
_ROWS_AT_ONCE = {"cpu": 1 << 12, "cuda": 1 << 18}


class SharedTable:
    """`add_up` sums a tensor over the ranks, in place. Every choice follows from those sums, so all agree."""

    def __init__(self, table: Tensor, rounds: int, ranks: int, add_up: Callable[[Tensor], None]) -> None:
        self._table, self._agreed = table, table.clone()
        self._ranks, self._add_up = ranks, add_up
        self._longest_period = max(rounds // _FEWEST_SENDINGS, 1)
        self._periods = torch.full(
            (len(table),), min(_FIRST_PERIOD, self._longest_period), device=table.device
        )
        self._waits = 1 + torch.arange(len(table), device=table.device) % self._periods

    def exchange(self, everything: bool) -> None:
        """After `everything`, the table is the same on every rank."""
        if self._table.ndim == 1:  # Counts, which simply add up.
            changes = self._table - self._agreed
            self._add_up(changes)
            self._table.copy_(self._agreed.add_(changes))
            return
        self._waits -= 1
        due, at_once = (
            ((self._waits <= 0) | everything).nonzero()[:, 0],
            _ROWS_AT_ONCE[self._table.device.type],
        )
        if not len(due):
            return
        moved = torch.cat([self._send(due[start : start + at_once]) for start in range(0, len(due), at_once)])
        self._add_up(moved)  # Machines may round it differently.
        moved, periods = moved / (self._ranks * _LARGE_CHANGE), self._periods[due]
        periods = torch.where(moved > 1, periods // 2, periods * (1 + (moved < 0.5)))
        self._waits[due] = self._periods[due] = periods.clamp(1, self._longest_period)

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
            # Unrelated changes are summed, and equal ones averaged, since their sum would overshoot.
            agreed.addcmul_(changes, (squares[changed] / lengths**2).clamp(max=1)[:, None])
            self._agreed.index_copy_(0, rows, agreed)
            self._table.index_copy_(0, rows, agreed)
            moved[changed] = lengths / agreed.norm(dim=1).clamp(min=1)
        return moved
