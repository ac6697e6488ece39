"""MUSE (Lee and Chen 2017): a linear selector picks senses, and is rewarded when they predict their collocates.

This is the default recipe. `muse_paper` is the published one, which does not separate senses on modest corpora.
"""

from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta

from polyseme.kernels.cpu import reinforcement
from polyseme.kernels.cpu.contexts import Channel
from polyseme.kernels.cpu.muse import Muse, new_batch, train_muse
from polyseme.kernels.cpu.sampling import new_sampler
from polyseme.kernels.cpu.selection import Keys
from polyseme.kernels.cpu.skipgram import TOKENS_PER_TILE, Embeddings, Objective, new_scratch, window_columns
from polyseme.kernels.tables import Indices, Tokens, new_table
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

SelectorRate = Annotated[float, Meta(ge=0, le=1_000)]

_RULES = {
    "policy": reinforcement.POLICY,
    "greedy": reinforcement.GREEDY,
    "epsilon-greedy": reinforcement.EPSILON_GREEDY,
    "boltzmann": reinforcement.BOLTZMANN,
}
_EPSILON = 0.05
_SELECTOR = SelectorSettings(reach=64, decay=0.94, temperature=0.1)
_WARM_ALPHA = 0.025
_BATCH_TOKENS = 256
_SAME_SENSE_COSINE = 0.9


class SelectingConfig(Config, frozen=True, kw_only=True):
    """The options of both presets."""

    negative: Negative = 25
    max_senses: Annotated[int, Meta(ge=2, le=64)] = 3
    learning: Literal["policy", "greedy", "epsilon-greedy", "boltzmann"] = "boltzmann"
    selector_alpha: SelectorRate = 0.1


class MuseConfig(SelectingConfig, frozen=True, kw_only=True):
    alpha: Rate = 0.01
    selector_start: Literal["clusters", "zero"] = "clusters"
    split_count: Annotated[int, Meta(ge=1)] = 100
    warm_epochs: Epochs | None = None


def train(trainer: Trainer, config: MuseConfig, start: StartVectors | None) -> Learned:
    vocabulary = trainer.corpus.vocabulary
    sizes = np.where(vocabulary.counts >= config.split_count, config.max_senses, 1)
    sizes = np.minimum.accumulate(sizes)  # Counts fall, except where counting had to forget rare words.
    ambiguous = int(np.count_nonzero(sizes > 1))
    offsets = np.cumulative_sum(sizes, include_initial=True)
    require_memory(4 * int(offsets[-1]), config.vector_size)
    objective = Objective(config.window, config.negative, new_sampler(vocabulary.frequencies, config.sample, sizes))

    def prepare(arrays: Arrays) -> Step:
        def step(tokens: Tokens, seed: int, remaining: float) -> None:
            muse = assemble(arrays, offsets, _SELECTOR, config.learning, config.selector_alpha * remaining)
            scratch = new_scratch(seed, len(tokens), TOKENS_PER_TILE, window_columns(objective), config.vector_size)
            batch = new_batch(_BATCH_TOKENS, muse, config.max_senses)
            train_muse(tokens, muse, objective, scratch, batch, config.alpha * remaining)

        return step

    arrays = trainer.run_stage("muse", config.epochs, lambda: _warm_start(trainer, config, sizes, start), prepare)
    slots = into_slots(arrays, offsets, _SELECTOR)
    if ambiguous:
        slots.merge_alike(slots.count(trainer, "merging senses"), ambiguous, _SAME_SENSE_COSINE)
    return slots.settle(trainer, config.vector_size)


def _warm_start(trainer: Trainer, config: MuseConfig, sizes: Indices, start: StartVectors | None) -> Arrays:
    """U and V copy each word's skip-gram vectors, P is fixed features of them, and Q clusters contexts."""
    warm_config = msgspec.structs.replace(config, alpha=_WARM_ALPHA, epochs=config.warm_epochs)
    warm = skipgram_stage(trainer, warm_config, start)
    features = context_features(warm["inputs"][:, : config.vector_size], trainer.corpus.vocabulary.frequencies)
    ambiguous = int(np.count_nonzero(sizes > 1))
    if config.selector_start == "clusters":
        channel = Channel(features, _SELECTOR.reach, _SELECTOR.decay)
        keys = context_centroids(trainer, channel, ambiguous, config.max_senses)
    else:
        keys = new_table(ambiguous * config.max_senses, features.shape[1])
    arrays = {"P": features, "Q": keys}
    words = np.repeat(np.arange(len(sizes)), sizes)
    for name, table in (("U", "inputs"), ("V", "outputs")):
        # Any mode but the default lets take() write straight into the new table.
        arrays[name] = warm.pop(table).take(words, 0, new_table(len(words), config.vector_size), "clip")
    return arrays


def assemble(arrays: Arrays, offsets: Indices, settings: SelectorSettings, learning: str, rate: float) -> Muse:
    """The paper's four matrices, as the kernels take them."""
    return Muse(
        Embeddings(arrays["U"], arrays["V"]),
        Channel(arrays["P"], settings.reach, settings.decay),
        Keys(offsets, arrays["Q"], np.zeros(len(arrays["Q"]), np.float32), settings.temperature),
        reinforcement.Learner(_RULES[learning], _EPSILON, rate),
    )


def into_slots(arrays: Arrays, offsets: Indices, settings: SelectorSettings) -> Slots:
    """Empties `arrays`, so that each table's memory is free as soon as it is replaced."""
    biases = np.zeros(len(arrays["Q"]), np.float32)
    selector = Selector(settings, arrays.pop("P"), arrays.pop("Q"), biases)
    return Slots(offsets, arrays.pop("U"), arrays.pop("V"), selector)
