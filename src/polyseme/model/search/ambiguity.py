"""Scores each word's polysemy, from the frequencies of its senses and the distances between them."""

import numpy as np

from polyseme.kernels.tables import Floats, unit
from polyseme.model.headwords import Headwords
from polyseme.model.senses import SenseTable

_WORDS_AT_ONCE = 1024
# Added to each word's count, which shrinks the scores of rare words.
_SMOOTHING_COUNT = 50


def ambiguity(table: SenseTable, headwords: Headwords) -> Floats:
    """Rao's quadratic entropy of each word of the vocabulary, which is 0 if the corpus shows one sense."""
    matcher, evidence = table.matcher, np.zeros(len(table.vocabulary), np.float32)
    sizes = np.diff(matcher.offsets[: len(evidence) + 1])
    # A glossary has no counts, so its senses weigh the same.
    all_counts = table.counts if table.counts.any() else np.full_like(table.counts, _SMOOTHING_COUNT)
    for size in np.unique(sizes[sizes > 1]):
        same_size = np.flatnonzero(sizes == size)
        for words in np.array_split(same_size, len(same_size) // _WORDS_AT_ONCE + 1):
            rows = matcher.senses[matcher.offsets[words, None] + np.arange(size)]
            # An inventory's counts are by lemma, so only those of the word's own lemma count.
            counts = all_counts[rows] * (headwords.of_sense[rows] == words[:, None])
            weights = counts / (counts.sum(axis=1, keepdims=True) + _SMOOTHING_COUNT)
            if table.stabilities is not None:
                weights *= table.stabilities[rows]
            vectors = unit(table.vectors[rows])
            distances = (1 - vectors @ vectors.swapaxes(1, 2)) * (1 - np.eye(size))
            evidence[words] = np.einsum("wi,wij,wj->w", weights, distances, weights)
    return evidence
