"""Unified-WSR (Chen, Liu and Sun 2014): start senses from glosses, tag the corpus, and train on it."""

import numpy as np

from comparisons.tied import gloss_selector, tied_model
from polyseme.kernels.tables import take_rows, unpadded
from polyseme.methods.linking.link import link_inventory
from polyseme.methods.shared.retraining import retrain
from polyseme.methods.shared.slots import count_senses
from polyseme.methods.vmssg.composers import Materials, compose
from polyseme.methods.word2vec.recipe import warm_start
from polyseme.training.passes import epochs_for


def train(trainer, config, start, inventory):
    link, size = link_inventory(inventory, trainer.corpus), config.vector_size
    warm = warm_start(trainer, config, config.warm_epochs, start)
    words = unpadded(warm["inputs"], size)
    selector = gloss_selector(trainer, inventory, link, words)

    def new_arrays():
        lemmas = np.concatenate([link.own_words, link.lemma_words])
        inputs, outputs = take_rows(warm["inputs"], lemmas), take_rows(warm["outputs"], lemmas)
        inputs[len(link.own_words) :, :size] = compose(
            trainer, "average", Materials(inventory, link, words), 0
        )
        outputs[lemmas < 0] = warm["outputs"].mean(axis=0)
        return {"inputs": inputs, "outputs": outputs, "counts": count_senses(trainer, selector, link.matcher)}

    arrays = trainer.begin("unified-wsr", new_arrays())
    epochs = config.epochs or epochs_for(trainer.corpus.tokens_read, minimum=1)
    retrain(trainer, config, arrays, selector.among(link.matcher), epochs)
    return tied_model(trainer, inventory, link, words, unpadded(arrays["inputs"], size), selector)
