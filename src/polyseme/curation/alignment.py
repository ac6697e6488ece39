"""Maps one model's senses onto another's, though their vectors lie in different spaces."""

import functools
from typing import Any, NamedTuple

import numpy as np

from polyseme.curation.carrying import Carrier
from polyseme.curation.edits import read_edits
from polyseme.curation.gaps import Gap, find_gaps
from polyseme.curation.pairing import Pairs, best_of_each, pair_senses
from polyseme.errors import InputError
from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.model.sense_model import SenseModel
from polyseme.support.files import PathLike
from polyseme.support.outputs import OutputKind
from polyseme.support.sheets import csv_kind

_ANCHORS, _MIN_ANCHORS = 20_000, 10
# Beside the logarithm of a distance. It settles close calls, and never outweighs a near copy.
_COMMONNESS = 0.2


class Match(NamedTuple):
    """`new` is None if the word is gone. It is `mutual` if no sibling of `old` has a better claim to it."""

    old: str
    new: str | None
    similarity: float | None
    mutual: bool


ALIGNMENT_FILES = {
    ".csv": csv_kind("an alignment", Match._fields),
    ".json": OutputKind.starting_with("an alignment", rb'\{"matches": \[\{"old": '),
}


class Alignment:
    def __init__(self, old: SenseModel, new: SenseModel) -> None:
        self._old, self._new = old, new
        pairs, rows = pair_senses(old, new), len(old.sense_table)
        cosines = _cosines(old, new, pairs)
        scores = _commonness(new, pairs.others) - np.log(1.001 - cosines)
        scores[_same_ids(old, new, pairs)] += 100
        self._assignments, self._cosines = np.full(rows, -1), np.zeros(rows)
        best = best_of_each(pairs.ones, scores)
        self._assignments[pairs.ones[best]], self._cosines[pairs.ones[best]] = (
            pairs.others[best],
            cosines[best],
        )
        rivalries = old.headwords.of_sense[pairs.ones[best]] * len(new.sense_table) + pairs.others[best]
        weights = scores[best] + _commonness(old, pairs.ones[best])
        self._is_mutual = np.zeros(rows, bool)
        self._is_mutual[pairs.ones[best[best_of_each(rivalries, weights)]]] = True
        self._origins, nearest = np.full(len(new.sense_table), -1), best_of_each(pairs.others, cosines)
        self._origins[pairs.others[nearest]] = pairs.ones[nearest]
        self._origins[pairs.others[best]] = -1

    @functools.cached_property
    def matches(self) -> list[Match]:
        """One for each of the old model's senses."""
        ids, columns = self._new.sense_ids, (self._assignments, self._cosines, self._is_mutual)
        return [
            Match(old, ids[home], cosine, is_mutual) if home >= 0 else Match(old, None, None, False)
            for old, home, cosine, is_mutual in zip(
                self._old.sense_ids, *map(np.ndarray.tolist, columns), strict=True
            )
        ]

    @property
    def mapping(self) -> dict[str, str | None]:
        """From old ids to new ones."""
        return {match.old: match.new for match in self.matches}

    @functools.cached_property
    def gaps(self) -> list[Gap] | None:
        """What the dictionary lacks, if just one of the models is tied to one."""
        induced, linked = sorted((self._old, self._new), key=lambda model: model.sense_table.is_tied)
        return (
            find_gaps(induced, linked) if linked.sense_table.is_tied > induced.sense_table.is_tied else None
        )

    def as_dict(self) -> dict[str, Any]:
        gaps = None if self.gaps is None else [gap._asdict() for gap in self.gaps]
        return {"matches": [match._asdict() for match in self.matches], "gaps": gaps}

    def carry_edits(self, path: PathLike, encoding: str = "utf-8") -> list[str]:
        """An edit file's lines, made fit for the new model. A doubtful one becomes a comment."""
        return Carrier(self._old, self._new, self._assignments, self._origins).carry(
            list(read_edits(path, encoding))
        )


def align(old: SenseModel, new: SenseModel) -> Alignment:
    """Each sense goes to the nearest that its word has in the new model."""
    return Alignment(old, new)


def _commonness(model: SenseModel, rows: Indices) -> Floats:
    return np.asarray(_COMMONNESS * np.log1p(model.sense_table.counts[rows]), np.float32)


def _same_ids(old: SenseModel, new: SenseModel, pairs: Pairs) -> Indices:
    """The pairs that are one sense of one inventory."""
    tables, same = (old.sense_table, new.sense_table), np.full(len(old.sense_table), -1)
    if len({table.is_tied and table.labels and table.labels.inventory for table in tables}) == 1:
        for row in range(tables[0].first_tied, len(same)):
            found = tables[1].find(tables[0].usual_id(row))
            same[row] = -1 if found is None else found
    return np.flatnonzero(same[pairs.ones] == pairs.others)


def _cosines(old: SenseModel, new: SenseModel, pairs: Pairs) -> Floats:
    """Once the spaces are turned to agree on their shared words."""
    words = new.vocabulary.find(map(new.tokenizer.normalise, old.vocabulary.words))
    shared = np.flatnonzero(words >= 0)[:_ANCHORS]
    if len(shared) < min(_MIN_ANCHORS, len(words)):
        raise InputError(f"the models share only {len(shared)} words, which is too few to compare them")
    anchors = unit(old.word_vectors[shared]), unit(new.word_vectors[words[shared]])
    old_mean, new_mean = (vectors.mean(axis=0) for vectors in anchors)
    left, _, right = np.linalg.svd((anchors[0] - old_mean).T @ (anchors[1] - new_mean), full_matrices=False)
    rotation = left @ right
    cosines = [
        np.vecdot(
            unit((unit(old.sense_vectors[ones]) - old_mean) @ rotation),
            unit(unit(new.sense_vectors[others]) - new_mean),
        )
        for ones, others in pairs.blocks()
    ]
    return np.concatenate(cosines).clip(-1, 1)
