"""The `fast` network's weights, and the sizes that its kernel is built around. They need no Numba."""

from typing import NamedTuple

from polyseme.kernels.tables import Floats, Indices, Quantised

WIDTH = 128  # Of a word's state, and of the sense space.
HEADS = 4
# A word attends to REACH words before it, to itself, and to one fewer after it: a whole number of vectors.
REACH = 16
TAPS = 5


class Weights(NamedTuple):
    """The arrays from `taps` to `hidden_out` have the layer for their first axis.

    Word w has the links from link_offsets[w] to link_offsets[w + 1], each to a prototype and its cue.
    """

    words: Quantised
    features: Quantised
    taps: Floats
    positions: Floats
    attention_in: Floats
    attention_out: Floats
    hidden_in: Floats
    hidden_out: Floats
    output: Floats
    classes: Floats
    offsets: Quantised
    cues: Quantised
    prototypes: Quantised
    link_offsets: Indices
    link_prototypes: Indices
    link_biases: Floats


def margin(weights: Weights) -> int:
    """No word depends on one further away than this."""
    return len(weights.taps) * (REACH + TAPS // 2)
