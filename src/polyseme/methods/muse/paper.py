"""MUSE with its authors' settings: a random start, constant rates, and the same senses for every word."""

import math

import numpy as np

from polyseme.encoders.corpus.encoder import ContextWindow
from polyseme.errors import InputError
from polyseme.kernels.cpu.steps.muse import new_batch
from polyseme.kernels.cpu.steps.muse_paper import new_draws, train_muse_as_published
from polyseme.kernels.cpu.steps.skipgram import new_objective
from polyseme.kernels.tables import Tokens, new_table, random_table
from polyseme.methods.config import Rate, SenseCount
from polyseme.methods.muse import settings
from polyseme.methods.muse.recipe import SelectingConfig, SelectorRate, assemble, into_slots
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.start_vectors import StartVectors
from polyseme.support.archive import Arrays
from polyseme.text.marks import STARTS_SENTENCE
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory


class PaperConfig(SelectingConfig, frozen=True, kw_only=True):
    """The defaults are those of the authors' code."""

    alpha: Rate = 0.025
    max_senses: SenseCount = 3
    # The authors step on the mean over a batch, so each example gets this much.
    selector_alpha: SelectorRate = 0.025 / settings.PAPER_BATCH_TOKENS


def train(trainer: Trainer, config: PaperConfig, start: StartVectors | None) -> Learned:
    vocabulary, size, senses = trainer.corpus.vocabulary, config.vector_size, config.max_senses
    words = len(vocabulary)
    require_memory(words * (2 + 4 * senses), size)
    window = ContextWindow(reach=config.window, decay=0.0)
    objective = new_objective(config.window, config.negative, config.sample, vocabulary.counts, senses)

    def new_arrays() -> Arrays:
        limit = math.sqrt(3 / size)
        arrays: Arrays = {
            "offsets": np.arange(words + 1) * senses,
            "senses": np.arange(words * senses),
            "biases": np.zeros(words * senses, np.float32),
            "P": random_table(words + 1, size, limit, trainer.seed_for("P")),
            "Q": new_table(words * senses, size),
            "U": random_table(words * senses, size, limit, trainer.seed_for("U")),
            "V": new_table(words * senses, size),
        }
        if start is not None:
            arrays["P"][start.words, :size] = start.vectors
            arrays["U"].reshape(words, senses, -1)[start.words, :, :size] = start.vectors[:, None]
        return arrays

    if not any(len(_long_sentences(chunk)) for chunk in trainer.chunks):
        raise InputError(
            f"the paper preset drops sentences under {settings.PAPER_MIN_SENTENCE_LENGTH} words, "
            "and no other is left; use the default preset"
        )
    arrays = trainer.stage_arrays("muse", new_arrays)

    def step(tokens: Tokens, seed: int, remaining: float) -> None:
        muse = assemble(arrays, window, 1.0, config)
        batch = new_batch(settings.PAPER_BATCH_TOKENS, muse, senses)
        draws = new_draws(seed, len(tokens), batch, config.negative)
        train_muse_as_published(_long_sentences(tokens), muse, objective, batch, draws, config.alpha)

    trainer.run_stage(arrays, step, config.epochs, trained=("U", "V", "P", "Q"))
    return into_slots(arrays, window, 1.0).settle(trainer, size, keeps_unused=True)


def _long_sentences(tokens: Tokens) -> Tokens:
    sentences = np.cumsum(tokens & STARTS_SENTENCE > 0)
    return tokens[np.bincount(sentences)[sentences] >= settings.PAPER_MIN_SENTENCE_LENGTH]
