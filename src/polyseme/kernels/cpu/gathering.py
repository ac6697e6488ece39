"""Samples of a word's places, the contexts there, and their sums by group."""

from polyseme.jit import helper, kernel
from polyseme.kernels.cpu.contexts import Channel
from polyseme.kernels.cpu.neighbours import neighbour_context
from polyseme.kernels.cpu.rows import add_row, normalise_row
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.text.marks import STARTS_PASSAGE, WORD


@kernel
def sample_places(tokens: Tokens, counts: Indices, starts: Indices, seen: Indices, places: Indices) -> None:
    """Fills places[starts[w] : starts[w + 1]] with evenly spaced occurrences of word w."""
    for at in range(len(tokens)):
        word = tokens[at] & WORD
        if word < len(seen):
            places[starts[word] + seen[word] * (starts[word + 1] - starts[word]) // counts[word]] = at
            seen[word] += 1


@kernel
def read_contexts(
    tokens: Tokens, places: Indices, channel: Channel, neighbours: Floats, contexts: Floats
) -> None:
    """Fills zeroed rows with what a selector would see, except that a word is no part of its own context."""
    width = channel.features.shape[1]
    for slot, at in enumerate(places):
        _add_around(tokens, at, channel, contexts[slot, :width])
        normalise_row(contexts[slot, :width])
        neighbour_context(tokens, at, neighbours, contexts[slot, width:])


@kernel
def read_sums(tokens: Tokens, places: Indices, channel: Channel, sums: Floats) -> None:
    """Fills zeroed rows with the decayed sum alone, at its own length."""
    for slot, at in enumerate(places):
        _add_around(tokens, at, channel, sums[slot])


@helper
def _add_around(tokens: Tokens, at: int, channel: Channel, total: Floats) -> None:
    for direction in (-1, 1):
        other, weight = at + direction, 1.0
        while 0 <= other < len(tokens) and abs(other - at) <= channel.reach:
            if tokens[max(other, other - direction)] & STARTS_PASSAGE:
                break
            if (tokens[other] ^ tokens[at]) & WORD:
                add_row(total, weight, channel.features[tokens[other] & WORD])
            other, weight = other + direction, weight * channel.decay


@kernel
def add_by_group(rows: Floats, groups: Indices, sums: Floats) -> None:
    """sums[groups] += rows, over as many columns as `sums` has."""
    for slot, group in enumerate(groups):
        add_row(sums[group], 1, rows[slot])
