"""Prepares the inputs of the output kernels, and runs those kernels over chunks of rows."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from polyseme.cli.tag_formats.printing import Strings
from polyseme.cli.tag_formats.rows import Lines
from polyseme.kernels.tables import Indices
from polyseme.support.inert import LINE_BREAKS
from polyseme.support.ragged import distinct
from polyseme.text.characters import code_points

# Bounds the output buffer, so that a very long line is written in several chunks.
ROWS_AT_ONCE = 1 << 16
_USUAL_BYTES_PER_ROW = 192  # A first guess: a chunk that needs more is written again.
_LINE_BREAKS = code_points(LINE_BREAKS)


def as_utf8(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def pack_strings(texts: Iterable[str]) -> Strings:
    return pack_bytes(list(map(as_utf8, texts)))


def pack_bytes(encoded: list[bytes]) -> Strings:
    offsets = np.cumulative_sum(np.fromiter(map(len, encoded), np.int64), include_initial=True)
    return Strings(np.frombuffer(b"".join(encoded), np.uint8), offsets[:-1], offsets[1:])


class SenseStrings:
    """A cache of one string per sense, and a last one for -1. It fills on demand, for a quick start."""

    def __init__(self, senses: int, make: Callable[[int], str]) -> None:
        # Zeroed arrays take no memory until they are written to.
        self._make, self._is_made = make, np.zeros(senses + 1, bool)
        self._made = Strings(pack_strings(()).utf8, *np.zeros((2, senses + 1), np.int64))

    def covering(self, senses: Indices) -> Strings:
        utf8, starts, ends = self._made
        if len(new := distinct(senses[~self._is_made[senses]])):
            added = pack_strings(map(self._make, new.tolist()))
            starts[new], ends[new] = added.starts + len(utf8), added.ends + len(utf8)
            joined = np.frombuffer(b"".join([utf8.data, added.utf8.data]), np.uint8)
            self._made, self._is_made[new] = Strings(joined, starts, ends), True
        return self._made


def on_one_line(text: Lines) -> Lines:
    """Replaces tabs and line breaks inside each record with spaces, which keeps all offsets valid."""
    points = text.points.copy()
    candidates = np.flatnonzero((points < ord(" ")) | (points >= 0x85))
    points[candidates[np.isin(points[candidates], _LINE_BREAKS)]] = ord(" ")
    points[text.origins[1:] - 1] = ord("\n")
    return text._replace(points=points)


def print_in_chunks(kernel: Callable[..., int], rows: int, *arguments: object) -> Iterator[bytes]:
    """Calls `kernel(*arguments, first, last, out)` on each chunk. It returns the bytes that it needed."""
    for first in range(0, rows, ROWS_AT_ONCE):
        last = min(first + ROWS_AT_ONCE, rows)
        out = np.empty((last - first) * _USUAL_BYTES_PER_ROW, np.uint8)
        while (size := kernel(*arguments, first, last, out)) > len(out):
            out = np.empty(size, np.uint8)
        yield out[:size].tobytes()
