"""Makes the model that an edit file describes."""

import dataclasses

import numpy as np
from scipy import sparse

from polyseme.curation.edits import read_edits
from polyseme.curation.plan import DROPPED, Plan
from polyseme.files import PathLike
from polyseme.kernels.tables import Floats, Indices
from polyseme.model.folding import Folding
from polyseme.model.labels import Naming
from polyseme.model.matcher import Matcher
from polyseme.model.selector import Selector
from polyseme.model.sense_model import SenseModel
from polyseme.model.senses import SenseTable
from polyseme.ragged import offsets_of, owners, ranks


def curate(model: SenseModel, edits: PathLike, encoding: str = "utf-8") -> SenseModel:
    """A new model, with the senses named, glossed, merged and dropped as the file says. Other ids stay."""
    plan, old = Plan(model, read_edits(edits, encoding)), model.sense_table
    kept, places = _layout(old, plan.homes)
    table = _merged_table(old, kept, places)
    table = dataclasses.replace(table, naming=_naming(old, table, plan, kept, places))
    selector = model.parts.selector and _folded(model.parts.selector, old.matcher, table.matcher, places)
    return SenseModel(model.parts._replace(senses=table, selector=selector))


def _layout(table: SenseTable, homes: Indices) -> tuple[Indices, Indices]:
    """The old row that heads each new one, and the new row that each old one goes to."""
    heads = np.flatnonzero(homes == np.arange(len(homes)))
    own = heads[heads < table.first_tied]
    counts = np.bincount(homes[homes != DROPPED], table.counts[homes != DROPPED])
    kept = np.append(own[np.lexsort((-counts[own], owners(table.offsets)[own]))], heads[len(own) :])
    places = np.full(len(homes) + 1, DROPPED)
    places[kept] = np.arange(len(kept))
    return kept, places[homes]


def _merged_table(old: SenseTable, kept: Indices, places: Indices) -> SenseTable:
    rows = np.flatnonzero(places != DROPPED)
    weights = old.counts[rows] + 1e-6  # Senses that were never seen count alike.
    shares = (weights / np.bincount(places[rows], weights)[places[rows]]).astype(np.float32)
    means = sparse.csr_array((shares, (places[rows], rows)), (len(kept), len(old)))

    def merged(values: Floats | None) -> Floats | None:
        return None if values is None else means @ values

    own = kept[kept < old.first_tied]
    return SenseTable(
        old.vocabulary,
        offsets_of(owners(old.offsets)[own], len(old.vocabulary)),
        np.bincount(places[rows], old.counts[rows]).astype(np.int64),
        means @ old.vectors,
        merged(old.output_vectors),
        old.labels and old.labels.keeping(kept.tolist(), merged={}),
        old.forms and _kept_forms(old.forms, places),
        merged(old.stabilities),
    )


def _kept_forms(forms: Matcher, places: Indices) -> Matcher:
    senses = places[forms.senses]
    pairs = np.unique((owners(forms.offsets) * len(places) + senses)[senses != DROPPED])
    offsets = offsets_of(pairs // len(places), len(forms.heads))
    # A phrase that has lost its senses is read as separate words.
    is_joined = forms.is_joined * ((np.diff(offsets) > 0) | (np.diff(forms.offsets) == 0))
    return dataclasses.replace(forms, offsets=offsets, senses=pairs % len(places), is_joined=is_joined)


def _naming(old: SenseTable, new: SenseTable, plan: Plan, kept: Indices, places: Indices) -> Naming:
    old_ids, usual_ids = old.all_ids(), new.all_ids()
    ids = [plan.ids.get(row, old_ids[row]) for row in kept.tolist()]
    merged = {name: old.find(name) for name in old.labels.merged} if old.labels else {}
    known = merged | old.naming.former | dict(zip(old_ids, range(len(old)), strict=True))
    in_use = set(ids)
    # Of several glosses, the file's comes first, and then that of the sense that took in the others.
    earlier = sorted(old.naming.glosses.items(), key=lambda item: plan.homes[item[0]] == item[0])
    return Naming(
        {row: name for row, name in enumerate(ids) if name != usual_ids[row]},
        {int(places[row]): text for row, text in [*earlier, *plan.glosses.items()] if places[row] != DROPPED},
        {
            name: int(places[row])
            for name, row in known.items()
            if name not in in_use and row is not None and places[row] != DROPPED
        },
    )


def _folded(selector: Selector, old: Matcher, new: Matcher, places: Indices) -> Selector:
    """The keys stay as they are, so an edit changes no tag that it does not have to."""
    if np.array_equal(places, np.arange(len(places))):
        return selector
    parts = selector.folding or Folding(old.offsets, old.senses, ranks(old.offsets))
    entries = owners(parts.offsets)
    senses = places[parts.senses(old)]
    kept = np.flatnonzero((senses != DROPPED) & (np.diff(new.offsets)[entries] > 1))
    entries, candidates = entries[kept], owners(new.offsets) * len(places) + new.senses
    new_ranks = candidates.searchsorted(entries * len(places) + senses[kept]) - new.offsets[entries]
    folding = Folding(offsets_of(entries, len(new.heads)), parts.keys[kept], new_ranks)
    return dataclasses.replace(selector, biases=selector.biases[kept], folding=folding)
