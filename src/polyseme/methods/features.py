"""Turns word vectors into the features that wide contexts are summed from."""

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Floats, new_table, unit

# More directions than these make the selector slower and no better.
_MOST_DIRECTIONS = 128
_ROWS_AT_ONCE = 8192


def context_features(
    vectors: Floats,
    frequencies: NDArray[np.float64],
    half_weight_frequency: float = 1e-4,
    ridge: float = 0.25,
) -> Floats:
    """The vectors' main directions, whitened and weighted against frequency; then an empty pad row.

    Without whitening, a few broad topics dominate every context, and clusters follow them and not senses.
    `ridge` keeps it from blowing up directions that hold only noise, as in a small corpus.
    """
    weights = half_weight_frequency / (half_weight_frequency + frequencies)
    directions = whitened(vectors, frequencies * weights, ridge, _MOST_DIRECTIONS)
    features = new_table(len(vectors) + 1, directions.shape[1])
    np.multiply(directions, weights[:, None], out=features[:-1, : directions.shape[1]])
    return features


def whitened(vectors: Floats, weights: NDArray[np.float64], ridge: float, most: int) -> Floats:
    """Unit vectors in the main directions of the vectors, each of which counts by its weight."""
    size, mass = vectors.shape[1], (weights / weights.sum()).astype(np.float32)
    blocks = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(vectors), _ROWS_AT_ONCE)]
    mean = np.sum([mass[block] @ unit(vectors[block]) for block in blocks], axis=0)
    covariance = np.zeros((size, size))
    for block in blocks:
        centred = unit(vectors[block]) - mean
        covariance += (centred.T * mass[block]) @ centred
    variances, axes = np.linalg.eigh(covariance)
    whitening = (axes / np.sqrt(variances + ridge * variances.mean() + 1e-9))[:, -most:].astype(np.float32)
    return np.concatenate([unit((unit(vectors[block]) - mean) @ whitening) for block in blocks])
