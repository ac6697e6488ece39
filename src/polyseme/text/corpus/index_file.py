"""The index file: frames of passages and of postings, each with a checksum, then a directory of them."""

import itertools
import json
import struct
import threading
import weakref
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from polyseme.errors import InputError
from polyseme.support.files import PathLike
from polyseme.text.corpus.passages import Block, Origin, Part, Passage
from polyseme.text.readers.sources import INDEX_MAGIC

FORMAT_VERSION = 1

_PAGE_SIZE = 1 << 13  # In characters.
_VERSION = struct.Struct("<I")
_FOOTER = struct.Struct("<3Q")


class Frame(NamedTuple):
    offset: int
    size: int
    checksum: int


class Segment(NamedTuple):
    """The postings of a run of blocks."""

    words: Frame
    postings: list[Frame]


class Summary(NamedTuple):
    """The size of an indexed corpus. `repeated_tokens` are those in duplicates of earlier sentences."""

    documents: int
    passages: int
    tokens: int
    repeated_tokens: int


class _Directory(msgspec.Struct):
    """`pages` is a table of uint64, with a row for each page: its Frame, its first passage and its block."""

    summary: Summary
    pages: Frame
    segments: list[Segment]


class _Row(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """A passage as it is stored. Its text is left out of the JSON of its `fields`, at `text_field`."""

    text: bytes
    place: int | str
    opens_document: bool
    origin: int = 0
    repeats: tuple[int, ...] = ()
    fields: str = ""
    text_field: str | None = None
    part: tuple[int, bytes, bytes] | None = None


_ROWS = msgspec.msgpack.Decoder(tuple[list[Origin], list[msgspec.Raw]])
_ROW = msgspec.msgpack.Decoder(_Row)


def _as_row(passage: Passage, origin: int) -> _Row:
    row = _Row(_as_bytes(passage.text), passage.place, passage.opens_document, origin, passage.repeats)
    if part := passage.part:
        row.part = part.offset, _as_bytes(part.before), _as_bytes(part.after)
    if fields := passage.fields:
        # A record that was cut has its whole text in the fields of its first part alone.
        offset = part.offset if part else 0
        for name, value in fields.items():
            if not (isinstance(name, str) and isinstance(value, str)):
                continue
            if value.startswith(passage.text, offset) if offset else value == passage.text:
                fields, row.text_field = {**fields, name: None}, name
                break
        row.fields = json.dumps(dict(fields), separators=(",", ":"), default=str, skipkeys=True)
    return row


def _as_passage(row: _Row, origins: list[Origin]) -> Passage:
    text = _as_text(row.text)
    passage = Passage(text, row.place, row.opens_document, origins[row.origin], repeats=row.repeats)
    if row.part:
        passage.part = Part(row.part[0], _as_text(row.part[1]), _as_text(row.part[2]))
    if row.fields:
        passage.fields = json.loads(row.fields) | ({} if row.text_field is None else {row.text_field: text})
    return passage


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _as_text(data: bytes) -> str:
    return data.decode(errors="surrogatepass")


class IndexWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self.passages = 0
        self._file, self._pages = file, array("Q")
        self._offset = file.write(INDEX_MAGIC + _VERSION.pack(FORMAT_VERSION))

    def write(self, data: bytes) -> Frame:
        frame = Frame(self._offset, len(data), xxhash.xxh3_64_intdigest(data))
        self._offset += self._file.write(data)
        return frame

    def write_block(self, block: Block) -> None:
        """In pages, so that a look-up reads little beside the passages that it wants."""
        number, start, size = self._pages[-1] + 1 if self._pages else 0, 0, 0
        for end, passage in enumerate(block, 1):
            size += len(passage.text) + 1
            if size >= _PAGE_SIZE or end == len(block):
                origins: dict[Origin, int] = {}
                page = block[start:end]
                rows = [_as_row(one, origins.setdefault(one.origin, len(origins))) for one in page]
                frame = self.write(msgspec.msgpack.encode((list(origins), rows)))
                self._pages.extend([*frame, self.passages + start, number])
                start, size = end, 0
        self.passages += len(block)

    def finish(self, summary: Summary, segments: list[Segment]) -> None:
        directory = _Directory(summary, self.write(np.array(self._pages, "<u8").tobytes()), segments)
        self._file.write(_FOOTER.pack(*self.write(msgspec.msgpack.encode(directory))))
        self._file.flush()


class IndexFile:
    """Every frame is checked as it is read, so a look-up need not read the whole file."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name, self._lock = file, name, threading.Lock()
        weakref.finalize(self, file.close)
        self._size, start = file.seek(0, 2), len(INDEX_MAGIC) + _VERSION.size
        if self._size < start + _FOOTER.size:
            raise self._damaged("it is cut short")
        (version,) = _VERSION.unpack(self._read_at(len(INDEX_MAGIC), _VERSION.size))
        if version > FORMAT_VERSION:
            raise InputError(
                f"{name} has index format {version}, which is newer than {FORMAT_VERSION}; upgrade polyseme"
            )
        if version < 1:
            raise self._damaged("it has no format version")
        footer = Frame(*_FOOTER.unpack(self._read_at(self._size - _FOOTER.size, _FOOTER.size)))
        try:
            directory = msgspec.msgpack.decode(self.read(footer), type=_Directory)
        except msgspec.DecodeError:  # The file ends in a row of the table of pages, which is a Frame too.
            raise self._damaged("it is cut short") from None
        self.segments = directory.segments
        self._pages = np.frombuffer(self.read(directory.pages), "<u8").reshape(-1, 5)

    @classmethod
    def open(cls, path: PathLike) -> IndexFile:
        return cls(Path(path).open("rb", buffering=0), str(path))

    def read(self, frame: Frame) -> bytes:
        if frame.offset + frame.size > self._size:
            raise self._damaged("it is cut short")
        data = self._read_at(frame.offset, frame.size)
        if xxhash.xxh3_64_intdigest(data) != frame.checksum:
            raise self._damaged("a checksum is wrong")
        return data

    @property
    def block_count(self) -> int:
        return int(self._pages[-1, 4]) + 1 if len(self._pages) else 0

    def blocks(self, numbers: range | None = None) -> Iterator[Block]:
        """As they were written. Whoever reads all the passages has the rest of the file checked too."""
        for segment in self.segments if numbers is None else ():
            for frame in segment.words, *segment.postings:
                self.read(frame)
        table = self._pages if numbers is None else self._pages[np.isin(self._pages[:, 4], numbers)]
        for _, pages in itertools.groupby(map(np.ndarray.tolist, table), lambda page: page[4]):
            yield [passage for page in pages for passage in self._page(page)]

    def spread(self, count: int) -> Iterator[Block]:
        total = sum(page[3] + len(self._page(page)) for page in self._pages[-1:].tolist())
        return self.select(np.linspace(0, total, min(count, total), endpoint=False, dtype=np.int64))

    def select(self, passages: NDArray[np.int64]) -> Iterator[Block]:
        """The passages with those rising numbers, a page's at a time."""
        firsts = self._pages[:, 3].astype(np.int64)
        pages = firsts.searchsorted(passages, "right") - 1
        wanted = zip(pages.tolist(), (passages - firsts[pages]).tolist(), strict=True)
        for page, own in itertools.groupby(wanted, lambda pair: pair[0]):
            yield self._page(self._pages[page].tolist(), (position for _, position in own))

    def _page(self, page: list[int], wanted: Iterable[int] | None = None) -> Block:
        origins, rows = _ROWS.decode(self.read(Frame(*page[:3])))
        chosen = rows if wanted is None else map(rows.__getitem__, wanted)
        return [_as_passage(row, origins) for row in map(_ROW.decode, chosen)]

    def _read_at(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)

    def _damaged(self, cause: str) -> InputError:
        return InputError(
            f"{self._name} is damaged ({cause}); restore it from a copy, or run polyseme index again"
        )
