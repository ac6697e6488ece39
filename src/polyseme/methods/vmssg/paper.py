"""CNN-VMSSG as published. Its clusters start at random, so a sense need not stay with its first synset.

Its context clustering is `assign` in kernels/cpu/steps/mssg.py, which MSSG shares.
"""

import dataclasses

import numpy as np

from polyseme.errors import OptionError
from polyseme.kernels.tables import Floats, lengths, new_table, random_table, unit
from polyseme.lexicon.inventory import Inventory
from polyseme.methods.config import Epochs
from polyseme.methods.linking.link import labels_for, link_inventory
from polyseme.methods.mssg import paper as mssg_paper
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.start_vectors import StartVectors
from polyseme.methods.vmssg import settings
from polyseme.methods.vmssg.composers import Composer, Materials, compose, require_composer
from polyseme.methods.word2vec.recipe import CbowConfig, cbow
from polyseme.support.archive import Arrays
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory


class PaperConfig(mssg_paper.PublishedConfig, frozen=True, kw_only=True):
    composer: Composer = "cnn"
    gloss_epochs: Epochs = 8
    warm_epochs: Epochs | None = None

    def __post_init__(self) -> None:
        require_composer(self.composer)
        if self.composer == "cnn" and self.vector_size != settings.CNN_FEATURES:
            raise OptionError(
                f"the paper preset takes the CNN's {settings.CNN_FEATURES} features as vectors; "
                f"use vectors of size {settings.CNN_FEATURES}, another --composer, or the default preset"
            )


def train(trainer: Trainer, config: PaperConfig, start: StartVectors | None, inventory: Inventory) -> Learned:
    corpus, size = trainer.corpus, config.vector_size
    link = link_inventory(inventory, corpus)
    # A word has a sense for each of its synsets, in every part of speech, or else one.
    listed = np.argsort(link.lemma_words, stable=True)[np.count_nonzero(link.lemma_words < 0) :]
    synset_counts = np.bincount(link.lemma_words[listed], minlength=len(corpus.vocabulary))
    sizes = np.maximum(synset_counts, 1)
    is_listed, offsets = np.repeat(synset_counts > 0, sizes), np.cumulative_sum(sizes, include_initial=True)
    require_memory(4 * offsets[-1] + 4 * len(sizes) + len(inventory.senses), size)

    def new_arrays() -> Arrays:
        outputs = _global_vectors(trainer, config, start)
        materials = Materials(inventory, link, outputs[:-1, :size])
        senses = new_table(offsets[-1], size)
        glosses = compose(trainer, config.composer, materials, config.gloss_epochs)[listed]
        # AdaGrad's steps have a fixed size, so a start that is far too long would stay, or saturate the loss.
        scale = _word_scale(outputs[:-1] if start is None else start.vectors[start.words.argsort()])
        outputs *= scale
        senses[is_listed, :size] = unit(glosses) if config.composer == "cnn" else scale * glosses
        senses[~is_listed] = outputs[:-1][synset_counts == 0]
        # Algorithm 1, line 2: the centroids start at random.
        centroids = random_table(len(senses), size, 1, trainer.seed_for("centroids"))
        masses = lengths(centroids)
        centroids /= masses[:, None]
        clusters = {"centroids": centroids, "masses": masses.astype(float), "biases": np.zeros_like(masses)}
        return clusters | mssg_paper.untrained(senses, outputs)

    arrays = trainer.stage_arrays("vmssg", new_arrays)
    learned, origins = mssg_paper.run_stage(trainer, config, offsets, arrays, keeps_unused=True)
    synsets = np.full(offsets[-1], -1)
    synsets[is_listed] = [inventory.senses[number].synset for number in listed.tolist()]
    labels = labels_for(inventory, synsets[origins], is_tied=False)
    return learned._replace(senses=dataclasses.replace(learned.senses, labels=labels))


def _word_scale(vectors: Floats) -> float:
    """Gives the commoner words the length that MSSG's own vectors reach."""
    usual = float(np.median(lengths(vectors[: settings.PAPER_WORDS_MEASURED])))
    return settings.PAPER_WORD_LENGTH / max(usual, 1e-6)


def _global_vectors(trainer: Trainer, config: PaperConfig, start: StartVectors | None) -> Floats:
    """Stage 1: the given vectors, or else CBOW's. The last row is spare."""
    size = config.vector_size
    vectors = mssg_paper.small_table(len(trainer.corpus.vocabulary) + 1, size, trainer.seed_for("words"))
    if start is not None:
        vectors[start.words, :size] = start.vectors
    else:
        cbow_config = CbowConfig(vector_size=size, window=config.window, epochs=config.warm_epochs)
        vectors[:-1, :size] = cbow(trainer, cbow_config, None).word_vectors
    return vectors
