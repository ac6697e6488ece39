"""Matches the senses of two models by cosine, after an orthogonal Procrustes alignment of their spaces."""

import functools
from typing import Any, NamedTuple

import numpy as np

from polyseme.curation.carrying import EditRewriter
from polyseme.curation.edits import read_edits
from polyseme.curation.gaps import Gap, find_gaps
from polyseme.curation.pairing import Pairs, argmax_by_group, pair_senses
from polyseme.encoders.space import SpaceEncoder
from polyseme.errors import InputError
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.lexicon.download import is_wordnet_at_hand
from polyseme.model.replacing import sense_keys
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.support.files import PathLike
from polyseme.support.outputs import OutputKind
from polyseme.support.sheets import csv_kind

# The rotation is fitted on the most frequent shared words, whose vectors are the best trained.
_ANCHORS, _MIN_ANCHORS = 20_000, 10
# The weight of log frequency beside -log(cosine distance): it breaks near ties, and never beats a near copy.
_FREQUENCY_WEIGHT = 0.2
_SAME_ID_BONUS = 100  # Above any other score, so that an inventory's sense always maps to itself.


class Match(NamedTuple):
    """An old sense's match. `new` is None if the word is gone; `mutual`, if no sibling matches it better."""

    old: str
    new: str | None
    similarity: float | None
    mutual: bool


ALIGNMENT_FILES = {
    ".csv": csv_kind("an alignment", Match._fields),
    ".json": OutputKind.starting_with("an alignment", rb'\{"matches": \[\{"old": '),
}


class Alignment:
    """The result of `align`: see `matches`, `mapping`, `gaps` and `carry_edits`.

    >>> polyseme.align(model, model).mapping["bank#2"]
    'bank#2'
    """

    def __init__(self, old: SenseModel, new: SenseModel) -> None:
        self._old, self._new = old, new
        pairs, rows = pair_senses(old, new), len(old.sense_table)
        cosines = _cosines(old, new, pairs)
        scores = _frequency_prior(new, pairs.targets) - np.log(1.001 - cosines)
        scores[_same_ids(old, new, pairs)] += _SAME_ID_BONUS
        self._assignments, self._cosines = np.full(rows, -1), np.zeros(rows)
        best = argmax_by_group(pairs.sources, scores)
        self._assignments[pairs.sources[best]] = pairs.targets[best]
        self._cosines[pairs.sources[best]] = cosines[best]
        word_and_target = (
            old.headwords.of_sense[pairs.sources[best]] * len(new.sense_table) + pairs.targets[best]
        )
        weights = scores[best] + _frequency_prior(old, pairs.sources[best])
        self._is_mutual = np.zeros(rows, bool)
        self._is_mutual[pairs.sources[best[argmax_by_group(word_and_target, weights)]]] = True
        self._origins, nearest = np.full(len(new.sense_table), -1), argmax_by_group(pairs.targets, cosines)
        self._origins[pairs.targets[nearest]] = pairs.sources[nearest]
        self._origins[pairs.targets[best]] = -1

    @functools.cached_property
    def matches(self) -> list[Match]:
        """A `Match` for each sense of the old model."""
        ids, columns = self._new.sense_ids, (self._assignments, self._cosines, self._is_mutual)
        rows = zip(self._old.sense_ids, *map(np.ndarray.tolist, columns), strict=True)
        return [
            Match(old, ids[target], cosine, is_mutual) if target >= 0 else Match(old, None, None, False)
            for old, target, cosine, is_mutual in rows
        ]

    @property
    def mapping(self) -> dict[str, str | None]:
        """From old ids to new ones."""
        return {match.old: match.new for match in self.matches}

    @functools.cached_property
    def gaps(self) -> list[Gap] | None:
        """The senses that the dictionary lacks. None unless just one model has a dictionary, with glosses."""
        pair = self._induced_and_linked()
        return find_gaps(*pair) if pair and not self.lacks_glosses else None

    @property
    def lacks_glosses(self) -> bool:
        """Whether `gaps` needs WordNet's glosses, as with `en`, and WordNet is not on this machine."""
        labels = (pair := self._induced_and_linked()) and pair[1].sense_table.labels
        return bool(labels and labels.hypernyms) and not is_wordnet_at_hand()

    def _induced_and_linked(self) -> tuple[SenseModel, SenseModel] | None:
        induced, linked = sorted((self._old, self._new), key=lambda model: model.sense_table.is_tied)
        return (induced, linked) if linked.sense_table.is_tied > induced.sense_table.is_tied else None

    def as_dict(self) -> dict[str, Any]:
        gaps = None if self.gaps is None else [gap._asdict() for gap in self.gaps]
        return {"matches": [match._asdict() for match in self.matches], "gaps": gaps}

    def carry_edits(self, path: PathLike, encoding: str = "utf-8") -> list[str]:
        """Rewrites the edit file at `path` for the new model. Doubtful lines come back as comments."""
        rewriter = EditRewriter(self._old, self._new, self._assignments, self._origins)
        return rewriter.carry(list(read_edits(path, encoding)))


