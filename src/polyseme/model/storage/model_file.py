"""Reads and writes the model file: maps ModelParts to and from the named arrays of an archive."""

import dataclasses
import json
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder, as_corpus_encoder
from polyseme.encoders.space import Description, SpaceEncoder
from polyseme.encoders.stored import as_arrays, from_arrays
from polyseme.model.labels import Labels, Naming
from polyseme.model.matcher import Matcher
from polyseme.model.provenance import Provenance
from polyseme.model.senses import SenseTable
from polyseme.model.storage.checks import check_model
from polyseme.model.storage.space_file import read_space, space_arrays
from polyseme.model.storage.vector_arrays import stored_vectors, vector_arrays
from polyseme.model.tagging.folding import FOLDING_TABLES, Folding
from polyseme.model.tagging.selector import Rule, Selector
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.model.tagging.split_keys import SplitKeys
from polyseme.model.vectors import Compact, Vectors, compact, compact_together
from polyseme.support.archive import Arrays, damaged, output_kind, read_archive, write_archive
from polyseme.support.files import PathLike
from polyseme.support.mapped_file import MappedFile
from polyseme.support.outputs import require_output
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary

MODEL_FILE = output_kind("model")
# The file's names for a Matcher's tables.
_FORM_TABLES = {
    "candidate_offsets": "offsets",
    "candidate_senses": "senses",
    "entry_heads": "heads",
    "entry_is_joined": "is_joined",
    "phrase_offsets": "phrase_offsets",
    "phrase_links": "phrase_links",
}


class ModelParts(NamedTuple):
    """Everything that a model holds. `file` is the memory map behind the tables, if it was loaded."""

    word_vectors: Vectors
    senses: SenseTable
    selector: Selector | SpaceSelector | None
    tokenizer: Tokenizer
    provenance: Provenance
    file: MappedFile | None = None

    def compacted(self) -> ModelParts:
        """With the vectors rounded as a file holds them, so that saving changes no result."""
        old = self.senses
        words, senses = compact_together(self.word_vectors, old.vectors, old.offsets[:-1])
        outputs = None if old.output_vectors is None else compact(old.output_vectors)
        table = dataclasses.replace(old, vectors=senses, output_vectors=outputs)
        selector = self.selector
        if isinstance(selector, Selector) and old.labels:
            keys = SplitKeys.of(np.asarray(selector.keys), *selector.key_rows(old.matcher))
            selector = dataclasses.replace(selector, keys=keys)
        return self._replace(word_vectors=words, senses=table, selector=selector)

    def with_senses(self, senses: SenseTable, selector: Selector | SpaceSelector | None) -> ModelParts:
        """The vectors keep the precision that they had."""
        parts = self._replace(senses=senses, selector=selector)
        return parts.compacted() if isinstance(self.word_vectors, Compact) else parts


class _SelectorSettings(msgspec.Struct):
    """A Selector's fields, and a ContextWindow's, which only the `corpus` encoder reads."""

    reach: Annotated[int, msgspec.Meta(ge=1, le=10_000)]
    decay: Annotated[float, msgspec.Meta(ge=0, le=1)]
    temperature: Annotated[float, msgspec.Meta(ge=1e-6)]
    padded: bool = True
    rule: Rule = "softmax"


class _Header(msgspec.Struct, omit_defaults=True):
    tokenizer: Tokenizer
    selector: _SelectorSettings | None
    provenance: Provenance
    encoder: Description | None = None


