"""What a synset's contexts should look like, judging by the inventory alone."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from polyseme.encoders.corpus.features import context_features
from polyseme.kernels.tables import Floats, unit
from polyseme.lexicon.inventory import Inventory
from polyseme.methods.linking.glosses import Glosses, encode_glosses
from polyseme.text.corpus.encoding import EncodedCorpus

_LEMMA_WEIGHT = 0.7
_NEIGHBOUR_WEIGHT, _SPREADING_ROUNDS = 2.0, 4
# Glosses match contexts best through features that are barely whitened, and that keep commoner words.
HALF_WEIGHT_FREQUENCY, _RIDGE = 5e-4, 5.0


def gloss_features(vectors: Floats, corpus: EncodedCorpus) -> Floats:
    return context_features(vectors, corpus.vocabulary.frequencies, HALF_WEIGHT_FREQUENCY, _RIDGE)


class SynsetGraph:
    """Its tables have a row for each of the inventory's senses."""

    def __init__(self, inventory: Inventory, glosses: Glosses, corpus: EncodedCorpus) -> None:
        size, self._words = len(inventory.synsets), len(corpus.vocabulary)
        self._synsets = np.array([sense.synset for sense in inventory.senses])
        self._members = _ones(self._synsets, np.arange(len(self._synsets)), size, len(self._synsets))
        lemmas = encode_glosses([sense.lemma for sense in inventory.senses], corpus)
        self._lemmas = self._members @ lemmas.counts(self._words)
        self._definitions = glosses.counts(self._words)
        links = _ones(inventory.relations.sources, inventory.relations.targets, size, size)
        self._neighbours = (links + links.T).sign()

    def anchors(self, features: Floats) -> Floats:
        """The unit sum of words' features over a sense's definition and synonyms, and its relatives'."""
        features = features[: self._words]
        anchors = own = unit(
            unit(self._definitions @ features) + _LEMMA_WEIGHT * unit(self._lemmas @ features)
        )
        for _ in range(_SPREADING_ROUNDS):
            anchors = unit(own + _NEIGHBOUR_WEIGHT * unit(self._neighbours @ anchors))
        return np.asarray(anchors[self._synsets])

    def mean_of_relatives(self, values: Floats, weights: Floats) -> Floats:
        """Over the synsets next to each sense's own. `values` are already weighted, and shrink towards 0."""
        by_synset = self._members @ values / (self._members @ weights + 1)[:, None]
        degrees = np.maximum(self._neighbours.sum(axis=1), 1)[:, None]
        return np.asarray((self._neighbours @ by_synset / degrees)[self._synsets])


def _ones(rows: ArrayLike, columns: ArrayLike, *shape: int) -> sparse.csr_array:
    positions = np.array([rows, columns], np.int64)
    return sparse.csr_array((np.ones(positions.shape[1], np.float32), positions), shape)
