"""Fits an encoder's Calibration on the held-out SemCor documents, through the code that tags."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.optimize import minimize, minimize_scalar
from sklearn.linear_model import LogisticRegression

from polyseme.encoders.space import PHRASE_FEATURES, Calibration
from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.lexicon.universal import PROPN
from polyseme.model.storage.model_file import ModelParts
from polyseme.model.tagging.space.analysis import SpaceAnalyser
from polyseme.model.tagging.space.phrases import find_phrases, phrase_features
from polyseme.model.tagging.space.selector import NAME, SpaceSelector
from polyseme.support.ragged import runs
from polyseme.text.words import Words
from pretraining.data.examples import Example
from pretraining.data.wordnet import WordNet

UNFITTED = Calibration(18.0, 0.6, 1.0, 10.0, 0.6, -1.0, -2.0, (0.0,) * PHRASE_FEATURES)
# The shares of rightly tagged words, and of listed names, that may be left with no sense.
_FAR_SHARE, _LOST_NAME_SHARE = 0.005, 0.1
_PAIRS_PER_LEMMA = 8


class Marks(NamedTuple):
    """Each tagged word or phrase: its first word, the word after it, its sense and its document."""

    firsts: Indices
    pasts: Indices
    senses: Indices
    documents: Indices


def find_marks(examples: Sequence[Example], words: Words) -> Marks:
    rows = [
        (
            first + words.ends[first:past].searchsorted(start, "right"),
            first + words.starts[first:past].searchsorted(end),
            senses[0],
            number,
        )
        for number, (example, (first, past)) in enumerate(
            zip(examples, itertools.pairwise(words.offsets), strict=True)
        )
        for start, end, senses in example.senses
    ]
    return Marks(*np.array([row for row in rows if row[0] < row[1]]).T)


def joined_as_listed(
    parts: ModelParts, marks: Marks, firsts: Indices, pasts: Indices, entries: Indices
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each match is tagged with one of its senses, and whether it is only part of a longer unit."""
    found = (marks.firsts.searchsorted(firsts, "right") - 1).clip(0)
    candidates = parts.senses.matcher.candidates
    is_same = (marks.firsts[found] == firsts) & (marks.pasts[found] == pasts)
    is_joined = is_same & np.array(
        [sense in candidates(entry) for sense, entry in zip(marks.senses[found], entries, strict=True)]
    )
    return is_joined, ~is_joined & (marks.pasts[found] >= pasts) & (pasts - firsts > 1)


