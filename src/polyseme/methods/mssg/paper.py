"""MSSG and NP-MSSG with their authors' settings: a random start, one pass, and contexts of global vectors."""

import numpy as np

from polyseme.encoders.corpus.encoder import ContextWindow
from polyseme.errors import OptionError
from polyseme.kernels.cpu.steps.mssg_paper import (
    GRADIENT_SCALE,
    AdaGrad,
    Published,
    new_scratch,
    train_mssg_as_published,
)
from polyseme.kernels.cpu.steps.skipgram import new_objective
from polyseme.kernels.tables import (
    Floats,
    Indices,
    Tokens,
    new_table,
    random_table,
    read_only,
    unpadded,
)
from polyseme.methods.config import Config, Epochs, MinCount, Negative, Rate, Sample, SenseCount
from polyseme.methods.mssg import recipe as mssg
from polyseme.methods.mssg import settings
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.start_vectors import StartVectors
from polyseme.model.matcher import Matcher
from polyseme.support.archive import Arrays
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory
from polyseme.training.passes import epochs_for

_TABLES = ("senses", "outputs")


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
    require_memory(4 * offsets[-1] + 3 * words, size)

    def new_arrays() -> Arrays:
        senses = small_table(offsets[-1], size, trainer.seed_for("senses"))
        outputs = small_table(words + 1, size, trainer.seed_for("outputs"))
        if start is not None:
            outputs[start.words, :size] = start.vectors
        threshold = config.new_sense_below if isinstance(config, NpMssgConfig) else settings.ALWAYS_OPEN
        return mssg.unopened(offsets[-1], size, threshold) | untrained(senses, outputs)

    arrays = trainer.stage_arrays("mssg", new_arrays)
    return run_stage(trainer, config, offsets, arrays)[0]


def small_table(rows: int, size: int, seed: int) -> Floats:
    """Uniform between 0 and 1 / size, as vectors start in the authors' code."""
    table = random_table(rows, size, 1 / size, seed)
    return np.abs(table, out=table)


def untrained(senses: Floats, outputs: Floats) -> Arrays:
    """The sense vectors and the global vectors, each with AdaGrad's sums of squares."""
    arrays: Arrays = {}
    for name, table in zip(_TABLES, (senses, outputs), strict=True):
        squares = new_table(*table.shape)
        squares[:] = (settings.DELTA * GRADIENT_SCALE) ** 2
        arrays |= {name: table, f"{name}_squares": squares}
    return arrays


def run_stage(
    trainer: Trainer, config: Config, offsets: Indices, arrays: Arrays, keeps_unused: bool = False
) -> tuple[Learned, Indices]:
    """Runs MSSG's online clustering, which is Algorithm 1 of Chen et al. (2015).

    Returns the model, and each sense's row in `arrays` before pruning and sorting.

    The outputs are the global vectors, with a spare last row, and contexts are made of them too.
    """
    vocabulary, words = trainer.corpus.vocabulary, arrays["outputs"][:-1]
    if "senses_squares" not in arrays:
        raise OptionError("the checkpoint is from a release with another optimiser; delete it")
    stage = mssg.Stage(Matcher.plain(vocabulary, offsets), ContextWindow(config.window, 0.0, False), 1.0)
    objective = new_objective(config.window, config.negative, config.sample, vocabulary.counts)
    max_senses = int(np.diff(offsets).max())

    def step(tokens: Tokens, seed: int, remaining: float) -> None:
        senses, outputs = (AdaGrad(arrays[name], arrays[f"{name}_squares"]) for name in _TABLES)
        tables = Published(senses, outputs, mssg.clusters_of(arrays, stage), config.alpha)
        scratch = new_scratch(seed, len(tokens), objective, max_senses, config.vector_size)
        train_mssg_as_published(read_only(tokens), tables, objective, scratch)

    epochs = config.epochs or epochs_for(trainer.corpus.tokens_read, minimum=1)
    trainer.run_stage(arrays, step, epochs, trained=(*_TABLES, "centroids", "masses"))
    slots = mssg.into_slots(arrays, stage, "inverse-distance")
    learned = slots.settle(trainer, config.vector_size, keeps_unused)
    return learned._replace(word_vectors=np.copy(unpadded(words, config.vector_size))), slots.origins
