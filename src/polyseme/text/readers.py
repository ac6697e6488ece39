"""Reads files as documents, and any corpus as blocks for the encoder."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import get_args

from polyseme.errors import OptionError
from polyseme.files import PathLike, display_name, lines_of, not_text, open_text
from polyseme.text.delimited import table_rows
from polyseme.text.formats import InputFormat, format_by_name
from polyseme.text.records import Record, json_lines
from polyseme.text.sources import batches
from polyseme.text.tokenizer import Document, as_line
lazy from polyseme.text.mediawiki import articles

# Lines of text, cut at white space, or a batch of token lists.
type Block = str | list[list[str]]

BLOCK_SIZE = 1 << 18
_STARTS_WITH_RECORD = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')


@dataclass(frozen=True)
class Reader:
    """How files are read. Without `input_format`, each file's name decides."""

    encoding: str = "utf-8"
    text_field: str = "text"
    input_format: InputFormat | None = None

    def __post_init__(self) -> None:
        if self.input_format not in (None, *get_args(InputFormat.__value__)):
            raise OptionError(f"--input-format must be one of {', '.join(get_args(InputFormat.__value__))}")

    def records(self, path: PathLike) -> Iterator[Record]:
        """Each line, record or article of one file."""
        with open_text(path, self.encoding) as stream:
            lines = lines_of(stream, path)
            match self._format(path):
                case "text":
                    found: Iterator[Record] = (
                        Record(line.removesuffix("\n"), number)
                        for number, line in enumerate(self._plain(lines, path), 1)
                    )
                case "jsonl":
                    found = json_lines(self._checked(lines, path), path, self.text_field)
                case "csv":
                    found = table_rows(self._checked(lines, path), path, self.text_field)
                case "mediawiki":
                    found = articles(stream, path)
            for record in found:
                self._check(record.text, path)
                yield record

    def documents(self, path: PathLike) -> Iterator[str]:
        return (record.text for record in self.records(path))

    def blocks(self, opened: list[PathLike] | Iterator[Document]) -> Iterator[Block]:
        """Everything that `open_source` found, in order, in pieces of bounded size."""
        if not isinstance(opened, list):
            if self.input_format not in (None, "text") or self.text_field != "text":
                raise OptionError("input_format and text_field are for files; give a path, or just the texts")
            yield from _batch(opened)
            return
        for path in opened:
            if self._format(path) == "text":
                with open_text(path, self.encoding) as stream:
                    pieces = self._plain(iter(lambda: stream.read(BLOCK_SIZE), ""), path)
                    yield from _cut(self._checked(pieces, path))
                yield "\n"
            else:
                yield from _batch(self.documents(path))

    def _format(self, path: PathLike) -> InputFormat:
        known = self.input_format or format_by_name(path)
        if known is None and self.text_field != "text":
            raise OptionError(
                f"{display_name(path)} has no fields as plain text; add --input-format jsonl or csv, "
                "or name only the files that hold records"
            )
        return known or "text"

    def _plain(self, texts: Iterator[str], path: PathLike) -> Iterator[str]:
        """Records in a pipe or a .txt would be learned with their keys, and nothing would show it."""
        for first in itertools.islice(texts, 1):
            if self.input_format is None and _STARTS_WITH_RECORD.match(first):
                raise OptionError(
                    f"{display_name(path)} looks like JSON Lines; add --input-format jsonl, or text"
                )
            yield first
        yield from texts

    def _checked(self, texts: Iterable[str], path: PathLike) -> Iterator[str]:
        for text in texts:
            self._check(text, path)
            yield text

    def _check(self, text: str, path: PathLike) -> None:
        if "\0" in text:
            raise not_text(path, self.encoding, " (it has NUL characters)")


def _batch(documents: Iterable[Document]) -> Iterator[Block]:
    for batch in batches(documents, BLOCK_SIZE):
        if isinstance(batch[0], str):
            text = "".join(map(as_line, batch))
            yield from _cut(text[start : start + BLOCK_SIZE] for start in range(0, len(text), BLOCK_SIZE))
        else:
            yield batch


def _cut(pieces: Iterable[str]) -> Iterator[str]:
    """Moves the cuts between pieces to white space, so that no word is split."""
    rest = ""
    for piece in pieces:
        end = max(map(piece.rfind, " \t\n")) + 1 or len(piece) * bool(rest)
        if end:
            yield rest + piece[:end]
        rest = piece[end:]
    yield rest
