"""A baseline with no senses: a word's vector plus a little of its context.

Similarity in context rewards any use of the context, so a sense model's score means little without this.
"""

import numpy as np

from polyseme.kernels.tables import Floats, unit
from polyseme.model.sense_model import SenseModel

_CONTEXT_SHARE = 0.3
_HALF_WEIGHT_FREQUENCY = 3e-4
_HALF_WEIGHT_DISTANCE = 8


class NoSensesControl:
    def __init__(self, model: SenseModel) -> None:
        self._model = model
        self._mean = model.word_vectors.mean(axis=0)
        self._weights = _HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + model.vocabulary.frequencies)

    def vector(self, text: str, span: tuple[int, int]) -> Floats:
        """A unit vector for the known word at `span`."""
        model = self._model
        known = [tag for tag in model.tag(text) if tag.sense]
        target = [(tag.start, tag.end) for tag in known].index(span)
        words = model.vocabulary.find(model.tokenizer.normalise(tag.text) for tag in known)
        vectors = unit(model.word_vectors[words] - self._mean)
        distances = abs(np.arange(len(words)) - target)
        weights = (distances > 0) * self._weights[words] / (1 + distances / _HALF_WEIGHT_DISTANCE)
        return unit(vectors[target] + _CONTEXT_SHARE * unit(weights.astype(np.float32) @ vectors))
