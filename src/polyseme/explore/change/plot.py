"""Lays out the plot of a word's sense shares, which a template draws as SVG."""

import heapq
import itertools
import math
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from polyseme.explore.change.figures import Findings, Share
from polyseme.explore.rendering import MARKS, mark

THIN = 10  # With fewer uses than this, one of them moves a share by over a tenth.
_LEFT, _RIGHT, _HEIGHT = 44, 6, 200  # The margins and height of a panel's plot area, in SVG units.
_MIN_SLOT, _CHARACTER, _LINE = 12, 6.6, 16  # The room for a turned label, a character and a line of text.
_MAX_LABELS, _MAX_GAP, _MAX_TICK_CHARACTERS = 24, 12, 20
_BANDS = 2  # More of them overlap into mud.
_MAX_KEY_CHARACTERS = 110


class Slot(NamedTuple):
    """A group's place on the axis. A period with no documents may have no name."""

    x: float
    name: str
    tick: str
    uses: int
    is_thin: bool


class _Point(NamedTuple):
    x: float
    y: int
    low: int
    high: int
    is_thin: bool


class Series(NamedTuple):
    """A sense's SVG paths. The `firm` line and the `band` leave out thin groups, which `dotted` joins."""

    colour: str
    marks: str
    hollow_marks: str
    firm: str = ""
    dotted: str = ""
    band: str = ""
    whiskers: str = ""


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
    order: Sequence[str] = (),
) -> Plot:
    """`labels` describe senses in the key. Senses take their colours in `order`, or else as in `shares`."""
    uses: Counter[str] = Counter()
    by_sense: dict[str, dict[str, Share]] = {sense: {} for sense in order}
    for share in shares:
        uses[share.group] += share.uses
        by_sense.setdefault(share.sense, {})[share.group] = share
    is_timeline, senses, thin = bool(changes.positions), list(by_sense)[:MARKS], set(changes.thin)
    axis = [
        Slot(0, name, tick, uses[name], uses[name] < THIN or name in thin)
        for name, tick in _axis(changes, uses)
    ]
    room = width - _LEFT - _RIGHT
    size = math.ceil(len(axis) / math.ceil(len(axis) / (room // _MIN_SLOT)))
    step, panels = room / size, []
    spread = min(0.7 * step / max(len(senses), 1), 12)
    shifts = [None if is_timeline else (rank - (len(senses) - 1) / 2) * spread for rank in range(len(senses))]
    for part in itertools.batched(axis, size, strict=False):
        slots = [slot._replace(x=round(_LEFT + (at + 0.5) * step, 1)) for at, slot in enumerate(part)]
        series = [_series(slots, by_sense[sense], rank, shifts[rank]) for rank, sense in enumerate(senses)]
        panels.append(Panel(slots, series))
    counts = _row(_HEIGHT + 8, [f"{slot.uses:,}" for slot in axis], step)
    ticks = _row(counts.y + counts.height + 7, [slot.tick for slot in axis], step)
    columns = int((width - 30) / _CHARACTER)
    key = [textwrap.wrap(_describe(sense, labels.get(sense)), columns) for sense in senses]
    note = _note(changes, axis, len(by_sense))
    return Plot(word, is_timeline, width, step, panels, counts, ticks, key, textwrap.wrap(note, columns + 6))


def _axis(changes: Findings, uses: Counter[str]) -> Iterator[tuple[str, str]]:
    """Each slot's group and tick. Empty periods between the groups keep their room, unless they are many."""
    if not (positions := changes.positions):
        largest = set(heapq.nlargest(_MAX_LABELS, changes.groups, key=uses.__getitem__))
        yield from ((name, _tick(name)) for name in changes.groups if name in largest)
        return
    for name, gap in zip(changes.groups, np.diff(positions, prepend=positions[0] - 1) - 1, strict=True):
        yield from [("", "no texts")] * gap if gap <= _MAX_GAP else [("", f"{gap:,} with no texts")]
        yield name, _tick(name)


def _series(slots: list[Slot], shares: dict[str, Share], rank: int, shift: float | None) -> Series:
    """Labels have a `shift`, which sets their senses' whiskers side by side."""
    points = [
        _Point(round(slot.x + (shift or 0), 1), _y(share.share), _y(share.low), _y(share.high), slot.is_thin)
        if (share := shares.get(slot.name))
        else None
        for slot in slots
    ]
    (colour, shape), found = mark(rank), list(filter(None, points))
    marks = (
        "".join(f"M{x} {y}{shape}" for x, y, *_, thin in found if thin == kind) for kind in (False, True)
    )
    series = Series(colour, *marks)
    if shift is not None:
        return series._replace(whiskers="".join(f"M{x} {low}V{high}" for x, _, low, high, _ in found))
    firm = _runs([None if point is None or point.is_thin else point for point in points])
    edges = ([(one.x, one.high) for one in run] + [(one.x, one.low) for one in reversed(run)] for run in firm)
    return series._replace(
        firm=_path(firm),
        dotted=_path(_runs(points)) if series.hollow_marks else "",
        band=_path(edges) if rank < _BANDS else "",
    )


def _runs(points: Sequence[_Point | None]) -> list[list[_Point]]:
    return [list(filter(None, run)) for is_there, run in itertools.groupby(points, bool) if is_there]


def _path(runs: Iterable[Iterable[Sequence[float]]]) -> str:
    return "".join("M" + " ".join(f"{point[0]} {point[1]}" for point in run) for run in runs)


def _y(share: float) -> int:
    return round((1 - share) * _HEIGHT)


def _tick(name: str) -> str:
    return name if len(name) <= _MAX_TICK_CHARACTERS else name[: _MAX_TICK_CHARACTERS - 1] + "…"


def _describe(sense: str, label: str | None) -> str:
    return f"{textwrap.shorten(label, _MAX_KEY_CHARACTERS, placeholder=' …')} [{sense}]" if label else sense


def _row(y: int, texts: list[str], step: float) -> Row:
    longest = math.ceil(max(map(len, texts)) * _CHARACTER)
    return Row(y, longest, True) if longest + 2 > step else Row(y, _LINE, False)


def _note(changes: Findings, axis: list[Slot], senses: int) -> str:
    """Says how to read the plot and what it leaves out, since a saved plot has no page around it."""
    whose = f" of the {_BANDS} commonest senses" * (senses > _BANDS)
    intervals = f"Bands are 95% intervals{whose}." if changes.positions else "Whiskers are 95% intervals."
    thin = f"Grey columns and hollow marks are thin evidence: under {THIN} uses, or few documents."
    sentences = {
        intervals if senses else "The word has only one sense, or is not in these records.": True,
        thin: any(slot.is_thin for slot in axis),
        f"Rarer senses not drawn: {senses - MARKS}.": senses > MARKS,
        f"Of {len(changes.groups):,} groups, those with most uses are drawn.": len(axis)
        < len(changes.groups),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
