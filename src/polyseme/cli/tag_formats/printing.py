"""Formats text into a byte buffer. Like snprintf, a helper drops overflow but returns the full end offset."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Indices
from polyseme.support.jit import helper, inlined
from polyseme.text.characters import Points

type Bytes = NDArray[np.uint8]

_QUOTE, _BACKSLASH = ord('"'), ord("\\")


class Strings(NamedTuple):
    """Packed strings: string i is `utf8[starts[i] : ends[i]]`."""

    utf8: Bytes
    starts: Indices
    ends: Indices


def literal(text: str) -> Bytes:
    return np.frombuffer(text.encode(), np.uint8)


_DIGITS = literal("0123456789abcdef")


@inlined
def put_byte(out: Bytes, at: int, byte: int) -> int:
    if at < len(out):
        out[np.uint64(at)] = byte
    return at + 1


@inlined
def put_bytes(out: Bytes, at: int, source: Bytes) -> int:
    if at + len(source) <= len(out):
        for index in range(len(source)):
            out[np.uint64(at + index)] = source[index]
    return at + len(source)


@inlined
def put_string(out: Bytes, at: int, strings: Strings, index: int) -> int:
    return put_bytes(out, at, strings.utf8[strings.starts[index] : strings.ends[index]])


@helper
def put_number(out: Bytes, at: int, value: int, digits: int) -> int:
    """Writes a decimal integer, padded with zeros to at least `digits`."""
    limit = 10**digits
    while value >= limit:
        digits, limit = digits + 1, limit * 10
    rest = np.uint64(value)
    for place in range(at + digits - 1, at - 1, -1):
        put_byte(out, place, _DIGITS[rest % np.uint64(10)])
        rest //= np.uint64(10)
    return at + digits


@helper
def put_fraction(out: Bytes, at: int, value: float, decimals: int) -> int:
    scale = 10**decimals
    rounded = int(np.float64(value) * scale + 0.5)
    at = put_byte(out, put_number(out, at, rounded // scale, 1), ord("."))
    return put_number(out, at, rounded % scale, decimals)


@helper
def put_text(out: Bytes, at: int, points: Points) -> int:
    """Writes code points as UTF-8. A lone surrogate has no UTF-8 form, and is escaped."""
    for point in points:
        if point < 0x80:
            at = put_byte(out, at, point)
        elif 0xD800 <= point < 0xE000:
            at = _put_escape(out, at, point)
        else:
            trailing = 1 if point < 0x800 else 2 if point < 0x10000 else 3
            at = put_byte(out, at, (0xFF80 >> trailing) & 0xFF | point >> 6 * trailing)
            for shift in range(6 * trailing - 6, -1, -6):
                at = put_byte(out, at, 0x80 | (point >> shift) & 0x3F)
    return at


@helper
def put_json_string(out: Bytes, at: int, points: Points) -> int:
    """Writes a quoted JSON string, escaping all but printable ASCII."""
    at = put_byte(out, at, _QUOTE)
    for point in points:
        if ord(" ") <= point <= ord("~") and point != _QUOTE and point != _BACKSLASH:
            at = put_byte(out, at, point)
        elif point > 0xFFFF:
            at = _put_escape(out, _put_escape(out, at, 0xD7C0 + (point >> 10)), 0xDC00 + (point & 0x3FF))
        else:
            at = _put_escape(out, at, point)
    return put_byte(out, at, _QUOTE)


@helper
def _put_escape(out: Bytes, at: int, unit: int) -> int:
    at = put_byte(out, put_byte(out, at, _BACKSLASH), ord("u"))
    for shift in range(12, -1, -4):
        at = put_byte(out, at, _DIGITS[(unit >> shift) & 15])
    return at
