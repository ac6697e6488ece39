"""Word in Context (Pilehvar and Camacho-Collados 2019): do two sentences use a word in one sense?"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.errors import InputError
from polyseme.evaluation import bootstrap
from polyseme.evaluation.control import NoSensesControl
from polyseme.evaluation.reading import Use, lines_with_answers, parsing, require_items, token_span
from polyseme.evaluation.report import Report, coverage
from polyseme.kernels.tables import unit
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike

_MEASURES = ("same_sense", "mean_vectors", "control")


class Pair(NamedTuple):
    lemma: str
    pos: str
    uses: list[Use]
    is_same: bool


def read_pairs(folder: PathLike, split: str) -> list[Pair]:
    data = next(Path(folder).rglob(f"{split}.data.txt"), None)
    if data is None:
        raise InputError(
            f"{folder} has no {split}.data.txt; give WiC's folder, with its train and dev splits"
        )
    pairs = []
    for place, line, answer in lines_with_answers(data):
        with parsing(place, "have WiC's five tab-separated columns, and T or F for an answer"):
            lemma, pos, indices, *texts = line.split("\t")
            spans = map(token_span, texts[:2], indices.split("-"), strict=True)
            first, second = map(Use, texts[:2], spans, strict=True)
            pairs.append(Pair(lemma, pos, [first, second], bool(("F", "T").index(answer.upper()))))
    return require_items(pairs, data)


def score(model: SenseModel, path: PathLike, split: str = "dev") -> Report:
    """Tunes each measure's threshold on the training split, where it also picks the one for `accuracy`."""
    training, truths = _similarities(model, read_pairs(path, "train"))
    scores, answers = training, truths
    if split != "train":
        scores, answers = _similarities(model, read_pairs(path, split))
    is_covered = np.isfinite(scores[:, 0])
    fitted = [best_threshold(column, truths) for column in training.T]
    guesses = [column > cut for column, (cut, _) in zip(scores.T, fitted, strict=True)]
    *accuracies, control, majority = (
        bootstrap.score(bootstrap.percentage, is_covered, guess == answers)
        for guess in (*guesses, truths.mean() >= 0.5)
    )
    chosen = int(fitted[1][1] > fitted[0][1])
    return Report(
        *coverage(is_covered.sum(), len(answers)),
        {"accuracy": accuracies[chosen]} | dict(zip(_MEASURES, accuracies, strict=False)),
        {"control": control, "majority": majority},
        notes={"measure": _MEASURES[chosen]},
    )


def best_threshold(scores: NDArray[np.float64], truths: NDArray[np.bool_]) -> tuple[float, int]:
    """The threshold with the best accuracy, and the number of right answers that it gives."""
    values, positions = np.unique(scores, return_inverse=True)
    right = truths.sum() + np.cumsum(np.bincount(positions, np.where(truths, -1, 1)))
    return (float(values[right.argmax()]), int(right.max())) if len(values) else (0.0, 0)


def _similarities(model: SenseModel, pairs: list[Pair]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """A row of measures per pair, and the gold answers. An unknown word scores infinity: "same sense"."""
    control, rows = NoSensesControl(model), np.full((len(pairs), len(_MEASURES)), np.inf)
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
    return rows.round(5), np.array([pair.is_same for pair in pairs], bool)
