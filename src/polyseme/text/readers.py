"""Turns paths, folders and Python iterables into documents, or into blocks for the encoder."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from polyseme.errors import InputError, OptionError
from polyseme.files import STANDARD_STREAM, PathLike, format_suffix, not_text, open_text
from polyseme.text import records
from polyseme.text.tokenizer import Document, as_line

Source = PathLike | Iterable[PathLike] | Iterable[Document]
# Lines of text, cut at white space, or a batch of token lists.
Block = str | list[list[str]]
InputFormat = Literal["text", "jsonl", "csv", "mediawiki"]

BLOCK_SIZE = 1 << 18

_FORMATS: dict[str, InputFormat] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "csv",
    ".xml": "mediawiki",
}
# Wikimedia names the parts of a dump like enwiki-latest-pages-articles1.xml-p1p41242.bz2.
_DUMP_PART = re.compile(r"\.xml-p\d")


@dataclass(frozen=True)
class Reader:
    """How files are read. Without `input_format`, each file's name decides."""

    encoding: str = "utf-8"
    text_field: str = "text"
    input_format: InputFormat | None = None

    def __post_init__(self) -> None:
        if self.input_format not in (None, *get_args(InputFormat)):
            raise OptionError(f"--input-format must be one of {', '.join(get_args(InputFormat))}")

    def documents(self, path: PathLike) -> Iterator[str]:
        """The text of each line, record or article of one file."""
        with open_text(path, self.encoding) as stream:
            match self._format(path):
                case "text":
                    texts: Iterator[str] = (line.removesuffix("\n") for line in stream)
                case "jsonl":
                    texts = records.json_lines(self._checked(stream, path), path, self.text_field)
                case "csv":
                    texts = records.table_rows(self._checked(stream, path), path, self.text_field)
                case "mediawiki":
                    from polyseme.text.mediawiki import articles

                    texts = articles(stream, path)
            yield from self._checked(texts, path)

    def blocks(self, opened: list[PathLike] | Iterator[Document]) -> Iterator[Block]:
        """Everything that `open_source` found, in order, in pieces of bounded size."""
        if not isinstance(opened, list):
            yield from _batch(opened)
            return
        for path in opened:
            if self._format(path) == "text":
                with open_text(path, self.encoding) as stream:
                    yield from _cut(self._checked(iter(lambda: stream.read(BLOCK_SIZE), ""), path))
                yield "\n"
            else:
                yield from _batch(self.documents(path))

    def _format(self, path: PathLike) -> InputFormat:
        suffix = format_suffix(path)
        return self.input_format or _FORMATS.get(".xml" if _DUMP_PART.match(suffix) else suffix, "text")

    def _checked(self, texts: Iterable[str], path: PathLike) -> Iterator[str]:
        for text in texts:
            if "\0" in text:
                raise not_text(path, self.encoding, " (it has NUL characters)")
            yield text


def open_source(source: Any) -> list[PathLike] | Iterator[Document]:
    """The files that `source` names, with folders opened up, or else its documents."""
    if isinstance(source, str | os.PathLike):
        return files_under(source)
    if not isinstance(source, Iterable):
        raise InputError(
            f"a corpus is a path, a list of paths or an iterable of documents, not {source!r:.60}"
        )
    items = iter(source)
    first = list(itertools.islice(items, 1))
    items = itertools.chain(first, items)
    is_listed = isinstance(source, list | tuple) and all(map(_looks_like_path, source))
    if first and (is_listed or _is_surely_a_path(first[0])):
        return [file for path in items for file in files_under(path)]
    return map(checked_document, items)


def _is_surely_a_path(item: object) -> bool:
    if isinstance(item, str):
        return _exists(item) and (bool(Path(item).suffix) or len(Path(item).parts) > 1)
    return isinstance(item, os.PathLike)


def _looks_like_path(item: object) -> bool:
    """A name that is merely mistyped should be an error, and not a document of one word."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    return item == STANDARD_STREAM or format_suffix(item) in (".txt", *_FORMATS) or _exists(item)


def _exists(name: str) -> bool:
    return os.path.exists(name)  # noqa: PTH110 - Path.exists() raises on text too long to be a name.


def files_under(path: PathLike) -> list[PathLike]:
    if path == STANDARD_STREAM:
        return [path]
    if not _exists(os.fspath(path)):
        raise InputError(f"cannot read {os.fspath(path)[:200]}: no such file or folder")
    if not Path(path).is_dir():
        return [path]
    files: list[PathLike] = list(_walk(Path(path), set()))
    if not files:
        raise InputError(f"the folder {path} has no files to read")
    return files


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Follows links, but enters no folder twice."""
    visited.add(folder.resolve())
    for entry in filter(_is_content, sorted(folder.iterdir())):
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.resolve() not in visited:
            yield from _walk(entry, visited)


def _is_content(entry: Path) -> bool:
    """Leaves out hidden files, the litter of file managers, and our own output."""
    return not (
        entry.name.startswith(".")
        or entry.name.lower() in ("__macosx", "thumbs.db", "desktop.ini")
        or entry.suffix in (".polyseme", ".checkpoint")
    )


def checked_document(document: Any) -> Document:
    if isinstance(document, str):
        return document
    if isinstance(document, Iterable) and not isinstance(document, bytes | dict):
        tokens = list(document)
        if all(issubclass(kind, str) for kind in set(map(type, tokens))):
            return tokens
    raise InputError(f"a document is a string or a list of strings, not {document!r:.60}")


def batches(documents: Iterable[Document], size: int) -> Iterator[list[Any]]:
    """Runs of texts, or of token lists, of about `size` characters or tokens."""
    batch: list[Document] = []
    length = 0
    try:
        for document in documents:
            if batch and (length >= size or isinstance(document, str) != isinstance(batch[0], str)):
                yield batch
                batch, length = [], 0
            batch.append(document)
            length += len(document) + 1
    except InputError:
        if batch:
            yield batch  # The documents before a bad one are still good.
        raise
    if batch:
        yield batch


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
