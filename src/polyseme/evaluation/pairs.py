"""Word pairs rated for similarity, such as WordSim-353 and SimLex-999."""

import csv
import re
from typing import NamedTuple

from polyseme.errors import InputError
from polyseme.evaluation.scores import Report, coverage, numbered_lines, sense_cosines, spearman
from polyseme.files import PathLike
from polyseme.model.sense_model import SenseModel

_RATING = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")


class Pair(NamedTuple):
    one: str
    other: str
    rating: float


def read_pairs(path: PathLike) -> list[Pair]:
    """Two words and then the first number, on each line after any header."""
    pairs: list[Pair] = []
    for place, line in numbered_lines(path, "combined.tab", "SimLex-999.txt"):
        delimiter = next((sign for sign in "\t;|," if line.count(sign) > 1), " ")
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        ]
        ratings = [cell for cell in cells[2:] if _RATING.fullmatch(cell)]
        if line.startswith("#") or not any(cells):
            continue
        if ratings:
            pairs.append(Pair(cells[0], cells[1], float(ratings[0].replace(",", "."))))
        elif pairs:
            raise InputError(f"{place} should have two words and a rating")
    return pairs


def score(model: SenseModel, path: PathLike) -> Report:
    pairs = read_pairs(path)
    known = [pair for pair in pairs if pair.one in model and pair.other in model]
    ratings = [pair.rating for pair in known]
    cosines = [sense_cosines(model, pair.one, pair.other) for pair in known]
    return coverage(len(known), len(pairs), path) | {
        "globalSim": spearman(ratings, [model.similarity(pair.one, pair.other) for pair in known]),
        "avgSim": spearman(ratings, [float(table.mean()) for table in cosines]),
        "maxSim": spearman(ratings, [float(table.max()) for table in cosines]),
    }
