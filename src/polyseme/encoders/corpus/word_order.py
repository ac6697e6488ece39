"""Learns the word-order part of a use's vector: position-specific embeddings of two words on each side."""

import numpy as np

from polyseme.encoders.corpus.discriminants import discriminants
from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.encoders.corpus.features import whitened
from polyseme.kernels.tables import WORD_ORDER_SLOTS, Floats, Indices, new_table
from polyseme.text.corpus.encoding import EncodedCorpus

_WORDS_WITH_ROWS = 30_000
_WORD_DIRECTIONS, _WIDTH = 63, 64
# The approximate L2 norm of the word-order part. The bag-of-words part has norm 1.
_NORM = 0.45


def word_order_table(corpus: EncodedCorpus, vectors: Floats, reference: Indices) -> Floats:
    """A row for each (slot, word). A use's four rows sum to the LDA projection of those words' vectors.

    `reference` is (words, uses): the corpus positions that the LDA is fitted on.
    """
    weights, common = corpus.vocabulary.frequencies**0.75, min(len(vectors), _WORDS_WITH_ROWS)
    directions = whitened(vectors, weights, 0.5, _WORD_DIRECTIONS)
    # The common words, then one row for all rarer words, then one for an empty slot.
    rows = np.zeros((common + 2, _WORD_DIRECTIONS + 1), np.float32)
    rows[:common, : directions.shape[1]] = directions[:common]
    rows[common, : directions.shape[1]] = directions[min(common, len(vectors) - 1) :].mean(axis=0)
    rows[-1, -1] = 1
    concatenating = np.kron(np.eye(WORD_ORDER_SLOTS, dtype=np.float32), rows)
    encoder = CorpusEncoder(ContextWindow(1, 1.0), new_table(len(vectors) + 1, 0), concatenating)
    samples = encoder.encode_samples(corpus.tokens, reference.ravel())
    mean, axes, _ = discriminants(samples, len(reference), _WIDTH)
    table = new_table(len(concatenating), _WIDTH)
    table[:] = (concatenating @ axes - mean @ axes / WORD_ORDER_SLOTS) * (_NORM / _WIDTH**0.5)
    return table
