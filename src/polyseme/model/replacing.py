"""Gives some words of a model new senses, and leaves every other word as it was."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
lazy from scipy import sparse

from polyseme.encoders.protocol import Encoder
from polyseme.encoders.space import SpaceEncoder
from polyseme.kernels.tables import Floats, Indices, Quantised, read_only
from polyseme.model.labels import Labels, Naming, Portrait
from polyseme.model.sense_model import SenseModel
from polyseme.model.senses import SenseTable
from polyseme.model.storage.space_file import VECTOR_LEVELS
from polyseme.model.tagging.folding import Folding
from polyseme.model.tagging.selector import Selector
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.support.ragged import offsets_of, owners

# Of the `corpus` encoder's cosines, whatever the model's own keys are like. `induced` fits about this.
CORPUS_TEMPERATURE = 0.06


class NewSense(NamedTuple):
    """`headword` is an index in the model's headwords. `key` is the unit mean of the sense's uses.

    `vector` is in the space of the model's sense vectors, or None where those are the keys themselves.
    """

    id: str
    headword: int
    key: Floats
    prior: float
    uses: int
    vector: Floats | None = None
    gloss: str | None = None
    stability: float = 1.0
    portrait: Portrait = Portrait()


def with_senses(model: SenseModel, new: Sequence[NewSense], removed: Indices) -> SenseModel:
    """Every form that had a sense of a new sense's headword gets that one too. The `removed` rows go."""
    if not new:
        return model
    old, matcher = model.sense_table, model.sense_table.matcher
    selector = model.parts.selector or Selector(
        model.encoder, np.empty((0, model.encoder.width), np.float32), np.empty(0, np.float32), 1.0
    )
    keys, biases, selector_with_keys = _with_keys(selector, new)
    # The new senses are numbered after the old. `order` has the rows that are left, in their new order.
    words = np.full(len(old) + len(new), len(old.vocabulary))
    words[: old.first_tied] = owners(old.offsets)
    if not old.is_tied:
        words[len(old) :] = [sense.headword for sense in new]
    order = np.delete(np.arange(len(words)), removed)
    order = order[words[order].argsort(stable=True)]
    positions = np.full(len(words), -1)
    positions[order] = np.arange(len(order))

    entries, headwords = owners(matcher.offsets), model.headwords.of_sense[matcher.senses]
    # A form's lone sense has no key, except in the sense space, where a use may be too far from it.
    has_keys = np.diff(matcher.offsets) >= (1 if isinstance(selector, SpaceSelector) else 2)
    is_open = has_keys[entries] | (positions[matcher.senses] < 0)
    forms = [np.unique(entries[is_open & (headwords == sense.headword)]) for sense in new]
    numbers = np.repeat(np.arange(len(new)), list(map(len, forms)))
    new_entries, new_rows = np.concatenate(forms), positions[len(old) + numbers]
    rows = np.append(positions[matcher.senses], new_rows)
    candidates = np.sort((np.append(entries, new_entries) << 32 | rows)[rows >= 0])
    offsets = offsets_of(candidates >> 32, len(matcher.heads))

    parts = selector.folding or Folding.of(matcher)
    part_entries, part_rows = owners(parts.offsets), positions[parts.senses(matcher)]
    kept = np.flatnonzero((part_rows >= 0) & has_keys[part_entries])
    biases = biases[numbers]
    if isinstance(selector, SpaceSelector):
        # A form may be another lemma's too, so the new senses share out what this lemma had of its prior.
        shape = len(matcher.heads), len(model.headwords.names)
        places = part_entries, model.headwords.of_sense[parts.senses(matcher)]
        weights = sparse.csr_array((np.exp(selector.biases), places), shape)
        biases += np.log(weights[new_entries, np.array([sense.headword for sense in new])[numbers]])
    columns = [
        np.append(old_column, new_column)
        for old_column, new_column in (
            (part_entries[kept], new_entries),
            (part_rows[kept], new_rows),
            (parts.keys[kept], keys[numbers]),
            (selector.biases[kept], biases),
        )
    ]
    part_entries, part_rows, part_keys, part_biases = (c[columns[0].argsort(stable=True)] for c in columns)
    ranks = candidates.searchsorted(part_entries << 32 | part_rows) - offsets[part_entries]
    folding = Folding(offsets_of(part_entries, len(matcher.heads)), part_keys, ranks)

    if isinstance(selector_with_keys, SpaceSelector):
        vectors = selector_with_keys.keys.rows(keys)
    else:
        vectors = np.array([sense.vector for sense in new], np.float32)
    table = _table(model, new, vectors, order, offsets_of(words[order], len(old.vocabulary)))
    table = dataclasses.replace(
        table,
        forms=old.forms and dataclasses.replace(matcher, offsets=offsets, senses=candidates & 0xFFFFFFFF),
        naming=_naming(model, table, new, positions),
    )
    selector = dataclasses.replace(selector_with_keys, biases=part_biases, folding=folding)
    return SenseModel(model.parts.with_senses(table, selector))


