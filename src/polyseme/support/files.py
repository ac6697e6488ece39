"""Opens input files and stdin: decompression, decoding, size limits and their error messages."""

import codecs
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TextIO, cast
lazy import lzma
lazy import shutil
lazy import tempfile
lazy from compression import zstd

lazy import xopen

from polyseme.errors import InputError, OptionError
from polyseme.support.limits import LONGEST_RECORD

type PathLike = str | os.PathLike[str]
STANDARD_STREAM = "-"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_PIECE_BYTES = 1 << 18


def display_name(path: PathLike) -> str:
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def file_name(path: PathLike) -> str:
    """The base name, with undecodable bytes replaced so that JSON can hold it."""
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
            open(0 if is_piped else path, "rb", _PIECE_BYTES, closefd=not is_piped) as raw,
            xopen.xopen(raw, "rb", threads=0) as stream,
        ):
            yield stream
    except Exception as error:
        if not isinstance(error, _reading_errors()):
            raise
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"cannot read {display_name(path)}: {cause}") from error


def _reading_errors() -> tuple[type[Exception], ...]:
    """xopen passes on the errors of whichever gzip library it found."""
    libraries = "isal.isal_zlib", "zlib_ng.zlib_ng"
    faster = (sys.modules[name].error for name in libraries if name in sys.modules)
    return OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, *faster


@contextmanager
def open_text(path: PathLike, encoding: str = "utf-8", option: str = "--encoding") -> Iterator[TextIO]:
    """Opens a file or `-` as text, with any line ending and without a byte-order mark.

    `option` sets the encoding, and is empty where the command has none for this file.
    """
    with open_bytes(path) as stream:
        try:
            yield io.TextIOWrapper(stream, codec_name(encoding))
        except UnicodeError as error:
            remedy = f"name its encoding with {option} (such as cp1252, latin-1 or utf-16)"
            raise not_text(path, encoding, remedy if option else "save it as UTF-8") from error


def codec_name(encoding: str) -> str:
    """The codec that reads `encoding`, and drops UTF-8's byte-order mark."""
    try:
        "".encode(encoding)
    except LookupError, ValueError:
        raise OptionError(f"unknown encoding {encoding!r}; try utf-8, utf-16 or cp1252") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


def first_bytes(stream: BinaryIO) -> bytes:
    """Peeks at the start of a stream from `open_bytes`, without consuming it."""
    return cast(io.BufferedReader, stream).peek(_PIECE_BYTES)


@dataclass(frozen=True)
class InputFile:
    """An open corpus file, to be read once in one of these ways. Bad bytes raise UnicodeError."""

    path: PathLike
    stream: BinaryIO
    encoding: str

    @property
    def name(self) -> str:
        return display_name(self.path)

    def pieces(self) -> Iterator[str]:
        """The text, with newlines for line ends. Unlike a stream's `read`, it never waits to fill a piece."""
        codec = codecs.getincrementaldecoder(codec_name(self.encoding))
        decoder = io.IncrementalNewlineDecoder(codec(), translate=True)
        while data := cast(io.BufferedIOBase, self.stream).read1(_PIECE_BYTES):
            text = decoder.decode(data)
            yield self._without_nul(text) if 0 in data else text  # Bytes are far quicker to search.
        yield decoder.decode(b"", final=True)

    def lines(self) -> Iterator[str]:
        """The lines, each with its line end as written."""
        with io.TextIOWrapper(self.stream, codec_name(self.encoding), newline="") as text:
            yield from map(self._without_nul, lines_of(text, self.path))

    @contextmanager
    def seekable(self) -> Iterator[BinaryIO]:
        """For formats that keep their index at the end. A pipe or a compressed file is copied to disk."""
        if isinstance(getattr(self.stream, "raw", None), io.FileIO) and self.stream.seekable():
            yield self.stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy

    def _without_nul(self, text: str) -> str:
        """Replaces stray NULs by spaces. A run of them is a hole left by a failed copy, and an error."""
        if "\0" not in text:
            return text
        if "\0" * 8 in text:
            raise InputError(f"{self.name} is damaged: part of it is only zero bytes; get a new copy")
        return text.replace("\0", " ")


def lines_of(stream: TextIO, path: PathLike) -> Iterator[str]:
    """A file that is one endless line is refused before it fills the memory."""
    for number, line in enumerate(iter(lambda: stream.readline(LONGEST_RECORD + 1), ""), 1):
        if len(line) > LONGEST_RECORD:
            raise too_long(f"{display_name(path)}, line {number},")
        yield line


def too_long(what: str) -> InputError:
    return InputError(f"{what} is over the limit of {LONGEST_RECORD:,} characters; cut it into documents")


def not_text(path: PathLike, encoding: str, remedy: str) -> InputError:
    return InputError(f"{display_name(path)} is not {encoding} text: if it is text, {remedy}")


def damaged(path: PathLike, kind: str, error: Exception) -> InputError:
    cause = " ".join(str(error).split())[:200] or type(error).__name__
    return InputError(f"{display_name(path)} is damaged, cut short or not {kind} ({cause}); get a new copy")
