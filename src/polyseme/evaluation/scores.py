"""What the tasks share: finding their files, and reporting."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from polyseme.errors import InputError, MissingExtraError
from polyseme.files import PathLike, open_text
from polyseme.kernels.tables import Floats, unit
from polyseme.model.sense_model import SenseModel

# Correlations and accuracies are out of 100, as papers give them. A score is None where it is undefined.
Report = dict[str, Any]


class Use(NamedTuple):
    text: str
    span: tuple[int, int]


def numbered_lines(path: PathLike, *usual_names: str, keeps_tabs: bool = False) -> Iterator[tuple[str, str]]:
    """The lines that are not blank, each with its place for messages. A folder stands for its usual file."""
    file = next((Path(path, name) for name in usual_names if Path(path, name).is_file()), path)
    with open_text(file) as stream:
        for number, line in enumerate(stream, 1):
            if not line.isspace() or (keeps_tabs and "\t" in line):
                yield f"{file}, line {number},", line.rstrip("\n")


def lines_with_answers(data: Path) -> Iterator[tuple[str, str, str]]:
    """The lines of NAME.data.txt with their places, and those of NAME.gold.txt."""
    gold = data.with_name(data.name.replace(".data.", ".gold."))
    lines, answers = list(numbered_lines(data)), list(numbered_lines(gold))
    if len(lines) != len(answers):
        raise InputError(f"{data} has {len(lines)} lines and {gold} has {len(answers)}; they should match")
    return ((place, line, answer.strip()) for (place, line), (_, answer) in zip(lines, answers, strict=True))


def token_span(text: str, index: str) -> tuple[int, int]:
    """Where a token lies, in text that is split at spaces. A bad index is a ValueError."""
    tokens, at = text.split(" "), int(index)
    if not 0 <= at < len(tokens):
        raise ValueError(index)
    start = sum(len(token) + 1 for token in tokens[:at])
    return start, start + len(tokens[at])


def clustering_metrics() -> Any:
    try:
        from sklearn.metrics import cluster
    except ImportError:
        raise MissingExtraError("eval") from None
    return cluster


def coverage(covered: int, items: int, path: PathLike) -> Report:
    if not items:
        raise InputError(f"{path} has no items for this task; check the path and the task's name")
    return {"items": items, "covered": covered, "coverage": covered / items}


def spearman(ratings: Sequence[float], scores: Sequence[float]) -> float | None:
    from scipy.stats import spearmanr

    # Rounding keeps ties, such as a vector's cosine with itself, from being ranked by noise.
    rounded = np.round(scores, 5)
    if len(set(ratings)) < 2 or len(set(rounded)) < 2:
        return None
    return 100 * float(spearmanr(ratings, rounded).statistic)


def sense_cosines(one: Sequence[Floats], other: Sequence[Floats]) -> Floats:
    """Every sense of one word against every sense of the other."""
    return unit(np.stack(one)) @ unit(np.stack(other)).T


def similarities_without_context(model: SenseModel, one: str, other: str) -> dict[str, float]:
    left, right = model.senses(one), model.senses(other)
    cosines = sense_cosines([sense.vector for sense in left], [sense.vector for sense in right])
    # One more use of each, so that a word whose senses were all unseen has weights too.
    weights = np.outer([sense.count + 1 for sense in left], [sense.count + 1 for sense in right])
    return {
        "globalSim": model.similarity(one, other),
        "avgSim": float(cosines.mean()),
        "weightedSim": float(np.average(cosines, weights=weights)),
        "maxSim": float(cosines.max()),
    }
