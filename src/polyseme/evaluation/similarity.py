"""Word similarity measures for multi-sense vectors, and their Spearman correlation with human ratings."""

from collections.abc import Iterable, Sequence

import numpy as np

from polyseme.evaluation import bootstrap
from polyseme.evaluation.report import Score
from polyseme.kernels.tables import Floats, unit
from polyseme.model.sense_model import SenseModel

WITHOUT_CONTEXT = ("globalSim", "avgSim", "weightedSim", "maxSim")
type Similarities = dict[str, float]


def sense_cosines(one: Sequence[Floats], other: Sequence[Floats]) -> Floats:
    """The matrix of cosines between the senses of two words."""
    return unit(np.stack(one)) @ unit(np.stack(other)).T


def without_context(model: SenseModel, one: str, other: str) -> Similarities:
    """The measures in WITHOUT_CONTEXT for two words, or nothing if the model lacks either."""
    if one not in model or other not in model:
        return {}
    left, right = model.senses(one), model.senses(other)
    cosines = sense_cosines([sense.vector for sense in left], [sense.vector for sense in right])
    # Add-one smoothing, so that a word whose senses are all unseen has weights too.
    weights = np.outer([sense.count + 1 for sense in left], [sense.count + 1 for sense in right])
    return {
        "globalSim": model.similarity(one, other),
        "avgSim": float(cosines.mean()),
        "weightedSim": float(np.average(cosines, weights=weights)),
        "maxSim": float(cosines.max()),
    }


def correlations(
    ratings: Sequence[float], rows: Sequence[Similarities], measures: Iterable[str]
) -> dict[str, Score]:
    """Spearman's correlation for each measure. Over all pairs, an uncovered one gets the mean similarity."""
    is_covered, scores = np.array(list(map(bool, rows)), bool), {}
    for measure in measures:
        known = [row[measure] for row in rows if row]
        column = np.full(len(rows), np.mean(known or 0))
        column[is_covered] = known
        # Rounding keeps ties, such as a vector's cosine with itself, from being ranked by noise.
        scores[measure] = bootstrap.score(bootstrap.spearman, is_covered, ratings, column.round(5))
    return scores
