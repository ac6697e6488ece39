"""Li and Jurafsky (2015): a Chinese restaurant process seats a token by a sense's count and fit."""

import numpy as np

from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.kernels.cpu.contexts import window_context
from polyseme.kernels.cpu.sampling import subsample
from polyseme.kernels.cpu.scoring import Candidates, find_ambiguous, score_senses, senses_of
from polyseme.kernels.cpu.steps.muse import Muse, new_batch
from polyseme.kernels.cpu.steps.muse_selector import BOLTZMANN, Learner, explore
from polyseme.kernels.cpu.steps.skipgram import (
    Embeddings,
    new_objective,
    new_scratch,
    train_windows,
    window_columns,
)
from polyseme.kernels.tables import new_table, take_rows
from polyseme.methods.mssg.recipe import even_offsets
from polyseme.methods.shared.slots import Slots, frequent_words
from polyseme.methods.word2vec.recipe import warm_start
from polyseme.model.tagging.selector import Selector
from polyseme.support.jit import helper, kernel
from polyseme.training.passes import epochs_for

# What a new sense weighs, beside the others' counts.
_CONCENTRATION = 1.0
_CLOSED, _BATCH_TOKENS = -100.0, 256
# A sense's product with the window's sum is its log likelihood, and its bias is its log count.
_WINDOW = ContextWindow(reach=5, decay=0.0)
_TEMPERATURE = 1.0


def train(trainer, config, start):
    vocabulary, size = trainer.corpus.vocabulary, config.vector_size
    offsets = even_offsets(len(vocabulary), frequent_words(vocabulary, config.split_count), config.max_senses)
    warm, senses = warm_start(trainer, config, config.warm_epochs, start), np.arange(offsets[-1])
    inputs = take_rows(warm["inputs"], np.repeat(np.arange(len(vocabulary)), np.diff(offsets)))
    outputs = new_table(len(vocabulary) + 1, size)
    outputs[:-1] = warm["outputs"]
    counts, biases = np.zeros(len(senses)), np.full(len(senses), _CLOSED, np.float32)
    biases[offsets[:-1]] = 0
    selector = Candidates(offsets, senses, inputs, biases, _TEMPERATURE)
    model = Muse(
        Embeddings(inputs, outputs), _WINDOW.pooling(outputs), selector, Learner(BOLTZMANN, 0.0, 0.0)
    )
    objective = new_objective(config.window, config.negative, config.sample, vocabulary.counts)

    def step(tokens, seed, remaining):
        scratch = new_scratch(seed, len(tokens), window_columns(objective), size)
        batch = new_batch(_BATCH_TOKENS, model, config.max_senses)
        _train_chunk(tokens, model, counts, objective, scratch, batch, config.alpha * remaining)

    epochs = config.epochs or epochs_for(trainer.corpus.tokens_read, minimum=1)
    trainer.run_stage(trainer.begin("crp", {"inputs": inputs, "outputs": outputs}), step, epochs)
    biases[counts == 0] = _CLOSED
    learned = Slots(
        offsets, inputs, None, Selector(CorpusEncoder(_WINDOW, outputs), inputs, biases, _TEMPERATURE)
    ).settle(trainer, size)
    return learned._replace(word_vectors=warm["inputs"][:, :size].copy())


@kernel
def _train_chunk(tokens, model, counts, objective, scratch, batch, rate):
    kept = scratch.kept[: subsample(tokens, objective.sampler, scratch.random, scratch.kept)]
    for start in range(0, len(kept), len(batch.senses)):
        words = kept[start : start + len(batch.senses)]
        for at in batch.positions[: find_ambiguous(words, model.selector, batch.senses, batch.positions)]:
            window_context(words, at, model.pooling.reach, model.pooling, batch.contexts[0])
            batch.senses[at] += _seat(words[at], model, counts, batch, scratch.random)
        train_windows(batch.senses[: len(words)], words, model.senses, objective, scratch, rate)


@helper
def _seat(word, model, counts, batch, random):
    """A sense that was never chosen still has its word's vector. Only one such is open at a time."""
    first, senses = senses_of(word, model.selector)
    score_senses(model.selector, first, batch.contexts[0], batch.scores[0, :senses])
    rank = explore(batch.scores[0, :senses], model.learner, 1.0, random, batch.spare_scores[:senses])
    counts[first + rank] += 1
    model.selector.biases[first + rank] = np.log(counts[first + rank])
    if rank + 1 < senses and not counts[first + rank + 1]:
        model.selector.biases[first + rank + 1] = np.log(_CONCENTRATION)
    return rank
