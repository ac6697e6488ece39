"""Samples of where words occur."""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.cpu.occurrences import sample_positions
from polyseme.kernels.tables import Indices
from polyseme.methods.shared.slots import frequent_words
from polyseme.text.corpus.encoding import EncodedCorpus

_REFERENCE_WORDS, _REFERENCE_USES = 4000, 40
# The commonest words are function words, and the rarest have poor vectors.
_FIRST_RANK, _LAST_RANK = 50, 30_000


class Occurrences(NamedTuple):
    """Evenly spaced positions of each of the commonest words, in corpus order, as a ragged array."""

    offsets: Indices
    positions: Indices

    def of(self, word: int) -> Indices:
        return self.positions[self.offsets[word] : self.offsets[word + 1]]


def sample_occurrences(corpus: EncodedCorpus, words: int, max_uses: int) -> Occurrences:
    counts = corpus.vocabulary.counts
    offsets = np.cumulative_sum(np.minimum(counts[:words], max_uses), include_initial=True)
    positions = np.zeros(offsets[-1], np.int64)
    sample_positions(corpus.tokens, counts, offsets, np.zeros(words, np.int64), positions)
    return Occurrences(offsets, positions)


def reference_positions(corpus: EncodedCorpus) -> Indices:
    """Positions of mid-frequency words, shaped (words, uses). A small corpus repeats positions."""
    words = min(max(frequent_words(corpus.vocabulary, _REFERENCE_USES), 10 * _FIRST_RANK), _LAST_RANK)
    words = min(words, len(corpus.vocabulary))
    sample = sample_occurrences(corpus, words, _REFERENCE_USES)
    chosen = np.unique(np.linspace(min(_FIRST_RANK, words // 10), words - 1, _REFERENCE_WORDS).astype(int))
    steps = np.arange(_REFERENCE_USES) * np.diff(sample.offsets)[chosen, None] // _REFERENCE_USES
    return np.asarray(sample.positions[sample.offsets[chosen, None] + steps])