def sense_keys(model: SenseModel) -> Floats:
    """The (senses, width) sum of each sense's keys. A word's only sense may have none, and so zeros."""
    table, selector = model.sense_table, model.parts.selector
    sums = np.zeros((len(table), model.encoder.width), np.float32)
    if selector:
        parts = selector.folding or Folding.of(table.matcher)
        is_keyed = np.diff(table.matcher.offsets)[owners(parts.offsets)] > 1
        pairs = np.unique(
            (parts.senses(table.matcher) << 32 | parts.keys)[is_keyed | isinstance(selector, SpaceSelector)]
        )
        keys = (
            selector.keys.rows(pairs & 0xFFFFFFFF)
            if isinstance(selector, SpaceSelector)
            else selector.keys[pairs & 0xFFFFFFFF]
        )
        rows, firsts = np.unique(pairs >> 32, return_index=True)
        sums[rows] = np.add.reduceat(keys, firsts) if len(rows) else 0
    return sums


def _with_keys(
    selector: Selector | SpaceSelector, new: Sequence[NewSense]
) -> tuple[Indices, Floats, Selector | SpaceSelector]:
    """The new senses' rows of keys and their biases, and the selector with those keys after its own."""
    keys, biases = (
        np.array([sense.key for sense in new]),
        np.log([sense.prior for sense in new], dtype=np.float32),
    )
    if isinstance(selector, SpaceSelector):
        old, added = selector.keys, Quantised.of(keys, VECTOR_LEVELS)
        both = Quantised(
            read_only(np.vstack([old.values, added.values])), read_only(np.append(old.scales, added.scales))
        )
        return (
            len(selector.keys.values) + np.arange(len(new)),
            biases,
            dataclasses.replace(selector, keys=both),
        )
    if selector.rule == "inverse-distance":
        biases *= 0
    else:
        keys *= selector.temperature / key_temperature(selector.encoder)
        biases *= selector.temperature
    rows = len(selector.keys) + np.arange(len(new))
    return rows, biases, dataclasses.replace(selector, keys=np.concatenate([selector.keys, keys]))


def key_temperature(encoder: Encoder) -> float:
    """What a cosine with the unit mean of a sense's uses is divided by, to give log-odds."""
    if not isinstance(encoder, SpaceEncoder):
        return CORPUS_TEMPERATURE
    # The calibration discounts WordNet's priors, and a share of the uses counts in full.
    return encoder.calibration.prior_weight / encoder.calibration.scale


def _table(
    model: SenseModel, new: Sequence[NewSense], vectors: Floats, order: Indices, offsets: Indices
) -> SenseTable:
    old, outputs, stabilities = model.sense_table, None, None
    if old.output_vectors is not None:
        siblings = (model.headwords.of_sense == sense.headword for sense in new)
        outputs = np.vstack([old.output_vectors, *(old.output_vectors[rows].mean(0) for rows in siblings)])[
            order
        ]
    if old.stabilities is not None:
        stabilities = np.append(old.stabilities, np.array([sense.stability for sense in new], np.float32))[
            order
        ]
    counts = np.append(old.counts, [sense.uses for sense in new])[order]
    labels = old.labels and _labels(model, old.labels, new, order.tolist())
    return SenseTable(
        old.vocabulary,
        offsets,
        counts,
        np.concatenate([old.vectors, vectors])[order],
        outputs,
        labels,
        None,
        stabilities,
    )


def _labels(model: SenseModel, old: Labels, new: Sequence[NewSense], order: list[int]) -> Labels:
    """In a model with an inventory, each new sense is a synset of its own, with no part of speech."""
    if not model.sense_table.is_tied:
        rows = old.synset_of_sense + [-1] * len(new)
        return msgspec.structs.replace(old, synset_of_sense=[rows[row] for row in order])
    ids = [sense.id for sense in new]
    extended = msgspec.structs.replace(
        old,
        ids=old.ids + ids,
        lemmas=old.lemmas + [model.headwords.names[sense.headword] for sense in new],
        synset_of_sense=old.synset_of_sense + list(range(len(old.synsets), len(old.synsets) + len(new))),
        synsets=old.synsets + ids,
        parts_of_speech=old.parts_of_speech + [""] * len(new),
        glosses=old.glosses + [""] * len(new),
        hypernyms=old.hypernyms and old.hypernyms + [-1] * len(new),
    )
    kept = extended.keeping(order, {})
    left = set(kept.ids)
    merged = {lost: taker for lost, taker in old.merged.items() if taker in left}
    # A word loses all its senses or none, so the other words' sense numbers hold.
    return msgspec.structs.replace(kept, merged=merged, has_every_sense=old.has_every_sense)


def _naming(model: SenseModel, table: SenseTable, new: Sequence[NewSense], positions: Indices) -> Naming:
    def moved[Value](by_row: dict[int, Value]) -> dict[int, Value]:
        return {int(positions[row]): value for row, value in by_row.items() if positions[row] >= 0}

    old = model.sense_table
    added = dict(enumerate(new, len(old)))
    siblings = np.flatnonzero(np.isin(model.headwords.of_sense, [sense.headword for sense in new])).tolist()
    ids = moved(
        old.naming.ids
        | {row: old.id_of(row) for row in siblings}
        | {row: sense.id for row, sense in added.items()}
    )
    # An empty gloss keeps a sense of `en` from looking for one in WordNet.
    glosses = {row: sense.gloss or "" for row, sense in added.items() if sense.gloss or old.is_tied}
    portraits = {row: sense.portrait for row, sense in added.items() if sense.portrait != Portrait()}
    taken = set(ids.values())
    return Naming(
        {row: name for row, name in ids.items() if name != table.usual_id(row)},
        moved(old.naming.glosses | glosses),
        {
            name: int(positions[row])
            for name, row in old.naming.former.items()
            if positions[row] >= 0 and name not in taken
        },
        moved(old.naming.portraits | portraits),
    )
