"""Huang, Socher, Manning and Ng (2012): cluster each word's contexts, relabel the corpus, and train again."""

import numpy as np

from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.kernels.cpu.clusters.kmeans import fit_centroids, new_k_means
from polyseme.kernels.cpu.contexts import window_context
from polyseme.kernels.tables import new_table, take_rows, unit
from polyseme.methods.mssg.recipe import even_offsets
from polyseme.methods.shared.occurrences import sample_occurrences
from polyseme.methods.shared.retraining import retrain
from polyseme.methods.shared.slots import Slots
from polyseme.methods.word2vec.recipe import warm_start
from polyseme.model.matcher import Matcher
from polyseme.model.tagging.selector import Selector
from polyseme.support.jit import kernel
from polyseme.training.passes import epochs_for

_WORDS_WITH_SENSES, _SENSES = 6000, 10
_CONTEXTS_PER_WORD, _RESTARTS, _ROUNDS = 2000, 1, 10
_WINDOW = ContextWindow(reach=5, decay=0.0, padded=False)
_TEMPERATURE = 1.0


def train(trainer, config, start):
    vocabulary = trainer.corpus.vocabulary
    frequent = min(_WORDS_WITH_SENSES, len(vocabulary))
    offsets = even_offsets(len(vocabulary), frequent, _SENSES)
    warm = warm_start(trainer, config, config.warm_epochs, start)
    words = np.repeat(np.arange(len(vocabulary)), np.diff(offsets))
    features = new_table(len(vocabulary) + 1, config.vector_size)
    features[:-1] = (
        unit(warm["inputs"] - warm["inputs"].mean(axis=0)) * -np.log(vocabulary.frequencies)[:, None]
    )
    keys = _centroids(trainer, _WINDOW.pooling(features), frequent)
    selector = Selector(
        CorpusEncoder(_WINDOW, features),
        keys,
        np.zeros(len(keys), np.float32),
        _TEMPERATURE,
        "inverse-distance",
    )

    counts = (vocabulary.counts / np.diff(offsets))[words]
    arrays = trainer.begin(
        "huang", {name: take_rows(table, words) for name, table in warm.items()} | {"counts": counts}
    )
    epochs = config.epochs or epochs_for(trainer.corpus.tokens_read, minimum=1)
    retrain(trainer, config, arrays, selector.among(Matcher.plain(vocabulary, offsets)), epochs)
    learned = Slots(offsets, arrays["inputs"], None, selector).settle(trainer, config.vector_size)
    return learned._replace(word_vectors=warm["inputs"][:, : config.vector_size].copy())


def _centroids(trainer, pooling, words):
    occurrences = sample_occurrences(trainer.corpus, words, _CONTEXTS_PER_WORD)
    width = pooling.features.shape[1]
    centroids = new_table(words * _SENSES, width)

    def cluster(word):
        contexts = new_table(len(occurrences.of(word)), width)
        _read_windows(trainer.corpus.tokens, occurrences.of(word), pooling, contexts)
        state = new_k_means(trainer.seed_for("centroids", word), contexts, _SENSES)
        fit_centroids(state, centroids[word * _SENSES :][:_SENSES], _RESTARTS, _ROUNDS)

    trainer.run_jobs("clustering", cluster, words)
    return centroids


@kernel
def _read_windows(tokens, positions, pooling, contexts):
    for slot, place in enumerate(positions):
        window_context(tokens, place, pooling.reach, pooling, contexts[slot])
