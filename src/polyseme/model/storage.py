"""The model file: which tables it holds, and the checks that they pass before any kernel sees them."""

import json
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from polyseme.errors import OutputError
from polyseme.files import PathLike, require_writable
from polyseme.kernels.tables import FLOATS_PER_LINE, Floats, round_up
from polyseme.model.archive import Arrays, damaged, is_model_file, read_archive, write_archive
from polyseme.model.provenance import Provenance
from polyseme.model.selector import Selector, SelectorSettings, keyed_rows
from polyseme.model.senses import SenseTable
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary


class ModelParts(NamedTuple):
    word_vectors: Floats
    senses: SenseTable
    selector: Selector | None
    tokenizer: Tokenizer
    provenance: Provenance


class _Header(msgspec.Struct):
    tokenizer: Tokenizer
    selector: SelectorSettings | None
    provenance: Provenance


def require_model_path(path: PathLike) -> None:
    """A slip such as `train -o *.txt` must not cost a corpus."""
    require_writable(path)
    file = Path(path)
    if file.exists() and file.stat().st_size and file.suffix != ".polyseme" and not is_model_file(file):
        raise OutputError(
            f"{path} is not a model and would be lost; save to another file, or delete it first"
        )


def write_model(path: PathLike, parts: ModelParts) -> None:
    require_model_path(path)
    senses, selector = parts.senses, parts.selector
    arrays: Arrays = {
        "words": np.frombuffer(json.dumps(senses.vocabulary.words).encode(), np.uint8),
        "word_counts": senses.vocabulary.counts,
        "word_vectors": parts.word_vectors,
        "sense_offsets": senses.offsets,
        "sense_counts": senses.counts,
    }
    if senses.vectors is not parts.word_vectors:
        arrays["sense_vectors"] = senses.vectors
    if senses.output_vectors is not None:
        arrays["output_vectors"] = senses.output_vectors
    if selector:
        arrays |= {"features": selector.features, "keys": selector.keys, "biases": selector.biases}
    write_archive(
        path,
        "model",
        _Header(parts.tokenizer, selector.settings if selector else None, parts.provenance),
        arrays,
    )


def read_model(path: PathLike) -> tuple[ModelParts, str]:
    """The model and its checksum."""
    archive = read_archive(path, "model", _Header)
    header, arrays = archive.header, archive.arrays
    try:
        arrays.setdefault("sense_vectors", arrays["word_vectors"])
        words = msgspec.convert(json.loads(arrays["words"].tobytes()), list[str])
        _check_tables(arrays, len(words))
        senses = SenseTable(
            Vocabulary(words, arrays["word_counts"]),
            arrays["sense_offsets"],
            arrays["sense_counts"],
            arrays["sense_vectors"],
            arrays.get("output_vectors"),
        )
        selector = None
        if header.selector or len(senses) > len(words):
            if header.selector is None:
                raise ValueError("it has senses and no selector")
            selector = Selector(header.selector, arrays["features"], arrays["keys"], arrays["biases"])
    except (KeyError, IndexError, ValueError) as error:
        raise damaged(path, error) from error
    parts = ModelParts(arrays["word_vectors"], senses, selector, header.tokenizer, header.provenance)
    return parts, archive.checksum


def _check_tables(arrays: Arrays, words: int) -> None:
    offsets = arrays["sense_offsets"]
    if offsets.shape != (words + 1,) or offsets[0] != 0 or np.any(offsets[1:] <= offsets[:-1]):
        raise ValueError("its senses are out of order")
    senses, keyed, size = offsets[-1], keyed_rows(offsets), arrays["word_vectors"].shape[-1]
    width = round_up(arrays["features"].shape[-1], FLOATS_PER_LINE) if "features" in arrays else 0
    expected: dict[str, tuple[object, object]] = {
        "word_counts": (np.int64, (words,)),
        "word_vectors": (np.float32, (words, size)),
        "sense_offsets": (np.int64, (words + 1,)),
        "sense_counts": (np.int64, (senses,)),
        "sense_vectors": (np.float32, (senses, size)),
        "output_vectors": (np.float32, (senses, size)),
        "features": (np.float32, (words + 1, width)),
        "keys": (np.float32, (keyed, width)),
        "biases": (np.float32, (keyed,)),
    }
    for name in expected.keys() & arrays.keys():
        if (arrays[name].dtype, arrays[name].shape) != expected[name]:
            raise ValueError(f"its table {name} has the wrong shape")
    if np.any(arrays["word_counts"] < 1):
        raise ValueError("it has words that were never seen")
