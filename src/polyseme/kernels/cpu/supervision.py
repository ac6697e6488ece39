"""Multinomial logistic regression by SGD: trains a selector's keys on examples whose senses are known."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.rows import add_row, dot
from polyseme.kernels.cpu.scoring import softmax
from polyseme.kernels.tables import Floats, Indices
from polyseme.support.jit import kernel


class Examples(NamedTuple):
    """Example i has the candidates from offsets[i] to offsets[i + 1], of which one or more are right."""

    contexts: Floats
    steps: Floats  # Each context times the learning rate of each column.
    offsets: Indices
    senses: Indices
    biases: Floats
    is_right: NDArray[np.bool_]


@kernel
def fit_keys(examples: Examples, order: Indices, keys: Floats, scratch: Floats) -> None:
    for example in order:
        first = examples.offsets[example]
        probs = scratch[: examples.offsets[example + 1] - first]
        for rank in range(len(probs)):
            key = keys[examples.senses[first + rank]]
            probs[rank] = dot(examples.contexts[example], key) + examples.biases[first + rank]
        softmax(probs, 1.0, probs)
        right = 0.0
        for rank in range(len(probs)):
            right += (probs[rank] + 1e-30) * examples.is_right[first + rank]
        for rank in range(len(probs)):
            target = (probs[rank] + 1e-30) / right * examples.is_right[first + rank]
            add_row(keys[examples.senses[first + rank]], target - probs[rank], examples.steps[example])
