"""A corpus as texts that know where they came from, and as batches of their tags."""

import functools
import itertools
import pickle
import tempfile
import unicodedata
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from polyseme.errors import OptionError
from polyseme.files import STANDARD_STREAM, PathLike, display_name, format_suffix
from polyseme.kernels.tables import Indices
from polyseme.model.sense_model import SenseModel
from polyseme.model.tags import TagArrays, beside_tags
from polyseme.outputs import writing
from polyseme.progress import Progress, silent
from polyseme.ragged import owners
from polyseme.text.readers.reader import Reader
from polyseme.text.readers.records import field_value, text_in
from polyseme.text.readers.sources import Source, checked_document, open_source
from polyseme.text.tokenizer import Document

# Besides what training takes: records with fields, as dictionaries.
type Records = Source | Iterable[Mapping[str, Any]]

_MISSING = {"-", "--", "?", "n.d.", "n/a", "N/A", "#N/A", "nan", "NaN", "NaT", "<NA>"}


class Passage(NamedTuple):
    """`file` has only the folders that tell it from the others, since results get passed on."""

    text: Document
    fields: Mapping[str, object]
    file: str
    place: int | str
    folder: str = ""

    def value(self, field: str) -> str:
        """As tidy text, or nothing. "a.b" reaches into an object. "file" and "folder" always exist."""
        value = field_value(self.fields, field) if self.fields else None
        if value is None and "." in field:
            value = self.fields
            for name in field.split("."):
                value = field_value(value, name) if isinstance(value, Mapping) else None
        if value is None and field in ("file", "folder"):
            name = Path(self.file).name
            stem = name[: name.lower().rindex(format_suffix(name))]
            value = stem if field == "file" else self.folder
        text = "" if value is None else unicodedata.normalize("NFC", " ".join(str(value).split()))
        return "" if text in _MISSING else text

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
        if not isinstance(self._opened, list) and self._reader.input_format not in (None, "text"):
            raise OptionError("input_format is for files; give a path, or records as dictionaries")
        self._kept: Any = None

    def __iter__(self) -> Iterator[Passage]:
        if isinstance(self._opened, list) and all(Path(path).is_file() for path in self._opened):
            return self._read(self._opened)
        return self._replay()

    def source(self, passage: Passage) -> str:
        name = passage.value(self.id_field)
        return f"{name[:100]} ({passage.where})" if name else passage.where

    def tagged(self, model: SenseModel, stage: str) -> Iterator[Batch]:
        first = tokens = 0
        for passages, tags in beside_tags(self, functools.partial(model.tag_arrays, workers=self.workers)):
            yield Batch(first, passages, tags, owners(tags.cuts))
            first, tokens = first + len(tags.documents), tokens + len(tags.senses)
            self.progress(stage, tokens, None)

    def _as_passage(self, item: Any) -> Passage:
        number = next(self._numbers)
        if isinstance(item, Mapping):
            return Passage(text_in(item, self._reader.text_field, f"record {number}"), dict(item), "", number)
        return Passage(checked_document(item), {}, "", number)

    def _read(self, paths: list[PathLike]) -> Iterator[Passage]:
        for path, name in zip(paths, _short_names(paths), strict=True):
            folder = Path(path).absolute().parent.name
            for record in self._reader.records(path):
                yield Passage(record.text, record.fields or {}, name, record.place, folder)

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


def _short_names(paths: list[PathLike]) -> list[str]:
    parts = [
        (display_name(path),) if path == STANDARD_STREAM else Path(path).absolute().parts for path in paths
    ]
    depth = next(
        depth for depth in itertools.count(1) if len({path[-depth:] for path in parts}) == len(set(parts))
    )
    return ["/".join(path[-depth:]) for path in parts]
