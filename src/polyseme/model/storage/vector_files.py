"""Reads pretrained vectors: word2vec text and binary, GloVe and fastText's .vec, compressed or not."""

import codecs
import itertools
import re
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import msgspec
import numpy as np

from polyseme.errors import InputError
from polyseme.kernels.tables import Floats
from polyseme.support.files import PathLike, display_name, open_bytes
from polyseme.support.limits import LARGEST_VECTOR_SIZE

_LONGEST_LINE = 1 << 20
_ROWS_AT_ONCE = 256
_GARBLED = "\ufffd"
_JSON_NUMBERS = msgspec.json.Decoder(list[float])
HEADER = re.compile(rb"\s*(\d{1,12})\s+(\d{1,5})\s*")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_NOT_ASCII_TEXT = re.compile(rb"[^\s -~]")


# A key, and its values as little-endian float32.
type _Row = tuple[bytes, bytes | memoryview]


class Vectors(NamedTuple):
    keys: list[str]
    vectors: Floats


def read_vectors(path: PathLike) -> Iterator[Vectors]:
    """A block of rows at a time. A damaged file fails at the row that shows it."""
    seen: set[bytes] = set()
    with open_bytes(path) as stream:
        try:
            expected, rows = _open_rows(stream)
            while block := _next_block(rows, seen):
                is_finite = np.isfinite(block.vectors)
                if not is_finite.all():
                    row = len(seen) - len(block.keys) + int(is_finite.all(axis=1).argmin())
                    raise _damaged(path, row, "a value is not a finite number")
                yield block
            if len(seen) != (expected or len(seen)) or not seen:
                wanted = expected or "some"
                raise ValueError(f"the file ends after {len(seen):,} rows, and should have {wanted}")
        except ValueError as error:
            raise _damaged(path, len(seen), error) from error


def _damaged(path: PathLike, row: int, cause: object) -> InputError:
    return InputError(f"{display_name(path)}, row {row + 1}: {cause}; give a whole word2vec or GloVe file")


def _next_block(rows: Iterator[_Row], seen: set[bytes]) -> Vectors | None:
    keys, values = [], []
    for key, row in itertools.islice(rows, _ROWS_AT_ONCE):
        while key in seen:
            # Garbled keys were different words once. GloVe's largest file has such a pair.
            if _GARBLED not in key.decode(errors="replace"):
                raise ValueError(f"the key {key.decode()!r:.60} occurs twice")
            key += b"%b%d" % (_GARBLED.encode(), len(seen))
        seen.add(key)
        # The original word2vec cuts long keys short in the middle of a character.
        keys.append(key.decode(errors="replace"))
        values.append(row)
    return Vectors(keys, np.frombuffer(b"".join(values), "<f4").reshape(len(keys), -1)) if keys else None


def _open_rows(stream: BinaryIO) -> tuple[int | None, Iterator[_Row]]:
    """The number of rows, if a header gives it, and the rows."""
    lines: Iterator[bytes] = iter(lambda: stream.readline(_LONGEST_LINE), b"")
    lines = (line for line in lines if not line.isspace())
    first = next(lines, b"").removeprefix(codecs.BOM_UTF8)
    if b'"polyseme ' in first[:4096] or b"\0" in first:
        raise ValueError(
            "this is not a vector file (a model's vectors come from polyseme export, and text is UTF-8)"
        )
    if not first:
        raise ValueError("the file is empty")
    if b"\r" in first.strip():
        raise ValueError("its lines end in CR alone, and should end in LF or CRLF")
    header = HEADER.fullmatch(first)
    size = int(header[2]) if header else len(first.split()) - 1
    if not 1 <= size <= LARGEST_VECTOR_SIZE:
        count = max(size, 0)
        raise ValueError(f"it has {count:,} values, and a vector has from 1 to {LARGEST_VECTOR_SIZE:,}")
    if header is None:
        return None, (_text_row(line, size) for line in itertools.chain([first], lines))
    start = stream.read(_LONGEST_LINE) + stream.readline(_LONGEST_LINE)
    if _is_binary(start, size):
        return int(header[1]), _binary_rows(start, stream, size)
    lines = itertools.chain(filter(bytes.strip, start.splitlines()), lines)
    return int(header[1]), (_text_row(line, size) for line in lines)


def _is_binary(start: bytes, size: int) -> bool:
    """Keys can be in any script, but the values of a text file are printable ASCII."""
    first_values = start.lstrip().partition(b"\n")[0].split()[1:]
    if len(first_values) >= size and all(map(_NUMBER.fullmatch, first_values[-size:])):
        return False
    return bool(_NOT_ASCII_TEXT.search(start.partition(b" ")[2][: 4 * size + 8]))


def _text_row(line: bytes, size: int) -> _Row:
    key, _, values = line.strip().partition(b" ")
    try:
        # Most rows are JSON's numbers with one space between, and its decoder is the fastest.
        if b"," not in values:
            return key, struct.pack(f"<{size}f", *_JSON_NUMBERS.decode(b"[%b]" % values.replace(b" ", b",")))
    except msgspec.DecodeError, struct.error, OverflowError:
        pass
    return _unusual_row(line, size)


def _unusual_row(line: bytes, size: int) -> _Row:
    # GloVe has a few keys with spaces in them, so the values are counted from the right.
    key, *values = line.rsplit(None, size)
    if len(values) != size or (b" " in key.strip() and _NUMBER.fullmatch(key.split()[-1])):
        raise ValueError(f"it has {len(line.split()) - 1} values where {size} are expected")
    try:
        with np.errstate(over="ignore"):
            return key.strip(), np.array(list(map(float, values)), "<f4").tobytes()
    except ValueError:
        raise ValueError("a value is not a number") from None


def _binary_rows(data: bytes, stream: BinaryIO, size: int) -> Iterator[_Row]:
    width = 1 + 4 * size
    while True:
        at, view, last = 0, memoryview(data), len(data) - width
        while 0 <= (space := data.find(b" ", at)) <= last:
            yield data[at:space].strip(), view[space + 1 : space + width]
            at = space + width
        rest, more = data[at:], stream.read(_LONGEST_LINE)
        if not more or len(rest) > _LONGEST_LINE:
            if rest.strip():
                raise ValueError("it is cut short")
            return
        data = rest + more
