"""The no-senses baseline: a word's single vector plus a weighted average of its context's vectors.

Similarity in context rewards any use of the context, so a sense model's score means little without this.
"""

import numpy as np

from polyseme.encoders.corpus.features import frequency_weights
from polyseme.kernels.tables import Floats, unit
from polyseme.model.sense_model import SenseModel
from polyseme.text.words import split_words

_CONTEXT_SHARE = 0.3  # The word's own vector has weight 1, and so stays dominant.
_HALF_WEIGHT_FREQUENCY = 3e-4  # The `a` of SIF weighting (Arora et al. 2017), which mutes function words.
_HALF_WEIGHT_DISTANCE = 8  # In words: near words count most, and far ones still give the topic.


class NoSensesControl:
    def __init__(self, model: SenseModel) -> None:
        self._model = model
        self._mean = model.word_vectors.mean(axis=0)
        self._weights = frequency_weights(model.vocabulary.frequencies, _HALF_WEIGHT_FREQUENCY)

    def vector(self, text: str, span: tuple[int, int]) -> Floats:
        """A unit vector for the known word at `span`."""
        word = unit(self._model[text[span[0] : span[1]]] - self._mean)
        return unit(word + _CONTEXT_SHARE * self.context(text, span))

    def context(self, text: str, span: tuple[int, int]) -> Floats:
        model = self._model
        split = split_words([text], model.tokenizer.pretokenized)
        words = model.vocabulary.find(map(model.tokenizer.normalise, split.texts()))
        left = words[(split.ends <= span[0]) & (words >= 0)]
        right = words[(split.starts >= span[1]) & (words >= 0)]
        words = np.concatenate([left[::-1], right])
        distances = 1 + np.concatenate([np.arange(len(left)), np.arange(len(right))])
        # Not the encoder's sum: a baseline must be the same for every model, even one that has no encoder.
        weights = (self._weights[words] / (1 + distances / _HALF_WEIGHT_DISTANCE)).astype(np.float32)
        return unit(weights @ unit(model.word_vectors[words] - self._mean))
