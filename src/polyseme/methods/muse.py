"""MUSE (Lee and Chen 2017): a linear selector picks senses, and is rewarded when they fit their collocates.

This is the default recipe. The published one, in `muse_paper`, does not separate senses on modest corpora.
"""

from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta

from polyseme.kernels.cpu import reinforcement
from polyseme.kernels.cpu.contexts import Channel
from polyseme.kernels.cpu.muse import Muse, new_batch, train_muse
from polyseme.kernels.cpu.selection import Keys
from polyseme.kernels.cpu.skipgram import (
    TOKENS_PER_TILE,
    Embeddings,
    new_objective,
    new_scratch,
    window_columns,
)
from polyseme.kernels.tables import Tokens, lengths, take_rows
from polyseme.methods.centroids import context_centroids
from polyseme.methods.config import Config, Epochs, Negative, Rate
from polyseme.methods.features import context_features
from polyseme.methods.recipe import Learned
from polyseme.methods.slots import Slots
from polyseme.methods.start_vectors import StartVectors
from polyseme.methods.word2vec import skipgram_stage
from polyseme.model.archive import Arrays
from polyseme.model.selector import Selector, SelectorSettings
from polyseme.training.loop import Step, Trainer
from polyseme.training.memory import require_memory

SenseCount = Annotated[int, Meta(ge=1, le=64)]
SelectorRate = Annotated[float, Meta(ge=0, le=1_000)]

_RULES = {
    "policy": reinforcement.POLICY,
    "greedy": reinforcement.GREEDY,
    "epsilon-greedy": reinforcement.EPSILON_GREEDY,
    "boltzmann": reinforcement.BOLTZMANN,
}
_EPSILON = 0.05
_SELECTOR = SelectorSettings(reach=64, decay=0.95, temperature=0.1)
_WARM_ALPHA = 0.025
_BATCH_TOKENS = 256
_PRIOR_WEIGHT = 0.03
_DRIFT_PER_LENGTH = 0.3
_MOST_SHRINKAGE = 0.75


class SelectingConfig(Config, frozen=True, kw_only=True):
    """The options of both presets."""

    negative: Negative = 25
    max_senses: SenseCount = 4
    learning: Literal["policy", "greedy", "epsilon-greedy", "boltzmann"] = "boltzmann"
    selector_alpha: SelectorRate = 0.1


class MuseConfig(SelectingConfig, frozen=True, kw_only=True):
    alpha: Rate = 0.01
    selector_start: Literal["clusters", "zero"] = "clusters"
    split_count: Annotated[int, Meta(ge=1)] = 100
    warm_epochs: Epochs | None = None


def train(trainer: Trainer, config: MuseConfig, start: StartVectors | None) -> Learned:
    vocabulary = trainer.corpus.vocabulary
    frequent = int(np.count_nonzero(np.minimum.accumulate(vocabulary.counts) >= config.split_count))
    require_memory(4 * (len(vocabulary) + frequent * (config.max_senses - 1)), config.vector_size)

    def prepare(arrays: Arrays) -> Step:
        sizes = np.diff(arrays["offsets"])
        objective = new_objective(config.window, config.negative, config.sample, vocabulary.counts, sizes)

        def step(tokens: Tokens, seed: int, remaining: float) -> None:
            muse = assemble(arrays, _SELECTOR, config.learning, config.selector_alpha * remaining)
            scratch = new_scratch(
                seed, len(tokens), TOKENS_PER_TILE, window_columns(objective), config.vector_size
            )
            batch = new_batch(_BATCH_TOKENS, muse, config.max_senses)
            train_muse(tokens, muse, objective, scratch, batch, config.alpha * remaining)

        return step

    arrays = trainer.run_stage(
        "muse", config.epochs, lambda: _warm_start(trainer, config, frequent, start), prepare
    )
    learned = into_slots(arrays, _SELECTOR).settle(trainer, config.vector_size)
    _centre_and_shrink(learned)
    return learned


def _warm_start(trainer: Trainer, config: MuseConfig, frequent: int, start: StartVectors | None) -> Arrays:
    """U and V copy each word's skip-gram vectors, P is fixed features of them, and Q clusters contexts."""
    warm_config = msgspec.structs.replace(config, alpha=_WARM_ALPHA, epochs=config.warm_epochs)
    warm = skipgram_stage(trainer, warm_config, start)
    features = context_features(
        warm["inputs"][:, : config.vector_size], trainer.corpus.vocabulary.frequencies
    )
    if config.selector_start == "clusters":
        channel = Channel(features, _SELECTOR.reach, _SELECTOR.decay)
        keys, shares = context_centroids(trainer, channel, frequent, config.max_senses)
    else:
        keys = np.zeros((frequent, config.max_senses, features.shape[1]), np.float32)
        shares = np.ones(keys.shape[:2], np.float32)
    sizes = np.ones(len(warm["inputs"]), np.int64)
    sizes[:frequent] = np.count_nonzero(shares, axis=1)
    words = np.repeat(np.arange(len(sizes)), sizes)
    return {
        "offsets": np.cumulative_sum(sizes, include_initial=True),
        "P": features,
        "Q": take_rows(keys.reshape(-1, features.shape[1]), np.flatnonzero(shares)),
        "biases": _PRIOR_WEIGHT * np.log(shares[shares > 0]),
        "U": take_rows(warm.pop("inputs"), words),
        "V": take_rows(warm.pop("outputs"), words),
    }


def _centre_and_shrink(learned: Learned) -> None:
    """Takes out the direction that all vectors share, and draws barely different senses to their word.

    Every sense drifts towards the topics that it was chosen in, which blurs similarity between words.
    Shrinking in the manner of James and Stein removes most of a small offset and little of a large one.
    """
    words, senses = learned.word_vectors, learned.senses.vectors
    mean = words.mean(axis=0)
    words -= mean
    senses -= mean
    sizes = np.diff(learned.senses.offsets)
    if sizes.max() == 1:
        return
    drift = _DRIFT_PER_LENGTH * np.median(lengths(words)[sizes > 1])
    for word in np.flatnonzero(sizes > 1):
        own = senses[learned.senses.offsets[word] :][: sizes[word]]
        offsets = own - words[word]
        own -= offsets * np.minimum((drift / lengths(offsets)) ** 2, _MOST_SHRINKAGE)[:, None]


def assemble(arrays: Arrays, settings: SelectorSettings, learning: str, rate: float) -> Muse:
    """The paper's four matrices, as the kernels take them."""
    return Muse(
        Embeddings(arrays["U"], arrays["V"]),
        Channel(arrays["P"], settings.reach, settings.decay),
        Keys(arrays["offsets"], arrays["Q"], arrays["biases"], settings.temperature),
        reinforcement.Learner(_RULES[learning], _EPSILON, rate),
    )


def into_slots(arrays: Arrays, settings: SelectorSettings) -> Slots:
    """Empties `arrays`, so that each table's memory is free as soon as it is replaced."""
    selector = Selector(settings, arrays.pop("P"), arrays.pop("Q"), arrays.pop("biases"))
    return Slots(arrays.pop("offsets"), arrays.pop("U"), arrays.pop("V"), selector)
