"""Stanford's Contextual Word Similarities (Huang et al. 2012)."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polyseme.evaluation import bootstrap, similarity
from polyseme.evaluation.control import NoSensesControl
from polyseme.evaluation.reading import Use, numbered_lines, parsing, require_items
from polyseme.evaluation.report import Report, coverage
from polyseme.evaluation.similarity import Similarities
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.tags import Tag
from polyseme.support.files import PathLike

_MARKED_TARGET = re.compile(r"(.*?)<b>\s*(.*?)\s*</b>(.*)")


class Pair(NamedTuple):
    uses: tuple[Use, Use]
    is_same_word: bool
    rating: float


def read_pairs(path: PathLike) -> list[Pair]:
    pairs = []
    for place, line in numbered_lines(path, "ratings.txt"):
        with parsing(place, "have SCWS's tab-separated columns, with <b> targets </b>"):
            _, one, _, other, _, first, second, rating, *_ = line.split("\t")
            pairs.append(Pair((_use(first), _use(second)), one.lower() == other.lower(), float(rating)))
    return require_items(pairs, path)


def _use(context: str) -> Use:
    match = _MARKED_TARGET.fullmatch(context)
    if match is None:
        raise ValueError(context)
    left, target, right = match.groups()
    return Use(left + target + right, (len(left), len(left) + len(target)))


def score(model: SenseModel, path: PathLike) -> Report:
    pairs, control, rows = read_pairs(path), NoSensesControl(model), list[Similarities]()
    for pair in pairs:
        one, other = (model.disambiguate(use.text, span=use.span) for use in pair.uses)
        rows.append({})
        if one.sense and other.sense:
            left, right = (control.vector(*use) for use in pair.uses)
            rows[-1] = similarities(model, one, other) | {"control": float(left @ right)}
    return _report(pairs, rows, [*similarity.WITHOUT_CONTEXT, "AvgSimC", "MaxSimC"], ["control"])


def score_without_context(model: SenseModel, path: PathLike) -> Report:
    pairs = read_pairs(path)
    words = ([text[start:end] for text, (start, end) in pair.uses] for pair in pairs)
    rows = [similarity.without_context(model, *two) for two in words]
    return _report(pairs, rows, similarity.WITHOUT_CONTEXT, [])


def similarities(model: SenseModel, one: Tag, other: Tag) -> Similarities:
    """Adds AvgSimC, the expected cosine of two senses, and MaxSimC, that of the two most probable."""
    vectors = ([model[sense] for sense in tag.probabilities] for tag in (one, other))
    cosines = similarity.sense_cosines(*vectors)
    left, right = (np.array(list(tag.probabilities.values())) for tag in (one, other))
    return similarity.without_context(model, one.text, other.text) | {
        "AvgSimC": float(left @ cosines @ right),
        "MaxSimC": float(cosines[left.argmax(), right.argmax()]),
    }


def _report(
    pairs: list[Pair], rows: list[Similarities], measures: Sequence[str], controls: list[str]
) -> Report:
    def over(numbers: Sequence[int], parts: dict[str, Report]) -> Report:
        ratings, own = [pairs[number].rating for number in numbers], [rows[number] for number in numbers]
        is_covered, is_same = np.array(list(map(bool, own)), bool), [pairs[at].is_same_word for at in numbers]
        baselines = similarity.correlations(ratings, own, controls)
        if any(is_same):
            baselines["same_word"] = bootstrap.score(bootstrap.spearman, is_covered, ratings, is_same)
        scores = similarity.correlations(ratings, own, measures)
        return Report(*coverage(is_covered.sum(), len(own)), scores, baselines, parts)

    different = [number for number, pair in enumerate(pairs) if not pair.is_same_word]
    return over(range(len(pairs)), {"different_words": over(different, {})})
