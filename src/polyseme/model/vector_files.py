"""Reads other people's vectors: word2vec text and binary, GloVe and fastText's .vec, compressed or not."""

import codecs
import itertools
import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from polyseme.errors import InputError
from polyseme.files import PathLike, display_name, open_bytes
from polyseme.kernels.tables import Floats

_LONGEST_LINE = 1 << 20
_HEADER = re.compile(rb"\s*(\d{1,12})\s+(\d{1,5})\s*")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_NOT_ASCII_TEXT = re.compile(rb"[^\s -~]")


def read_vectors(path: PathLike) -> Iterator[tuple[str, Floats]]:
    """Each key with its vector. A damaged file fails at the row that shows it."""
    seen: set[bytes] = set()
    with open_bytes(path) as stream:
        try:
            promised, rows = _open_rows(stream)
            for key, vector in rows:
                if key in seen:
                    raise ValueError(f"the key {key.decode(errors='replace')!r:.60} occurs twice")
                if not np.isfinite(vector).all():
                    raise ValueError("a value is not a finite number")
                seen.add(key)
                # The original word2vec cuts long keys short in the middle of a character.
                yield key.decode(errors="replace"), vector
            if len(seen) != (promised or len(seen)) or not seen:
                raise ValueError(
                    f"the file ends after {len(seen):,} rows, and should have {promised or 'some'}"
                )
        except ValueError as error:
            raise InputError(
                f"{display_name(path)}, row {len(seen) + 1}: {error}; give a whole word2vec or GloVe file"
            ) from error


def _open_rows(stream: BinaryIO) -> tuple[int | None, Iterator[tuple[bytes, Floats]]]:
    """The number of rows, if a header gives it, and the rows."""
    lines: Iterator[bytes] = (
        line for line in iter(lambda: stream.readline(_LONGEST_LINE), b"") if not line.isspace()
    )
    first = next(lines, b"").removeprefix(codecs.BOM_UTF8)
    if b'"polyseme ' in first[:4096] or b"\0" in first:
        raise ValueError(
            "this is not a vector file (a model's vectors come from polyseme export, and text is UTF-8)"
        )
    header = _HEADER.fullmatch(first)
    if header is None:
        size = len(first.split()) - 1
        return None, (_text_row(line, size) for line in itertools.chain([first], lines) if line)
    size, start = int(header[2]), stream.read(_LONGEST_LINE) + stream.readline(_LONGEST_LINE)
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


def _text_row(line: bytes, size: int) -> tuple[bytes, Floats]:
    # GloVe has a few keys with spaces in them, so the values are counted from the right.
    key, *values = line.rsplit(None, size)
    if len(values) != size or not size or (b" " in key.strip() and _NUMBER.fullmatch(key.split()[-1])):
        raise ValueError(f"it has {len(line.split()) - 1} values where {size or 'some'} are expected")
    try:
        with np.errstate(over="ignore"):
            return key.strip(), np.array(list(map(float, values)), np.float32)
    except ValueError:
        raise ValueError("a value is not a number") from None


def _binary_rows(data: bytes, stream: BinaryIO, size: int) -> Iterator[tuple[bytes, Floats]]:
    at = 0
    while True:
        if len(data) - at < _LONGEST_LINE:
            data, at = data[at:] + stream.read(4 * _LONGEST_LINE), 0
        space = data.find(b" ", at)
        end = space + 1 + 4 * size
        if space < 0 or end > len(data):
            if data[at:].strip():
                raise ValueError("it is cut short")
            return
        yield data[at:space].strip(), np.frombuffer(data, "<f4", size, space + 1)
        at = end
