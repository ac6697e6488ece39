"""`linked`: a vector and a key for every sense of an inventory, whether the corpus shows it or not."""

import numpy as np

from polyseme.archive import Arrays
from polyseme.kernels.tables import Floats, lengths, take_rows, unit
from polyseme.lexicon.annotated import AnnotatedText
from polyseme.lexicon.inventory import Inventory
from polyseme.methods.anchors import HALF_WEIGHT_FREQUENCY, SynsetGraph, gloss_features
from polyseme.methods.config import PriorWeight
from polyseme.methods.context_space import ContextSpace, neighbour_table
from polyseme.methods.features import flattening, frequency_weights, transform
from polyseme.methods.linking import Link, labels_for, link_inventory
from polyseme.methods.occurrences import reference_places
from polyseme.methods.recipe import Learned
from polyseme.methods.retraining import RetrainingConfig, retraining_step
from polyseme.methods.self_training import SelfTrainer
from polyseme.methods.slots import count_senses
from polyseme.methods.start_vectors import StartVectors
from polyseme.methods.supervised import Supervisor
from polyseme.methods.word2vec import warm_start
from polyseme.model.selector import Selector, SelectorSettings
from polyseme.model.senses import SenseTable
from polyseme.training.backend import Step
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory
from polyseme.training.passes import epochs_for

_SELECTOR = SelectorSettings(reach=64, decay=0.95, temperature=1.0)
# Tag counts come from one corpus, so no sense is as rare elsewhere as they make it.
_LEAST_PRIOR_SHARE = 0.01
# The parts of a sense's vector, beside 1 for what training on its uses gave.
_LEMMA_SHARE, _MEANING_SHARE = 2.5, 2.5
_WARM_EPOCHS = 5


class LinkedConfig(RetrainingConfig, frozen=True, kw_only=True):
    prior_weight: PriorWeight = 1.0


def train(
    trainer: Trainer,
    config: LinkedConfig,
    start: StartVectors | None,
    inventory: Inventory,
    annotated: list[AnnotatedText] | None = None,
) -> Learned:
    corpus = trainer.corpus
    link = link_inventory(inventory, corpus, _LEAST_PRIOR_SHARE)
    require_memory(
        4 * len(corpus.vocabulary) + 4 * len(link.own_words) + 7 * len(inventory.senses), config.vector_size
    )
    graph = SynsetGraph(inventory, link.glosses, corpus)

    def new_arrays() -> Arrays:
        warm = warm_start(
            trainer, config, config.warm_epochs or epochs_for(corpus.tokens_read, _WARM_EPOCHS), start
        )
        words = warm["inputs"][:, : config.vector_size]
        with trainer.saving_on_interrupt():
            neighbours = neighbour_table(corpus, words, reference_places(corpus))
            space = ContextSpace(_SELECTOR, gloss_features(words, corpus), neighbours)
            meanings = _meanings(words, graph, trainer)
            keys = SelfTrainer(space, inventory, link, graph, meanings).train(trainer, config.prior_weight)
            if annotated:
                Supervisor(trainer, space, inventory, link).sharpen(keys, annotated, config.prior_weight)
            selector = keys.selector(space, link, config.prior_weight)
            counts = count_senses(trainer, selector, link.matcher)
        tables = {
            "features": space.features,
            "neighbours": neighbours,
            "keys": keys.keys,
            "biases": selector.biases,
        }
        return tables | {"counts": counts, "words": warm["inputs"]} | _first_vectors(warm, meanings, link)

    def prepare(arrays: Arrays) -> Step:
        return retraining_step(trainer, config, arrays, _selector(arrays), link.matcher)

    # Uses are only one of a vector's three parts, so with enough text one pass will do.
    arrays = trainer.run_stage(
        "linked", config.epochs or epochs_for(corpus.tokens_read, fewest=1), new_arrays, prepare
    )
    del arrays["outputs"]
    words, trained = (arrays.pop(name)[:, : config.vector_size] for name in ("words", "inputs"))
    mean = words.mean(axis=0)
    matrix = flattening(words, corpus.vocabulary.frequencies)
    for table in (words, trained):
        table -= mean
        transform(table, matrix)
    unit_words = unit(words)
    vectors = _blend(trained, unit_words, _meanings(words, graph, trainer), link)
    labels = labels_for(inventory, np.full(len(link.own_words), -1), is_tied=True)
    senses = SenseTable(
        corpus.vocabulary, link.own_offsets, arrays["counts"], vectors, None, labels, link.matcher
    )
    return Learned(unit_words, senses, _selector(arrays))


def _selector(arrays: Arrays) -> Selector:
    return Selector(_SELECTOR, arrays["features"], arrays["keys"], arrays["biases"], arrays["neighbours"])


def _meanings(words: Floats, graph: SynsetGraph, trainer: Trainer) -> Floats:
    """The anchors of the inventory's senses, in the space of the word vectors."""
    weights = frequency_weights(trainer.corpus.vocabulary.frequencies, HALF_WEIGHT_FREQUENCY)
    anchors = graph.anchors(
        unit(words - words.mean(axis=0, dtype=np.float32)) * weights.astype(np.float32)[:, None]
    )
    # All glosses lean one way, as a genre does. A few glosses cannot tell that from their meanings.
    return unit(anchors - anchors.sum(axis=0, dtype=np.float32) / np.float32(len(anchors) + 100))


def _first_vectors(warm: Arrays, meanings: Floats, link: Link) -> Arrays:
    """A sense starts as its word or lemma. If the corpus lacks that, it starts as its meaning."""
    words = np.concatenate([link.own_words, link.lemma_words])
    inputs, outputs = take_rows(warm["inputs"], words), take_rows(warm["outputs"], words)
    missing = np.flatnonzero(words < 0)
    mean = warm["inputs"].mean(axis=0, dtype=np.float32)
    inputs[missing], outputs[missing] = mean, warm["outputs"].mean(axis=0)
    usual_length = np.median(lengths(warm["inputs"] - mean))
    inputs[missing, : meanings.shape[1]] += usual_length * meanings[missing - len(link.own_words)]
    return {"inputs": inputs, "outputs": outputs}


def _blend(trained: Floats, words: Floats, meanings: Floats, link: Link) -> Floats:
    """Uses drift towards their topics, a lemma mixes its senses, and a gloss is short: so all three count."""
    vectors = unit(trained)
    own, tied = vectors[: len(link.own_words)], vectors[len(link.own_words) :]
    own += _LEMMA_SHARE * words[link.own_words]
    tied[link.lemma_words >= 0] += _LEMMA_SHARE * words[link.lemma_words[link.lemma_words >= 0]]
    tied += _MEANING_SHARE * meanings
    vectors /= lengths(vectors)[:, None]
    return vectors
