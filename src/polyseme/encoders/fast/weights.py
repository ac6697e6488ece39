"""Reads the `fast` network from stored arrays, and checks their shapes, since its kernel checks no bounds."""

import msgspec
import numpy as np

from polyseme.encoders.fast.features import FEATURE_ROWS
from polyseme.kernels.network_shape import HEADS, REACH, TAPS, WIDTH, Weights
from polyseme.kernels.tables import Floats, Quantised, new_table, read_only, round_up
from polyseme.lexicon.universal import WORD_CLASSES
from polyseme.support.archive import Arrays
from polyseme.support.shapes import require_indices, require_offsets, require_shape

# The kernel's products take this many columns at a time, or a divisor of it.
_COLUMNS = 64


def read_weights(arrays: Arrays) -> tuple[list[str], Weights]:
    """The vocabulary, whose word 0 stands for any other, and the weights. A failure is a ValueError."""
    vocabulary = msgspec.json.decode(arrays["vocabulary"].data, type=list[str])
    layers, prototypes = len(arrays["taps"]), len(arrays["cues"])
    attention, hidden = (
        round_up(arrays[name].shape[1], _COLUMNS) for name in ("attention_out", "hidden_out")
    )

    def table(name: str, rows: int) -> Quantised:
        return Quantised.stored(arrays, name, rows, WIDTH)

    def dense(name: str, *shape: int) -> Floats:
        require_shape(name, arrays[name], np.float32, *shape)
        aligned = new_table(arrays[name].size // shape[-1], shape[-1]).reshape(shape)
        aligned[:] = arrays[name]
        return read_only(aligned)

    offsets, links, biases = (
        read_only(arrays[f"link_{name}"]) for name in ("offsets", "prototypes", "biases")
    )
    require_offsets("links", offsets, max(len(vocabulary), 1))
    require_indices("links", links, offsets[-1], prototypes)
    require_shape("links", biases, np.float32, offsets[-1])
    return vocabulary, Weights(
        table("words", len(offsets) - 1),
        table("features", FEATURE_ROWS),
        dense("taps", layers, TAPS, WIDTH),
        dense("positions", layers, HEADS, 2 * REACH),
        dense("attention_in", layers, WIDTH, 3 * attention),
        dense("attention_out", layers, attention, WIDTH),
        dense("hidden_in", layers, WIDTH, 2 * hidden),
        dense("hidden_out", layers, hidden, WIDTH),
        dense("output", WIDTH, WIDTH),
        dense("classes", len(WORD_CLASSES), WIDTH),
        table("offsets", len(offsets) - 1),
        table("cues", prototypes),
        table("prototypes", prototypes),
        offsets,
        links,
        biases,
    )
