"""Stanford's Contextual Word Similarities (Huang et al. 2012)."""

import re
from typing import NamedTuple

import numpy as np

from polyseme.errors import InputError
from polyseme.evaluation.control import NoSensesControl
from polyseme.evaluation.scores import (
    Report,
    Use,
    coverage,
    numbered_lines,
    sense_cosines,
    similarities_without_context,
    spearman,
)
from polyseme.files import PathLike
from polyseme.model.sense_model import SenseModel
from polyseme.model.tags import Tag

_MEASURES = ("globalSim", "avgSim", "weightedSim", "AvgSimC", "MaxSimC", "control")
_MARKED_TARGET = re.compile(r"(.*?)<b>\s*(.*?)\s*</b>(.*)")


class Pair(NamedTuple):
    uses: tuple[Use, Use]
    is_same_word: bool
    rating: float


def read_pairs(path: PathLike) -> list[Pair]:
    pairs = []
    for place, line in numbered_lines(path, "ratings.txt"):
        try:
            _, one, _, other, _, first, second, rating, *_ = line.split("\t")
            pairs.append(Pair((_use(first), _use(second)), one.lower() == other.lower(), float(rating)))
        except ValueError:
            raise InputError(
                f"{place} should have SCWS's tab-separated columns, with <b> targets </b>"
            ) from None
    return pairs


def _use(context: str) -> Use:
    match = _MARKED_TARGET.fullmatch(context)
    if match is None:
        raise ValueError(context)
    left, target, right = match.groups()
    return Use(left + target + right, (len(left), len(left) + len(target)))


def score(model: SenseModel, path: PathLike) -> Report:
    pairs = read_pairs(path)
    control = NoSensesControl(model)
    rows = []
    for pair in pairs:
        one, other = (model.disambiguate(use.text, span=use.span) for use in pair.uses)
        if one.sense and other.sense:
            left, right = (control.vector(*use) for use in pair.uses)
            rows.append((pair, similarities(model, one, other) | {"control": float(left @ right)}))
    different = [(pair, scores) for pair, scores in rows if not pair.is_same_word]
    return (
        coverage(len(rows), len(pairs), path)
        | _correlations(rows)
        | {"different_words": {"covered": len(different)} | _correlations(different)}
    )


def similarities(model: SenseModel, one: Tag, other: Tag) -> dict[str, float]:
    cosines = sense_cosines(*([model[sense] for sense in tag.probabilities] for tag in (one, other)))
    left, right = (np.array(list(tag.probabilities.values())) for tag in (one, other))
    return similarities_without_context(model, one.text, other.text) | {
        "AvgSimC": float(left @ cosines @ right),
        "MaxSimC": float(cosines[left.argmax(), right.argmax()]),
    }


def _correlations(rows: list[tuple[Pair, dict[str, float]]]) -> Report:
    ratings = [pair.rating for pair, _ in rows]
    return {measure: spearman(ratings, [scores[measure] for _, scores in rows]) for measure in _MEASURES}
