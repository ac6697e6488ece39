"""MSSG and NP-MSSG with their authors' settings: a random start, one pass, and contexts of global vectors."""

from collections.abc import Callable

import numpy as np

from polyseme.archive import Arrays
from polyseme.kernels.tables import Indices, random_table, unpadded
from polyseme.methods import mssg
from polyseme.methods.config import Config, Epochs, MinCount, Negative, Rate, Sample, SenseCount
from polyseme.methods.recipe import Learned
from polyseme.methods.slots import Slots
from polyseme.methods.start_vectors import StartVectors
from polyseme.model.matcher import Matcher
from polyseme.model.selector import SelectorSettings
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory

_WORDS_WITH_SENSES = 30_000
# Above any cosine, so that a word's first contexts open all its clusters.
_ALWAYS = 2.0


class PublishedConfig(Config, frozen=True, kw_only=True):
    negative: Negative = 1
    min_count: MinCount = 20
    sample: Sample = 1e-3
    alpha: Rate = 0.025
    epochs: Epochs | None = 1


class MssgConfig(PublishedConfig, frozen=True, kw_only=True):
    max_senses: SenseCount = 3


class NpMssgConfig(MssgConfig, frozen=True, kw_only=True):
    max_senses: SenseCount = 5
    new_sense_below: mssg.Cosine = -0.5


def train(trainer: Trainer, config: MssgConfig, start: StartVectors | None) -> Learned:
    words, size = len(trainer.corpus.vocabulary), config.vector_size
    offsets = mssg.even_offsets(words, _WORDS_WITH_SENSES, config.max_senses)
    require_memory(4 * offsets[-1] + 2 * words, size)

    def new_arrays() -> Arrays:
        senses = random_table(offsets[-1], size, 1 / size, trainer.seed_for("senses"))
        outputs = random_table(words + 1, size, 1 / size, trainer.seed_for("outputs"))
        if start is not None:
            outputs[start.words, :size] = start.vectors
        threshold = config.new_sense_below if isinstance(config, NpMssgConfig) else _ALWAYS
        return mssg.unopened(offsets[-1], size, threshold) | {"senses": senses, "outputs": outputs}

    slots = run_stage(trainer, config, "mssg", offsets, new_arrays)
    return with_global_vectors(slots.settle(trainer, size), slots)


def run_stage(
    trainer: Trainer, config: Config, name: str, offsets: Indices, start: Callable[[], Arrays]
) -> Slots:
    """The outputs are the global vectors, with a spare last row, and contexts are made of them too."""
    selector = SelectorSettings(config.window, 0.0, 1.0, padded=False, rule="inverse-distance")
    stage = mssg.Stage(name, Matcher.plain(trainer.corpus.vocabulary, offsets), selector, as_published=True)
    return mssg.into_slots(mssg.run_stage(trainer, config, stage, start), stage)


def with_global_vectors(learned: Learned, slots: Slots) -> Learned:
    size = learned.word_vectors.shape[1]
    return learned._replace(word_vectors=np.copy(unpadded(slots.selector.features[:-1], size)))
