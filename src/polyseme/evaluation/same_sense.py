"""Scores pairs of uses as "the same sense" or not, by a threshold that is fitted on training pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polyseme.encoders.space import SpaceEncoder
from polyseme.evaluation import bootstrap
from polyseme.evaluation.bootstrap import Mask, Numbers
from polyseme.evaluation.control import NoSensesControl
from polyseme.evaluation.reading import Use
from polyseme.evaluation.report import Report, coverage
from polyseme.kernels.tables import unit
from polyseme.model.sense_model import SenseModel

_CONTROL = "control"


class Pair(NamedTuple):
    lemma: str
    pos: str
    uses: list[Use]
    is_same: bool


class Outcomes(NamedTuple):
    """For each pair: whether its word is known, and whether each measure or baseline gets it right."""

    is_covered: Mask
    is_right: dict[str, Mask]


class Classifier:
    """Fits each measure's threshold on `sample` evenly spaced training pairs, or all, and picks the best."""

    def __init__(self, subject: SenseModel | SpaceEncoder, training: list[Pair], sample: int | None) -> None:
        self._subject, count = subject, min(sample or len(training), len(training))
        self._training = [training[number * len(training) // count] for number in range(count)]
        self._fitted_on, truths = self._similarities(self._training), _answers(self._training)
        self._fits = {name: best_threshold(column, truths) for name, column in self._fitted_on.items()}
        measures = (name for name in self._fits if name != _CONTROL)
        self._measure = max(measures, key=lambda name: self._fits[name][1])
        self._majority = truths.mean() >= 0.5

    def outcomes(self, pairs: list[Pair]) -> Outcomes:
        columns = self._fitted_on if pairs == self._training else self._similarities(pairs)
        guesses = {name: column > self._fits[name][0] for name, column in columns.items()}
        guesses["majority"] = np.full(len(pairs), self._majority)
        is_right = {name: guess == _answers(pairs) for name, guess in guesses.items()}
        return Outcomes(np.isfinite(columns[self._measure]), is_right)

    def report(self, *groups: Outcomes) -> Report:
        """Each accuracy is the mean of the groups' own."""
        is_covered = np.concatenate([group.is_covered for group in groups])
        numbers = np.repeat(range(len(groups)), [len(group.is_covered) for group in groups])
        scores = {
            name: bootstrap.score(
                bootstrap.macro_percentage,
                is_covered,
                np.concatenate([group.is_right[name] for group in groups]),
                numbers,
            )
            for name in groups[0].is_right
        }
        baselines = {name: scores.pop(name) for name in (_CONTROL, "majority") if name in scores}
        return Report(
            *coverage(is_covered.sum(), len(is_covered)),
            {"accuracy": scores[self._measure]} | (scores if len(scores) > 1 else {}),
            baselines,
            notes={"measure": self._measure, "training_pairs": len(self._training)},
        )

    def _similarities(self, pairs: list[Pair]) -> dict[str, Numbers]:
        if isinstance(self._subject, SpaceEncoder):
            return {"cosine": _cosines(self._subject, pairs)}
        return _sense_similarities(self._subject, pairs)


def best_threshold(scores: Numbers, truths: Mask) -> tuple[float, int]:
    """The threshold with the best accuracy, and the number of right answers that it gives."""
    values, positions = np.unique(scores, return_inverse=True)
    right = truths.sum() + np.cumsum(np.bincount(positions, np.where(truths, -1, 1)))
    return (float(values[right.argmax()]), int(right.max())) if len(values) else (0.0, 0)


def _answers(pairs: Sequence[Pair]) -> Mask:
    return np.array([pair.is_same for pair in pairs], bool)


def _cosines(encoder: SpaceEncoder, pairs: list[Pair]) -> Numbers:
    """A use is embedded once, however many pairs have it."""
    rows: dict[Use, int] = {}
    sides = np.array([[rows.setdefault(use, len(rows)) for use in pair.uses] for pair in pairs])
    vectors = encoder.embed([use.text for use in rows], [use.span for use in rows])
    return np.asarray(np.vecdot(*vectors[sides.T]), float)


def _sense_similarities(model: SenseModel, pairs: list[Pair]) -> dict[str, Numbers]:
    """An unknown word scores infinity: "same sense"."""
    control, rows = NoSensesControl(model), np.full((len(pairs), 3), np.inf)
    for pair, row in zip(pairs, rows, strict=True):
        one, other = (
            model.disambiguate(text, span=span, pos=pair.pos, lemma=pair.lemma).probabilities
            for text, span in pair.uses
        )
        if one and other:
            vectors = unit(np.stack([model[sense] for sense in one]))
            left, right = np.array([list(one.values()), list(other.values())], np.float32)
            row[:2] = left @ right, unit(left @ vectors) @ unit(right @ vectors)
        row[2] = np.dot(*(control.context(*use) for use in pair.uses))
    # Rounding keeps words with one sense from being ranked by noise.
    return dict(zip(("same_sense", "mean_vectors", _CONTROL), rows.round(5).T, strict=True))
