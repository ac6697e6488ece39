"""Lays out the plot of a word's sense shares, which a template draws as SVG."""

from collections import Counter
from typing import NamedTuple

from polyseme.explore.change.figures import Findings, Share
from polyseme.explore.rendering import MARKS

_LEFT, _WIDTH, _TOP, _HEIGHT = 44, 420, 12, 180  # The plot area, in the SVG units of drawing.svg.
_MAX_LABELS, _TICK_SPACING, _MAX_TICK_CHARACTERS = 24, 17, 13  # As much as fits along that axis.
_MIN_USES = 3  # A group with one or two uses would swing the line from top to bottom.


class Point(NamedTuple):
    x: float
    y: float
    low: float
    high: float
    share: Share


class Plot(NamedTuple):
    """Periods are joined by lines and bands. Labels have no order, and get whiskers."""

    word: str
    is_timeline: bool
    series: dict[str, list[Point]]
    ticks: list[tuple[float, str]]
    levels: list[tuple[float, float]]


def lay_out(changes: Findings, word: str, shares: list[Share]) -> Plot:
    uses: Counter[str] = Counter()
    for share in shares:
        uses[share.group] += share.uses
    uses = Counter({group: count for group, count in uses.items() if count >= _MIN_USES}) or uses
    if changes.positions:
        positions = {
            name: at for name, at in zip(changes.groups, changes.positions, strict=True) if name in uses
        }
    else:
        largest = dict(uses.most_common(_MAX_LABELS))
        positions = {name: at for at, name in enumerate(filter(largest.__contains__, changes.groups))}
    first = min(positions.values(), default=0)
    step = _WIDTH / (max(positions.values(), default=0) - first + 1)
    xs = {name: _LEFT + (at - first + 0.5) * step for name, at in positions.items()}
    series: dict[str, list[Point]] = {}
    senses = list(dict.fromkeys(share.sense for share in shares))[:MARKS]
    for rank, sense in enumerate(senses):
        shift = 0 if changes.positions else (rank - (len(senses) - 1) / 2) * min(0.7 * step / len(senses), 12)
        series[sense] = [
            Point(round(xs[share.group] + shift, 1), _y(share.share), _y(share.low), _y(share.high), share)
            for share in shares
            if share.sense == sense and share.group in xs
        ]
    levels = [(_y(level / 4), level / 4) for level in range(5)]
    return Plot(word, bool(changes.positions), series, _ticks(xs), levels)


def _y(share: float) -> float:
    return round(_TOP + (1 - share) * _HEIGHT, 1)


def _ticks(xs: dict[str, float]) -> list[tuple[float, str]]:
    ticks: list[tuple[float, str]] = []
    for name, x in xs.items():
        if not ticks or x - ticks[-1][0] >= _TICK_SPACING:
            label = name if len(name) <= _MAX_TICK_CHARACTERS else name[: _MAX_TICK_CHARACTERS - 1] + "…"
            ticks.append((round(x, 1), label))
    return ticks
