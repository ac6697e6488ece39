"""Writes a model's vectors in the formats of other tools."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, get_args

import msgspec

from polyseme.errors import OptionError, OutputError
from polyseme.files import STANDARD_STREAM, PathLike, replacing, writing
from polyseme.kernels.tables import Floats
from polyseme.model.archive import is_model_file
from polyseme.model.storage import ModelParts

ExportFormat = Literal["word2vec", "word2vec-binary", "projector"]
ExportKeys = Literal["senses", "words"]

_SEPARATORS = re.compile(r"[\x00-\x20\x7f-\x9f\ud800-\udfff]")


def export_vectors(parts: ModelParts, path: PathLike, format: ExportFormat, keys: ExportKeys | None) -> None:
    if format not in get_args(ExportFormat) or keys not in (None, *get_args(ExportKeys)):
        raise OptionError(
            f"the format is one of {get_args(ExportFormat)}, and the keys one of {get_args(ExportKeys)}"
        )
    if is_model_file(path):
        raise OutputError(f"{path} is a model and would be lost; export to another file")
    table = parts.senses
    words = table.vocabulary.words
    if keys == "words" or (keys is None and len(table) == len(words) == table.first_tied):
        names, counts, vectors = words, table.vocabulary.counts, parts.word_vectors
    else:
        names = table.all_ids()
        counts, vectors = table.counts, table.vectors
    names = _without_separators(names)
    if format == "projector":
        _write_projector(path, names, counts.tolist(), vectors)
        return
    with _output(path) as file:
        file.write(b"%d %d\n" % vectors.shape)
        rows = map(bytes, vectors) if format == "word2vec-binary" else _as_text(vectors, b" ")
        file.writelines(b"%b %b\n" % (name.encode(), row) for name, row in zip(names, rows, strict=True))


def _write_projector(folder: PathLike, names: list[str], counts: list[int], vectors: Floats) -> None:
    if folder == STANDARD_STREAM:
        raise OptionError("the projector format is two files; name a folder for them")
    with writing(folder):
        Path(folder).mkdir(exist_ok=True)
    with _output(Path(folder, "vectors.tsv")) as file, _output(Path(folder, "metadata.tsv")) as labels:
        file.writelines(row + b"\n" for row in _as_text(vectors, b"\t"))
        labels.write(b"key\tcount\n")
        for name, count in zip(names, counts, strict=True):
            # A spreadsheet would run these as formulas, or take them for the start of a quoted cell.
            guard = "'" if name[0] in '=+-@"' else ""
            labels.write(f"{guard}{name}\t{count}\n".encode())


def _as_text(vectors: Floats, separator: bytes) -> Iterator[bytes]:
    # Nine decimals lose nothing that matters, and a JSON encoder prints them many times faster than repr.
    for row in vectors:
        yield msgspec.json.encode(row.astype(float).round(9).tolist())[1:-1].replace(b",", separator)


def _without_separators(names: list[str]) -> list[str]:
    """Spaces and control characters become underscores, with more added where two names would collide."""
    taken = set(names)
    safe_names = []
    for name in names:
        safe, changes = _SEPARATORS.subn("_", name)
        while changes and safe in taken:
            safe += "_"
        taken.add(safe)
        safe_names.append(safe)
    return safe_names


@contextmanager
def _output(path: PathLike) -> Iterator[BinaryIO]:
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        return
    import xopen

    with replacing(path) as draft, xopen.xopen(draft, "wb", threads=0) as file:
        yield file