class Calibrator:
    def __init__(self, parts: ModelParts, wordnet: WordNet, held_out: Sequence[Example]) -> None:
        """The model's priors must not count the tags of `held_out`."""
        assert isinstance(parts.selector, SpaceSelector)
        self._parts, self._selector, self._wordnet = parts, parts.selector, wordnet
        self._analyser = SpaceAnalyser(parts.tokenizer, parts.senses, parts.selector)
        self._texts = [example.text for example in held_out]
        self._words = self._analyser.read(self._texts)
        self._evidence, self._marks = self._analyser.evidence(self._words), find_marks(held_out, self._words)
        # WordNet orders a lemma's senses by all of SemCor, which gives away the answer for a rare one.
        groups = wordnet.group_of_sense
        tags = np.bincount(groups, parts.senses.counts)[groups[self._marks.senses]]
        self._is_fair = (tags >= np.bincount(groups[self._marks.senses])[groups[self._marks.senses]]) | (
            wordnet.group_sizes[self._marks.senses] == 1
        )

    def fit(self) -> Calibration:
        self._set(**msgspec.structs.asdict(UNFITTED))
        for step in (
            self._fit_choice,
            self._fit_phrases,
            self._fit_thresholds,
            self._fit_confidence,
            self._fit_same_sense,
        ):
            step()
        return self._selector.encoder.calibration

    def _set(self, **values: object) -> None:
        encoder = self._selector.encoder
        encoder.calibration = msgspec.structs.replace(encoder.calibration, **values)

    def _single_words(self, is_wanted: np.ndarray) -> tuple[Indices, Indices]:
        """The marked words whose sense is among their candidates, and its place in all their candidates."""
        marks, matcher = self._marks, self._parts.senses.matcher
        chosen = np.flatnonzero(
            is_wanted & (marks.pasts - marks.firsts == 1) & (self._evidence.entries[marks.firsts] >= 0)
        )
        chosen = np.array(
            [
                mark
                for mark in chosen
                if marks.senses[mark] in matcher.candidates(self._evidence.entries[marks.firsts[mark]])
            ]
        )
        entries = self._evidence.entries[marks.firsts[chosen]]
        sizes = matcher.sizes(entries)
        return marks.firsts[chosen], np.flatnonzero(
            matcher.senses[runs(matcher.offsets[entries], sizes)] == marks.senses[chosen].repeat(sizes)
        )

    def _fit_choice(self) -> None:
        words, answers = self._single_words(self._is_fair)
        uses = self._evidence.select(words)

        def loss(weights: Floats) -> float:
            self._set(
                scale=20 * float(weights[0]), prior_weight=float(weights[1]), class_weight=float(weights[2])
            )
            return float(-np.log(self._analyser.chooser.choose(uses).distributions[answers] + 1e-3).mean())

        loss(minimize(loss, [0.8, 0.6, 0.8], method="Nelder-Mead", options={"xatol": 0.01, "fatol": 1e-4}).x)

    def _fit_phrases(self) -> None:
        bounds = self._words.spans.bounds
        found = find_phrases(self._parts.senses.matcher, self._evidence, bounds)
        features, rules = phrase_features(
            self._analyser.chooser, found, self._evidence, bounds, self._selector.join_odds
        )
        is_joined, is_inside = joined_as_listed(
            self._parts, self._marks, found.firsts, found.pasts, found.uses.entries
        )
        # SemCor seldom marks a verb whose particle lies apart, so those teach nothing.
        is_used = (rules == 0) & ~is_inside & (found.lasts < found.pasts)
        fitted = LogisticRegression(alpha=0.1, fit_intercept=False, max_iter=1000).fit(
            features[is_used], is_joined[is_used]
        )
        accuracy = fitted.score(features[is_used], is_joined[is_used])
        print(f"phrases: {accuracy:.1%} right; {is_joined[is_used].mean():.1%} of {is_used.sum()} are units")
        self._set(phrase_weights=tuple(fitted.coef_[0].astype(float).round(3).tolist()))

    def _fit_thresholds(self) -> None:
        uses = self._evidence.select(self._single_words(np.ones(len(self._is_fair), bool))[0])
        choice, is_common = (
            self._analyser.chooser.choose(uses),
            uses.entries < len(self._parts.senses.vocabulary),
        )
        is_name = (choice.kinds == NAME) & (uses.classes.argmax(1) == PROPN)
        rivals = (uses.vectors[is_name] @ self._selector.keys.rows(self._selector.name_rivals).T).max(1)
        margin = np.quantile(choice.cosines[is_name] - rivals, _LOST_NAME_SHARE)
        self._set(
            min_cosine=float(np.quantile(choice.nearest[is_common], _FAR_SHARE)), name_margin=float(margin)
        )

    def _fit_confidence(self) -> None:
        """Temperature scaling (Guo et al. 2017) of the whole pipeline, so that its other errors count too."""
        marks, fitted = self._marks, self._selector.encoder.calibration
        is_name = (
            np.isin(self._wordnet.synset_of_sense[marks.senses], self._selector.name_rivals)
            & self._evidence.is_capitalised[marks.firsts]
        )
        is_used = self._is_fair & ~is_name

        def loss(factor: float) -> float:
            self._set(
                **{
                    name: getattr(fitted, name) * float(factor)
                    for name in ("scale", "prior_weight", "class_weight")
                }
            )
            tags = self._analyser.tag_evidence(
                self._words, self._evidence.select(np.arange(len(self._words.starts))), self._texts, 0
            ).tags
            stride = int(self._words.ends.max()) + 1
            places = np.repeat(np.arange(len(self._texts)), np.diff(tags.cuts)) * stride + tags.starts
            found = (
                places.searchsorted(marks.documents * stride + self._words.starts[marks.firsts], "right")[
                    is_used
                ]
                - 1
            )
            has_sense, is_right = tags.senses[found] >= 0, tags.senses[found] == marks.senses[is_used]
            self.raw_f1 = 2 * is_right.sum() / (has_sense.sum() + len(found))
            return float(np.square(tags.probabilities[found] - is_right)[has_sense].mean())

        loss(minimize_scalar(loss, bounds=(0.5, 1.3), options={"xatol": 0.01}).x)
        print(f"held-out F1 from raw text: {self.raw_f1:.1%}")

    def _fit_same_sense(self) -> None:
        """Each lemma gives as many pairs with one sense as with two, from different documents."""
        marks, random, by_lemma = self._marks, np.random.default_rng(0), defaultdict(list)
        sizes = marks.pasts - marks.firsts
        vectors = unit(
            np.add.reduceat(self._evidence.vectors[runs(marks.firsts, sizes)], sizes.cumsum() - sizes)
        )
        for mark, group in enumerate(self._wordnet.group_of_sense[marks.senses].tolist()):
            by_lemma[group].append(mark)
        pairs = []
        for members in by_lemma.values():
            found = (
                np.array(
                    [
                        pair
                        for pair in itertools.combinations(members[:60], 2)
                        if marks.documents[pair[0]] != marks.documents[pair[1]]
                    ]
                )
                .reshape(-1, 2)
                .astype(int)
            )
            is_same = marks.senses[found[:, 0]] == marks.senses[found[:, 1]]
            count = min(_PAIRS_PER_LEMMA, is_same.sum(), (~is_same).sum())
            pairs += [random.permutation(found[side])[:count] for side in (is_same, ~is_same)]
        one, other = np.concatenate(pairs).T
        fitted = LogisticRegression(alpha=1e-4).fit(
            (vectors[one] * vectors[other]).sum(1, keepdims=True), marks.senses[one] == marks.senses[other]
        )
        slope = float(fitted.coef_[0, 0])
        self._set(same_slope=slope, same_cosine=-float(fitted.intercept_[0]) / slope)
