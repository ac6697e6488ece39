"""Scores uses against the keys of their candidate senses, whichever encoder made their vectors."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from polyseme.encoders.protocol import Encoder, Uses
from polyseme.kernels.tables import Floats, Indices, Tokens, read_only
from polyseme.model.matcher import Matcher
from polyseme.model.tagging.folding import Folding
from polyseme.support.ragged import sizes_of
from polyseme.text.marks import WORD
lazy from polyseme.kernels.cpu.scoring import Candidates, score_uses
lazy from polyseme.text.words import Words

type Rule = Literal["softmax", "inverse-distance"]


class Selection(NamedTuple):
    """Place i chose its candidate number ranks[i], by probabilities[starts[i] : starts[i + 1]]."""

    ranks: Indices
    starts: Indices
    probabilities: Floats


@dataclass(frozen=True, eq=False)
class Selector:
    """A candidate sense scores `key @ vector + bias`, where the encoder makes a use's vector.

    Its probability is the softmax of the scores over `temperature` or, by the "inverse-distance" rule of
    MSSG, goes by 1 / (1 - score). `keys` has a row for each sense and `biases` a number for each candidate;
    both may end with the last that an ambiguous entry needs. With `folding`, its parts have them instead.
    """

    encoder: Encoder
    keys: Floats
    biases: Floats
    temperature: float
    rule: Rule = "softmax"
    folding: Folding | None = None

    def among(self, matcher: Matcher) -> Scorer:
        return Scorer(self, matcher)


class Scorer:
    """A selector with the matcher that gives each entry's candidates."""

    def __init__(self, selector: Selector, matcher: Matcher) -> None:
        self.encoder, self.matcher, self._folding = selector.encoder, matcher, selector.folding
        offsets, senses = selector.folding[:2] if selector.folding else (matcher.offsets, matcher.senses)
        offsets, senses, keys, biases = (
            read_only(offsets),
            read_only(senses),
            read_only(selector.keys),
            read_only(selector.biases),
        )
        self.candidates = Candidates(
            offsets, senses, keys, biases, selector.temperature, selector.rule == "inverse-distance"
        )

    def senses(self, entries: Tokens, positions: Indices | slice = slice(None)) -> Indices:
        """The likeliest sense at each of the rising positions, all of which have candidates."""
        matcher, positions = self.matcher, np.arange(len(entries))[positions]
        candidates, is_ambiguous = (
            matcher.offsets[entries[positions] & WORD],
            matcher.sizes(entries[positions]) > 1,
        )
        candidates[is_ambiguous] += self.select(entries, positions[is_ambiguous]).ranks
        return np.asarray(matcher.senses[candidates])

    def select(
        self,
        entries: Tokens,
        positions: Indices,
        text: Words | None = None,
        first_words: Indices | None = None,
    ) -> Selection:
        """Encodes and scores the uses at `positions`, whose entries have several candidates. See `Uses`."""
        asked, done = entries[positions], 0
        starts = _run_starts(sizes_of(self.candidates.offsets, asked & WORD))
        ranks, probabilities = np.empty(len(asked), np.int64), np.empty(starts[-1], np.float32)
        for vectors in self.encoder.encode(
            Uses(self.matcher.as_words(entries), positions, text, first_words)
        ):
            score_uses(self.candidates, asked[done:], vectors, ranks[done:], probabilities[starts[done] :])
            done += len(vectors)
        if self._folding:
            starts = _run_starts(self.matcher.sizes(asked))
            ranks, probabilities = self._folding.fold(asked, starts, probabilities)
        return Selection(ranks, starts, probabilities)


def _run_starts(sizes: Indices) -> Indices:
    starts = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=starts[1:])  # np.cumulative_sum takes several times as long on one sentence.
    return starts


def keyed_rows(offsets: Indices) -> int:
    """How many candidates there are, up to the last ambiguous entry's."""
    ambiguous = np.flatnonzero(np.diff(offsets) > 1)
    return int(offsets[ambiguous[-1] + 1]) if len(ambiguous) else 0