def align(old: SenseModel, new: SenseModel) -> Alignment:
    """Maps each sense of the model `old` to the nearest sense of the same word in the model `new`.

    >>> [match.new for match in polyseme.align(model, model).matches if match.old == "bank#1"]
    ['bank#1']
    """
    return Alignment(old, new)


def _frequency_prior(model: SenseModel, rows: Indices) -> Floats:
    return np.asarray(_FREQUENCY_WEIGHT * np.log1p(model.sense_table.counts[rows]), np.float32)


def _same_ids(old: SenseModel, new: SenseModel, pairs: Pairs) -> Indices:
    """The indices of the pairs whose two senses have the same id in the same inventory."""
    tables, same = (old.sense_table, new.sense_table), np.full(len(old.sense_table), -1)
    if len({table.is_tied and table.labels and table.labels.inventory for table in tables}) == 1:
        for row in range(tables[0].first_tied, len(same)):
            found = tables[1].find(tables[0].usual_id(row))
            same[row] = -1 if found is None else found
    return np.flatnonzero(same[pairs.sources] == pairs.targets)


def _cosines(old: SenseModel, new: SenseModel, pairs: Pairs) -> Floats:
    """The cosine of each pair. Keys in the sense space compare as they are, and vectors once rotated."""
    is_shared = all(isinstance(model.parts.selector, SpaceSelector) for model in (old, new))
    old_mean, new_mean, rotation = (
        (0, 0, np.eye(WIDTH, dtype=np.float32)) if is_shared else _procrustes(old, new)
    )
    cosines = []
    for sources, targets in pairs.blocks():
        rotated = unit((unit(old.sense_vectors[sources]) - old_mean) @ rotation)
        cosines.append(np.vecdot(rotated, unit(unit(new.sense_vectors[targets]) - new_mean)))
    found = np.concatenate(cosines)
    if not is_shared and all(isinstance(model.encoder, SpaceEncoder) for model in (old, new)):
        old_keys, new_keys = unit(sense_keys(old)), unit(sense_keys(new))
        both = np.flatnonzero(old_keys.any(1)[pairs.sources] & new_keys.any(1)[pairs.targets])
        found[both] = np.vecdot(old_keys[pairs.sources[both]], new_keys[pairs.targets[both]])
    return found.clip(-1, 1)


def _procrustes(old: SenseModel, new: SenseModel) -> tuple[Floats, Floats, Floats]:
    """The centres of the two spaces, and the rotation that best takes the old onto the new."""
    words = new.vocabulary.find(map(new.tokenizer.normalise, old.vocabulary.words))
    shared = np.flatnonzero(words >= 0)[:_ANCHORS]
    if len(shared) < min(_MIN_ANCHORS, len(words)):
        raise InputError(f"the models share only {len(shared)} words, which is too few to compare them")
    anchors = unit(old.word_vectors[shared]), unit(new.word_vectors[words[shared]])
    old_mean, new_mean = (vectors.mean(axis=0) for vectors in anchors)
    left, _, right = np.linalg.svd((anchors[0] - old_mean).T @ (anchors[1] - new_mean), full_matrices=False)
    return old_mean, new_mean, left @ right
