"""MUSE's step: select senses, reward the selector by how well they fit their collocates, train the senses."""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.cpu.contexts import Pooling, fill_contexts
from polyseme.kernels.cpu.rows import add_row, clear_row, dot, prefetch_row
from polyseme.kernels.cpu.sampling import Random, subsample, uniform, window_around
from polyseme.kernels.cpu.scoring import Candidates, find_ambiguous, prefetch_senses, score_senses, senses_of
from polyseme.kernels.cpu.steps.muse_selector import Learner, explore, scores_to_ascent, update_keys
from polyseme.kernels.cpu.steps.skipgram import Embeddings, Objective, Scratch, closeness, train_windows
from polyseme.kernels.tables import Floats, Indices, Tokens, new_table
from polyseme.support.jit import helper, kernel
from polyseme.text.marks import WORD

# A reward costs a third of the step, and the selector has far fewer weights to fit than the senses.
SHARE_REWARDED = 0.25
_PREFETCH_DISTANCE = 8


class Muse(NamedTuple):
    """The paper's U and V (`senses`), P (`pooling`) and Q (`selector`). Candidate i is sense i."""

    senses: Embeddings
    pooling: Pooling
    selector: Candidates
    learner: Learner


class Batch(NamedTuple):
    """One thread's memory for a run of tokens. A slot is one of its ambiguous tokens."""

    senses: Tokens  # The tokens again, with a sense in place of each word.
    positions: Indices
    contexts: Floats
    scores: Floats
    spare_scores: Floats
    spare_row: Floats


def new_batch(tokens: int, muse: Muse, max_senses: int) -> Batch:
    return Batch(
        senses=np.empty(tokens, np.uint32),
        positions=np.empty(tokens, np.int64),
        contexts=new_table(tokens + 1, muse.pooling.features.shape[1]),
        scores=np.empty((tokens, max_senses), np.float32),
        spare_scores=np.empty(max_senses, np.float32),
        spare_row=new_table(1, muse.senses.inputs.shape[1])[0],
    )


@kernel
def train_muse(
    tokens: Tokens, muse: Muse, objective: Objective, scratch: Scratch, batch: Batch, rate: float
) -> None:
    kept = scratch.kept[: subsample(tokens, objective.sampler, scratch.random, scratch.kept)]
    for start in range(0, len(kept), len(batch.senses)):
        words = kept[start : start + len(batch.senses)]
        senses = batch.senses[: len(words)]
        positions = batch.positions[: find_ambiguous(words, muse.selector, batch.senses, batch.positions)]
        fill_contexts(words, positions, muse.pooling, batch.contexts)
        choose_senses(words, positions, muse, batch, scratch.random)
        # Rewards come first, or each choice's reward would include its own skip-gram update.
        if uniform(scratch.random) < SHARE_REWARDED:
            for slot in range(len(positions)):
                prefetch_senses(muse.senses.inputs, words, positions, slot, muse.selector)
                ahead = min(positions[slot] + _PREFETCH_DISTANCE, len(senses) - 1)
                prefetch_row(muse.senses.outputs[senses[ahead] & WORD])
                _reward(words, senses, slot, muse, objective.window, batch)
        train_windows(senses, senses, muse.senses, objective, scratch, rate)


@helper
def choose_senses(words: Tokens, positions: Indices, muse: Muse, batch: Batch, random: Random) -> None:
    """The sense selection module: scores Q[sense] . context, and then explores."""
    for slot in range(len(positions)):
        prefetch_senses(muse.selector.keys, words, positions, slot, muse.selector)
        first, count = senses_of(words[positions[slot]], muse.selector)
        scores = batch.scores[slot, :count]
        score_senses(muse.selector, first, batch.contexts[slot], scores)
        choice = explore(scores, muse.learner, muse.selector.temperature, random, batch.spare_scores[:count])
        batch.senses[positions[slot]] += choice


@helper
def _reward(words: Tokens, senses: Tokens, slot: int, muse: Muse, window: int, batch: Batch) -> None:
    """Updates the selector. The reward uses the mean collocate, and the baseline the word's mean sense."""
    at, collocates = batch.positions[slot], batch.spare_row
    start, end = window_around(senses, at, window)
    if end - start == 1:
        return
    clear_row(collocates)
    pairs = np.float32(0)
    for other in range(start, end):
        if other != at:
            add_row(collocates, closeness(at, other, window), muse.senses.outputs[senses[other] & WORD])
            pairs += closeness(at, other, window)
    first, count = senses_of(words[at], muse.selector)
    logits, baseline = batch.spare_scores, np.float32(0)
    for sense in range(count):
        logits[sense] = dot(collocates, muse.senses.inputs[first + sense]) / pairs
        baseline += logits[sense] / np.float32(count)
    chosen, ascent = (senses[at] & WORD) - first, batch.scores[slot, :count]
    scores_to_ascent(ascent, chosen, logits[chosen], baseline, muse.learner, muse.selector.temperature)
    update_keys(muse.selector, first, batch.contexts[slot], ascent, muse.learner.rate)
