"""What a synset's contexts should look like, judging by the inventory alone."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from polyseme.kernels.tables import Floats, unit
from polyseme.methods.composers import Materials
from polyseme.methods.glosses import encode_glosses
from polyseme.text.corpus import Corpus

_LEMMA_WEIGHT = 0.7
_NEIGHBOUR_WEIGHT, _SPREADING_ROUNDS = 2.0, 4


def gloss_anchors(materials: Materials, features: Floats, corpus: Corpus) -> Floats:
    """For each listed sense, the unit sum of features over its definition, synonyms and relations."""
    inventory, synsets, words = materials.inventory, materials.synsets, len(corpus.vocabulary)
    size = len(inventory.synsets)
    lemmas = encode_glosses([sense.lemma for sense in inventory.senses], corpus)
    members = _ones(synsets, np.arange(len(synsets)), size, len(synsets)) @ lemmas.counts(words)
    own = unit(materials.glosses.counts(words) @ features[:words]) + _LEMMA_WEIGHT * unit(
        members @ features[:words]
    )
    anchors = own = unit(own)
    links = _ones(inventory.relations.sources, inventory.relations.targets, size, size)
    neighbours = (links + links.T).sign()
    for _ in range(_SPREADING_ROUNDS):
        anchors = unit(own + _NEIGHBOUR_WEIGHT * unit(neighbours @ anchors))
    return anchors[synsets]


def _ones(rows: ArrayLike, columns: ArrayLike, *shape: int) -> sparse.csr_array:
    places = np.array([rows, columns], np.int64)
    return sparse.csr_array((np.ones(places.shape[1], np.float32), places), shape)
