"""The accuracy of one label for each word, in all and by the word's gold part of speech."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from polyseme.evaluation import bootstrap
from polyseme.evaluation.report import Report, coverage


class Outcome(NamedTuple):
    pos: str
    gold: str
    guess: str | None
    baseline: str | None


def report(outcomes: list[Outcome], baseline: str, classes: Iterable[str] = ()) -> Report:
    """A word with no guess is uncovered, and wrong. Each of `classes` that occurs is a part."""
    is_covered = np.array([outcome.guess is not None for outcome in outcomes], bool)
    accuracy, of_baseline = (
        bootstrap.score(bootstrap.percentage, is_covered, is_right)
        for is_right in (
            [outcome.guess == outcome.gold for outcome in outcomes],
            [outcome.baseline == outcome.gold for outcome in outcomes],
        )
    )
    parts = {
        pos: report(own, baseline)
        for pos in classes
        if (own := [outcome for outcome in outcomes if outcome.pos == pos])
    }
    counts = coverage(is_covered.sum(), len(outcomes))
    return Report(*counts, {"accuracy": accuracy}, {baseline: of_baseline}, parts)
