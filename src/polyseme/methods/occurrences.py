"""Samples of where words occur, and the directions in which different words' contexts differ."""

from typing import NamedTuple

import numpy as np
import scipy.linalg

from polyseme.kernels.cpu.gathering import sample_places
from polyseme.kernels.tables import Floats, Indices
from polyseme.methods.slots import frequent_words
from polyseme.text.corpus import Corpus

_REFERENCE_WORDS, _REFERENCE_USES = 4000, 40
# The commonest words are grammar, and the rarest have poor vectors.
_FIRST_RANK, _LAST_RANK = 50, 30_000
_RIDGE = 0.05


class Occurrences(NamedTuple):
    """Evenly spaced places of each of the first words, in the corpus's order."""

    starts: Indices
    places: Indices

    def of(self, word: int) -> Indices:
        return self.places[self.starts[word] : self.starts[word + 1]]


def sample_occurrences(corpus: Corpus, words: int, most: int) -> Occurrences:
    counts = corpus.vocabulary.counts
    starts = np.cumulative_sum(np.minimum(counts[:words], most), include_initial=True)
    places = np.zeros(starts[-1], np.int64)
    sample_places(corpus.tokens, counts, starts, np.zeros(words, np.int64), places)
    return Occurrences(starts, places)


def reference_places(corpus: Corpus) -> Indices:
    """A row of places for each of many ordinary words. A small corpus repeats places to fill its rows."""
    words = min(max(frequent_words(corpus.vocabulary, _REFERENCE_USES), 10 * _FIRST_RANK), _LAST_RANK)
    words = min(words, len(corpus.vocabulary))
    sample = sample_occurrences(corpus, words, _REFERENCE_USES)
    chosen = np.unique(np.linspace(min(_FIRST_RANK, words // 10), words - 1, _REFERENCE_WORDS).astype(int))
    steps = np.arange(_REFERENCE_USES) * np.diff(sample.starts)[chosen, None] // _REFERENCE_USES
    return np.asarray(sample.places[sample.starts[chosen, None] + steps])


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
