"""Opening the files that users give us."""

import codecs
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast
lazy import lzma
lazy from compression import zstd

lazy import xopen

from polyseme.errors import InputError, OptionError
from polyseme.limits import LONGEST_RECORD

type PathLike = str | os.PathLike[str]
STANDARD_STREAM = "-"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_PIECE_BYTES = 1 << 18


def display_name(path: PathLike) -> str:
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def file_name(path: PathLike) -> str:
    """Without its folder, or the bytes that a file system allows and JSON does not."""
    return Path(path).name.encode(errors="replace").decode()


def format_suffix(path: PathLike) -> str:
    """The suffix that tells a file's format: `.csv` for `Notes.CSV.gz`."""
    name = Path(Path(path).name.lower())
    return name.with_suffix("").suffix if name.suffix in COMPRESSED_SUFFIXES else name.suffix


@contextmanager
def open_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """Opens a file or `-`, decompressed. A failure to read it becomes an InputError."""

    is_piped = path == STANDARD_STREAM
    try:
        with (
            open(0 if is_piped else path, "rb", closefd=not is_piped) as raw,
            xopen.xopen(raw, "rb", threads=0) as stream,
        ):
            yield stream
    except _reading_errors() as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"cannot read {display_name(path)}: {cause}") from error


def _reading_errors() -> tuple[type[Exception], ...]:
    """xopen passes on the errors of whichever gzip library it found."""
    faster = (
        sys.modules[name].error for name in ("isal.isal_zlib", "zlib_ng.zlib_ng") if name in sys.modules
    )
    return OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, *faster


@contextmanager
def open_text(path: PathLike, encoding: str = "utf-8", option: str = "--encoding") -> Iterator[TextIO]:
    """Opens a file or `-` as text, with any line ending and without a byte-order mark."""
    with open_bytes(path) as stream, _decoding(path, encoding, option) as codec:
        yield io.TextIOWrapper(stream, codec)


def text_pieces(path: PathLike, encoding: str) -> Iterator[str]:
    """The text that `open_text` gives, in pieces. Unlike a stream's `read`, it never waits to fill one."""
    with open_bytes(path) as stream, _decoding(path, encoding, "--encoding") as codec:
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(codec)(), translate=True)
        while data := cast(io.BufferedIOBase, stream).read1(_PIECE_BYTES):
            yield decoder.decode(data)
        yield decoder.decode(b"", final=True)


@contextmanager
def _decoding(path: PathLike, encoding: str, option: str) -> Iterator[str]:
    """Yields the codec's name, and turns a failure to decode into an InputError."""
    try:
        "".encode(encoding)
    except LookupError:
        raise OptionError(f"unknown encoding {encoding!r}; try utf-8, utf-16 or cp1252") from None
    try:
        yield "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    except UnicodeError as error:
        raise not_text(path, encoding, option=option) from error


def lines_of(stream: TextIO, path: PathLike) -> Iterator[str]:
    """A file that is one endless line is refused before it fills the memory."""
    for number, line in enumerate(iter(lambda: stream.readline(LONGEST_RECORD + 1), ""), 1):
        if len(line) > LONGEST_RECORD:
            raise too_long(f"{display_name(path)}, line {number},")
        yield line


def too_long(what: str) -> InputError:
    return InputError(f"{what} is over the limit of {LONGEST_RECORD:,} characters; cut it into documents")


def not_text(path: PathLike, encoding: str, sign: str = "", option: str = "--encoding") -> InputError:
    """`option` is empty where the command has none for this file."""
    remedy = (
        f"name its encoding with {option} (such as cp1252, latin-1 or utf-16)"
        if option
        else "save it as UTF-8"
    )
    return InputError(f"{display_name(path)} is not {encoding} text{sign}: if it is text, {remedy}")
