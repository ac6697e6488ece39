"""What the two comparison systems with WordNet's senses share."""

import numpy as np

from polyseme.kernels.tables import new_table, unit
from polyseme.methods.anchors import gloss_features
from polyseme.methods.composers import Materials, compose
from polyseme.methods.linking import labels_for
from polyseme.methods.recipe import Learned
from polyseme.methods.slots import count_senses
from polyseme.model.selector import Selector, SelectorSettings
from polyseme.model.senses import SenseTable

_SELECTOR = SelectorSettings(reach=10, decay=0.0, temperature=0.1, padded=False)


def gloss_selector(trainer, inventory, link, words):
    """Picks the sense whose average gloss is nearest to the sentence. Grammar keeps its own sense."""
    features = gloss_features(words, trainer.corpus)
    keys = new_table(len(link.own_words) + len(inventory.senses), features.shape[1])
    keys[len(link.own_words) :] = unit(
        compose(trainer, "average", Materials(inventory, link, features[:-1]), 0)
    )
    return Selector(_SELECTOR, features, keys, (link.matcher.senses < len(link.own_words)).astype(np.float32))


def tied_model(trainer, inventory, link, words, senses, selector):
    counts = count_senses(trainer, selector, link.matcher)
    labels = labels_for(inventory, np.full(len(link.own_words), -1), is_tied=True)
    table = SenseTable(
        trainer.corpus.vocabulary, link.own_offsets, counts, senses, None, labels, link.matcher
    )
    return Learned(words, table, selector)
