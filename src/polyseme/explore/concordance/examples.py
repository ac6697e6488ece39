"""Builds concordances: each sense's count, collocates, and typical and random uses in a corpus."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.errors import OptionError
from polyseme.explore.concordance.uses import ScoredUse, TopUses, Use, context_senses
from polyseme.explore.pair_counts import PairCounts
from polyseme.explore.reading import Batch, Reading
from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.lexicon.english import is_closed_class
from polyseme.model.sense_model import SenseModel
from polyseme.text.readers.sources import Source

_USES_SAMPLED = 80  # Per sense. Typical uses come from this sample, so memory does not grow with the corpus.
# The usual span of five words on each side. A single co-occurrence is no evidence of collocation.
_COLLOCATE_WINDOW, _COLLOCATES, _MIN_COOCCURRENCES = 5, 10, 2
_TELLING_RATIO = 1.5  # How many times as often a word must come with a sense as with its siblings.


class Examples(NamedTuple):
    """A sense's count of `uses`, `collocates` with co-occurrence counts, and `typical` and `random` lines.

    >>> polyseme.concordance(model, ["river bank", "bank loan", "cash bank"], "bank")["bank#1"].uses
    2
    """

    uses: int
    collocates: list[tuple[str, int]]
    typical: list[Use]
    random: list[Use]

    def as_dict(self) -> dict[str, Any]:
        lines = {kind: [use._asdict() for use in getattr(self, kind)] for kind in ("typical", "random")}
        return {"uses": self.uses, "collocates": dict(self.collocates)} | lines


class Sample(NamedTuple):
    """Uses in a random order, with a vector for each one's context."""

    kept: list[ScoredUse]
    contexts: Floats


