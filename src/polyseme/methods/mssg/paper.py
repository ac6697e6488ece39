"""MSSG and NP-MSSG with their authors' settings: a random start, one pass, and contexts of global vectors."""

import numpy as np

from polyseme.encoders.corpus.encoder import ContextWindow
from polyseme.kernels.tables import Indices, random_table, unpadded
from polyseme.methods.config import Config, Epochs, MinCount, Negative, Rate, Sample, SenseCount
from polyseme.methods.mssg import recipe as mssg
from polyseme.methods.mssg import settings
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.start_vectors import StartVectors
from polyseme.model.matcher import Matcher
from polyseme.support.archive import Arrays
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory


class PublishedConfig(Config, frozen=True, kw_only=True):
    """The paper's settings, with `sample` from its authors' code."""

    negative: Negative = 1
    min_count: MinCount = 20
    sample: Sample = 1e-3
    alpha: Rate = 0.025
    epochs: Epochs | None = 1


class MssgConfig(PublishedConfig, frozen=True, kw_only=True):
    max_senses: SenseCount = 3


class NpMssgConfig(MssgConfig, frozen=True, kw_only=True):
    max_senses: SenseCount = 5
    new_sense_below: mssg.Cosine = -0.5  # The paper's lambda.


def train(trainer: Trainer, config: MssgConfig, start: StartVectors | None) -> Learned:
    words, size = len(trainer.corpus.vocabulary), config.vector_size
    offsets = mssg.even_offsets(words, settings.PAPER_WORDS_WITH_SENSES, config.max_senses)
    require_memory(4 * offsets[-1] + 2 * words, size)

    def new_arrays() -> Arrays:
        senses = random_table(offsets[-1], size, 1 / size, trainer.seed_for("senses"))
        outputs = random_table(words + 1, size, 1 / size, trainer.seed_for("outputs"))
        if start is not None:
            outputs[start.words, :size] = start.vectors
        threshold = config.new_sense_below if isinstance(config, NpMssgConfig) else settings.ALWAYS_OPEN
        return mssg.unopened(offsets[-1], size, threshold) | {"senses": senses, "outputs": outputs}

    arrays = trainer.stage_arrays("mssg", new_arrays)
    return run_stage(trainer, config, offsets, arrays)[0]


def run_stage(
    trainer: Trainer, config: Config, offsets: Indices, arrays: Arrays, keeps_unused: bool = False
) -> tuple[Learned, Indices]:
    """Runs MSSG's online clustering, which is Algorithm 1 of Chen et al. (2015).

    Returns the model, and each sense's row in `arrays` before pruning and sorting.

    The outputs are the global vectors, with a spare last row, and contexts are made of them too.
    """
    window, words = ContextWindow(config.window, 0.0, padded=False), arrays["outputs"][:-1]
    stage = mssg.Stage(Matcher.plain(trainer.corpus.vocabulary, offsets), window, 1.0, as_published=True)
    mssg.run_stage(trainer, config, stage, arrays)
    slots = mssg.into_slots(arrays, stage)
    learned = slots.settle(trainer, config.vector_size, keeps_unused)
    return learned._replace(word_vectors=np.copy(unpadded(words, config.vector_size))), slots.origins