def write_model(path: PathLike, parts: ModelParts) -> None:
    require_output(path, MODEL_FILE)
    senses, selector = parts.senses, parts.selector
    arrays: Arrays = {
        "words": np.frombuffer(json.dumps(senses.vocabulary.words).encode(), np.uint8),
        "word_counts": senses.vocabulary.counts,
        "sense_offsets": senses.offsets,
        "sense_counts": senses.counts,
    }
    arrays |= vector_arrays(parts.word_vectors, senses.vectors, senses.output_vectors)
    if senses.stabilities is not None:
        arrays["sense_stabilities"] = senses.stabilities
    if senses.labels:
        arrays["labels"] = _as_table(senses.labels)
    if senses.naming != Naming():
        arrays["naming"] = _as_table(senses.naming)
    if selector and selector.folding:
        arrays |= zip(FOLDING_TABLES, selector.folding, strict=True)
    if senses.forms:
        arrays["other_words"] = _as_table(senses.forms.other_words)
        arrays |= {name: getattr(senses.forms, field) for name, field in _FORM_TABLES.items()}
    settings = description = None
    if isinstance(selector, SpaceSelector):
        assert senses.labels
        description, arrays = selector.encoder.description, space_arrays(selector, senses.labels, arrays)
    elif selector:
        arrays |= selector.keys.arrays() if isinstance(selector.keys, SplitKeys) else {"keys": selector.keys}
        arrays["biases"] = selector.biases
        if isinstance(selector.encoder, SpaceEncoder):
            description, arrays = selector.encoder.description, arrays | as_arrays(selector.encoder)
            settings = _SelectorSettings(1, 1, selector.temperature)
        else:
            encoder = as_corpus_encoder(selector.encoder, "format 1")
            reach, decay, padded = encoder.window
            settings = _SelectorSettings(reach, decay, selector.temperature, padded, selector.rule)
            arrays["features"] = encoder.features
            if encoder.word_order is not None:
                arrays["neighbours"] = encoder.word_order
    header = _Header(parts.tokenizer, settings, parts.provenance, description)
    version = 2 if description or isinstance(parts.word_vectors, Compact) else 1
    # A model of a corpus is large, and so is left for a memory map.
    write_archive(path, "model", header, arrays, version, isinstance(selector, SpaceSelector))


def _as_table(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(msgspec.json.encode(value), np.uint8)


def read_model(path: PathLike, shipped: SpaceEncoder | None = None) -> tuple[ModelParts, str]:
    """The model and its checksum. `en` shares the `shipped` encoder's file, and has no copy of its own."""
    archive = read_archive(path, "model", _Header)
    header, arrays = archive.header, archive.arrays
    try:
        words = msgspec.convert(json.loads(arrays["words"].tobytes()), list[str])
        vocabulary, labels, forms = Vocabulary(words, arrays["word_counts"]), None, None
        selector: Selector | SpaceSelector | None = None
        if "labels" in arrays:
            labels = msgspec.json.decode(arrays["labels"].data, type=Labels)
        if "other_words" in arrays:
            other_words = msgspec.json.decode(arrays["other_words"].data, type=list[str])
            form_tables = {field: arrays[name] for name, field in _FORM_TABLES.items()}
            forms = Matcher(vocabulary, other_words, **form_tables)
        in_space = header.encoder and (shipped or from_arrays(header.encoder, arrays))
        if settings := header.selector:
            window = ContextWindow(settings.reach, settings.decay, settings.padded)
            encoder = in_space or CorpusEncoder(window, arrays["features"], arrays.get("neighbours"))
            folding = Folding(*(arrays[name] for name in FOLDING_TABLES)) if "part_keys" in arrays else None
            keys = SplitKeys.stored(arrays) if "key_is_exact" in arrays else arrays["keys"]
            selector = Selector(encoder, keys, arrays["biases"], settings.temperature, settings.rule, folding)
        elif in_space and labels and forms:
            selector = read_space(in_space, labels, arrays)
        word_vectors, sense_vectors, outputs = stored_vectors(arrays)
        tables = arrays["sense_offsets"], arrays["sense_counts"], sense_vectors
        naming = msgspec.json.decode(arrays["naming"].data, type=Naming) if "naming" in arrays else Naming()
        stabilities = arrays.get("sense_stabilities")
        senses = SenseTable(vocabulary, *tables, outputs, labels, forms, stabilities, naming)
        check_model(word_vectors, senses, selector)
    except (KeyError, IndexError, OverflowError, TypeError, ValueError) as error:
        raise damaged(path, error) from error
    parts = ModelParts(word_vectors, senses, selector, header.tokenizer, header.provenance, archive.file)
    return parts, archive.checksum
