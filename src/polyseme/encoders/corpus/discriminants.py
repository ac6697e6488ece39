"""Linear discriminant analysis (LDA) of context vectors, with their target words as the classes."""

from typing import NamedTuple

import numpy as np
lazy import scipy.linalg

from polyseme.kernels.tables import Floats

_RIDGE = 0.05


class Discriminants(NamedTuple):
    """`(context - mean) @ axes` is whitened. `strengths` is each axis's share of between-word variance."""

    mean: Floats
    axes: Floats
    strengths: Floats


def discriminants(contexts: Floats, words: int, max_axes: int) -> Discriminants:
    """`contexts` is (words * uses, width), grouped by word, with the same even number of uses for each."""
    mean = contexts.mean(axis=0)
    centred = contexts - mean
    total = (centred.T @ centred).astype(float) / len(centred)
    total += np.eye(len(total)) * (_RIDGE * total.diagonal().mean() + 1e-5)
    # Split-half estimate of the between-word covariance: the halves' sampling noise is independent.
    first, second = centred.reshape(words, 2, -1, len(mean)).mean(axis=2, dtype=float).swapaxes(0, 1)
    strengths, axes = scipy.linalg.eigh((first.T @ second + second.T @ first) / (2 * words), total)
    strongest = slice(-1, -max_axes - 1, -1)
    return Discriminants(
        mean, axes[:, strongest].astype(np.float32), np.maximum(strengths[strongest], 0).astype(np.float32)
    )
