"""What every task returns. Correlations and accuracies are out of 100, as papers give them."""

from typing import SupportsInt

import msgspec


class Estimate(msgspec.Struct, frozen=True):
    """A figure and its 95% bootstrap interval."""

    value: float
    low: float
    high: float


class Score(msgspec.Struct, frozen=True):
    """On the items that the model covers, and on all. Either is None where it is undefined."""

    covered: Estimate | None
    all: Estimate | None


class Report(msgspec.Struct, frozen=True):
    """`baselines` are what can be had without senses, and `parts` are subsets of the items."""

    items: int
    covered: int
    coverage: float
    scores: dict[str, Score]
    baselines: dict[str, Score]
    parts: dict[str, Report] = {}
    notes: dict[str, str | int | float] = {}


def coverage(covered: SupportsInt, items: SupportsInt) -> tuple[int, int, float]:
    """A report's first three fields."""
    return int(items), int(covered), int(covered) / max(int(items), 1)
