"""Writes a model's vectors in the formats of other tools."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args

import msgspec
import numpy as np
lazy from gensim.models import KeyedVectors

from polyseme.errors import OptionError
from polyseme.kernels.tables import Floats, Indices
from polyseme.model.storage.model_file import ModelParts
from polyseme.model.storage.vector_files import HEADER
from polyseme.support.extras import require_extra
from polyseme.support.files import STANDARD_STREAM, PathLike, format_suffix
from polyseme.support.inert import as_cell
from polyseme.support.outputs import OutputKind, create_bytes, require_output, start_of, writing

type ExportFormat = Literal["word2vec", "word2vec-binary", "projector"]
type ExportKeys = Literal["senses", "words"]

_WITHOUT_GENSIM = (
    ". If gensim has no build for this Python, write the vectors with model.export(), "
    "and load that file with KeyedVectors.load_word2vec_format() under Python 3.13"
)
_ROWS_AT_ONCE = 256
_PROJECTOR_VECTORS, _PROJECTOR_LABELS = "vectors.tsv", "metadata.tsv"
_PROJECTOR_HEADER = b"key\tcount\n"
_SEPARATORS = re.compile(r"[\x00-\x20\x7f-\x9f\ud800-\udfff]")


def export_vectors(
    parts: ModelParts, path: PathLike, format: ExportFormat | None, keys: ExportKeys | None
) -> None:
    format = format or format_for(path)
    if format not in get_args(ExportFormat.__value__):
        raise OptionError(f"the format is one of {get_args(ExportFormat.__value__)}")
    if format == "projector":
        _prepare_projector_folder(path)
    elif path != STANDARD_STREAM:
        require_output(path, OutputKind("a word2vec file", _is_word2vec))
    names, counts, vectors = _chosen(parts, keys)
    names = _without_separators(names)
    if format == "projector":
        _write_projector(path, names, counts.tolist(), vectors)
        return
    with create_bytes(path) as file:
        file.write(b"%d %d\n" % vectors.shape)
        for start in range(0, len(names), _ROWS_AT_ONCE):
            block = vectors[start : start + _ROWS_AT_ONCE]
            pieces = [b"", b" ", b"", b"\n"] * len(block)
            pieces[::4] = map(str.encode, names[start : start + len(block)])
            pieces[2::4] = _as_bytes(block) if format == "word2vec-binary" else _as_text(block, b" ")
            file.write(b"".join(pieces))


def format_for(path: PathLike) -> ExportFormat:
    return "word2vec-binary" if format_suffix(path) == ".bin" else "word2vec"


def _is_word2vec(path: Path) -> bool:
    """Many data files start with two numbers, so the first row must fit them too."""
    first_line, _, rows = start_of(path).partition(b"\n")
    if not (header := HEADER.fullmatch(first_line)):
        return False
    size = int(header[2])
    return bool(re.match(rb"(?s)\S*(?: .{%d}\n|(?: [-+.\deE]+){%d} ?\r?\n)" % (4 * size, size), rows))


def keyed_vectors(parts: ModelParts, keys: ExportKeys | None) -> KeyedVectors:
    require_extra("gensim", "gensim", _WITHOUT_GENSIM)
    names, counts, vectors = _chosen(parts, keys)
    order = (-counts).argsort(stable=True)  # gensim's restrict_vocab takes the first keys for the commonest.
    result = KeyedVectors(vectors.shape[1])
    result.index_to_key = [names[row] for row in order.tolist()]
    result.key_to_index = {name: index for index, name in enumerate(result.index_to_key)}
    result.vectors, result.expandos["count"] = vectors[order], counts[order]
    return result


def _chosen(parts: ModelParts, keys: ExportKeys | None) -> tuple[list[str], Indices, Floats]:
    """The names, counts and vectors to export: the words' or the senses'."""
    if keys not in (None, *get_args(ExportKeys.__value__)):
        raise OptionError(f"the keys are one of {get_args(ExportKeys.__value__)}")
    table, words = parts.senses, parts.senses.vocabulary.words
    if keys == "words" or (keys is None and not table.is_tied and np.diff(table.offsets).max() == 1):
        return words, table.vocabulary.counts, np.asarray(parts.word_vectors)
    return table.all_ids(), table.counts, np.asarray(table.vectors)


def _prepare_projector_folder(folder: PathLike) -> None:
    if folder == STANDARD_STREAM:
        raise OptionError("the projector format is two files; name a folder for them")
    with writing(folder):
        Path(folder).mkdir(exist_ok=True)
    labels = Path(folder, _PROJECTOR_LABELS)
    kind = OutputKind.starting_with("from a projector export", _PROJECTOR_HEADER)
    require_output(labels, kind)
    # The vectors have no header, so they are known by the labels beside them.
    require_output(Path(folder, _PROJECTOR_VECTORS), OutputKind(kind.name, lambda _: kind.recognises(labels)))


def _write_projector(folder: PathLike, names: list[str], counts: list[int], vectors: Floats) -> None:
    with (
        create_bytes(Path(folder, _PROJECTOR_VECTORS)) as file,
        create_bytes(Path(folder, _PROJECTOR_LABELS)) as labels,
    ):
        file.writelines(row + b"\n" for row in _as_text(vectors, b"\t"))
        labels.write(_PROJECTOR_HEADER)
        rows = zip(map(as_cell, names), counts, strict=True)
        labels.writelines(f"{name}\t{count}\n".encode() for name, count in rows)


def _as_bytes(vectors: Floats) -> list[bytes]:
    return list(np.ascontiguousarray(vectors, "<f4").view(f"V{4 * vectors.shape[1]}").ravel().tolist())


def _as_text(vectors: Floats, separator: bytes) -> Iterator[bytes]:
    # Nine decimals lose nothing that matters, and a JSON encoder prints them many times faster than repr.
    for row in vectors:
        yield msgspec.json.encode(row.astype(float).round(9).tolist())[1:-1].replace(b",", separator)


def _without_separators(names: list[str]) -> list[str]:
    """Spaces and control characters become underscores, with more added where two names would collide."""
    if not _SEPARATORS.search("".join(names)):
        return names
    taken = set(names)
    safe_names = []
    for name in names:
        safe, changes = _SEPARATORS.subn("_", name)
        while changes and safe in taken:
            safe += "_"
        taken.add(safe)
        safe_names.append(safe)
    return safe_names
