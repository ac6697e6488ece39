"""The context vectors that selectors read, in training and in tagging alike."""

from typing import NamedTuple

import numpy as np

from polyseme.jit import helper, inlined
from polyseme.kernels.cpu.rows import add_and_scale_row, add_row, clear_row, copy_row, normalise_row
from polyseme.kernels.cpu.sampling import window_around
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.text.marks import STARTS_PASSAGE, WORD


class Channel(NamedTuple):
    """How a context is made from the feature rows of the words around a token.

    With a `decay`, it is the sum over the other words of the document, each weighted by decay ** distance,
    at unit length. `reach` is then the distance past which words may be ignored.
    With none, it is made of the words within `reach` in the sentence. If `padded`, it is their plain sum with
    the token's own row, and the last row in each empty place. If not, it is their sum alone, at unit length.
    """

    features: Floats
    reach: int
    decay: float
    padded: bool = True


@helper
def fill_contexts(tokens: Tokens, places: Indices, channel: Channel, contexts: Floats) -> None:
    """The context of each of `places`, which rise. `contexts` has at least one row to spare."""
    if not channel.decay:
        for slot in range(len(places)):
            window_context(tokens, places[slot], channel.reach, channel, contexts[slot])
        return
    # Two running sums serve every place, so the cost does not grow with the reach.
    running = contexts[len(places)]
    clear_row(running)
    at = 0
    for slot in range(len(places)):
        while at < places[slot]:
            _pass_word(running, channel, tokens[at], tokens[at + 1])
            at += 1
        copy_row(contexts[slot], running)
    clear_row(running)
    at = len(tokens) - 1
    for slot in range(len(places) - 1, -1, -1):
        while at > places[slot]:
            _pass_word(running, channel, tokens[at], tokens[at])
            at -= 1
        add_row(contexts[slot], 1, running)
        normalise_row(contexts[slot])


@inlined
def _pass_word(running: Floats, channel: Channel, token: np.uint32, next_bounds: np.uint32) -> None:
    if next_bounds & STARTS_PASSAGE:
        clear_row(running)
    else:
        add_and_scale_row(running, channel.features[token & WORD], channel.decay)


@helper
def split_context(tokens: Tokens, at: int, channel: Channel, context: Floats, halves: Floats) -> None:
    """Adds one place's decayed context to zeroed rows: whole, and with its words dealt into two halves."""
    dealt = 0
    for direction in (-1, 1):
        other, weight = at + direction, channel.decay
        while 0 <= other < len(tokens) and abs(other - at) <= channel.reach:
            if tokens[max(other, other - direction)] & STARTS_PASSAGE:
                break
            add_row(halves[dealt % 2], weight, channel.features[tokens[other] & WORD])
            other, weight, dealt = other + direction, weight * channel.decay, dealt + 1
    for half in halves:
        add_row(context, 1, half)
        normalise_row(half)
    normalise_row(context)


@helper
def window_context(tokens: Tokens, at: int, radius: int, channel: Channel, context: Floats) -> None:
    start, end = window_around(tokens, at, radius)
    clear_row(context)
    if channel.padded:
        add_row(context, 2 * channel.reach + 1 - (end - start), channel.features[-1])
    for other in range(start, end):
        if channel.padded or other != at:
            add_row(context, 1, channel.features[tokens[other] & WORD])
    if not channel.padded:
        normalise_row(context)


@helper
def train_window_features(tokens: Tokens, at: int, radius: int, channel: Channel, change: Floats) -> None:
    """Adds `change` to every feature row that a padded `window_context` summed."""
    start, end = window_around(tokens, at, radius)
    add_row(channel.features[-1], 2 * channel.reach + 1 - (end - start), change)
    for other in range(start, end):
        add_row(channel.features[tokens[other] & WORD], 1, change)
