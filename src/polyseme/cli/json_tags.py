"""Writes tags as JSON in ASCII, straight from their arrays. That is far faster than an object for each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polyseme.jit import helper, kernel
from polyseme.kernels.tables import Floats, Indices
from polyseme.model.tags import TOO_UNSURE, UNKNOWN_WORD, TagArrays
from polyseme.text.characters import code_points

Bytes = NDArray[np.uint8]
Points = NDArray[np.uint32]

_START, _END, _TEXT, _SENSE, _PROBABILITY, _UNSURE, _UNKNOWN, _HEX = (
    np.frombuffer(literal.encode(), np.uint8)
    for literal in (
        ',{"start":',
        ',"end":',
        ',"text":',
        ',"sense":',
        ',"probability":',
        f'null,"probability":null,"reason":"{TOO_UNSURE}"',
        f'null,"probability":null,"reason":"{UNKNOWN_WORD}"',
        "0123456789abcdef",
    )
)
_MOST_BYTES_PER_TAG, _MOST_BYTES_PER_CHARACTER = 200, 12
_QUOTE, _BACKSLASH = ord('"'), ord("\\")


class JsonTags:
    def __init__(self, sense_ids: Sequence[str]) -> None:
        lengths = np.fromiter(map(len, sense_ids), np.int64, len(sense_ids))
        self._ids, self._id_offsets = (
            code_points("".join(sense_ids)),
            np.cumulative_sum(lengths, include_initial=True),
        )
        self._most_bytes = _MOST_BYTES_PER_TAG + _MOST_BYTES_PER_CHARACTER * int(lengths.max())

    def write(self, points: Points, tags: TagArrays, part: slice) -> str:
        """Some tags of the text with these code points, each after a comma."""
        starts, ends = tags.starts[part], tags.ends[part]
        out = np.empty(
            len(starts) * self._most_bytes + _MOST_BYTES_PER_CHARACTER * (ends[-1] - starts[0]), np.uint8
        )
        size = _write(
            points,
            starts,
            ends,
            tags.senses[part],
            tags.probabilities[part],
            self._ids,
            self._id_offsets,
            out,
        )
        return str(out[:size].data, "ascii")


@kernel
def _write(
    points: Points,
    starts: Indices,
    ends: Indices,
    senses: Indices,
    chances: Floats,
    ids: Points,
    id_offsets: Indices,
    out: Bytes,
) -> int:
    at = 0
    for tag, sense in enumerate(senses):
        at = _number(out, _literal(out, at, _START), starts[tag], 1)
        at = _number(out, _literal(out, at, _END), ends[tag], 1)
        at = _literal(out, _string(out, _literal(out, at, _TEXT), points[starts[tag] : ends[tag]]), _SENSE)
        if sense < 0:
            at = _literal(out, at, _UNKNOWN) if np.isnan(chances[tag]) else _literal(out, at, _UNSURE)
        else:
            at = _literal(out, _string(out, at, ids[id_offsets[sense] : id_offsets[sense + 1]]), _PROBABILITY)
            at = _number(out, at + 1, int(np.float64(chances[tag]) * 1e6 + 0.5), 7)
            out[at - 8], out[at - 7] = out[at - 7], ord(".")
        out[at] = ord("}")
        at += 1
    return at


@helper
def _literal(out: Bytes, at: int, literal: Bytes) -> int:
    for index in range(len(literal)):
        out[at + index] = literal[index]
    return at + len(literal)


@helper
def _number(out: Bytes, at: int, value: int, digits: int) -> int:
    """With at least that many digits."""
    limit = 10**digits
    while value >= limit:
        digits, limit = digits + 1, limit * 10
    for place in range(at + digits - 1, at - 1, -1):
        out[place], value = _HEX[value % 10], value // 10
    return at + digits


@helper
def _string(out: Bytes, at: int, points: Points) -> int:
    out[at] = _QUOTE
    at += 1
    for point in points:
        if ord(" ") <= point <= ord("~") and point != _QUOTE and point != _BACKSLASH:
            out[at] = point
            at += 1
        elif point > 0xFFFF:
            at = _escape(out, _escape(out, at, 0xD7C0 + (point >> 10)), 0xDC00 + (point & 0x3FF))
        else:
            at = _escape(out, at, point)
    out[at] = _QUOTE
    return at + 1


@helper
def _escape(out: Bytes, at: int, unit: int) -> int:
    out[at], out[at + 1] = _BACKSLASH, ord("u")
    for digit in range(4):
        out[at + 2 + digit] = _HEX[(unit >> (12 - 4 * digit)) & 15]
    return at + 6
