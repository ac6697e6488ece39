"""Linear maps of word vectors: to the features that contexts are summed from, and to better cosines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Floats, new_table, unit

# More directions than these make the selector slower and no better.
MAX_DIRECTIONS = 128
_FLATTENING_POWER, _FLATTENING_RIDGE = 0.15, 0.1
_ROWS_AT_ONCE = 8192


def frequency_weights(frequencies: NDArray[np.float64], half_weight_frequency: float) -> NDArray[np.float64]:
    """A word of that frequency counts for half, and commoner ones for less."""
    return half_weight_frequency / (half_weight_frequency + frequencies)


def context_features(
    vectors: Floats,
    frequencies: NDArray[np.float64],
    half_weight_frequency: float = 1e-4,
    ridge: float = 0.25,
    max_directions: int = MAX_DIRECTIONS,
) -> Floats:
    """The vectors' main directions, whitened and weighted against frequency; then an empty pad row.

    Without whitening, a few broad topics dominate every context, and clusters follow them and not senses.
    `ridge` keeps it from blowing up directions that hold only noise, as in a small corpus.
    """
    weights = frequency_weights(frequencies, half_weight_frequency)
    directions = whitened(vectors, frequencies * weights, ridge, max_directions)
    features = new_table(len(vectors) + 1, directions.shape[1])
    np.multiply(directions, weights[:, None], out=features[:-1, : directions.shape[1]])
    return features


def whitened(vectors: Floats, weights: NDArray[np.float64], ridge: float, most: int) -> Floats:
    """Unit vectors in the main directions of the vectors, each of which counts by its weight."""
    mean, variances, axes = _principal_axes(vectors, weights)
    whitening = (axes / np.sqrt(variances + ridge * variances.mean() + 1e-9))[:, -most:].astype(np.float32)
    return np.concatenate([unit((unit(vectors[block]) - mean) @ whitening) for block in _blocks(vectors)])


def flattening(vectors: Floats, frequencies: NDArray[np.float64]) -> Floats:
    """A matrix that damps the strongest directions a little, so that cosines follow similarity better."""
    _, variances, axes = _principal_axes(vectors, np.sqrt(frequencies))
    scales = (variances / (variances.mean() + 1e-9) + _FLATTENING_RIDGE) ** -_FLATTENING_POWER
    return np.asarray((axes * scales) @ axes.T, np.float32)


def transform(vectors: Floats, matrix: Floats) -> None:
    """In place, to spare memory."""
    for block in _blocks(vectors):
        vectors[block] = vectors[block] @ matrix


def _principal_axes(vectors: Floats, weights: NDArray[np.float64]) -> tuple[Floats, Any, Any]:
    """The weighted mean of the unit vectors, then their variances, rising, and the axes of those."""
    size, mass = vectors.shape[1], (weights / weights.sum()).astype(np.float32)
    mean = np.sum([mass[block] @ unit(vectors[block]) for block in _blocks(vectors)], axis=0)
    covariance = np.zeros((size, size))
    for block in _blocks(vectors):
        centred = unit(vectors[block]) - mean
        covariance += (centred.T * mass[block]) @ centred
    variances, axes = np.linalg.eigh(covariance)
    return mean, variances, axes


def _blocks(vectors: Floats) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(vectors), _ROWS_AT_ONCE)]
