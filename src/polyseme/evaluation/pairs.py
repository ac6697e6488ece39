"""Word pairs rated for similarity, such as WordSim-353 and SimLex-999."""

import re
from typing import NamedTuple

from polyseme.errors import InputError
from polyseme.evaluation.scores import (
    Report,
    coverage,
    numbered_lines,
    similarities_without_context,
    spearman,
)
from polyseme.files import PathLike
from polyseme.model.sense_model import SenseModel
from polyseme.text.records import split_cells

_MEASURES = ("globalSim", "avgSim", "weightedSim", "maxSim")
_RATING = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")


class Pair(NamedTuple):
    one: str
    other: str
    rating: float


def read_pairs(path: PathLike) -> list[Pair]:
    """Each line has two words, and a rating in the first column of numbers. There may be one header."""
    pairs, column, has_header = [], None, False
    for place, line in numbered_lines(path, "combined.tab", "SimLex-999.txt"):
        cells = _cells(line)
        if line.startswith("#") or not any(cells):
            continue
        numeric = [at for at in range(2, len(cells)) if _RATING.fullmatch(cells[at])]
        if column is None and not numeric and not has_header:
            has_header = len(cells) > 2 and all(cells[:3])  # Anything shorter is a title.
            continue
        column = column or min(numeric, default=2)
        if column not in numeric or not all(cells[:2]):
            raise InputError(f"{place} should have two words and a rating")
        pairs.append(Pair(cells[0], cells[1], float(cells[column].replace(",", "."))))
    return pairs


def _cells(line: str) -> list[str]:
    delimiter = next((sign for sign in "\t;|," if line.count(sign) > 1), " ")
    return [cell.strip() for cell in split_cells(line, delimiter)]


def score(model: SenseModel, path: PathLike) -> Report:
    pairs = read_pairs(path)
    known = [pair for pair in pairs if pair.one in model and pair.other in model]
    ratings = [pair.rating for pair in known]
    rows = [similarities_without_context(model, pair.one, pair.other) for pair in known]
    return coverage(len(known), len(pairs), path) | {
        measure: spearman(ratings, [row[measure] for row in rows]) for measure in _MEASURES
    }
