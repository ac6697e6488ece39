"""Percentile bootstrap intervals. A resample is a row of weights: how often it drew each item."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polyseme.evaluation.report import Estimate, Score

type Numbers = NDArray[np.float64]
type Mask = NDArray[np.bool_]
# Maps (resamples, items) weights and per-item columns to one value per resample.
type Statistic = Callable[..., Numbers]

_RESAMPLES = 1000  # Leaves 25 replicates in each tail of a 95% interval.
_WEIGHTS_AT_ONCE = 1 << 18  # Bounds the memory of a batch of resamples.
_CALIBRATION_BINS = 10


def score(statistic: Statistic, is_covered: Mask, *columns: ArrayLike) -> Score:
    """The statistic with its interval, over the covered items and over all items."""
    arrays = [np.asarray(column, float) for column in columns]
    on_all = estimate(replicates(statistic, *arrays))
    if is_covered.all():
        return Score(on_all, on_all)
    return Score(estimate(replicates(statistic, *(array[is_covered] for array in arrays))), on_all)


def replicates(statistic: Statistic, *columns: NDArray[Any], seed: int = 0) -> Numbers:
    """The statistic of the original sample, followed by that of each bootstrap resample."""
    items, random = len(columns[0]), np.random.default_rng(seed)
    if not items:
        return np.full(1 + _RESAMPLES, np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        values, batch_size = [statistic(np.ones((1, items)), *columns)], max(_WEIGHTS_AT_ONCE // items, 1)
        for done in range(0, _RESAMPLES, batch_size):
            draws = random.integers(items, size=(min(batch_size, _RESAMPLES - done), items))
            draws += items * np.arange(len(draws))[:, None]
            weights = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
            values.append(statistic(weights.astype(float), *columns))
    return np.concatenate(values)


def estimate(values: Numbers) -> Estimate | None:
    if not np.isfinite(values[0]):
        return None
    low, high = np.percentile(values[np.isfinite(values)], [2.5, 97.5]).tolist()
    return Estimate(float(values[0]), low, high)


def mean(weights: Numbers, values: Numbers) -> Numbers:
    return np.asarray(weights @ values / weights.sum(axis=1))


def percentage(weights: Numbers, values: Numbers) -> Numbers:
    return 100 * mean(weights, values)


def macro_percentage(weights: Numbers, values: Numbers, groups: Numbers) -> Numbers:
    """The mean of each group's percentage, over the groups that a resample has drawn."""
    members = groups[:, None] == np.unique(groups)
    return np.asarray(100 * np.nanmean(weights @ (members * values[:, None]) / (weights @ members), axis=1))


def calibration_error(weights: Numbers, probabilities: Numbers, is_right: Numbers) -> Numbers:
    """Expected calibration error (Naeini et al. 2015). An item whose probability is NaN is left out."""
    bins = np.minimum(probabilities * _CALIBRATION_BINS // 1, _CALIBRATION_BINS - 1)
    members = bins[:, None] == np.arange(_CALIBRATION_BINS)
    gaps = weights @ np.where(members, (is_right - probabilities)[:, None], 0)
    return np.asarray(np.abs(gaps).sum(axis=1) / (weights @ members.any(axis=1)))


def ratio(weights: Numbers, numerators: Numbers, denominators: Numbers) -> Numbers:
    return np.asarray(100 * (weights @ numerators) / (weights @ denominators))


def spearman(weights: Numbers, one: Numbers, other: Numbers) -> Numbers:
    """Spearman's rank correlation, times 100, for each row of `weights`."""
    left, right = _centred_ranks(weights, one), _centred_ranks(weights, other)
    weighted_dot = functools.partial(np.einsum, "ij,ij,ij->i", weights)
    norms = np.sqrt(weighted_dot(left, left) * weighted_dot(right, right))
    return np.asarray(100 * weighted_dot(left, right) / norms)


def _centred_ranks(weights: Numbers, values: Numbers) -> Numbers:
    """Each item's rank within each resample, minus the mean rank. Ties share their average rank."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    drawn = np.add.reduceat(weights[:, values.argsort()], sizes.cumsum() - sizes, axis=1)
    return np.asarray((drawn.cumsum(axis=1) - (drawn + len(values)) / 2)[:, groups])
