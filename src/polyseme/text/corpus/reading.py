"""Corpus, which reads files, folders, pipes, indexes and iterables as one stream of passages."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from polyseme.errors import OptionError
from polyseme.support.files import STANDARD_STREAM, PathLike, display_name
from polyseme.support.parallel import PAUSE, with_pauses
from polyseme.text.characters import TOKEN_SEPARATOR
from polyseme.text.corpus import passages
from polyseme.text.corpus.index_file import IndexFile
from polyseme.text.corpus.passages import Block, Origin, Passage, gather, in_parts
from polyseme.text.corpus.plain_text import lay_out
from polyseme.text.readers.reader import Reader
from polyseme.text.readers.records import Record, text_in
from polyseme.text.readers.sources import Source, checked_document, is_index, open_source


class Corpus:
    """Text as passages that know their documents, fields and sources. The options are a Reader's.

    It is read once, so pipes and generators work. An Index keeps it for more readings.
    """

    def __init__(self, source: Source, **options: Any) -> None:
        self._reader = Reader(**options)
        opened = open_source(source)
        self.paths: list[PathLike] = opened if isinstance(opened, list) else []
        self._items = () if isinstance(opened, list) else opened
        self._started: Iterator[Block] | None = None
        if not self.paths and self._reader.input_format not in (None, "text"):
            raise OptionError("input_format is for files; give a path, or just the texts or dictionaries")

    @property
    def is_index(self) -> bool:
        """Whether it is just one saved index."""
        return len(self.paths) == 1 and is_index(self.paths[0])

    def blocks(self, is_live: bool = False) -> Iterator[Block]:
        """If the reading `is_live`, a pipe that goes quiet gives an empty block."""
        if started := self._started:
            self._started = None
            return started
        names = _short_names(self.paths)
        files = (self._read_file(path, name, is_live) for path, name in zip(self.paths, names, strict=True))
        return gather(itertools.chain(itertools.chain.from_iterable(files), self._read_items()))

    def peek(self, count: int) -> list[Block]:
        """The first blocks, which the next reading still gives."""
        blocks = self.blocks()
        first = list(itertools.islice(blocks, count))
        self._started = itertools.chain(first, blocks)
        return first

    def _read_file(self, path: PathLike, name: str, is_live: bool) -> Iterator[Block]:
        if is_index(path):
            yield from IndexFile.open(path).blocks()
            return
        items: Iterator[Any] = self._reader.read(path)
        origin = Origin(name, Path(path).absolute().parent.name, "line")
        first = next(items, "")
        if is_live and not Path("/dev/stdin" if path == STANDARD_STREAM else path).is_file():
            items = with_pauses(items, lambda item: len(item if isinstance(item, str) else item.text))
        items = itertools.chain([first], items)
        if isinstance(first, str):
            yield from lay_out(items, origin._replace(plain_text=True))
        else:
            yield from _read_records(items, origin)

    def _read_items(self) -> Iterator[Block]:
        texts, lists = Origin(), Origin(token_lists=True)
        for number, item in enumerate(self._items, 1):
            if isinstance(item, Mapping):
                text = text_in(item, self._reader.text_field, f"record {number}")
                passage = Passage(text, number, True, texts, dict(item))
            elif isinstance(document := checked_document(item), str):
                passage = Passage(str(document), number, True, texts)
            else:
                passage = Passage(TOKEN_SEPARATOR.join(document), number, True, lists)
            yield from in_parts(passage) if len(passage.text) > passages.LONGEST_PASSAGE else ([passage],)


def _read_records(records: Iterable[Record | PAUSE], origin: Origin) -> Iterator[Block]:
    for record in records:
        if record is PAUSE:
            yield []
            continue
        if record.unit != origin.unit:
            origin = origin._replace(unit=record.unit)
        passage = Passage(record.text, record.place, not record.continues, origin, record.fields, record.line)
        yield from in_parts(passage) if len(passage.text) > passages.LONGEST_PASSAGE else ([passage],)


def _short_names(paths: list[PathLike]) -> list[str]:
    """The shortest path suffixes that tell the files apart, so that shared results reveal no full paths."""
    parts = [(display_name(one),) if one == STANDARD_STREAM else Path(one).absolute().parts for one in paths]
    depth, distinct = 1, len(set(parts))
    while len({path[-depth:] for path in parts}) < distinct:
        depth += 1
    return ["/".join(path[-depth:]).encode(errors="replace").decode() for path in parts]
