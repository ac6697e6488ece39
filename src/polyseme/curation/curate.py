"""Builds the model that an edit file describes, by merging and dropping rows of the sense table."""

import dataclasses

import numpy as np
from scipy import sparse

from polyseme.curation.edits import read_edits
from polyseme.curation.plan import DROPPED, Plan
from polyseme.kernels.tables import Floats, Indices
from polyseme.model.labels import Naming
from polyseme.model.matcher import Matcher
from polyseme.model.sense_model import SenseModel
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.folding import Folding
from polyseme.model.tagging.selector import Selector
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.model.vectors import Vectors
from polyseme.support.files import PathLike
from polyseme.support.ragged import offsets_of, owners


def curate(model: SenseModel, edits: PathLike, encoding: str = "utf-8") -> SenseModel:
    """Returns a copy of `model` with senses named, glossed, merged and dropped. Other senses keep their ids.

    `edits` is the path of the edit file, and `encoding` is its text encoding.

    >>> from pathlib import Path
    >>> _ = Path("senses.edits").write_text("merge bank#1 bank#2")
    >>> [sense.id for sense in polyseme.curate(model, "senses.edits").senses("bank")]
    ['bank#1']
    """
    plan, old = Plan(model, read_edits(edits, encoding)), model.sense_table
    kept, positions = _layout(old, plan.assignments)
    table = _merged_table(old, kept, positions)
    table = dataclasses.replace(table, naming=_naming(old, table, plan, kept, positions))
    selector = model.parts.selector and _fold_selector(
        model.parts.selector, old.matcher, table.matcher, positions
    )
    return SenseModel(model.parts.with_senses(table, selector))


def _layout(table: SenseTable, assignments: Indices) -> tuple[Indices, Indices]:
    """Returns the old row that each new row keeps the identity of, and the new row of each old row."""
    heads = np.flatnonzero(assignments == np.arange(len(assignments)))
    own = heads[heads < table.first_tied]
    counts = np.bincount(assignments[assignments != DROPPED], table.counts[assignments != DROPPED])
    kept = np.append(own[np.lexsort((-counts[own], owners(table.offsets)[own]))], heads[len(own) :])
    positions = np.full(len(assignments) + 1, DROPPED)
    positions[kept] = np.arange(len(kept))
    return kept, positions[assignments]


def _merged_table(old: SenseTable, kept: Indices, positions: Indices) -> SenseTable:
    rows = np.flatnonzero(positions != DROPPED)
    weights = old.counts[rows] + 1e-6  # Smoothing, so that unseen senses merge with equal weights.
    shares = (weights / np.bincount(positions[rows], weights)[positions[rows]]).astype(np.float32)
    means = sparse.csr_array((shares, (positions[rows], rows)), (len(kept), len(old)))

    def merged(values: Vectors | None) -> Floats | None:
        return None if values is None else means @ np.asarray(values)

    own = kept[kept < old.first_tied]
    return SenseTable(
        old.vocabulary,
        offsets_of(owners(old.offsets)[own], len(old.vocabulary)),
        np.bincount(positions[rows], old.counts[rows]).astype(np.int64),
        means @ np.asarray(old.vectors),
        merged(old.output_vectors),
        old.labels and old.labels.keeping(kept.tolist(), merged={}),
        old.forms and _kept_forms(old.forms, positions),
        merged(old.stabilities),
    )


def _kept_forms(forms: Matcher, positions: Indices) -> Matcher:
    senses = positions[forms.senses]
    pairs = np.unique((owners(forms.offsets) * len(positions) + senses)[senses != DROPPED])
    offsets = offsets_of(pairs // len(positions), len(forms.heads))
    # A phrase that has lost all its senses is tagged as separate words.
    is_joined = forms.is_joined * ((np.diff(offsets) > 0) | (np.diff(forms.offsets) == 0))
    return dataclasses.replace(forms, offsets=offsets, senses=pairs % len(positions), is_joined=is_joined)


def _naming(old: SenseTable, new: SenseTable, plan: Plan, kept: Indices, positions: Indices) -> Naming:
    old_ids, usual_ids = old.all_ids(), new.all_ids()
    ids = [plan.ids.get(row, old_ids[row]) for row in kept.tolist()]
    merged = {name: old.find(name) for name in old.labels.merged} if old.labels else {}
    known = merged | old.naming.former | dict(zip(old_ids, range(len(old)), strict=True))
    in_use = set(ids)
    # Of several glosses, the file's comes first, and then that of the sense that took in the others.
    earlier = sorted(old.naming.glosses.items(), key=lambda item: plan.assignments[item[0]] == item[0])
    renamed = {row: name for row, name in enumerate(ids) if name != usual_ids[row]}
    texts = [*earlier, *plan.glosses.items()]
    glosses = {int(positions[row]): text for row, text in texts if positions[row] != DROPPED}
    former = {
        name: int(positions[row])
        for name, row in known.items()
        if name not in in_use and row is not None and positions[row] != DROPPED
    }
    portraits = {
        new: old.naming.portraits[row] for new, row in enumerate(kept.tolist()) if row in old.naming.portraits
    }
    return Naming(renamed, glosses, former, portraits)


def _fold_selector(
    selector: Selector | SpaceSelector, old: Matcher, new: Matcher, positions: Indices
) -> Selector | SpaceSelector:
    """Redirects the trained keys to the merged senses, so that an edit changes no other tag."""
    if np.array_equal(positions, np.arange(len(positions))):
        return selector
    parts = selector.folding or Folding.of(old)
    entries = owners(parts.offsets)
    senses = positions[parts.senses(old)]
    # In the sense space, even a word's only sense has a key, which a use may be too far from.
    is_scored = (np.diff(new.offsets)[entries] > 1) | isinstance(selector, SpaceSelector)
    kept = np.flatnonzero((senses != DROPPED) & is_scored)
    entries, candidates = entries[kept], owners(new.offsets) * len(positions) + new.senses
    new_ranks = candidates.searchsorted(entries * len(positions) + senses[kept]) - new.offsets[entries]
    folding = Folding(offsets_of(entries, len(new.heads)), parts.keys[kept], new_ranks)
    return dataclasses.replace(selector, biases=selector.biases[kept], folding=folding)
