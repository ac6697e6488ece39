"""Picks the format of each file, and reads it."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import get_args

from polyseme.errors import OptionError
from polyseme.files import PathLike, display_name, lines_of, not_text, open_text, text_pieces
from polyseme.text.readers.delimited import table_rows
from polyseme.text.readers.formats import InputFormat, format_by_name
from polyseme.text.readers.records import Record, json_lines
lazy from polyseme.text.readers.mediawiki import articles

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

    def read(self, path: PathLike) -> Iterator[str | Record]:
        """The records of one file or, if it is plain text, that text in pieces that are cut anywhere.

        Line ends in the pieces are newlines. From a pipe, a piece or record comes as soon as it has arrived.
        """
        if self._format(path) == "text":
            return self._checked(self._plain(text_pieces(path, self.encoding), path), path)
        return self._records(path)

    def _records(self, path: PathLike) -> Iterator[Record]:
        with open_text(path, self.encoding) as stream:
            lines = self._checked(lines_of(stream, path), path)
            match self._format(path):
                case "jsonl":
                    found = json_lines(lines, path, self.text_field)
                case "csv":
                    found = table_rows(lines, path, self.text_field)
                case _:
                    found = articles(stream, path)
            for record in found:
                self._check(record.text, path)
                yield record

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
