"""Resolves a `corpus` argument to a list of files, or to an iterator of documents."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from polyseme.errors import InputError
from polyseme.support.files import STANDARD_STREAM, PathLike
from polyseme.text.readers.formats import format_by_name
from polyseme.text.readers.records import is_empty_cell
from polyseme.text.tokenizer import Document

type Source = PathLike | Iterable[PathLike] | Iterable[Document] | Iterable[Mapping[str, Any]]

INDEX_MAGIC = b"\x89polyseme corpus\n"


def open_source(source: Any) -> list[PathLike] | Iterator[Any]:
    """The files that `source` names, with folders opened up, or else its items."""
    if isinstance(source, str | os.PathLike):
        return files_under(source)
    if not isinstance(source, Iterable):
        raise InputError(
            f"a corpus is a path, a list of paths or an iterable of documents, not {source!r:.60}"
        )
    require_not_a_table(source)
    items = iter(source)
    first = list(itertools.islice(items, 1))
    items = itertools.chain(first, items)
    is_listed = isinstance(source, list | tuple) and all(map(_looks_like_path, source))
    if first and (is_listed or _is_surely_a_path(first[0])):
        return [file for path in items for file in files_under(path)]
    return items


def require_not_a_table(source: object) -> None:
    """Iterating over a data frame or a dictionary gives only its names."""
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        raise InputError(
            f'a {type(source).__name__} is not a corpus; give its texts, as in table["text"], '
            'or to compare groups its rows, as in table.to_dict("records")'
        )


def _is_surely_a_path(item: object) -> bool:
    if isinstance(item, str):
        return Path(item).exists() and (bool(Path(item).suffix) or len(Path(item).parts) > 1)
    return isinstance(item, os.PathLike)


def _looks_like_path(item: object) -> bool:
    """A name that is merely mistyped should be an error, and not a document of one word."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    return item == STANDARD_STREAM or format_by_name(item) is not None or (bool(item) and Path(item).exists())


def files_under(path: PathLike) -> list[PathLike]:
    if path == STANDARD_STREAM:
        return [path]
    if not Path(path).exists():
        raise InputError(f"cannot read {os.fspath(path)[:200]}: no such file or folder")
    if not Path(path).is_dir():
        return [path]
    files: list[PathLike] = list(walk(Path(path), set()))
    if not files:
        raise InputError(f"the folder {path} has no files to read")
    return files


def walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Follows links, but enters no folder twice."""
    visited.add(folder.resolve())
    for entry in filter(_is_content, sorted(folder.iterdir())):
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.resolve() not in visited:
            yield from walk(entry, visited)
        elif not entry.exists():
            raise InputError(f"cannot read {entry}: it is a broken link; mend it or remove it")


def _is_content(entry: Path) -> bool:
    """Leaves out hidden files, our own output, and the litter of file managers, Word and browsers."""
    pages = (Path(f"{str(entry)[:-6]}.{suffix}") for suffix in ("html", "htm"))
    return not (
        entry.name.startswith((".", "~$"))
        or entry.name.lower() in ("__macosx", "thumbs.db", "desktop.ini")
        or (entry.name.endswith("_files") and any(page.exists() for page in pages))
        or entry.suffix in (".polyseme", ".checkpoint")
        or (entry.suffix == ".corpus" and is_index(entry))
        or (entry.is_dir() and (entry / "polyseme.css").exists())
    )


def is_index(path: PathLike) -> bool:
    """Judged by its start alone, so that a damaged index counts too."""
    if path == STANDARD_STREAM or not Path(path).is_file():
        return False
    with suppress(OSError), Path(path).open("rb", buffering=0) as file:  # The reader says why it cannot.
        return file.read(len(INDEX_MAGIC)) == INDEX_MAGIC
    return False


def checked_document(document: Any) -> Document:
    if isinstance(document, str):
        return document
    if is_empty_cell(document):
        return ""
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
