"""Word pairs rated for similarity, such as WordSim-353 and SimLex-999."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from polyseme.errors import InputError
from polyseme.evaluation import bootstrap, similarity
from polyseme.evaluation.reading import cells, numbered_lines, some
from polyseme.evaluation.report import Report, coverage
from polyseme.files import PathLike
from polyseme.model.sense_model import SenseModel

_RATING = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")


class Pair(NamedTuple):
    one: str
    other: str
    rating: float


def read_pairs(path: PathLike) -> list[Pair]:
    """Each line has two words, and a rating in the first column of numbers. There may be one header."""
    pairs, column, has_header = [], None, False
    for place, line in numbered_lines(path, "combined.tab", "SimLex-999.txt"):
        row = _cells(line)
        if line.startswith("#") or not any(row):
            continue
        numeric = [at for at in range(2, len(row)) if _RATING.fullmatch(row[at])]
        if column is None and not numeric and not has_header:
            has_header = len(row) > 2 and all(row[:3])  # Anything shorter is a title.
            continue
        column = column or min(numeric, default=2)
        if column not in numeric or not all(row[:2]):
            raise InputError(f"{place} should have two words and a rating")
        pairs.append(Pair(row[0], row[1], float(row[column].replace(",", "."))))
    return some(pairs, path)


def _cells(line: str) -> list[str]:
    delimiter = next((sign for sign in "\t;|," if line.count(sign) > 1), " ")
    return cells(line, delimiter)


def score(model: SenseModel, path: PathLike) -> Report:
    pairs = read_pairs(path)
    rows = [similarity.without_context(model, pair.one, pair.other) for pair in pairs]
    ratings, is_covered = [pair.rating for pair in pairs], np.array(list(map(bool, rows)))
    spelling = [SequenceMatcher(None, pair.one.lower(), pair.other.lower()).ratio() for pair in pairs]
    return Report(
        *coverage(is_covered.sum(), len(pairs)),
        similarity.correlations(ratings, rows, similarity.WITHOUT_CONTEXT),
        {"spelling": bootstrap.score(bootstrap.spearman, is_covered, ratings, spelling)},
    )
