"""CNN-VMSSG's default recipe, in which an anchor keeps each sense's cluster tied to its synset.

Its context clustering is `assign` in kernels/cpu/steps/mssg.py, which MSSG shares.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from polyseme.encoders.corpus.encoder import CorpusEncoder
from polyseme.kernels.tables import Floats, lengths, new_table, unit, unpadded
from polyseme.lexicon.inventory import Inventory
from polyseme.methods.config import Epochs, PriorWeight
from polyseme.methods.linking.anchors import SynsetGraph, gloss_features
from polyseme.methods.linking.link import Link, labels_for, link_inventory
from polyseme.methods.mssg import recipe as mssg
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.slots import count_senses
from polyseme.methods.shared.start_vectors import StartVectors
from polyseme.methods.vmssg import settings
from polyseme.methods.vmssg.composers import Composer, Materials, compose, into_word_space, require_composer
from polyseme.methods.vmssg.merging import TiedSenses, merge_senses
from polyseme.methods.word2vec.recipe import warm_start
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.selector import Selector
from polyseme.support.archive import Arrays
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory


class VmssgConfig(mssg.ClusteringConfig, frozen=True, kw_only=True):
    composer: Composer = "cnn"
    gloss_epochs: Epochs = 8
    prior_weight: PriorWeight = 1.0
    unseen_weight: Annotated[float, Meta(ge=1e-6, le=1)] = 0.5
    merge_above: mssg.Cosine | None = None

    def __post_init__(self) -> None:
        require_composer(self.composer)


def train(trainer: Trainer, config: VmssgConfig, start: StartVectors | None, inventory: Inventory) -> Learned:
    vocabulary, link = trainer.corpus.vocabulary, link_inventory(inventory, trainer.corpus)
    rows = 3 * len(vocabulary) + 5 * len(inventory.senses) + 3 * len(link.own_words)
    require_memory(rows, config.vector_size)
    arrays = trainer.stage_arrays("vmssg", lambda: _start(trainer, config, start, inventory, link))
    stage = mssg.Stage(link.matcher, settings.WINDOW, settings.TEMPERATURE, settings.ANCHORING)
    mssg.run_stage(trainer, config, stage, arrays)

    labels = labels_for(inventory, np.full(len(link.own_words), -1), is_tied=True)
    trained = arrays["senses"], arrays["centroids"], arrays["masses"]
    senses = TiedSenses(labels, link.matcher, link.priors, *trained)
    if config.merge_above is not None:
        senses = merge_senses(senses, config.merge_above)
    encoder = CorpusEncoder(settings.WINDOW, arrays["features"])
    selector = Selector(encoder, senses.centroids, _biases(senses.priors, config), settings.TEMPERATURE)
    counts = count_senses(trainer, selector, senses.matcher)
    is_unseen = counts[senses.matcher.senses] == 0
    selector.biases[is_unseen] += _biases(np.full(1, config.unseen_weight, np.float32), config)

    words = unpadded(arrays.pop("words"), config.vector_size)
    vectors = unpadded(senses.vectors, config.vector_size)
    mean = words.mean(axis=0)
    words -= mean
    vectors -= mean
    table = SenseTable(vocabulary, link.own_offsets, counts, vectors, None, senses.labels, senses.matcher)
    return Learned(words, table, selector)


def _start(
    trainer: Trainer, config: VmssgConfig, start: StartVectors | None, inventory: Inventory, link: Link
) -> Arrays:
    """Stages 1 and 2. A sense starts from its lemma and its gloss, and its cluster from its anchor."""
    corpus, size, own = trainer.corpus, config.vector_size, len(link.own_words)
    warm = warm_start(trainer, config, config.warm_epochs, start)
    words = warm["inputs"][:, :size]
    mean = words.mean(axis=0, dtype=np.float32)
    materials = Materials(inventory, link, words - mean)
    composed = compose(trainer, config.composer, materials, config.gloss_epochs)
    if config.composer == "cnn":
        composed = into_word_space(composed, materials)
    senses = new_table(own + len(composed), size)
    senses[:own, :size], senses[own:, :size] = words[link.own_words], _add_lemma_vectors(composed, materials)
    senses[own:, :size] += mean

    features = gloss_features(words, corpus)
    anchors, centroids = (new_table(len(senses), features.shape[1]) for _ in range(2))
    if config.composer == "random":
        random = np.random.default_rng(trainer.seed_for("anchors"))
        anchors[own:] = unit(random.standard_normal(anchors[own:].shape, np.float32))
    else:
        anchors[own:] = SynsetGraph(inventory, link.glosses, corpus).anchors(features)
    centroids[:] = anchors
    return {
        "senses": senses,
        "words": warm["inputs"],
        "outputs": warm["outputs"],
        "features": features,
        "anchors": anchors,
        "centroids": centroids,
        "masses": np.full(len(senses), settings.ANCHOR_MASS),
        "biases": _biases(link.priors, config),
    }


def _add_lemma_vectors(composed: Floats, materials: Materials) -> Floats:
    """Each gloss's vector added to its lemma's, or alone at a usual length if the corpus lacks the lemma."""
    lemmas, word_lengths = materials.link.lemma_words, lengths(materials.word_vectors)
    is_known = lemmas >= 0
    scales = np.where(is_known, settings.GLOSS_SHARE * word_lengths[lemmas], np.median(word_lengths))
    composed *= (scales / lengths(composed))[:, None]
    composed[is_known] += materials.word_vectors[lemmas[is_known]]
    return composed


def _biases(priors: Floats, config: VmssgConfig) -> Floats:
    return np.asarray(np.log(priors) * np.float32(config.prior_weight * settings.TEMPERATURE))
