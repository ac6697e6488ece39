"""Anchors: each synset's expected context vector, predicted from the inventory alone."""

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import sparse

from polyseme.encoders.corpus.features import context_features
from polyseme.kernels.tables import Floats, unit
from polyseme.lexicon.inventory import Inventory
from polyseme.methods.linking import settings
from polyseme.methods.linking.glosses import Glosses, encode_glosses
from polyseme.text.corpus.encoding import EncodedCorpus


def gloss_features(vectors: Floats, corpus: EncodedCorpus) -> Floats:
    frequencies = corpus.vocabulary.frequencies
    return context_features(vectors, frequencies, settings.SIF_FREQUENCY, settings.WHITENING_RIDGE)


class SynsetGraph:
    """The inventory's relations as a graph. Its methods take and return a row for each sense."""

    def __init__(self, inventory: Inventory, glosses: Glosses, corpus: EncodedCorpus) -> None:
        size, self._words = len(inventory.synsets), len(corpus.vocabulary)
        self._synsets = np.array([sense.synset for sense in inventory.senses])
        self._members = _ones(self._synsets, np.arange(len(self._synsets)), size, len(self._synsets))
        lemmas = encode_glosses([sense.lemma for sense in inventory.senses], corpus)
        self._lemmas = self._members @ lemmas.counts(self._words)
        self._definitions = glosses.counts(self._words)
        links = _ones(inventory.relations.sources, inventory.relations.targets, size, size)
        self._adjacency = (links + links.T).sign()

    def anchors(self, features: Floats) -> Floats:
        """The unit sum of words' features over a sense's definition and synonyms, and its relatives'."""
        features = features[: self._words]
        definitions, lemmas = unit(self._definitions @ features), unit(self._lemmas @ features)
        anchors = own = unit(definitions + settings.LEMMA_WEIGHT * lemmas)
        for _ in range(settings.SPREADING_ROUNDS):
            anchors = unit(own + settings.RELATIVES_WEIGHT * unit(self._adjacency @ anchors))
        return np.asarray(anchors[self._synsets])

    def mean_of_relatives(self, values: Floats, weights: Floats) -> Floats:
        """Over the synsets next to each sense's own. `values` are already weighted, and shrink towards 0."""
        by_synset = self._members @ values / (self._members @ weights + 1)[:, None]
        degrees = np.maximum(self._adjacency.sum(axis=1), 1)[:, None]
        return np.asarray((self._adjacency @ by_synset / degrees)[self._synsets])


def _ones(rows: ArrayLike, columns: ArrayLike, *shape: int) -> sparse.csr_array:
    positions = np.array([rows, columns], np.int64)
    return sparse.csr_array((np.ones(positions.shape[1], np.float32), positions), shape)
