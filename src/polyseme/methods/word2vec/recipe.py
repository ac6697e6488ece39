"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013): one sense a word."""

from collections.abc import Callable

import msgspec
import numpy as np

from polyseme.kernels.cpu.steps.skipgram import Embeddings, Objective, new_objective
from polyseme.kernels.tables import Floats, new_table, random_table, unpadded
from polyseme.methods.config import Config, Rate
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.start_vectors import StartVectors
from polyseme.methods.word2vec import settings
from polyseme.model.senses import SenseTable
from polyseme.support.archive import Arrays
from polyseme.training.backend import Step
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory

type _NewStep = Callable[[Embeddings, Objective, float], Step]


class CbowConfig(Config, frozen=True, kw_only=True):
    alpha: Rate = settings.CBOW_ALPHA


def skipgram(trainer: Trainer, config: Config, start: StartVectors | None) -> Learned:
    inputs = _run("skipgram", trainer.backend.skipgram, trainer, config, start)["inputs"]
    return _one_sense_each(trainer, config, inputs)


def cbow(trainer: Trainer, config: Config, start: StartVectors | None) -> Learned:
    inputs = _run("cbow", trainer.backend.cbow, trainer, config, start)["inputs"]
    return _one_sense_each(trainer, config, inputs)


def warm_start(trainer: Trainer, config: Config, epochs: int | None, start: StartVectors | None) -> Arrays:
    """Skip-gram's input and output vectors, for a method with that config to start from."""
    warm = msgspec.structs.replace(config, alpha=settings.WARM_ALPHA, epochs=epochs)
    return _run("skipgram", trainer.backend.skipgram, trainer, warm, start)


def _run(name: str, build: _NewStep, trainer: Trainer, config: Config, start: StartVectors | None) -> Arrays:
    vocabulary, size = trainer.corpus.vocabulary, config.vector_size
    require_memory(2 * len(vocabulary), size)

    arrays = trainer.stage_arrays(name, lambda: _start(trainer, name, size, start))
    objective = new_objective(config.window, config.negative, config.sample, vocabulary.counts)
    trainer.run_stage(arrays, build(Embeddings(**arrays), objective, config.alpha), config.epochs)
    return arrays


def _start(trainer: Trainer, name: str, size: int, start: StartVectors | None) -> Arrays:
    words = len(trainer.corpus.vocabulary)
    inputs = random_table(words, size, settings.INIT_SCALE / size, trainer.seed_for(name, "inputs"))
    if start is not None:
        inputs[start.words, :size] = start.vectors
    return {"inputs": inputs, "outputs": new_table(words, size)}


def _one_sense_each(trainer: Trainer, config: Config, table: Floats) -> Learned:
    vocabulary, vectors = trainer.corpus.vocabulary, unpadded(table, config.vector_size)
    senses = SenseTable(vocabulary, np.arange(len(vocabulary) + 1), vocabulary.counts, vectors)
    return Learned(vectors, senses, None)
