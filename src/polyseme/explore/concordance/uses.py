"""Keyword-in-context lines, and a bounded heap that keeps the best few of each sense from a stream."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.explore.reading import Batch, Reading
from polyseme.kernels.tables import Indices
from polyseme.model.sense_model import SenseModel
from polyseme.text.corpus.passages import Passage

CONTEXT_CHARACTERS = 130  # On each side of the word: about a sentence.
CONFIDENT = 0.8  # The probability from which a tag counts as evidence of its sense.


class Use(NamedTuple):
    """A concordance line: `text` is the word as written, between `left` and `right`, found at `source`.

    >>> use = polyseme.concordance(model, ["boat on the river bank"], "bank")["bank#2"].typical[0]
    >>> use.left, use.text
    ('boat on the river ', 'bank')
    """

    sense: str
    probability: float
    left: str
    text: str
    right: str
    source: str


class ScoredUse(NamedTuple):
    """A use held by `TopUses`. Uses compare by priority, and on a tie the earlier wins."""

    priority: float
    arrival: int
    document: int
    probability: float
    left: str
    text: str
    right: str
    source: str
    vector: bytes = b""

    def as_use(self, sense: str) -> Use:
        left, right = _tidy(self.left[::-1])[::-1], _tidy(self.right)
        return Use(sense, self.probability, left, " ".join(self.text.split()), right, self.source)


def _tidy(side: str) -> str:
    """Collapses whitespace, and replaces a truncated last word with an ellipsis."""
    words = side.split()
    if len(side) > CONTEXT_CHARACTERS:
        words = [*(words[:-1] or words), "…"]
    return " " * (side[:1].isspace() and bool(words)) + " ".join(words)


def context_senses(batch: Batch, positions: Indices, window: int, sentences: Indices) -> Indices:
    """The (positions, 2 * window) senses around each position, with -1 outside its sentence."""
    others = positions[:, None] + np.delete(np.arange(-window, window + 1), window)
    inside = others.clip(0, len(sentences) - 1)
    is_in_sentence = (inside == others) & (sentences[inside] == sentences[positions, None])
    return np.where(is_in_sentence, batch.tags.senses[inside], -1)


class TopUses:
    """Keeps each sense's `size` uses of highest priority. Random priorities make it a reservoir sample.

    `with_vectors` keeps each use's vector in the sense space too, as float16, if the tagger made one.
    """

    def __init__(self, reading: Reading, senses: int, size: int, with_vectors: bool = False) -> None:
        self._reading, self._with_vectors = reading, with_vectors
        self._size = size
        self._thresholds = np.full(senses, -np.inf)
        self._heaps: dict[int, list[ScoredUse]] = defaultdict(list)
        self._arrivals = itertools.count(0, -1)

    def offer(self, batch: Batch, positions: Indices, priorities: NDArray[np.float64]) -> None:
        tags = batch.tags
        passes = priorities > self._thresholds[tags.senses[positions]]
        positions, priorities = positions[passes], priorities[passes]
        senses, uses = tags.senses[positions].tolist(), uses_at(self._reading, batch, positions)
        vectors = np.empty((len(positions), 0), np.float16)
        if self._with_vectors and (basis := batch.basis):
            vectors = basis.bare[basis.first_words[positions]].astype(np.float16)
        for sense, priority, use, vector in zip(senses, priorities.tolist(), uses, vectors, strict=True):
            self.keep(sense, use._replace(priority=priority, vector=vector.tobytes()))

    def keep(self, sense: int, use: ScoredUse) -> None:
        """Offers one use, which comes after all that were offered so far."""
        heap, kept = self._heaps[sense], use._replace(arrival=next(self._arrivals))
        (heapq.heappush if len(heap) < self._size else heapq.heappushpop)(heap, kept)
        if len(heap) == self._size:
            self._thresholds[sense] = heap[0].priority

    def all(self) -> dict[int, list[ScoredUse]]:
        return {sense: self.of(sense) for sense in self._heaps}

    def of(self, sense: int) -> list[ScoredUse]:
        """The sense's uses, highest priority first."""
        return sorted(self._heaps.get(sense, ()), reverse=True)


def uses_at(reading: Reading, batch: Batch, positions: Indices) -> Iterator[ScoredUse]:
    """The concordance line of the tag at each position, with no priority."""
    tags = batch.tags
    columns = batch.owners, batch.documents, tags.starts, tags.ends, tags.probabilities
    rows = zip(*(column[positions].tolist() for column in columns), strict=True)
    for owner, document, start, end, probability in rows:
        passage = batch.passages[owner]
        line = *split_context(passage, start, end, CONTEXT_CHARACTERS), reading.source(passage, start)
        yield ScoredUse(0, 0, document, probability, *line)


def split_context(passage: Passage, start: int, end: int, reach: int) -> tuple[str, str, str]:
    """Each side has one character more than `reach` if it can, which shows that it was cut."""
    before, after = passage.part[1:] if passage.part else ("", "")
    text, room = passage.text, reach + 1
    left, right = before[-room:] + text[max(start - room, 0) : start], text[end : end + room] + after[:room]
    return left[-room:], text[start:end], right[:room]


def tagged_uses(model: SenseModel, reading: Reading, batch: Batch, positions: Indices) -> Iterator[Use]:
    """The lines with their tags. One with no sense has the sense "" and a probability of 0."""
    for use, row in zip(
        uses_at(reading, batch, positions), batch.tags.senses[positions].tolist(), strict=True
    ):
        yield (
            use.as_use(model.sense_table.id_of(row)) if row >= 0 else use.as_use("")._replace(probability=0.0)
        )
