"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013): one sense a word."""

import functools
from collections.abc import Callable

import msgspec
import numpy as np

from polyseme.kernels.cpu.cbow import train_cbow
from polyseme.kernels.cpu.skipgram import (
    TOKENS_PER_TILE,
    Embeddings,
    Objective,
    new_objective,
    new_scratch,
    train_skipgram,
    window_columns,
)
from polyseme.kernels.tables import Floats, Tokens, new_table, random_table, unpadded
from polyseme.methods.config import Config, Rate
from polyseme.methods.recipe import Learned
from polyseme.methods.start_vectors import StartVectors
from polyseme.model.archive import Arrays
from polyseme.model.senses import SenseTable
from polyseme.training.loop import Step, Trainer
from polyseme.training.memory import require_memory

_WARM_ALPHA = 0.025


class CbowConfig(Config, frozen=True, kw_only=True):
    alpha: Rate = 0.05


def skipgram(trainer: Trainer, config: Config, start: StartVectors | None) -> Learned:
    return _one_sense_each(trainer, config, skipgram_stage(trainer, config, start).pop("inputs"))


def cbow(trainer: Trainer, config: Config, start: StartVectors | None) -> Learned:
    return _one_sense_each(trainer, config, cbow_stage(trainer, config, start).pop("inputs"))


def skipgram_stage(trainer: Trainer, config: Config, start: StartVectors | None) -> Arrays:
    return _run("skipgram", skipgram_step, trainer, config, start)


def cbow_stage(trainer: Trainer, config: Config, start: StartVectors | None) -> Arrays:
    return _run("cbow", _cbow_step, trainer, config, start)


def warm_start(trainer: Trainer, config: Config, epochs: int | None, start: StartVectors | None) -> Arrays:
    """Skip-gram's input and output vectors, for a method with that config to start from."""
    return skipgram_stage(trainer, msgspec.structs.replace(config, alpha=_WARM_ALPHA, epochs=epochs), start)


def _run(
    name: str,
    step: Callable[[Config, Embeddings, Objective, Tokens, int, float], None],
    trainer: Trainer,
    config: Config,
    start: StartVectors | None,
) -> Arrays:
    vocabulary, size = trainer.corpus.vocabulary, config.vector_size
    require_memory(2 * len(vocabulary), size)

    def new_arrays() -> Arrays:
        inputs = random_table(len(vocabulary), size, 3 / size, trainer.seed_for(name, "inputs"))
        if start is not None:
            inputs[start.words, :size] = start.vectors
        return {"inputs": inputs, "outputs": new_table(len(vocabulary), size)}

    def prepare(arrays: Arrays) -> Step:
        objective = new_objective(config.window, config.negative, config.sample, vocabulary.counts)
        return functools.partial(step, config, Embeddings(**arrays), objective)

    return trainer.run_stage(name, config.epochs, new_arrays, prepare)


def skipgram_step(
    config: Config, embeddings: Embeddings, objective: Objective, tokens: Tokens, seed: int, remaining: float
) -> None:
    scratch = new_scratch(seed, len(tokens), TOKENS_PER_TILE, window_columns(objective), config.vector_size)
    train_skipgram(tokens, embeddings, objective, scratch, config.alpha * remaining)


def _cbow_step(
    config: Config, embeddings: Embeddings, objective: Objective, tokens: Tokens, seed: int, remaining: float
) -> None:
    width = TOKENS_PER_TILE
    scratch = new_scratch(seed, len(tokens), width, width + max(config.negative, width), config.vector_size)
    means, windows = new_table(width, config.vector_size), np.empty((width, 2), np.int64)
    train_cbow(tokens, embeddings, objective, scratch, means, windows, config.alpha * remaining)


def _one_sense_each(trainer: Trainer, config: Config, table: Floats) -> Learned:
    vocabulary, vectors = trainer.corpus.vocabulary, unpadded(table, config.vector_size)
    return Learned(
        vectors, SenseTable(vocabulary, np.arange(len(vocabulary) + 1), vocabulary.counts, vectors), None
    )
