"""The directions in which different words' contexts differ."""

from typing import NamedTuple

import numpy as np
import scipy.linalg

from polyseme.kernels.tables import Floats

_RIDGE = 0.05


class Discriminants(NamedTuple):
    """Contexts less `mean`, times `axes`, are white. `strengths` is how much of each the word explains."""

    mean: Floats
    axes: Floats
    strengths: Floats


def discriminants(contexts: Floats, words: int, most: int) -> Discriminants:
    """Linear discriminant analysis of the reference words' contexts, which come a word at a time."""
    mean = contexts.mean(axis=0)
    centred = contexts - mean
    total = (centred.T @ centred).astype(float) / len(centred)
    total += np.eye(len(total)) * (_RIDGE * total.diagonal().mean() + 1e-5)
    # Across two halves of a word's uses, the noise in their means cancels.
    first, second = centred.reshape(words, 2, -1, len(mean)).mean(axis=2, dtype=float).swapaxes(0, 1)
    strengths, axes = scipy.linalg.eigh((first.T @ second + second.T @ first) / (2 * words), total)
    strongest = slice(-1, -most - 1, -1)
    return Discriminants(
        mean, axes[:, strongest].astype(np.float32), np.maximum(strengths[strongest], 0).astype(np.float32)
    )
