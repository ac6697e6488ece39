"""Statistics with their intervals. A resample is a row of weights: how often it drew each item."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polyseme.evaluation.report import Estimate, Score

type Numbers = NDArray[np.float64]
type Mask = NDArray[np.bool_]
# From resamples, and columns with a row for each item, to a figure for each resample.
type Statistic = Callable[..., Numbers]

_RESAMPLES = 1000
_WEIGHTS_AT_ONCE = 1 << 18


def score(statistic: Statistic, is_covered: Mask, *columns: ArrayLike) -> Score:
    arrays = [np.asarray(column, float) for column in columns]
    on_all = estimate(replicates(statistic, *arrays))
    if is_covered.all():
        return Score(on_all, on_all)
    return Score(estimate(replicates(statistic, *(array[is_covered] for array in arrays))), on_all)


def replicates(statistic: Statistic, *columns: NDArray[Any], seed: int = 0) -> Numbers:
    """The statistic of the items as they are, and then of each resample."""
    items, random = len(columns[0]), np.random.default_rng(seed)
    if not items:
        return np.full(1 + _RESAMPLES, np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        figures, at_once = [statistic(np.ones((1, items)), *columns)], max(_WEIGHTS_AT_ONCE // items, 1)
        for done in range(0, _RESAMPLES, at_once):
            draws = random.integers(items, size=(min(at_once, _RESAMPLES - done), items))
            draws += items * np.arange(len(draws))[:, None]
            weights = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
            figures.append(statistic(weights.astype(float), *columns))
    return np.concatenate(figures)


def estimate(figures: Numbers) -> Estimate | None:
    if not np.isfinite(figures[0]):
        return None
    low, high = np.percentile(figures[np.isfinite(figures)], [2.5, 97.5]).tolist()
    return Estimate(float(figures[0]), low, high)


def mean(weights: Numbers, values: Numbers) -> Numbers:
    return np.asarray(weights @ values / weights.sum(axis=1))


def percentage(weights: Numbers, values: Numbers) -> Numbers:
    return 100 * mean(weights, values)


def ratio(weights: Numbers, numerators: Numbers, denominators: Numbers) -> Numbers:
    return np.asarray(100 * (weights @ numerators) / (weights @ denominators))


def spearman(weights: Numbers, one: Numbers, other: Numbers) -> Numbers:
    left, right = _centred_ranks(weights, one), _centred_ranks(weights, other)
    products = [
        np.einsum("ij,ij,ij->i", weights, x, y) for x, y in ((left, right), (left, left), (right, right))
    ]
    return np.asarray(100 * products[0] / np.sqrt(products[1] * products[2]))


def _centred_ranks(weights: Numbers, values: Numbers) -> Numbers:
    """Equal values share their mean rank."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    drawn = np.add.reduceat(weights[:, values.argsort()], sizes.cumsum() - sizes, axis=1)
    return np.asarray((drawn.cumsum(axis=1) - (drawn + len(values)) / 2)[:, groups])
