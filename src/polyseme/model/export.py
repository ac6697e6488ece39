"""Writes a model's vectors in the formats of other tools."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args

import msgspec
import numpy as np
lazy from gensim.models import KeyedVectors

from polyseme.errors import OptionError, OutputError
from polyseme.extras import require_extra
from polyseme.files import STANDARD_STREAM, PathLike, format_suffix, open_bytes
from polyseme.inert import as_cell
from polyseme.kernels.tables import Floats, Indices
from polyseme.model.storage import ModelParts
from polyseme.model.vector_files import HEADER
from polyseme.outputs import create_bytes, writing

type ExportFormat = Literal["word2vec", "word2vec-binary", "projector"]
type ExportKeys = Literal["senses", "words"]

_WITHOUT_GENSIM = (
    ". If gensim has no build for this Python, write the vectors with model.export(), "
    "and load that file with KeyedVectors.load_word2vec_format() under Python 3.13"
)
_ROWS_AT_ONCE = 256
_PROJECTOR_HEADER = b"key\tcount\n"
_SEPARATORS = re.compile(r"[\x00-\x20\x7f-\x9f\ud800-\udfff]")


def export_vectors(
    parts: ModelParts, path: PathLike, format: ExportFormat | None, keys: ExportKeys | None
) -> None:
    format = format or format_for(path)
    if format not in get_args(ExportFormat.__value__):
        raise OptionError(f"the format is one of {get_args(ExportFormat.__value__)}")
    if path != STANDARD_STREAM and Path(path).is_file() and not _holds_only_vectors(path):
        raise OutputError(
            f"{path} is no word2vec file and would be lost; export to another, or delete it first"
        )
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


def _holds_only_vectors(path: PathLike) -> bool:
    with open_bytes(path) as file:
        start = file.readline(100)
    return not start or bool(HEADER.fullmatch(start))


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
    """Names, counts and vectors."""
    if keys not in (None, *get_args(ExportKeys.__value__)):
        raise OptionError(f"the keys are one of {get_args(ExportKeys.__value__)}")
    table, words = parts.senses, parts.senses.vocabulary.words
    if keys == "words" or (keys is None and len(table) == len(words) == table.first_tied):
        return words, table.vocabulary.counts, parts.word_vectors
    return table.all_ids(), table.counts, table.vectors


def _write_projector(folder: PathLike, names: list[str], counts: list[int], vectors: Floats) -> None:
    if folder == STANDARD_STREAM:
        raise OptionError("the projector format is two files; name a folder for them")
    vectors_path, labels_path = Path(folder, "vectors.tsv"), Path(folder, "metadata.tsv")
    with writing(folder):
        is_ours = labels_path.exists() and labels_path.read_bytes().startswith(_PROJECTOR_HEADER)
        if not is_ours and (vectors_path.exists() or labels_path.exists()):
            raise OutputError(f"{folder} has another vectors.tsv or metadata.tsv; export to a new folder")
        Path(folder).mkdir(exist_ok=True)
    with (
        create_bytes(vectors_path) as file,
        create_bytes(labels_path) as labels,
    ):
        file.writelines(row + b"\n" for row in _as_text(vectors, b"\t"))
        labels.write(_PROJECTOR_HEADER)
        labels.writelines(
            f"{as_cell(name)}\t{count}\n".encode() for name, count in zip(names, counts, strict=True)
        )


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
