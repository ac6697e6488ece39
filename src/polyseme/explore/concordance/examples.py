"""What a corpus shows of chosen senses: their counts, collocates, and typical and random uses."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.errors import OptionError
from polyseme.explore.concordance.uses import Keeper, Kept, Use, around
from polyseme.explore.pair_counts import PairCounts
from polyseme.explore.reading import Reading
from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.model.sense_model import SenseModel
from polyseme.text.readers.sources import Source

_USES_SAMPLED = 80
_COLLOCATE_REACH, _COLLOCATES, _MIN_MEETINGS = 5, 10, 2


class Examples(NamedTuple):
    """`uses` counts the sense in this corpus. A collocate comes with how often it is near the sense."""

    uses: int
    collocates: list[tuple[str, int]]
    typical: list[Use]
    random: list[Use]

    def as_dict(self) -> dict[str, Any]:
        lines = {kind: [use._asdict() for use in getattr(self, kind)] for kind in ("typical", "random")}
        return {"uses": self.uses, "collocates": dict(self.collocates)} | lines


class Sample(NamedTuple):
    """Uses in a random order, with a vector for each one's context."""

    kept: list[Kept]
    contexts: Floats


class Concordance:
    """If it `looks_up`, only the passages that have the senses' words are tagged."""

    def __init__(
        self, model: SenseModel, reading: Reading, senses: Indices, lines: int, looks_up: bool = False
    ) -> None:
        self._model, self._lines, rows = model, lines, len(model.sense_table)
        self._index = reading.index if looks_up else None
        self._keeper = Keeper(reading, rows, max(_USES_SAMPLED, 2 * lines))
        self._headwords = headwords = model.headwords.of_sense
        self._meetings = PairCounts(rows, len(model.headwords.names))
        # The last place takes the -1 of unknown words.
        is_wanted, counts = np.zeros(rows + 1, bool), np.zeros(rows + 1, np.int64)
        is_wanted[senses], random = True, np.random.default_rng(0)
        blocks = self._index.blocks_with(_forms(model, senses)) if self._index else reading.index.blocks()
        for batch in reading.tagged(model, "gathering examples", blocks):
            counted = np.where(batch.is_repeat, -1, batch.tags.senses)
            np.add.at(counts, counted, 1)
            positions = np.flatnonzero(is_wanted[counted])
            self._keeper.offer(batch, positions, random.random(len(positions)))
            near = around(batch, positions, _COLLOCATE_REACH, batch.tags.opens_sentence.cumsum())
            is_known = near >= 0
            self._meetings.add(
                batch.tags.senses[positions].repeat(is_known.sum(1)), headwords[near[is_known]]
            )
        self.counts = counts[:-1]
        self._word_counts = np.bincount(headwords, self.counts)

    def sample(self, sense: int) -> Sample:
        kept = self._keeper.of(sense)
        lines = [use.left + use.text + use.right for use in kept]
        return Sample(kept, unit(self._model.embed_uses(lines, [len(use.left) for use in kept])))

    def examples(self, sense: int, sample: Sample) -> Examples:
        """A typical use is one that the model is sure of, in a context like the others'."""
        likeness = sample.contexts @ unit(sample.contexts.sum(axis=0))
        sureness = np.array([use.probability for use in sample.kept])
        distinct: dict[tuple[str, str], Kept] = {}
        for at in np.argsort(-(1 + likeness) * sureness, stable=True).tolist():
            distinct.setdefault((sample.kept[at].left, sample.kept[at].right), sample.kept[at])
        name = self._model.sense_table.id_of(sense)
        typical, random = (
            [use.as_use(name) for use in uses[: self._lines]]
            for uses in (list(distinct.values()), sample.kept)
        )
        return Examples(int(self.counts[sense]), self._collocates(sense), typical, random)

    def _collocates(self, sense: int) -> list[tuple[str, int]]:
        """By the Dice coefficient, which ranks as logDice does."""
        words, meetings = self._meetings.row(sense)
        is_fit = (meetings >= _MIN_MEETINGS) & (words != self._headwords[sense])
        words, meetings = words[is_fit], meetings[is_fit]
        best = np.argsort(-meetings / (self.counts[sense] + self._frequencies(words)), stable=True)
        return [(self._model.headwords.names[words[at]], int(meetings[at])) for at in best[:_COLLOCATES]]

    def _frequencies(self, headwords: Indices) -> NDArray[np.float64]:
        """The index counts spellings. The training text shows how a lemma's count compares with its own."""
        tagged = self._word_counts[headwords]
        if self._index is None:
            return np.asarray(tagged)
        model, own = self._model, np.minimum(headwords, len(self._model) - 1)
        spelled = self._index.counts(map(model.headwords.names.__getitem__, headwords.tolist()))
        trained = np.bincount(self._headwords, model.sense_table.counts)[headwords]
        return np.asarray(
            np.maximum(tagged, spelled * (own == headwords) * trained / model.vocabulary.counts[own])
        )


def _forms(model: SenseModel, senses: Indices) -> list[str]:
    """Every word and phrase that can have one of the senses. A phrase may also be written as one token."""
    matcher = model.sense_table.matcher
    entries = matcher.offsets.searchsorted(np.flatnonzero(np.isin(matcher.senses, senses)), "right") - 1
    return list({joiner.join(matcher.spellings(entry)) for entry in entries.tolist() for joiner in " _"})


def require_lines(lines: int) -> None:
    if lines < 1:
        raise OptionError("--lines must be 1 or more")


def concordance(
    model: SenseModel, corpus: Source, word: str, lines: int = 5, **options: Any
) -> dict[str, Examples]:
    """The examples of each sense of a word, by id. The options say how to read the corpus."""
    require_lines(lines)
    ids = [sense.id for sense in model.senses(word)]
    senses = {name: row for name in ids if (row := model.sense_table.find(name)) is not None}
    found = Concordance(
        model, Reading(corpus, **options), np.array(list(senses.values())), lines, looks_up=True
    )
    return {name: found.examples(row, found.sample(row)) for name, row in senses.items()}
