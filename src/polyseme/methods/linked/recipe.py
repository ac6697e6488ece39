"""`linked`: a vector and a key for every sense of an inventory, whether the corpus shows it or not."""

import numpy as np

from polyseme.encoders.corpus.encoder import CorpusEncoder
from polyseme.encoders.corpus.features import flattening, frequency_weights, transform
from polyseme.encoders.corpus.word_order import word_order_table
from polyseme.kernels.tables import Floats, lengths, take_rows, unit
from polyseme.lexicon.annotated import AnnotatedText
from polyseme.lexicon.inventory import Inventory
from polyseme.methods.config import PriorWeight
from polyseme.methods.linked import settings
from polyseme.methods.linked.self_training import SelfTrainer
from polyseme.methods.linked.supervised import Supervisor
from polyseme.methods.linking.anchors import SynsetGraph, gloss_features
from polyseme.methods.linking.link import Link, labels_for, link_inventory
from polyseme.methods.linking.settings import SIF_FREQUENCY
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.occurrences import reference_positions
from polyseme.methods.shared.retraining import RetrainingConfig, retrain
from polyseme.methods.shared.slots import count_senses
from polyseme.methods.shared.start_vectors import StartVectors
from polyseme.methods.word2vec.recipe import warm_start
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.selector import Selector
from polyseme.support.archive import Arrays
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory
from polyseme.training.passes import epochs_for


class LinkedConfig(RetrainingConfig, frozen=True, kw_only=True):
    prior_weight: PriorWeight = 1.0


def train(
    trainer: Trainer,
    config: LinkedConfig,
    start: StartVectors | None,
    inventory: Inventory,
    annotated: list[AnnotatedText] | None = None,
) -> Learned:
    corpus, vocabulary = trainer.corpus, trainer.corpus.vocabulary
    link = link_inventory(inventory, corpus, settings.MIN_PRIOR_SHARE)
    rows = 4 * len(vocabulary) + 4 * len(link.own_words) + 7 * len(inventory.senses)
    require_memory(rows, config.vector_size)
    graph = SynsetGraph(inventory, link.glosses, corpus)

    def new_arrays() -> Arrays:
        warm_epochs = config.warm_epochs or epochs_for(corpus.tokens_read, settings.MIN_WARM_EPOCHS)
        warm = warm_start(trainer, config, warm_epochs, start)
        words = warm["inputs"][:, : config.vector_size]
        with trainer.saving_on_interrupt():
            word_order = word_order_table(corpus, words, reference_positions(corpus))
            encoder = CorpusEncoder(settings.WINDOW, gloss_features(words, corpus), word_order)
            trainer.ranks.agree_on(encoder.features, word_order)
            glosses = _gloss_vectors(words, graph, trainer)
            keys = SelfTrainer(encoder, inventory, link, graph, glosses).train(trainer, config.prior_weight)
            if annotated:
                Supervisor(trainer, encoder, inventory, link).sharpen(keys, annotated, config.prior_weight)
            selector = keys.selector(encoder, link, config.prior_weight)
            counts = count_senses(trainer, selector, link.matcher)
        tables: Arrays = {"features": encoder.features, "neighbours": word_order, "keys": keys.keys}
        tables |= {"biases": selector.biases, "counts": counts, "words": warm["inputs"]}
        return tables | _initial_vectors(warm, glosses, link)

    arrays = trainer.stage_arrays("linked", new_arrays)
    # Uses are only one of a vector's three parts, so with enough text one pass will do.
    epochs = config.epochs or epochs_for(corpus.tokens_read, minimum=1)
    retrain(trainer, config, arrays, _selector(arrays).among(link.matcher), epochs)
    del arrays["outputs"]
    words, trained = (arrays.pop(name)[:, : config.vector_size] for name in ("words", "inputs"))
    mean = words.mean(axis=0)
    matrix = flattening(words, vocabulary.frequencies)
    for table in (words, trained):
        table -= mean
        transform(table, matrix)
    unit_words = unit(words)
    vectors = _blend(trained, unit_words, _gloss_vectors(words, graph, trainer), link)
    labels = labels_for(inventory, np.full(len(link.own_words), -1), is_tied=True)
    senses = SenseTable(vocabulary, link.own_offsets, arrays["counts"], vectors, None, labels, link.matcher)
    return Learned(unit_words, senses, _selector(arrays))


def _selector(arrays: Arrays) -> Selector:
    encoder = CorpusEncoder(settings.WINDOW, arrays["features"], arrays["neighbours"])
    return Selector(encoder, arrays["keys"], arrays["biases"], temperature=1.0)


def _gloss_vectors(words: Floats, graph: SynsetGraph, trainer: Trainer) -> Floats:
    """The anchors of the inventory's senses, from SIF-weighted word vectors (Arora et al. 2017)."""
    weights = frequency_weights(trainer.corpus.vocabulary.frequencies, SIF_FREQUENCY)
    unit_words = unit(words - words.mean(axis=0, dtype=np.float32))
    anchors = graph.anchors(unit_words * weights.astype(np.float32)[:, None])
    # Subtract the mean gloss vector: dictionary prose shares a style component.
    count = np.float32(len(anchors) + settings.GLOSS_MEAN_PSEUDO_COUNT)
    return unit(anchors - anchors.sum(axis=0, dtype=np.float32) / count)


def _initial_vectors(warm: Arrays, glosses: Floats, link: Link) -> Arrays:
    """A sense starts as its word or lemma. If the corpus lacks that, it starts as its gloss vector."""
    words = np.concatenate([link.own_words, link.lemma_words])
    inputs, outputs = take_rows(warm["inputs"], words), take_rows(warm["outputs"], words)
    missing = np.flatnonzero(words < 0)
    mean = warm["inputs"].mean(axis=0, dtype=np.float32)
    inputs[missing], outputs[missing] = mean, warm["outputs"].mean(axis=0)
    usual_length = np.median(lengths(warm["inputs"] - mean))
    inputs[missing, : glosses.shape[1]] += usual_length * glosses[missing - len(link.own_words)]
    return {"inputs": inputs, "outputs": outputs}


def _blend(trained: Floats, words: Floats, glosses: Floats, link: Link) -> Floats:
    """Uses drift towards their topics, a lemma mixes its senses, and a gloss is short: so all three count."""
    vectors = unit(trained)
    own, tied = vectors[: len(link.own_words)], vectors[len(link.own_words) :]
    own += settings.LEMMA_SHARE * words[link.own_words]
    tied[link.lemma_words >= 0] += settings.LEMMA_SHARE * words[link.lemma_words[link.lemma_words >= 0]]
    tied += settings.GLOSS_SHARE * glosses
    vectors /= lengths(vectors)[:, None]
    return vectors
