"""Explains a word's change: where its uses turn, which senses rise and fall there, and the telling lines."""

import numpy as np

from polyseme.explore.change.distance import Documents
from polyseme.explore.change.figures import Move, Turn
from polyseme.explore.change.groups import Groups
from polyseme.explore.change.sample import Rows
from polyseme.explore.concordance.uses import Use, tagged_uses
from polyseme.explore.reading import Reading
from polyseme.kernels.tables import Indices, unit
from polyseme.model.sense_model import SenseModel

_MIN_MOVE = 0.05  # A sense whose share moves less than this has neither risen nor fallen.
_LINES_A_SIDE, _COLLOCATES = 3, 4


def turn_at(groups: Groups, present: Indices, pivot: int) -> Turn:
    """`present` has the groups that use the word."""
    names = groups.names
    if not groups.positions:
        others = np.setdiff1d(present, pivot)
        return Turn(names[others[0]] if len(others) == 1 else "the others", names[pivot])
    sides = present[present < pivot], present[present >= pivot]
    return Turn(*(_span(names[side.min()], names[side.max()]) for side in sides))


def _span(first: str, last: str) -> str:
    if first == last:
        return first
    start, end = first.partition("–")[0], last.rpartition("–")[2]
    if first.startswith("up to "):
        return f"up to {end}"
    return f"{start} on" if end.endswith(" on") else f"{start}{' to ' if '-' in first else '–'}{end}"


def sense_moves(model: SenseModel, rows: list[int], shares: Documents, pivot: int, turn: Turn) -> list[Move]:
    """`shares` has each document's shares of the senses in `rows`. The greatest rise comes first."""
    is_after = shares.far_side(pivot)
    if is_after.all() or not is_after.any():
        return []
    before, after = (shares.vectors[side].mean(0, np.float64) for side in (~is_after, is_after))
    return [
        Move(
            model.sense_table.id_of(rows[at]),
            sense_label(model, rows[at]),
            float(before[at]),
            float(after[at]),
            turn,
        )
        for at in np.argsort(before - after, stable=True).tolist()
        if abs(after[at] - before[at]) >= _MIN_MOVE
    ]


def sense_label(model: SenseModel, row: int) -> str | None:
    """Induced siblings may have the same nearest gloss, so their collocates come first."""
    table = model.sense_table
    portrait = table.naming.portraits.get(row)
    collocates = ", ".join(portrait.collocates[:_COLLOCATES]) if portrait else None
    return collocates or table.describe(np.array([row]))[0].gloss or None


def telling_lines(
    model: SenseModel, reading: Reading, groups: Groups, rows: Rows, pivot: int
) -> list[tuple[str, Use]]:
    """On each side of the pivot, the uses that are least like the other side's, from different documents."""
    is_after = Documents(rows.vectors, groups.of_unit[rows.units], bool(groups.positions)).far_side(pivot)
    lateness = rows.vectors @ (unit(rows.vectors[is_after].mean(0)) - unit(rows.vectors[~is_after].mean(0)))
    chosen: list[int] = []
    for side, sign in (~is_after, 1), (is_after, -1):
        ranked = np.flatnonzero(side)[np.argsort(sign * lateness[side], stable=True)]
        firsts = np.sort(np.unique(rows.units[ranked], return_index=True)[1])
        chosen += sorted(
            ranked[firsts[:_LINES_A_SIDE]].tolist(), key=lambda row: groups.of_unit[rows.units[row]]
        )
    return [
        (groups.value_of(rows.units[row]), use) for row in chosen for use in _line(model, reading, rows, row)
    ]


def _line(model: SenseModel, reading: Reading, rows: Rows, row: int) -> list[Use]:
    """Its passage is tagged again, which costs less than keeping the line of every row."""
    (batch,) = reading.tagged(model, None, reading.index.passages(rows.passages[row : row + 1]))
    return list(tagged_uses(model, reading, batch, np.flatnonzero(batch.tags.starts == rows.starts[row])[:1]))
