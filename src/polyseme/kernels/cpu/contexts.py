"""The context vectors that selectors read, in training and in tagging alike."""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.cpu.rows import (
    add_and_scale_row,
    add_row,
    clear_row,
    copy_row,
    normalise_row,
    prefetch_row,
)
from polyseme.kernels.cpu.sampling import window_around
from polyseme.kernels.tables import WORD_ORDER_SLOTS, Floats, Indices, Tokens
from polyseme.support.jit import SHORT_IN_WORDS, helper, inlined, kernel, tagging_kernel
from polyseme.text.marks import AFTER_BREAK, STARTS_PASSAGE, WORD

_BLOCK, _WORDS_AHEAD = 256, 6


class Pooling(NamedTuple):
    """How a context is made from the feature rows of the words around a token.

    With a `decay`, it is the sum over the other words of the document, each weighted by decay ** distance,
    at unit length. `reach` is then the distance past which words may be ignored.
    With none, it is made of the words within `reach` in the sentence. If `padded`, it is their plain sum with
    the token's own row, and the last row in each empty position. If not, it is their sum alone, normalised.
    """

    features: Floats
    reach: int
    decay: float
    padded: bool = True


@tagging_kernel(SHORT_IN_WORDS)
def encode_uses(
    tokens: Tokens,
    positions: Indices,
    passage: tuple[int, int],
    pooling: Pooling,
    word_order: Floats,
    vectors: Floats,
) -> tuple[int, tuple[int, int]]:
    """Encodes as many of the sorted `positions` as fit in `vectors`, less one spare row.

    Returns how many, and the start and end of the last one's passage, which the next call takes.
    A long passage is read in blocks counted from its start, so that no vector depends on the batch.
    """
    (passage_start, passage_end), width = passage, pooling.features.shape[1]
    done, total = 0, min(len(positions), len(vectors) - 1)
    while done < total:
        while passage_end <= positions[done]:
            passage_start, passage_end = passage_end, passage_end + 1
            while passage_end < len(tokens) and not tokens[passage_end] & STARTS_PASSAGE:
                passage_end += 1
        start = positions[done] - (positions[done] - passage_start) % _BLOCK
        end, last = min(start + _BLOCK, passage_end), done
        while last < total and positions[last] < end:
            last += 1
        start, end = max(start - pooling.reach, passage_start), min(end + pooling.reach, passage_end)
        fill_contexts(tokens[start:end], positions[done:last], pooling, vectors[done:, :width], start)
        for use in range(done, last if len(word_order) else done):
            word_order_context(tokens, positions[use], word_order, vectors[use, width:])
        done = last
    return total, (passage_start, passage_end)


@kernel
def encode_samples(
    tokens: Tokens,
    positions: Indices,
    pooling: Pooling,
    word_order: Floats,
    is_normalised: bool,
    vectors: Floats,
) -> None:
    """Fills zeroed rows as `encode_uses` would, except that a word is no part of its own context."""
    width = pooling.features.shape[1]
    for use, at in enumerate(positions):
        _add_other_words(tokens, at, pooling, vectors[use, :width])
        if is_normalised:
            normalise_row(vectors[use, :width])
        if len(word_order):
            word_order_context(tokens, at, word_order, vectors[use, width:])


@helper
def fill_contexts(
    tokens: Tokens, positions: Indices, pooling: Pooling, contexts: Floats, shift: int = 0
) -> None:
    """Fills a context for each of the sorted `positions` minus `shift`. `contexts` needs one spare row."""
    if not pooling.decay:
        for slot in range(len(positions)):
            window_context(tokens, positions[slot] - shift, pooling.reach, pooling, contexts[slot])
        return
    # Two running sums serve every position, so the cost does not grow with the reach.
    running = contexts[len(positions)]
    clear_row(running)
    at = 0
    for slot in range(len(positions)):
        while at < positions[slot] - shift:
            prefetch_row(pooling.features[tokens[min(at + _WORDS_AHEAD, len(tokens) - 1)] & WORD])
            _pass_word(running, pooling, tokens[at], tokens[at + 1])
            at += 1
        copy_row(contexts[slot], running)
    clear_row(running)
    at = len(tokens) - 1
    for slot in range(len(positions) - 1, -1, -1):
        while at > positions[slot] - shift:
            _pass_word(running, pooling, tokens[at], tokens[at])
            at -= 1
        add_row(contexts[slot], 1, running)
        normalise_row(contexts[slot])


@inlined
def _pass_word(running: Floats, pooling: Pooling, token: np.uint32, next_bounds: np.uint32) -> None:
    if next_bounds & STARTS_PASSAGE:
        clear_row(running)
    else:
        add_and_scale_row(running, pooling.features[token & WORD], pooling.decay)


@helper
def _add_other_words(tokens: Tokens, at: int, pooling: Pooling, context: Floats) -> None:
    """The nearest have weight 1. For a few scattered positions, this is cheaper than running sums."""
    start, end = window_around(tokens, at, pooling.reach, STARTS_PASSAGE)
    for step, past in (-1, start - 1), (1, end):
        weight = 1.0
        for other in range(at + step, past, step):
            prefetch_row(
                pooling.features[tokens[min(max(other + _WORDS_AHEAD * step, start), end - 1)] & WORD]
            )
            if tokens[other] & WORD != tokens[at] & WORD:
                add_row(context, weight, pooling.features[tokens[other] & WORD])
            weight *= pooling.decay


@helper
def window_context(tokens: Tokens, at: int, radius: int, pooling: Pooling, context: Floats) -> None:
    start, end = window_around(tokens, at, radius)
    clear_row(context)
    if pooling.padded:
        add_row(context, 2 * pooling.reach + 1 - (end - start), pooling.features[-1])
    for other in range(start, end):
        if pooling.padded or other != at:
            add_row(context, 1, pooling.features[tokens[other] & WORD])
    if not pooling.padded:
        normalise_row(context)


@helper
def train_window_features(tokens: Tokens, at: int, radius: int, pooling: Pooling, change: Floats) -> None:
    """Backpropagates through a padded `window_context`: adds `change` to every feature row that it summed."""
    start, end = window_around(tokens, at, radius)
    add_row(pooling.features[-1], 2 * pooling.reach + 1 - (end - start), change)
    for other in range(start, end):
        add_row(pooling.features[tokens[other] & WORD], 1, change)


@helper
def word_order_context(tokens: Tokens, at: int, table: Floats, context: Floats) -> None:
    """Sums a row from each quarter of `table`: for the first and second word on the left, then the right.

    A quarter ends with a row that all rarer words share, and one for a position beyond a break.
    """
    rows = len(table) // WORD_ORDER_SLOTS
    clear_row(context)
    for side in range(2):
        direction, other, is_open = 2 * side - 1, at, True
        for step in range(2):
            last, other = other, other + direction
            is_open = is_open and 0 <= other < len(tokens) and not tokens[max(last, other)] & AFTER_BREAK
            row = min(tokens[other] & WORD, rows - 2) if is_open else rows - 1
            add_row(context, 1, table[(2 * side + step) * rows + row])
