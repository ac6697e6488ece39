"""Sense retrofitting (Jauhar, Dyer and Hovy 2015): pull each sense towards its word and relatives."""

import numpy as np
from scipy import sparse

from comparisons.tied import gloss_selector, tied_model
from polyseme.kernels.tables import unit, unpadded
from polyseme.methods.linking.link import link_inventory
from polyseme.methods.word2vec.recipe import warm_start

# Beside 1 for the sense's own word, and 1 for each synonym.
_WEIGHTS = {"@": 0.5, "~": 0.5, "@i": 0.5, "~i": 0.5}
_ROUNDS = 10


def train(trainer, config, start, inventory):
    link = link_inventory(inventory, trainer.corpus)
    words = unit(
        unpadded(warm_start(trainer, config, config.warm_epochs, start)["inputs"], config.vector_size)
    )
    senses = np.concatenate([words[link.own_words], retrofit(words, link.lemma_words, inventory)])
    return tied_model(
        trainer, inventory, link, words, senses, gloss_selector(trainer, inventory, link, words)
    )


def retrofit(words, lemmas, inventory):
    """A sense whose lemma has no vector follows its relatives, and pulls none of them."""
    size, is_known = len(inventory.synsets), (lemmas >= 0).astype(np.float32)[:, None]
    synsets = np.array([sense.synset for sense in inventory.senses])
    members = sparse.csr_array((is_known[:, 0], (synsets, np.arange(len(synsets)))), (size, len(synsets)))
    sources, targets, kinds = inventory.relations
    weights = np.array([_WEIGHTS.get(kind, 0) for kind in kinds], np.float32)
    links = sparse.csr_array((weights, (sources, targets)), (size, size)) + sparse.eye_array(
        size, dtype=np.float32
    )

    def from_relatives(values):
        return (links @ (members @ values))[synsets] - is_known * values

    own = senses = is_known * words[lemmas]
    total = np.maximum(is_known + from_relatives(np.ones_like(is_known)), 1e-9)
    for _ in range(_ROUNDS):
        senses = (own + from_relatives(senses)) / total
    return senses
