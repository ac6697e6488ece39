"""Validates a model file's shapes and indices, since kernels check no bounds. A failure is a ValueError."""

import numpy as np

from polyseme.encoders.corpus.encoder import CorpusEncoder
from polyseme.kernels.tables import FLOATS_PER_LINE, WORD_ORDER_SLOTS, Indices, round_up
from polyseme.model.labels import Labels, Naming
from polyseme.model.matcher import Matcher
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.folding import Folding
from polyseme.model.tagging.selector import Selector, keyed_rows
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.model.vectors import Vectors
from polyseme.support.ragged import owners
from polyseme.support.shapes import require_indices, require_offsets, require_shape
from polyseme.text.marks import AFTER_BREAK, AFTER_HYPHEN


def check_model(word_vectors: Vectors, table: SenseTable, selector: Selector | SpaceSelector | None) -> None:
    words, size = len(table.vocabulary), word_vectors.shape[-1]
    require_offsets("senses", table.offsets, words)
    senses = table.first_tied + (len(table.labels.ids) if table.labels else 0)
    require_shape("word counts", table.vocabulary.counts, np.int64, words)
    require_shape("word vectors", word_vectors, np.float32, words, size)
    require_shape("sense counts", table.counts, np.int64, senses)
    require_shape("sense vectors", table.vectors, np.float32, senses, size)
    if table.output_vectors is not None:
        require_shape("output vectors", table.output_vectors, np.float32, senses, size)
    if table.stabilities is not None:
        require_shape("stabilities", table.stabilities, np.float32, senses)
    if table.labels:
        _check_labels(table.labels, senses)
    if table.forms:
        _check_forms(table.forms, senses)
    _check_naming(table.naming, senses)
    offsets = table.forms.offsets if table.forms else table.offsets
    if np.any(table.vocabulary.counts < 1) or np.any(np.diff(offsets[: words + 1]) < 1):
        raise ValueError("it has words that were never seen, or have no sense")
    keyed = keyed_rows(offsets)
    if isinstance(selector, SpaceSelector):
        _check_space(selector, table)
    elif selector:
        if isinstance(selector.encoder, CorpusEncoder):
            _check_corpus_encoder(selector.encoder, words)
        keys, biases = (senses, offsets[-1]) if table.forms else (keyed, keyed)
        if selector.folding:
            keys, biases = len(selector.keys), len(selector.folding.keys)
            _check_folding(selector.folding, np.diff(offsets), keys)
        require_shape("keys", selector.keys, np.float32, keys, selector.encoder.width)
        require_shape("biases", selector.biases, np.float32, biases)
    elif keyed:
        raise ValueError("it has senses and no selector")


def _check_corpus_encoder(encoder: CorpusEncoder, words: int) -> None:
    width = round_up(encoder.features.shape[-1], FLOATS_PER_LINE)
    require_shape("features", encoder.features, np.float32, words + 1, width)
    if encoder.word_order is not None:
        rows, columns = encoder.word_order.shape
        rows = round_up(max(rows, 2 * WORD_ORDER_SLOTS), WORD_ORDER_SLOTS)
        require_shape("neighbours", encoder.word_order, np.float32, rows, round_up(columns, FLOATS_PER_LINE))


def _check_space(selector: SpaceSelector, table: SenseTable) -> None:
    sizes, folding, keys = np.diff(table.matcher.offsets), selector.folding, len(selector.keys.values)
    _check_folding(folding, sizes, keys)
    if table.first_tied or np.any(np.diff(folding.offsets) < sizes):
        raise ValueError("it has senses that cannot be chosen")
    require_shape("biases", selector.biases, np.float32, len(folding.keys))
    require_shape("phrases", selector.join_odds, np.float32, len(sizes))
    require_indices("names", selector.name_rivals, len(selector.name_rivals), keys)


def _check_labels(labels: Labels, senses: int) -> None:
    synsets = labels.synset_numbers
    require_indices("synsets", synsets + 1, senses, len(labels.synsets) + 1)
    if labels.hypernyms:
        require_indices(
            "hypernyms", np.array(labels.hypernyms) + 1, len(labels.synsets), len(labels.synsets) + 1
        )
    if not (
        len(labels.ids) == len(labels.lemmas)
        and len(labels.synsets) == len(labels.glosses) == len(labels.parts_of_speech)
        and np.all(synsets[senses - len(labels.ids) :] >= 0)
        and (not labels.merged or set(labels.merged.values()) <= set(labels.ids))
    ):
        raise ValueError("its labels disagree")


def _check_naming(naming: Naming, senses: int) -> None:
    rows = [*naming.ids, *naming.glosses, *naming.portraits, *naming.former.values()]
    require_indices("names", np.array(rows, np.int64), len(rows), senses)


def _check_folding(folding: Folding, sizes: Indices, keys: int) -> None:
    require_offsets("parts", folding.offsets, len(sizes))
    require_indices("parts", folding.keys, folding.offsets[-1], keys)
    require_indices("parts", folding.ranks, folding.offsets[-1], sizes[owners(folding.offsets)])
    if np.any((sizes > 1) & (np.diff(folding.offsets) < sizes)):
        raise ValueError("it has senses that cannot be chosen")


def _check_forms(forms: Matcher, senses: int) -> None:
    entries = len(forms.vocabulary) + len(forms.other_words) + len(forms.phrase_links)
    require_offsets("candidates", forms.offsets, entries)
    require_indices("candidates", forms.senses, forms.offsets[-1], senses)
    require_indices("heads", forms.heads, entries, len(forms.vocabulary) + 1)
    require_shape("entries", forms.is_joined, np.uint8, entries)
    require_offsets("phrases", forms.phrase_offsets, entries)
    linked_words = forms.phrase_links & ~(AFTER_BREAK | AFTER_HYPHEN)
    require_indices("phrases", linked_words, forms.phrase_offsets[-1], entries)
