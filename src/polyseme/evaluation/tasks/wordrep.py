"""WordRep's WordNet collection (Gao, Bian and Liu 2014): any two pairs of a subtask make an analogy."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polyseme.errors import InputError
from polyseme.evaluation import bootstrap
from polyseme.evaluation.bootstrap import Numbers
from polyseme.evaluation.reading import cells, numbered_lines, require_items
from polyseme.evaluation.report import Report, Score, coverage
from polyseme.evaluation.solver import Solver, find_words
from polyseme.kernels.tables import Indices
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike

_MIN_QUESTIONS = 4000  # Per subtask, so that one with few pairs still gets a large sample.
_BASELINE = "nearest_to_c"


class _Subtask(NamedTuple):
    """`asked` is (known pairs, questions, 4): row i has the questions whose c and d are pair i."""

    pairs: int
    asked: Indices


def read_subtasks(path: PathLike) -> dict[str, list[str]]:
    """Maps each subtask's name to the words of its pairs, as one flat list."""
    files = sorted(Path(path).glob("[0-9]*.[tT][xX][tT]")) if Path(path).is_dir() else [Path(path)]
    if not files:
        raise InputError(
            f"{path} has no numbered subtasks such as 04-IsA.txt; name their folder, or one file"
        )
    subtasks = {}
    for file in files:
        words: list[str] = []
        for place, line in numbered_lines(file):
            pair = cells(line.strip(), "\t" if "\t" in line.strip() else " ")
            if len(pair) != 2:
                raise InputError(f"{place} should have two words, with a tab between them")
            words += pair
        name = re.sub(r"^\d+-(?=.)", "", file.stem)
        subtasks[file.name if name in subtasks else name] = require_items(words, file)
    return subtasks


def draw_questions(pairs: Indices, sample: int, random: np.random.Generator) -> Indices:
    """Samples questions so that each pair is (c, d) at least `sample` times, and (a, b) as often."""
    others = max(len(pairs) - 1, 0)
    count = min(max(sample, math.ceil(_MIN_QUESTIONS / (others + 1))), others)
    pairs, shifts = random.permutation(pairs), 1 + random.permutation(others)[:count]
    examples = pairs[np.add.outer(np.arange(len(pairs)), shifts) % (others + 1)]
    return np.concatenate([examples, np.broadcast_to(pairs[:, None], examples.shape)], axis=2)


def weighted_average(pairs: Sequence[int], precisions: Numbers) -> Numbers:
    """Averages subtasks, weighted by the square of their pair counts. One with no score is left out."""
    weights = np.square(pairs)
    with np.errstate(invalid="ignore"):
        return np.asarray(weights @ np.nan_to_num(precisions) / (weights @ np.isfinite(precisions)))


def score(model: SenseModel, path: PathLike, sample: int = 4, seed: int = 1, literal: bool = False) -> Report:
    """With `literal`, a is a candidate too, as the CNN-VMSSG paper's equation 10 has it."""
    random, subtasks = np.random.default_rng(seed), {}
    for name, words in read_subtasks(path).items():
        pairs = find_words(model, words).reshape(-1, 2)
        subtasks[name] = _Subtask(len(pairs), draw_questions(pairs[(pairs >= 0).all(axis=1)], sample, random))
    questions = np.concatenate([subtask.asked.reshape(-1, 4) for subtask in subtasks.values()])
    excluded, solver = questions[:, int(literal) : 3], Solver.over_words(model)
    over_words, baseline = solver.is_right(questions, excluded), solver.is_nearest_to_c(questions, excluded)
    del solver
    has_senses = model.sense_vectors is not model.word_vectors
    over_senses = Solver.over_senses(model).is_right(questions, excluded) if has_senses else over_words
    outcomes = {"senses": over_senses, "word_vectors": over_words, _BASELINE: baseline}

    listed, parts = list(subtasks.values()), {}
    figures = {measure: _replicates(listed, is_right) for measure, is_right in outcomes.items()}
    for number, (name, subtask) in enumerate(subtasks.items()):
        own = {measure: rows[number, None] for measure, rows in figures.items()}
        parts[name] = _report([subtask], own, {})
    return _report(listed, figures, parts)


def _replicates(subtasks: list[_Subtask], is_right: bootstrap.Mask) -> Numbers:
    """Bootstrap replicates for each subtask. It resamples pairs, as one pair's questions are correlated."""
    rows, done = [], 0
    for number, subtask in enumerate(subtasks):
        pairs, each, _ = subtask.asked.shape
        hits = is_right[done : done + pairs * each].reshape(pairs, each)
        shares = hits.mean(axis=1) if each else np.empty(0)
        rows.append(bootstrap.replicates(bootstrap.percentage, shares, seed=number))
        done += hits.size
    return np.stack(rows)


def _report(subtasks: list[_Subtask], figures: dict[str, Numbers], parts: dict[str, Report]) -> Report:
    pairs = [subtask.pairs for subtask in subtasks]
    # Each ordered choice of two pairs is a question.
    covered, items = np.array([(math.perm(len(asked), 2), math.perm(size, 2)) for size, asked in subtasks]).T
    shares = (covered / np.maximum(items, 1))[:, None]
    scores = {
        measure: Score(
            bootstrap.estimate(weighted_average(pairs, rows)),
            bootstrap.estimate(weighted_average(pairs, np.nan_to_num(rows) * shares)),
        )
        for measure, rows in figures.items()
    }
    baselines = {_BASELINE: scores.pop(_BASELINE)}
    notes = {"pairs": sum(pairs), "questions_asked": sum(subtask.asked.size // 4 for subtask in subtasks)}
    return Report(*coverage(covered.sum(), items.sum()), scores, baselines, parts, {**notes})
