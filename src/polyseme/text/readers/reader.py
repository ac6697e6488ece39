"""Picks the format of each file, and reads it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from polyseme.errors import OptionError
from polyseme.support.extras import require_extra
from polyseme.support.files import InputFile, PathLike, codec_name, first_bytes, open_bytes
from polyseme.text.readers import InputFormat
from polyseme.text.readers.delimited import table_rows
from polyseme.text.readers.encodings import (
    Encoding,
    Encodings,
    declared_encoding,
    is_misread_utf16,
    undecodable,
)
from polyseme.text.readers.formats import detect_format
from polyseme.text.readers.records import Record, json_records
lazy from polyseme.text.readers.docx import docx_paragraphs
lazy from polyseme.text.readers.html import html_paragraphs
lazy from polyseme.text.readers.mediawiki import articles
lazy from polyseme.text.readers.parquet import parquet_rows
lazy from polyseme.text.readers.pdf import pdf_pages
lazy from polyseme.text.readers.tei import tei_paragraphs
lazy from polyseme.text.readers.token_lines import conllu_records, vertical_records

_LIBRARIES = {
    "html": "selectolax",
    "tei": "lxml",
    "docx": "docx",
    "pdf": "pypdf",
    "parquet": "pyarrow",
    "conllu": "conllu",
}


@dataclass(frozen=True)
class Reader:
    """How files are read. Without `input_format`, each file's name and first bytes decide."""

    encoding: Encoding = "utf-8"
    text_field: str = "text"
    input_format: InputFormat | None = None

    def __post_init__(self) -> None:
        if self.input_format not in (None, *get_args(InputFormat.__value__)):
            raise OptionError(f"--input-format must be one of {', '.join(get_args(InputFormat.__value__))}")

    @cached_property
    def _encodings(self) -> Encodings:
        return Encodings(self.encoding)

    def read(self, path: PathLike) -> Iterator[str | Record]:
        """The records of one file or, if it is plain text, that text in pieces that are cut anywhere.

        Line ends in the pieces are newlines. From a pipe, a piece or record comes as soon as it has arrived.
        """
        named = self._encodings.named_for(path)
        with open_bytes(path) as stream:
            start = first_bytes(stream)
            encoding = named or self._encodings.default
            try:
                found = detect_format(path, start, encoding, self.text_field, self.input_format)
                if found in ("html", "tei", "mediawiki", "vertical") and not named:
                    encoding = declared_encoding(start) or encoding
                if found not in ("docx", "pdf", "parquet") and is_misread_utf16(start, encoding):
                    raise undecodable(path, encoding, start)
                yield from self._contents(InputFile(path, stream, encoding), found, start, bool(named))
            except UnicodeError as error:
                raise undecodable(path, encoding, start) from error

    def _contents(
        self, file: InputFile, found: InputFormat, start: bytes, is_encoding_named: bool
    ) -> Iterator[str | Record]:
        if found in _LIBRARIES:
            require_extra("formats", _LIBRARIES[found], f" to read {file.name}")
        match found:
            case "text":
                return file.pieces()
            case "jsonl":
                return json_records(file.lines(), file.path, self.text_field)
            case "csv":
                sample = start.decode(codec_name(file.encoding), "ignore")
                return table_rows(file.lines(), file.path, self.text_field, sample)
            case "parquet":
                return parquet_rows(file, self.text_field)
            case "html":
                return html_paragraphs(file, is_encoding_named)
            case "tei":
                return tei_paragraphs(file)
            case "docx":
                return docx_paragraphs(file)
            case "pdf":
                return pdf_pages(file)
            case "conllu":
                return conllu_records(file)
            case "vertical":
                return vertical_records(file)
            case "mediawiki":
                return articles(file)
