"""What every task returns. Correlations and accuracies are out of 100, as papers give them."""

from typing import SupportsInt

import msgspec


class Estimate(msgspec.Struct, frozen=True):
    """A point estimate and its 95% bootstrap confidence interval."""

    value: float
    low: float
    high: float


class Score(msgspec.Struct, frozen=True):
    """A measure over the items that the model covers, and over all. Either is None where it is undefined."""

    covered: Estimate | None
    all: Estimate | None


class Report(msgspec.Struct, frozen=True):
    """The result of `evaluate`. `covered` counts the `items` whose words the model knows.

    `scores` and `baselines` (which use no senses) map names of measures to scores. `parts` are subsets.

    >>> from pathlib import Path
    >>> _ = Path("ratings.csv").write_text("river,water,9\\nriver,piano,1")
    >>> round(polyseme.evaluate(model, "pairs", "ratings.csv").scores["maxSim"].covered.value)
    100
    """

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
