"""The part of a use's vector that knows word order, from the two words on each side."""

import numpy as np

from polyseme.encoders.corpus.discriminants import discriminants
from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.encoders.corpus.features import whitened
from polyseme.kernels.tables import WORD_ORDER_SLOTS, Floats, Indices, new_table
from polyseme.text.corpus.encoding import EncodedCorpus

_WORDS_WITH_ROWS = 30_000
_WORD_DIRECTIONS, _NEIGHBOUR_WIDTH = 63, 64
# About the length of the neighbours' part of a context, beside 1 for the topic's.
_NEIGHBOUR_LENGTH = 0.45


def word_order_table(corpus: EncodedCorpus, vectors: Floats, reference: Indices) -> Floats:
    """Maps the words at four places onto the directions that best tell which word is between them."""
    weights, common = corpus.vocabulary.frequencies**0.75, min(len(vectors), _WORDS_WITH_ROWS)
    directions = whitened(vectors, weights, 0.5, _WORD_DIRECTIONS)
    rows = np.zeros((common + 2, _WORD_DIRECTIONS + 1), np.float32)
    rows[:common, : directions.shape[1]] = directions[:common]
    rows[common, : directions.shape[1]] = directions[min(common, len(vectors) - 1) :].mean(axis=0)
    rows[-1, -1] = 1
    side_by_side = np.kron(np.eye(WORD_ORDER_SLOTS, dtype=np.float32), rows)
    encoder = CorpusEncoder(ContextWindow(1, 1.0), new_table(len(vectors) + 1, 0), side_by_side)
    samples = encoder.encode_samples(corpus.tokens, reference.ravel())
    mean, axes, _ = discriminants(samples, len(reference), _NEIGHBOUR_WIDTH)
    table = new_table(len(side_by_side), _NEIGHBOUR_WIDTH)
    table[:] = (side_by_side @ axes - mean @ axes / WORD_ORDER_SLOTS) * (
        _NEIGHBOUR_LENGTH / _NEIGHBOUR_WIDTH**0.5
    )
    return table
