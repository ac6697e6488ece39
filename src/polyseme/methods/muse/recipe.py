"""MUSE (Lee and Chen 2017): a linear selector picks senses, and is rewarded when they fit their collocates.

This is the default recipe. The published one, in `muse_paper`, does not separate senses on modest corpora.
"""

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
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.centroids import context_centroids
from polyseme.methods.shared.slots import Slots, centre_and_shrink, frequent_words
from polyseme.methods.shared.start_vectors import StartVectors
from polyseme.methods.word2vec.recipe import warm_start
from polyseme.model.tagging.selector import Selector
from polyseme.support.archive import Arrays
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory

type SelectorRate = Annotated[float, Meta(ge=0, le=1_000)]

_RULES = {
    "policy": reinforcement.POLICY,
    "greedy": reinforcement.GREEDY,
    "epsilon-greedy": reinforcement.EPSILON_GREEDY,
    "boltzmann": reinforcement.BOLTZMANN,
}
_EPSILON = 0.05
_WINDOW = ContextWindow(reach=64, decay=0.95)
_TEMPERATURE = 0.1
_PRIOR_WEIGHT = 0.03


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

    arrays = trainer.resume("muse") or trainer.begin("muse", _start(trainer, config, frequent, start))
    sizes = np.diff(arrays["offsets"])
    objective = new_objective(config.window, config.negative, config.sample, vocabulary.counts, sizes)
    step = trainer.backend.muse(assemble(arrays, _WINDOW, _TEMPERATURE, config), objective, config.alpha)
    trainer.run_stage(arrays, step, config.epochs, trained=("U", "V", "Q"))
    del step  # It holds the tables that `settle` replaces one by one.
    learned = into_slots(arrays, _WINDOW, _TEMPERATURE).settle(trainer, config.vector_size)
    centre_and_shrink(learned)
    return learned


def _start(trainer: Trainer, config: MuseConfig, frequent: int, start: StartVectors | None) -> Arrays:
    """U and V copy each word's skip-gram vectors, P is fixed features of them, and Q clusters contexts."""
    warm = warm_start(trainer, config, config.warm_epochs, start)
    features = context_features(
        warm["inputs"][:, : config.vector_size], trainer.corpus.vocabulary.frequencies
    )
    if config.selector_start == "clusters":
        keys, shares = context_centroids(trainer, _WINDOW.pooling(features), frequent, config.max_senses)
    else:
        keys = np.zeros((frequent, config.max_senses, features.shape[1]), np.float32)
        shares = np.ones(keys.shape[:2], np.float32)
    sizes = np.ones(len(warm["inputs"]), np.int64)
    sizes[:frequent] = np.count_nonzero(shares, axis=1)
    words = np.repeat(np.arange(len(sizes)), sizes)
    return {
        "offsets": np.cumulative_sum(sizes, include_initial=True),
        "senses": np.arange(len(words)),
        "P": features,
        "Q": take_rows(keys.reshape(-1, features.shape[1]), np.flatnonzero(shares)),
        "biases": _PRIOR_WEIGHT * np.log(shares[shares > 0]),
        "U": take_rows(warm.pop("inputs"), words),
        "V": take_rows(warm.pop("outputs"), words),
    }


def assemble(arrays: Arrays, window: ContextWindow, temperature: float, config: SelectingConfig) -> Muse:
    """The paper's four matrices, as the kernels take them."""
    return Muse(
        Embeddings(arrays["U"], arrays["V"]),
        window.pooling(arrays["P"]),
        Candidates(arrays["offsets"], arrays["senses"], arrays["Q"], arrays["biases"], temperature),
        reinforcement.Learner(_RULES[config.learning], _EPSILON, config.selector_alpha),
    )


def into_slots(arrays: Arrays, window: ContextWindow, temperature: float) -> Slots:
    """Empties `arrays`, so that each table's memory is free as soon as it is replaced."""
    selector = Selector(
        CorpusEncoder(window, arrays.pop("P")), arrays.pop("Q"), arrays.pop("biases"), temperature
    )
    return Slots(arrays.pop("offsets"), arrays.pop("U"), arrays.pop("V"), selector)
