"""The paper's three ways to initialise a sense from its gloss: the CNN, averaging, and a random vector."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy import sparse

from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.lexicon.inventory import Inventory
from polyseme.methods.linking.link import Link
from polyseme.methods.vmssg import settings
from polyseme.support.extras import require_extra
from polyseme.training.loop import Trainer
lazy from polyseme.methods.vmssg import gloss_cnn

type Composer = Literal["cnn", "average", "random"]

_PAIRS_AT_ONCE = 1 << 15


class Materials(NamedTuple):
    """What a composer reads."""

    inventory: Inventory
    link: Link
    word_vectors: Floats

    @property
    def synsets(self) -> Indices:
        """The synset of each of the inventory's senses."""
        return np.array([sense.synset for sense in self.inventory.senses])


def require_composer(composer: Composer) -> None:
    if composer == "cnn":
        require_extra("torch", "torch", ", or use --composer average")


def compose(trainer: Trainer, composer: Composer, materials: Materials, gloss_epochs: int) -> Floats:
    """A vector for each of the inventory's senses. The CNN's are its own features, not word vectors."""
    if composer == "average":
        return _average(materials)
    seed = trainer.seed_for("composer")
    if composer == "random":
        shape = len(materials.inventory.senses), materials.word_vectors.shape[1]
        return np.random.default_rng(seed).standard_normal(shape, np.float32) / np.float32(shape[1])

    glosses, vectors = materials.link.glosses, materials.word_vectors
    schedule = gloss_cnn.Schedule(gloss_epochs, trainer.workers, seed, trainer.backend.device)
    with trainer.saving_on_interrupt():
        features, report = gloss_cnn.compose(glosses, vectors, schedule, trainer.progress)
    trainer.reports = [*trainer.reports, report]
    return features[materials.synsets]


def _average(materials: Materials) -> Floats:
    """Equation 9: the gloss's content words, other than the lemma, whose cosine with the lemma is above 0."""
    vectors, link = materials.word_vectors, materials.link
    by_synset = link.glosses.counts(len(vectors))
    counts = by_synset[materials.synsets].tocoo()
    senses, words, lemmas = counts.row, counts.col, link.lemma_words[counts.row]
    agrees = np.zeros(len(words), bool)
    for start in range(0, len(words), _PAIRS_AT_ONCE):
        block = slice(start, start + _PAIRS_AT_ONCE)
        agrees[block] = np.einsum("ij,ij->i", vectors[words[block]], vectors[lemmas[block]]) > 0
    counted = (words != lemmas) & (agrees | (lemmas < 0)) & ~_is_function_word(by_synset, link)[words]
    senses, words = senses[counted], words[counted]
    shares = (1 / np.bincount(senses)[senses]).astype(np.float32)
    return np.asarray(sparse.csr_array((shares, (senses, words)), counts.shape) @ vectors)


def _is_function_word(counts: sparse.csr_array, link: Link) -> NDArray[np.bool_]:
    """With no tagger to ask, they are the words that many glosses use and the inventory leaves out."""
    min_glosses = max(settings.STOP_WORD_SHARE * counts.shape[0], settings.STOP_WORD_GLOSSES)
    return np.asarray((counts.sign().sum(axis=0) > min_glosses) & (np.diff(link.own_offsets) > 0))


def into_word_space(features: Floats, materials: Materials) -> Floats:
    """Ridge regression from a sense's features to its lemma's vector, fitted on lemmas with one sense.

    Max-pooled ReLU features are non-negative and arbitrarily ordered, so they are not in word-vector space.
    """
    lemmas = materials.link.lemma_words
    known = np.flatnonzero(lemmas >= 0)
    is_only_sense = np.bincount(lemmas[known])[lemmas[known]] == 1
    weights = np.where(is_only_sense, 1, settings.POLYSEMOUS_WEIGHT).astype(np.float32)[:, None]
    centred = features - features.mean(axis=0)
    inputs = centred[known]
    covariance = ((inputs * weights).T @ inputs).astype(float)
    covariance += np.eye(len(covariance)) * (settings.RIDGE * covariance.diagonal().mean() + 1e-9)
    targets = unit(materials.word_vectors[lemmas[known]])
    targets -= (targets * weights).sum(axis=0) / max(weights.sum(), 1e-9)
    coefficients = np.linalg.solve(covariance, (inputs * weights).T @ targets)
    return np.asarray(centred @ coefficients.astype(np.float32))
