"""MUSE's default recipe. It starts from k-means, as the published one separates no senses on modest text."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.encoders.corpus.features import context_features
from polyseme.kernels.cpu.scoring import Candidates
from polyseme.kernels.cpu.steps import muse_selector as reinforcement
from polyseme.kernels.cpu.steps.muse import Muse
from polyseme.kernels.cpu.steps.skipgram import Embeddings, new_objective
from polyseme.kernels.tables import take_rows
from polyseme.methods.config import Config, Epochs, Negative, Rate, SenseCount, SplitCount
from polyseme.methods.muse import settings
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.centroids import context_centroids
from polyseme.methods.shared.slots import Slots, centre_and_shrink, frequent_words
from polyseme.methods.shared.start_vectors import StartVectors
from polyseme.methods.word2vec.recipe import warm_start
from polyseme.model.tagging.selector import Selector
from polyseme.support.archive import Arrays
from polyseme.support.ragged import owners
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory

type SelectorRate = Annotated[float, Meta(ge=0, le=1_000)]

_RULES = {
    "policy": reinforcement.POLICY,
    "greedy": reinforcement.GREEDY,
    "epsilon-greedy": reinforcement.EPSILON_GREEDY,
    "boltzmann": reinforcement.BOLTZMANN,
}


class SelectingConfig(Config, frozen=True, kw_only=True):
    """The options of both presets."""

    negative: Negative = 25
    max_senses: SenseCount = 4
    learning: Literal["policy", "greedy", "epsilon-greedy", "boltzmann"] = "boltzmann"
    selector_alpha: SelectorRate = 0.1


class MuseConfig(SelectingConfig, frozen=True, kw_only=True):
    alpha: Rate = 0.01
    selector_start: Literal["clusters", "zero"] = "clusters"
    split_count: SplitCount = 100
    warm_epochs: Epochs | None = None


def train(trainer: Trainer, config: MuseConfig, start: StartVectors | None) -> Learned:
    vocabulary = trainer.corpus.vocabulary
    frequent = frequent_words(vocabulary, config.split_count)
    require_memory(4 * (len(vocabulary) + frequent * (config.max_senses - 1)), config.vector_size)

    arrays = trainer.stage_arrays("muse", lambda: _start(trainer, config, frequent, start))
    sizes = np.diff(arrays["offsets"])
    objective = new_objective(config.window, config.negative, config.sample, vocabulary.counts, sizes)
    muse = assemble(arrays, settings.WINDOW, settings.TEMPERATURE, config)
    step = trainer.backend.muse(muse, objective, config.alpha)
    trainer.run_stage(arrays, step, config.epochs, trained=("U", "V", "Q"))
    del muse, step  # They hold the tables that `settle` replaces one by one.
    learned = into_slots(arrays, settings.WINDOW, settings.TEMPERATURE).settle(trainer, config.vector_size)
    centre_and_shrink(learned)
    return learned


def _start(trainer: Trainer, config: MuseConfig, frequent: int, start: StartVectors | None) -> Arrays:
    """U and V copy skip-gram's vectors. P is those, PCA-whitened and SIF-weighted. Q starts from k-means."""
    vocabulary, warm = trainer.corpus.vocabulary, warm_start(trainer, config, config.warm_epochs, start)
    features = context_features(warm["inputs"][:, : config.vector_size], vocabulary.frequencies)
    pooling = settings.WINDOW.pooling(features)
    if config.selector_start == "clusters":
        keys, shares = context_centroids(trainer, pooling, frequent, config.max_senses)
    else:
        keys = np.zeros((frequent, config.max_senses, features.shape[1]), np.float32)
        shares = np.ones(keys.shape[:2], np.float32)
    sizes = np.ones(len(warm["inputs"]), np.int64)
    sizes[:frequent] = np.count_nonzero(shares, axis=1)
    offsets = np.cumulative_sum(sizes, include_initial=True)
    words = owners(offsets)
    return {
        "offsets": offsets,
        "senses": np.arange(len(words)),
        "P": features,
        "Q": take_rows(keys.reshape(-1, features.shape[1]), np.flatnonzero(shares)),
        "biases": settings.PRIOR_WEIGHT * np.log(shares[shares > 0]),
        "U": take_rows(warm.pop("inputs"), words),
        "V": take_rows(warm.pop("outputs"), words),
    }


def assemble(arrays: Arrays, window: ContextWindow, temperature: float, config: SelectingConfig) -> Muse:
    """The paper's four matrices, as the kernels take them."""
    return Muse(
        Embeddings(arrays["U"], arrays["V"]),
        window.pooling(arrays["P"]),
        Candidates(arrays["offsets"], arrays["senses"], arrays["Q"], arrays["biases"], temperature),
        reinforcement.Learner(_RULES[config.learning], settings.EPSILON, config.selector_alpha),
    )


def into_slots(arrays: Arrays, window: ContextWindow, temperature: float) -> Slots:
    """Empties `arrays`, so that each table's memory is free as soon as it is replaced."""
    encoder = CorpusEncoder(window, arrays.pop("P"))
    selector = Selector(encoder, arrays.pop("Q"), arrays.pop("biases"), temperature)
    return Slots(arrays.pop("offsets"), arrays.pop("U"), arrays.pop("V"), selector)
