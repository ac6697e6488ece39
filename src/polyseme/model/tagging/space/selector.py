"""Chooses among a use's senses by their keys, their priors and the use's likely part of speech."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.encoders.space import SpaceEncoder
from polyseme.kernels.tables import Floats, Indices, Quantised, read_only
from polyseme.lexicon.universal import ADJ, ADV, NOUN, PROPN, WORDNET_CLASSES
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.folding import Folding
from polyseme.support.ragged import runs, sizes_of
lazy from polyseme.kernels.cpu.scoring import Parts, score_parts

# A sense's kind is its part of speech, NOUN to ADV, unless its lemma has a capital or it has none.
NAME, CAPITALISED_ADJECTIVE, ANY_CLASS = range(PROPN, PROPN + 3)
# How much less likely "turkey" is to be the country than "Turkey" is.
_LOWER_CASE_SHARE = 0.05
_MIN_FIT, _RULED_OUT = 1e-4, -1e4


@dataclass(frozen=True, eq=False)
class SpaceSelector:
    """Each of `folding`'s parts is a candidate sense as trained, with a key, and a log prior in `biases`.

    `join_odds` has each phrase's prior log-odds of being one unit. A name is taken for a sense only if that
    beats the keys in `name_rivals`, which stand for any person, group or place. With none, the inventory does
    not mark its names, and a name may have any noun's sense.
    """

    encoder: SpaceEncoder
    keys: Quantised
    biases: Floats
    folding: Folding
    join_odds: Floats
    name_rivals: Indices


class Evidence(NamedTuple):
    """What is known of some uses. `lemmas` are headwords that a caller has given, or -1."""

    entries: Indices
    vectors: Floats
    classes: Floats
    is_capitalised: NDArray[np.bool_]
    lemmas: Indices

    def select(self, uses: Indices) -> Evidence:
        return Evidence(*(column.take(uses, 0) for column in self))  # type: ignore[arg-type]


class Choice(NamedTuple):
    """Each use's best sense, or -1 if it has no candidates, with that sense's probability and kind.

    `fits` is the probability that the use is of that kind. `cosines` is with the sense's key, and `nearest`
    with the nearest key. `distributions` has the probabilities of every use's candidates, end to end.
    """

    senses: Indices
    probabilities: Floats
    kinds: Indices
    fits: Floats
    cosines: Floats
    nearest: Floats
    distributions: Floats


class Chooser:
    def __init__(self, selector: SpaceSelector, table: SenseTable) -> None:
        self._selector, self._matcher, self._folding = selector, table.matcher, selector.folding
        self.knows_names = len(selector.name_rivals) > 0
        self._part_senses = self._folding.senses(table.matcher)
        self._is_folded = len(self._part_senses) > len(table.matcher.senses)
        self._kinds = _kinds(table, self.knows_names)
        offsets, keys = read_only(self._folding.offsets), read_only(self._folding.keys)
        self._parts = Parts(
            selector.keys, offsets, keys, self._kinds[self._part_senses], read_only(selector.biases)
        )

    def choose(
        self, uses: Evidence, headwords: Indices | None = None, allowed: NDArray[np.bool_] | None = None
    ) -> Choice:
        """`headwords` has each sense's, for uses with a lemma. `allowed` masks a lone use's candidates."""
        entries, calibration = uses.entries, self._selector.encoder.calibration
        sizes = np.where(entries < 0, 0, sizes_of(self._folding.offsets, entries))
        offsets = np.cumulative_sum(sizes, include_initial=True)
        scores, fits = np.zeros(offsets[-1], np.float32), self._fits(uses)
        if headwords is not None or allowed is not None:
            parts, lemmas = runs(self._folding.offsets[entries], sizes), np.repeat(uses.lemmas, sizes)
            # A lemma that has none of the candidates lowers them all alike.
            scores += (
                0
                if headwords is None
                else (lemmas >= 0) * (headwords[self._part_senses[parts]] != lemmas) * np.float32(-40)
            )
            scores += (
                0 if allowed is None else ~allowed[self._folding.ranks[parts]] * np.float32(10 * _RULED_OUT)
            )
        kind_scores = np.where(
            fits > 0, calibration.class_weight * np.log(fits + _MIN_FIT), _RULED_OUT
        ).astype(np.float32)
        best, cosines = np.full(len(entries), -1), np.zeros((len(entries), 2), np.float32)
        weights = calibration.scale, calibration.prior_weight
        score_parts(
            np.ascontiguousarray(uses.vectors),
            entries,
            self._parts,
            kind_scores,
            weights,
            scores,
            best,
            cosines,
        )
        found = np.flatnonzero(best >= 0)
        ranks, starts = self._folding.ranks[best[found]], offsets[found]
        if self._is_folded and len(found):
            starts = np.cumulative_sum(self._matcher.sizes(entries[found]), include_initial=True)
            ranks, scores = self._folding.fold(entries[found], starts, scores)
        senses, probabilities = best.copy(), np.full(len(entries), np.nan, np.float32)
        senses[found] = self._matcher.senses[self._matcher.offsets[entries[found]] + ranks]
        probabilities[found] = scores[starts[: len(found)] + ranks]
        kinds = self._kinds[senses].astype(np.int64)
        chosen_fits = fits[np.arange(len(kinds)), kinds] * (senses >= 0)
        return Choice(senses, probabilities, kinds, chosen_fits, cosines[:, 0], cosines[:, 1], scores)

    def _fits(self, uses: Evidence) -> Floats:
        """For each use, the probability that it can have a sense of each kind. 0 rules the kind out."""
        classes, fits = uses.classes, np.ones((len(uses.entries), ANY_CLASS + 1), np.float32)
        fits[:, :NAME] = classes[:, :NAME] + 1e-9
        if not self.knows_names:
            fits[:, NOUN] += classes[:, PROPN]
            return fits
        case = np.where(uses.is_capitalised, 1, _LOWER_CASE_SHARE)
        fits[:, NAME] = classes[:, PROPN] + case * fits[:, NOUN]
        fits[:, CAPITALISED_ADJECTIVE] = case * (fits[:, ADJ] + fits[:, ADV])
        fits[classes.argmax(1) == PROPN] *= np.isin(np.arange(ANY_CLASS + 1), (NAME, ANY_CLASS))
        return fits


def _kinds(table: SenseTable, knows_names: bool) -> NDArray[np.uint8]:
    assert table.labels
    numbers = dict(zip(WORDNET_CLASSES, range(NAME), strict=True))
    of_synset = np.fromiter(
        map(numbers.get, table.labels.parts_of_speech, itertools.repeat(ANY_CLASS)), np.uint8
    )
    kinds = of_synset[table.labels.synset_numbers]
    if knows_names:
        has_capital = ~np.fromiter(map(str.islower, table.labels.lemmas), bool, len(kinds))
        kinds[has_capital] = np.where(
            kinds == NOUN, NAME, np.where(kinds == ADJ, CAPITALISED_ADJECTIVE, kinds)
        )[has_capital]
    return np.asarray(kinds)