class Concordance:
    """Counts and samples `senses` in one pass. With `uses_index`, it tags only passages with their words.

    `on_uses` is given each batch and the positions of the uses that were counted, to save another pass.
    """

    def __init__(
        self,
        model: SenseModel,
        reading: Reading,
        senses: Indices,
        lines: int,
        uses_index: bool = False,
        on_uses: Callable[[Batch, Indices], None] = lambda batch, positions: None,
    ) -> None:
        self._model, self._lines, rows = model, lines, len(model.sense_table)
        self._index = reading.index if uses_index else None
        self._sampled = TopUses(reading, rows, max(_USES_SAMPLED, 2 * lines), with_vectors=True)
        self._headwords = headwords = model.headwords.of_sense
        self._cooccurrences = PairCounts(rows, len(model.headwords.names))
        # An extra last element absorbs the -1 of unknown words.
        is_wanted, counts = np.zeros(rows + 1, bool), np.zeros(rows + 1, np.int64)
        is_wanted[senses], random = True, np.random.default_rng(0)
        matcher, blocks = model.sense_table.matcher, reading.index.blocks()
        if self._index:
            blocks = self._index.blocks_with(matcher.written_forms(matcher.entries_with(senses)))
        for batch in reading.tagged(model, "gathering examples", blocks):
            counted = np.where(batch.is_repeat, -1, batch.tags.senses)
            np.add.at(counts, counted, 1)
            positions = np.flatnonzero(is_wanted[counted])
            on_uses(batch, positions)
            self._sampled.offer(batch, positions, random.random(len(positions)))
            near = context_senses(batch, positions, _COLLOCATE_WINDOW, batch.tags.opens_sentence.cumsum())
            is_known = near >= 0
            targets = batch.tags.senses[positions].repeat(is_known.sum(1))
            self._cooccurrences.add(targets, headwords[near[is_known]])
        self.counts = counts[:-1]
        self._word_counts = np.bincount(headwords, self.counts)

    def sample(self, sense: int) -> Sample:
        kept = self._sampled.of(sense)
        if vectors := b"".join(use.vector for use in kept):  # Encoding the lines again would be far slower.
            return Sample(
                kept, unit(np.frombuffer(vectors, np.float16).reshape(len(kept), -1).astype(np.float32))
            )
        lines = [use.left + use.text + use.right for use in kept]
        return Sample(kept, unit(self._model.embed_uses(lines, [len(use.left) for use in kept])))

    def examples(self, sense: int, sample: Sample) -> Examples:
        """Typical uses rank by tag probability and by the cosine of their context with the centroid."""
        centrality = sample.contexts @ unit(sample.contexts.sum(axis=0))
        confidence = np.array([use.probability for use in sample.kept])
        distinct: dict[tuple[str, str], ScoredUse] = {}
        for at in np.argsort(-(1 + centrality) * confidence, stable=True).tolist():
            distinct.setdefault((sample.kept[at].left, sample.kept[at].right), sample.kept[at])
        name = self._model.sense_table.id_of(sense)
        typical, random = (
            [use.as_use(name) for use in uses[: self._lines]]
            for uses in (list(distinct.values()), sample.kept)
        )
        return Examples(int(self.counts[sense]), self._collocates(sense), typical, random)

    def telling_collocates(self, senses: list[int], topn: int) -> list[list[str]]:
        """For each of one word's senses, the top collocates that are content words and set it apart."""
        rows = [self._ranked_collocates(sense) for sense in senses]
        totals = np.zeros(len(self._word_counts))
        for words, counts in map(self._cooccurrences.row, senses):
            totals[words] += counts
        names, uses, lists = self._model.headwords.names, self.counts[senses], []
        for own, (words, counts) in zip(uses.tolist(), rows, strict=True):
            is_telling = counts * (uses.sum() - own) >= _TELLING_RATIO * own * (totals[words] - counts)
            content = filter(_is_content_word, map(names.__getitem__, words[is_telling]))
            lists.append(list(itertools.islice(content, topn)))
        return lists

    def _collocates(self, sense: int) -> list[tuple[str, int]]:
        words, counts = (column[:_COLLOCATES].tolist() for column in self._ranked_collocates(sense))
        return [(self._model.headwords.names[word], count) for word, count in zip(words, counts, strict=True)]

    def _ranked_collocates(self, sense: int) -> tuple[Indices, Indices]:
        """Headwords with their co-occurrence counts, by the Dice coefficient, which ranks as logDice does."""
        words, counts = self._cooccurrences.row(sense)
        is_eligible = (counts >= _MIN_COOCCURRENCES) & (words != self._headwords[sense])
        words, counts = words[is_eligible], counts[is_eligible]
        best = np.argsort(-counts / (self.counts[sense] + self._frequencies(words)), stable=True)
        return words[best], counts[best]

    def _frequencies(self, headwords: Indices) -> NDArray[np.float64]:
        """Corpus frequencies of lemmas. The index counts forms, so scale by the ratio seen in training."""
        tagged = self._word_counts[headwords]
        if self._index is None:
            return np.asarray(tagged)
        model, own = self._model, np.minimum(headwords, len(self._model) - 1)
        spelled = self._index.counts(map(model.headwords.names.__getitem__, headwords.tolist()))
        if not model.provenance.corpus_fingerprint:  # Its counts of words and of senses are not of one text.
            return np.asarray(np.maximum(tagged, spelled))
        trained = np.bincount(self._headwords, model.sense_table.counts)[headwords]
        estimated = spelled * (own == headwords) * trained / model.vocabulary.counts[own]
        return np.asarray(np.maximum(tagged, estimated))


def _is_content_word(word: str) -> bool:
    """A contraction such as "don't" counts as its first part."""
    return not is_closed_class(word.removesuffix("n't").partition("'")[0])


def require_lines(lines: int) -> None:
    if lines < 1:
        raise OptionError("--lines must be 1 or more")


def concordance(
    model: SenseModel, corpus: Source, word: str, lines: int = 5, **options: Any
) -> dict[str, Examples]:
    """Tags `word` in `corpus` with `model`, and maps each of its sense ids to that sense's `Examples`.

    `lines` is the number of typical lines, and of random ones. `options` are encoding, input_format,
    text_field, id_field, workers and progress.

    >>> examples = polyseme.concordance(model, texts, "bank", lines=1)
    >>> [use.text for use in examples["bank#1"].typical]
    ['bank']
    """
    require_lines(lines)
    ids = [sense.id for sense in model.senses(word)]
    senses = {name: row for name in ids if (row := model.sense_table.find(name)) is not None}
    rows = np.array(list(senses.values()))
    found = Concordance(model, Reading(corpus, **options), rows, lines, uses_index=True)
    return {name: found.examples(row, found.sample(row)) for name, row in senses.items()}
