"""The contexts that `induced` and `linked` select by: the topic, then the nearest words in order."""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.cpu.gathering import read_contexts
from polyseme.kernels.tables import NEIGHBOUR_PLACES, Floats, Indices, Tokens, new_table, read_only
from polyseme.methods.discriminants import discriminants
from polyseme.methods.features import whitened
from polyseme.model.selector import Selector, SelectorSettings
from polyseme.text.corpus.encoding import EncodedCorpus

_WORDS_WITH_ROWS = 30_000
_WORD_DIRECTIONS, _NEIGHBOUR_WIDTH = 63, 64
# About the length of the neighbours' part of a context, beside 1 for the topic's.
_NEIGHBOUR_LENGTH = 0.45


class ContextSpace(NamedTuple):
    settings: SelectorSettings
    features: Floats
    neighbours: Floats

    @property
    def width(self) -> int:
        return int(self.features.shape[1] + self.neighbours.shape[1])

    def read(self, tokens: Tokens, places: Indices) -> Floats:
        contexts = new_table(len(places), self.width)
        read_contexts(
            read_only(tokens), places, self.settings.channel(self.features), self.neighbours, contexts
        )
        return contexts

    def selector(self, keys: Floats, biases: Floats) -> Selector:
        return Selector(self.settings, self.features, keys, biases, self.neighbours)


def neighbour_table(corpus: EncodedCorpus, vectors: Floats, reference: Indices) -> Floats:
    """Maps the words at four places onto the directions that best tell which word is between them."""
    weights, common = corpus.vocabulary.frequencies**0.75, min(len(vectors), _WORDS_WITH_ROWS)
    directions = whitened(vectors, weights, 0.5, _WORD_DIRECTIONS)
    rows = np.zeros((common + 2, _WORD_DIRECTIONS + 1), np.float32)
    rows[:common, : directions.shape[1]] = directions[:common]
    rows[common, : directions.shape[1]] = directions[min(common, len(vectors) - 1) :].mean(axis=0)
    rows[-1, -1] = 1
    side_by_side = np.kron(np.eye(NEIGHBOUR_PLACES, dtype=np.float32), rows)
    no_topic = ContextSpace(SelectorSettings(1, 1.0, 1.0), new_table(len(vectors) + 1, 0), side_by_side)
    mean, axes, _ = discriminants(
        no_topic.read(corpus.tokens, reference.ravel()), len(reference), _NEIGHBOUR_WIDTH
    )
    table = new_table(len(side_by_side), _NEIGHBOUR_WIDTH)
    table[:] = (side_by_side @ axes - mean @ axes / NEIGHBOUR_PLACES) * (
        _NEIGHBOUR_LENGTH / _NEIGHBOUR_WIDTH**0.5
    )
    return table
