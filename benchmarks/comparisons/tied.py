"""What the two comparison systems with WordNet's senses share."""

import numpy as np

from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.kernels.tables import new_table, unit
from polyseme.methods.linking.anchors import gloss_features
from polyseme.methods.linking.link import labels_for
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.slots import count_senses
from polyseme.methods.vmssg.composers import Materials, compose
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.selector import Selector

_WINDOW = ContextWindow(reach=10, decay=0.0, padded=False)
_TEMPERATURE = 0.1


def gloss_selector(trainer, inventory, link, words):
    """Picks the sense whose average gloss is nearest to the sentence. Grammar keeps its own sense."""
    features = gloss_features(words, trainer.corpus)
    keys = new_table(len(link.own_words) + len(inventory.senses), features.shape[1])
    keys[len(link.own_words) :] = unit(
        compose(trainer, "average", Materials(inventory, link, features[:-1]), 0)
    )
    return Selector(
        CorpusEncoder(_WINDOW, features),
        keys,
        (link.matcher.senses < len(link.own_words)).astype(np.float32),
        _TEMPERATURE,
    )


def tied_model(trainer, inventory, link, words, senses, selector):
    counts = count_senses(trainer, selector, link.matcher)
    labels = labels_for(inventory, np.full(len(link.own_words), -1), is_tied=True)
    table = SenseTable(
        trainer.corpus.vocabulary, link.own_offsets, counts, senses, None, labels, link.matcher
    )
    return Learned(words, table, selector)
