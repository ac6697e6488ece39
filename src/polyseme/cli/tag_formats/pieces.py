"""What the formats' kernels print from: a batch's text, and strings that were made beforehand."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from polyseme.cli.tag_formats.printing import Strings
from polyseme.cli.tag_formats.rows import Lines
from polyseme.kernels.tables import Indices
from polyseme.support.inert import LINE_BREAKS
from polyseme.text.characters import code_points

# A very long line is written in several pieces.
ROWS_AT_ONCE = 1 << 16
_USUAL_BYTES_PER_ROW = 128
_LINE_BREAKS = code_points(LINE_BREAKS)


def strings(texts: Iterable[str]) -> Strings:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    offsets = np.cumulative_sum(np.fromiter(map(len, encoded), np.int64), include_initial=True)
    return Strings(np.frombuffer(b"".join(encoded), np.uint8), offsets[:-1], offsets[1:])


class SenseStrings:
    """A string for each sense, and a last one for -1. Each is made when first needed, for a quick start."""

    def __init__(self, senses: int, make: Callable[[int], str]) -> None:
        self._make = make
        self._made = Strings(strings(()).letters, np.zeros(senses + 1, np.int64), np.full(senses + 1, -1))

    def covering(self, senses: Indices) -> Strings:
        letters, starts, ends = self._made
        if len(new := np.unique(senses[ends[senses] < 0])):
            added = strings(map(self._make, new.tolist()))
            starts[new], ends[new] = added.starts + len(letters), added.ends + len(letters)
            self._made = Strings(
                np.frombuffer(b"".join([letters.data, added.letters.data]), np.uint8), starts, ends
            )
        return self._made


def on_one_line(text: Lines) -> Lines:
    """With spaces for the tabs and line breaks inside each record, and so with the same offsets."""
    points = text.points.copy()
    signs = np.flatnonzero((points < ord(" ")) | (points >= 0x85))
    points[signs[np.isin(points[signs], _LINE_BREAKS)]] = ord(" ")
    points[text.origins[1:] - 1] = ord("\n")
    return text._replace(points=points)


def printed(kernel: Callable[..., int], rows: int, *arguments: object) -> Iterator[bytes]:
    """The kernel also takes a first row, a last and a buffer, and returns the size that it needed."""
    for first in range(0, rows, ROWS_AT_ONCE):
        last = min(first + ROWS_AT_ONCE, rows)
        out = np.empty((last - first) * _USUAL_BYTES_PER_ROW, np.uint8)
        while (size := kernel(*arguments, first, last, out)) > len(out):
            out = np.empty(size, np.uint8)
        yield out[:size].tobytes()
