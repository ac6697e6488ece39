"""Word pairs rated for similarity, such as WordSim-353 and SimLex-999."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from polyseme.errors import InputError
from polyseme.evaluation import bootstrap, similarity
from polyseme.evaluation.reading import cells, numbered_lines, require_items
from polyseme.evaluation.report import Report, coverage
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike

_RATING = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")


class Pair(NamedTuple):
    one: str
    other: str
    rating: float


def read_pairs(path: PathLike) -> list[Pair]:
    """Each line has two words and a rating, in the same columns as the first. There may be one header."""
    pairs, columns, has_header = [], None, False
    for place, line in numbered_lines(path, "combined.tab", "SimLex-999.txt"):
        row = cells(line, next((mark for mark in "\t;|," if line.count(mark) > 1), " "))
        if line.startswith("#") or not any(row):
            continue
        columns = columns or _find_columns(row, has_header)
        if columns is None and not has_header:
            has_header = sum(map(bool, row)) > 2  # Anything shorter is a title.
            continue
        one, other, rating = (row[at] if at < len(row) else "" for at in columns or range(3))
        if not (one and other and _RATING.fullmatch(rating)):
            raise InputError(
                f"{place} should have two words and a rating, and is {line!r:.60}; correct or remove it"
            )
        pairs.append(Pair(one, other, float(rating.replace(",", "."))))
    return require_items(pairs, path)


def _find_columns(row: list[str], has_header: bool) -> tuple[int, int, int] | None:
    """The columns of the two words and the rating. A number before the words is usually a row number."""
    numbers = [at for at, cell in enumerate(row) if _RATING.fullmatch(cell)]
    words = [at for at, cell in enumerate(row) if cell and at not in numbers]
    one, other = words[:2] if len(words) > 1 else (0, 1)  # A word may be a numeral.
    ratings = [at for at in numbers if at > other]
    if not ratings and has_header and len(numbers) == 1 < len(words):  # With no header it may be a title.
        ratings = numbers
    return (one, other, ratings[0]) if ratings else None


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
