"""Scores uses against the keys of their candidate senses, whichever encoder made their vectors."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from polyseme.encoders.protocol import Encoder, Uses
from polyseme.kernels.tables import Floats, Indices, Tokens, read_only
from polyseme.model.matcher import Matcher
from polyseme.model.tagging.folding import Folding
from polyseme.model.tagging.split_keys import SplitKeys
from polyseme.support.ragged import sizes_of
from polyseme.text.marks import WORD
lazy from polyseme.kernels.cpu.scoring import Candidates, score_uses
lazy from polyseme.text.words import Words

type Rule = Literal["softmax", "inverse-distance"]


class Selection(NamedTuple):
    """Use i has the distribution probabilities[starts[i] : starts[i + 1]], whose argmax is ranks[i]."""

    ranks: Indices
    starts: Indices
    probabilities: Floats


@dataclass(frozen=True, eq=False)
class Selector:
    """A linear classifier over a word's senses: score = key @ vector + bias, with `encoder`'s use vector.

    Probabilities are softmax(scores / temperature) or, by MSSG's "inverse-distance" rule, proportional to
    1 / (1 - score). `keys` is (senses, width) and `biases` is (candidates,); both may stop after the last
    ambiguous entry. With `folding`, they belong to its parts instead.
    """

    encoder: Encoder
    keys: Floats | SplitKeys
    biases: Floats
    temperature: float
    rule: Rule = "softmax"
    folding: Folding | None = None

    def among(self, matcher: Matcher) -> Scorer:
        return Scorer(self, matcher)

    def key_rows(self, matcher: Matcher) -> tuple[Indices, Indices]:
        """Each entry's rows of `keys`, as a ragged array."""
        return self.folding[:2] if self.folding else (matcher.offsets, matcher.senses)


class Scorer:
    """A selector bound to the matcher that lists each entry's candidate senses."""

    def __init__(self, selector: Selector, matcher: Matcher) -> None:
        self.encoder, self.matcher, self._folding = selector.encoder, matcher, selector.folding
        (offsets, senses), keys = selector.key_rows(matcher), selector.keys
        if isinstance(keys, SplitKeys):
            keys, senses = keys.for_scoring(offsets, senses)
        offsets, senses = read_only(offsets), read_only(senses)
        keys, biases = read_only(keys), read_only(selector.biases)
        by_distance = selector.rule == "inverse-distance"
        self.candidates = Candidates(offsets, senses, keys, biases, selector.temperature, by_distance)

    def senses(self, entries: Tokens, positions: Indices | slice = slice(None)) -> Indices:
        """The row of the most probable sense at each of the sorted `positions`, which all have candidates."""
        matcher, positions = self.matcher, np.arange(len(entries))[positions]
        targets = entries[positions]
        candidates, ambiguous = matcher.offsets[targets & WORD], np.flatnonzero(matcher.sizes(targets) > 1)
        candidates[ambiguous] += self.select(
            entries, positions[ambiguous], only_ranks=not self._folding
        ).ranks
        return np.asarray(matcher.senses[candidates])

    def select(
        self,
        entries: Tokens,
        positions: Indices,
        text: Words | None = None,
        first_words: Indices | None = None,
        only_ranks: bool = False,
    ) -> Selection:
        """Encodes and scores the uses at `positions`, whose entries have several candidates. See `Uses`."""
        uses = Uses(self.matcher.as_words(entries), positions, text, first_words)
        return self.score(entries[positions], self.encoder.encode(uses), only_ranks)

    def score(self, targets: Tokens, batches: Iterable[Floats], only_ranks: bool = False) -> Selection:
        """For uses of the entries `targets`, whose vectors come in `batches`. See `score_uses`."""
        starts = _offsets_from_sizes(sizes_of(self.candidates.offsets, targets & WORD))
        ranks, probabilities = np.empty(len(targets), np.int64), np.empty(starts[-1], np.float32)
        done = 0
        for vectors in batches:
            score_uses(
                vectors,
                targets[done:],
                self.candidates,
                ranks[done:],
                probabilities[starts[done] :],
                only_ranks,
            )
            done += len(vectors)
        if self._folding:
            starts = _offsets_from_sizes(self.matcher.sizes(targets))
            ranks, probabilities = self._folding.fold(targets, starts, probabilities)
        return Selection(ranks, starts, probabilities)


def _offsets_from_sizes(sizes: Indices) -> Indices:
    starts = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=starts[1:])  # np.cumulative_sum takes several times as long on one sentence.
    return starts


def keyed_rows(offsets: Indices) -> int:
    """The number of candidates up to the last ambiguous entry's. Later ones need no key."""
    ambiguous = np.flatnonzero(np.diff(offsets) > 1)
    return int(offsets[ambiguous[-1] + 1]) if len(ambiguous) else 0
