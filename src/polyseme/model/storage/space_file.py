"""The arrays that a model in the sense space has in place of a `corpus` encoder's: format version 2."""

from typing import Any

import numpy as np

from polyseme.encoders.space import SpaceEncoder
from polyseme.encoders.stored import as_arrays
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Quantised
from polyseme.model.labels import Labels
from polyseme.model.tagging.folding import FOLDING_TABLES, Folding
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.model.vectors import Compact
from polyseme.support.archive import Arrays

# Vectors are stored in this many steps each side of zero, which moves a cosine by about 0.003.
VECTOR_LEVELS = 23


def space_arrays(selector: SpaceSelector, labels: Labels, arrays: Arrays) -> Arrays:
    """The model's other `arrays` with the selector's. Sense vectors that are just the keys are left out."""
    arrays = arrays | Quantised.of(arrays["word_vectors"], VECTOR_LEVELS).arrays("word_vectors")
    vectors = arrays.pop("sense_vectors")
    changed = np.flatnonzero((vectors != synset_vectors(selector.keys, labels)).any(1))
    arrays |= {"changed_senses": changed, "changed_vectors": vectors[changed]}
    arrays |= {
        "biases": selector.biases,
        "join_odds": selector.join_odds,
        "name_rivals": selector.name_rivals,
    }
    return arrays | selector.keys.arrays("keys") | as_arrays(selector.encoder)


def read_space(encoder: SpaceEncoder, labels: Labels, arrays: Arrays) -> SpaceSelector:
    """Also puts the word and sense vectors into `arrays`. The caller checks the rest."""
    keys = Quantised.stored(arrays, "keys", len(labels.synsets), WIDTH)
    words = Quantised.stored(arrays, "word_vectors", len(arrays["word_counts"]), WIDTH)
    arrays["word_vectors"] = words.rows(slice(None))
    vectors: Any = synset_vectors(keys, labels)
    if len(arrays["changed_senses"]):
        vectors = np.array(vectors)
        vectors[arrays["changed_senses"]] = arrays["changed_vectors"]
    arrays["sense_vectors"] = vectors
    folding = Folding(*(arrays[name] for name in FOLDING_TABLES))
    return SpaceSelector(encoder, keys, arrays["biases"], folding, arrays["join_odds"], arrays["name_rivals"])


def synset_vectors(keys: Quantised, labels: Labels) -> Compact:
    """Each sense's vector is its synset's key."""
    return Compact(keys, labels.synset_numbers)
