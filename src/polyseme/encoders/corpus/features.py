"""Post-processes word vectors: PCA whitening and SIF weights for contexts, partial whitening for cosines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, new_table, unit

# More directions than these make the selector slower and no better. Clustering's kernel holds no more.
MAX_DIRECTIONS = WIDTH
_FLATTENING_POWER, _FLATTENING_RIDGE = 0.15, 0.1
_ROWS_AT_ONCE = 8192


def frequency_weights(frequencies: NDArray[np.float64], half_weight_frequency: float) -> NDArray[np.float64]:
    """SIF weighting (Arora et al. 2017): a / (a + p(word)), where a is `half_weight_frequency`."""
    return half_weight_frequency / (half_weight_frequency + frequencies)


def context_features(
    vectors: Floats,
    frequencies: NDArray[np.float64],
    half_weight_frequency: float = 1e-4,
    ridge: float = 0.25,
    max_directions: int = MAX_DIRECTIONS,
) -> Floats:
    """The (words + 1, d) table that contexts are summed from: whitened, SIF-weighted vectors, then zeros.

    Without whitening, a few broad topics dominate every context, and clusters follow them and not senses.
    `ridge` keeps it from blowing up directions that hold only noise, as in a small corpus.
    """
    weights = frequency_weights(frequencies, half_weight_frequency)
    directions = whitened(vectors, frequencies * weights, ridge, max_directions)
    features = new_table(len(vectors) + 1, directions.shape[1])
    np.multiply(directions, weights[:, None], out=features[:-1, : directions.shape[1]])
    return features


def whitened(vectors: Floats, weights: NDArray[np.float64], ridge: float, max_directions: int) -> Floats:
    """PCA whitening onto the top components, then L2 normalisation. `weights` weight the covariance."""
    mean, variances, axes = _principal_axes(vectors, weights)
    scaled_axes = axes / np.sqrt(variances + ridge * variances.mean() + 1e-9)
    whitening = scaled_axes[:, -max_directions:].astype(np.float32)
    return np.concatenate([unit((unit(vectors[block]) - mean) @ whitening) for block in _row_blocks(vectors)])


def flattening(vectors: Floats, frequencies: NDArray[np.float64]) -> Floats:
    """A (d, d) partial-whitening matrix. Damping the top components makes cosines track similarity better."""
    _, variances, axes = _principal_axes(vectors, np.sqrt(frequencies))
    scales = (variances / (variances.mean() + 1e-9) + _FLATTENING_RIDGE) ** -_FLATTENING_POWER
    return np.asarray((axes * scales) @ axes.T, np.float32)


def transform(vectors: Floats, matrix: Floats) -> None:
    """Multiplies `vectors` by `matrix` in place, a block of rows at a time to spare memory."""
    for block in _row_blocks(vectors):
        vectors[block] = vectors[block] @ matrix


def _principal_axes(vectors: Floats, weights: NDArray[np.float64]) -> tuple[Floats, Any, Any]:
    """Weighted PCA of the L2-normalised vectors: mean, eigenvalues (ascending) and eigenvectors."""
    size, mass = vectors.shape[1], (weights / weights.sum()).astype(np.float32)
    mean = np.sum([mass[block] @ unit(vectors[block]) for block in _row_blocks(vectors)], axis=0)
    covariance = np.zeros((size, size))
    for block in _row_blocks(vectors):
        centred = unit(vectors[block]) - mean
        covariance += (centred.T * mass[block]) @ centred
    variances, axes = np.linalg.eigh(covariance)
    return mean, variances, axes


def _row_blocks(vectors: Floats) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(vectors), _ROWS_AT_ONCE)]
