"""Lays out the plot of a word's sense shares, which a template draws as SVG."""

import itertools
import math
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from polyseme.explore.change.figures import Findings, Share
from polyseme.explore.rendering import MARKS

THIN = 10  # With fewer uses than this, one of them moves a share by over a tenth.
_LEFT, _RIGHT, _HEIGHT = 44, 6, 200  # The margins and height of a panel's plot area, in SVG units.
_MIN_SLOT, _CHARACTER, _LINE = 12, 6.6, 16  # The room for a turned label, a character and a line of text.
_MAX_LABELS, _MAX_TICK_CHARACTERS = 24, 20


class Slot(NamedTuple):
    """A group's place on the axis."""

    x: float
    name: str
    tick: str
    uses: int

    @property
    def is_thin(self) -> bool:
        return self.uses < THIN


class Point(NamedTuple):
    x: float
    y: int
    low: int
    high: int
    is_thin: bool


class Series(NamedTuple):
    """A sense's points. `runs` join neighbours that have uses, and `firm_runs` those that are not thin."""

    points: list[Point]
    runs: list[list[Point]]
    firm_runs: list[list[Point]]


class Panel(NamedTuple):
    """As many groups as fit side by side, `step` apart, with a series for each sense."""

    slots: list[Slot]
    series: list[Series]


class Row(NamedTuple):
    """The text under a panel: its offset from the panel's top, its height, and whether it is turned."""

    y: int
    height: int
    is_turned: bool


class Plot(NamedTuple):
    """Periods are joined by lines and bands. Labels have no order, and get whiskers.

    Groups that do not fit in one panel go on in the next. `key` has the lines of each sense's description.
    """

    word: str
    is_timeline: bool
    width: int
    step: float
    panels: list[Panel]
    counts: Row
    ticks: Row
    key: list[list[str]]
    notes: list[str]

    @property
    def panel_height(self) -> int:
        return self.ticks.y + self.ticks.height + _LINE

    @property
    def height(self) -> int:
        """With two lines for the title, and one around the notes."""
        lines = 3 + sum(map(len, self.key)) + len(self.notes)
        return len(self.panels) * self.panel_height + _LINE * lines


def lay_out(
    changes: Findings,
    word: str,
    shares: list[Share],
    labels: Mapping[str, str] = frozendict(),
    width: int = 700,
) -> Plot:
    """`labels` describe senses in the key, beside their ids."""
    uses: Counter[str] = Counter()
    by_sense: dict[str, dict[str, Share]] = {}
    for share in shares:
        uses[share.group] += share.uses
        by_sense.setdefault(share.sense, {})[share.group] = share
    is_timeline, groups, senses = bool(changes.positions), changes.groups, list(by_sense)[:MARKS]
    if not is_timeline and len(groups) > _MAX_LABELS:
        groups = list(filter(dict(uses.most_common(_MAX_LABELS)).__contains__, groups)) or groups[:1]
    room = width - _LEFT - _RIGHT
    size = math.ceil(len(groups) / math.ceil(len(groups) / (room // _MIN_SLOT)))
    step, panels = room / size, []
    spread = 0 if is_timeline else min(0.7 * step / max(len(senses), 1), 12)
    for names in itertools.batched(groups, size, strict=False):
        slots = [
            Slot(round(_LEFT + (at + 0.5) * step, 1), name, _tick(name), uses[name])
            for at, name in enumerate(names)
        ]
        shifts = ((rank - (len(senses) - 1) / 2) * spread for rank in range(len(senses)))
        series = [_series(slots, by_sense[sense], shift) for sense, shift in zip(senses, shifts, strict=True)]
        panels.append(Panel(slots, series))
    counts = _row(_HEIGHT + 8, [f"{uses[name]:,}" for name in groups], step)
    ticks = _row(counts.y + counts.height + 4, list(map(_tick, groups)), step)
    columns = int((width - 30) / _CHARACTER)
    key = [
        textwrap.wrap(f"{sense}: {labels[sense]}" if sense in labels else sense, columns, max_lines=3)
        for sense in senses
    ]
    note = _note(changes, [uses[name] for name in groups], len(by_sense) - len(senses))
    return Plot(word, is_timeline, width, step, panels, counts, ticks, key, textwrap.wrap(note, columns + 6))


def _series(slots: list[Slot], shares: dict[str, Share], shift: float) -> Series:
    points = [
        Point(round(slot.x + shift, 1), _y(share.share), _y(share.low), _y(share.high), slot.is_thin)
        if (share := shares.get(slot.name))
        else None
        for slot in slots
    ]
    firm = [None if point is None or point.is_thin else point for point in points]
    return Series(list(filter(None, points)), _runs(points), _runs(firm))


def _runs(points: Sequence[Point | None]) -> list[list[Point]]:
    return [list(filter(None, run)) for is_there, run in itertools.groupby(points, bool) if is_there]


def _y(share: float) -> int:
    return round((1 - share) * _HEIGHT)


def _tick(name: str) -> str:
    return name if len(name) <= _MAX_TICK_CHARACTERS else name[: _MAX_TICK_CHARACTERS - 1] + "…"


def _row(y: int, texts: list[str], step: float) -> Row:
    longest = math.ceil(max(map(len, texts)) * _CHARACTER)
    return Row(y, longest, True) if longest + 2 > step else Row(y, _LINE, False)


def _note(changes: Findings, uses: list[int], senses_left_out: int) -> str:
    """Says how to read the plot and what it leaves out, since a saved plot has no page around it."""
    sentences = {
        f"{'Bands' if changes.positions else 'Whiskers'} are 95% intervals.": any(uses),
        "The word has only one sense, or is not in these records.": not any(uses),
        f"Grey columns and hollow marks are thin evidence: under {THIN} uses.": min(uses) < THIN,
        f"Rarer senses not drawn: {senses_left_out}.": senses_left_out,
        f"Of {len(changes.groups):,} groups, those with most uses are drawn.": len(uses)
        < len(changes.groups),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
