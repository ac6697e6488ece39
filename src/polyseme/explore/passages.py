"""A corpus as texts that know where they came from, and as batches of their tags."""

import itertools
import os
import pickle
import tempfile
import weakref
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from polyseme.files import STANDARD_STREAM, PathLike, display_name, writing
from polyseme.kernels.tables import Indices
from polyseme.model.sense_model import SenseModel
from polyseme.model.tags import TagArrays
from polyseme.progress import Progress, silent
from polyseme.ragged import owners
from polyseme.text.readers import Reader
from polyseme.text.records import field_value, text_in
from polyseme.text.sources import Source, checked_document, open_source
from polyseme.text.tokenizer import Document

# Besides what training takes: records with fields, as dictionaries.
Records = Source | Iterable[Mapping[str, Any]]


class Passage(NamedTuple):
    """`file` has no folders above the corpus's own, since results get passed on."""

    text: Document
    fields: Mapping[str, object]
    file: str
    place: int | str

    @property
    def where(self) -> str:
        if isinstance(self.place, str):
            return self.place
        return f"{self.file}, line {self.place}" if self.file else f"record {self.place}"


class Batch(NamedTuple):
    """`first` counts the passages before these, and `owners` has each tag's place among them."""

    first: int
    passages: list[Passage]
    tags: TagArrays
    owners: Indices


class Passages:
    """Can be read again and again: a pipe or a generator is kept in a nameless file."""

    def __init__(
        self,
        corpus: Records,
        id_field: str = "id",
        workers: int | None = None,
        progress: Progress = silent,
        **reading: Any,
    ) -> None:
        self.id_field, self.workers, self.progress = id_field, workers, progress
        self._reader, self._numbers = Reader(**reading), itertools.count(1)
        self._opened = open_source(corpus, self._as_passage)
        self._kept: Any = None

    def __iter__(self) -> Iterator[Passage]:
        if isinstance(self._opened, list) and all(Path(path).is_file() for path in self._opened):
            return self._read(self._opened)
        return self._replay()

    def identity(self, passage: Passage) -> str:
        """Its id, or nothing."""
        value = field_value(passage.fields, self.id_field) if passage.fields else None
        return "" if value is None or value != value else str(value).strip()

    def source(self, passage: Passage) -> str:
        name = self.identity(passage)
        return f"{name[:100]} ({passage.where})" if name else passage.where

    def tagged(self, model: SenseModel, stage: str) -> Iterator[Batch]:
        waiting: deque[Passage] = deque()

        def texts() -> Iterator[Document]:
            for passage in self:
                waiting.append(passage)
                yield passage.text

        first = tokens = 0
        for tags in model.tag_arrays(texts(), workers=self.workers):
            yield Batch(first, [waiting.popleft() for _ in tags.documents], tags, owners(tags.cuts))
            first, tokens = first + len(tags.documents), tokens + len(tags.senses)
            self.progress(stage, tokens, None)

    def _as_passage(self, item: Any) -> Passage:
        number = next(self._numbers)
        if isinstance(item, Mapping):
            return Passage(text_in(item, self._reader.text_field, f"record {number}"), dict(item), "", number)
        return Passage(checked_document(item), {}, "", number)

    def _read(self, paths: list[PathLike]) -> Iterator[Passage]:
        top = os.path.commonpath([Path(path).absolute().parent for path in paths])
        for path in paths:
            name = display_name(path) if path == STANDARD_STREAM else os.path.relpath(path, top)
            for record in self._reader.records(path):
                yield Passage(record.text, record.fields or {}, name, record.place)

    def _replay(self) -> Iterator[Passage]:
        if self._kept is None:
            passages = self._read(self._opened) if isinstance(self._opened, list) else self._opened
            with writing(f"a copy of the corpus in {tempfile.gettempdir()}"):
                self._kept = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as this object.
                weakref.finalize(self, self._kept.close)
                for passage in passages:
                    pickle.dump(passage, self._kept)
        self._kept.seek(0)
        while self._kept.peek(1):
            yield pickle.load(self._kept)
