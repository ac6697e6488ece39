"""The index file: frames of passages and of postings, each with a checksum, then a directory of them."""

import json
import struct
import threading
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

import msgspec
import xxhash

from polyseme.errors import InputError
from polyseme.files import PathLike
from polyseme.text.corpus.passages import Block, Origin, Part, Passage
from polyseme.text.readers.sources import INDEX_MAGIC

FORMAT_VERSION = 1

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
    """The size of an indexed corpus. `repeated_tokens` are in passages that it has had before."""

    documents: int
    passages: int
    tokens: int
    repeated_tokens: int


class Directory(msgspec.Struct):
    """Block b has the passages from firsts[b] to firsts[b + 1]."""

    summary: Summary
    blocks: list[Frame]
    firsts: list[int]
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


def encode_block(block: Block) -> bytes:
    origins: dict[Origin, int] = {}
    rows = [_as_row(passage, origins.setdefault(passage.origin, len(origins))) for passage in block]
    return msgspec.msgpack.encode((list(origins), rows))


def _as_row(passage: Passage, origin: int) -> _Row:
    row = _Row(_as_bytes(passage.text), passage.place, passage.opens_document, origin, passage.repeats)
    if part := passage.part:
        row.part = part.offset, _as_bytes(part.before), _as_bytes(part.after)
    if fields := passage.fields:
        # A record that was cut has its whole text in the fields of its first part alone.
        is_later_part = part is not None and part.offset > 0
        for name, value in fields.items():
            if (
                isinstance(name, str)
                and isinstance(value, str)
                and (
                    value.startswith(passage.text, part.offset)
                    if part and is_later_part
                    else value == passage.text
                )
            ):
                fields, row.text_field = {**fields, name: None}, name
                break
        row.fields = json.dumps(
            dict(fields), ensure_ascii=True, separators=(",", ":"), default=str, skipkeys=True
        )
    return row


def _as_passage(row: _Row, origins: list[Origin]) -> Passage:
    passage = Passage(
        _as_text(row.text), row.place, row.opens_document, origins[row.origin], repeats=row.repeats
    )
    if row.part:
        passage.part = Part(row.part[0], _as_text(row.part[1]), _as_text(row.part[2]))
    if row.fields:
        passage.fields = json.loads(row.fields) | (
            {} if row.text_field is None else {row.text_field: passage.text}
        )
    return passage


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _as_text(data: bytes) -> str:
    return data.decode(errors="surrogatepass")


class IndexWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offset = file.write(INDEX_MAGIC + _VERSION.pack(FORMAT_VERSION))

    def write(self, data: bytes) -> Frame:
        frame = Frame(self._offset, len(data), xxhash.xxh3_64_intdigest(data))
        self._offset += self._file.write(data)
        return frame

    def finish(self, directory: Directory) -> None:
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
        self.directory = msgspec.msgpack.decode(self.read(footer), type=Directory)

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

    def block(self, number: int, wanted: Iterable[int] | None = None) -> Block:
        """All its passages, or those at the `wanted` positions."""
        origins, rows = _ROWS.decode(self.read(self.directory.blocks[number]))
        chosen = rows if wanted is None else map(rows.__getitem__, wanted)
        return [_as_passage(row, origins) for row in map(_ROW.decode, chosen)]

    def blocks(self) -> Iterator[Block]:
        """Whoever reads all the passages has the rest of the file checked too."""
        for segment in self.directory.segments:
            for frame in segment.words, *segment.postings:
                self.read(frame)
        return map(self.block, range(len(self.directory.blocks)))

    def _read_at(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)

    def _damaged(self, cause: str) -> InputError:
        return InputError(
            f"{self._name} is damaged ({cause}); restore it from a copy, or run polyseme index again"
        )
