"""Uses of senses in their contexts, and keeping a few of each from a stream."""

import heapq
import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.explore.reading import Batch, Reading
from polyseme.kernels.tables import Indices
from polyseme.text.corpus.passages import Passage

_CHARACTERS = 130


class Use(NamedTuple):
    """A concordance line. `text` is the word or phrase as it was written."""

    sense: str
    probability: float
    left: str
    text: str
    right: str
    source: str


class Kept(NamedTuple):
    """A use that a Keeper holds. They compare by priority, and then the first to arrive wins."""

    priority: float
    arrival: int
    document: int
    probability: float
    left: str
    text: str
    right: str
    source: str

    def as_use(self, sense: str) -> Use:
        left, right = _tidy(self.left[::-1])[::-1], _tidy(self.right)
        return Use(sense, self.probability, left, " ".join(self.text.split()), right, self.source)


def _tidy(side: str) -> str:
    """On one line, and without a word that was cut."""
    words = side.split()
    if len(side) > _CHARACTERS:
        words = [*(words[:-1] or words), "…"]
    return " " * (side[:1].isspace() and bool(words)) + " ".join(words)


def around(batch: Batch, positions: Indices, reach: int, runs: Indices) -> Indices:
    """The senses on each side of each place, in order, with -1 where `runs` differs from the place's."""
    others = positions[:, None] + np.delete(np.arange(-reach, reach + 1), reach)
    inside = others.clip(0, len(runs) - 1)
    return np.where(
        (inside == others) & (runs[inside] == runs[positions, None]), batch.tags.senses[inside], -1
    )


class Keeper:
    """For each sense, the uses with the highest priorities."""

    def __init__(self, reading: Reading, senses: int, size: int) -> None:
        self._reading = reading
        self._size = size
        self._bars = np.full(senses, -np.inf)
        self._heaps: dict[int, list[Kept]] = defaultdict(list)
        self._arrivals = itertools.count(0, -1)

    def offer(self, batch: Batch, positions: Indices, priorities: NDArray[np.float64]) -> None:
        tags = batch.tags
        passes = priorities > self._bars[tags.senses[positions]]
        positions, priorities = positions[passes], priorities[passes]
        columns = tags.senses, batch.owners, batch.documents, tags.starts, tags.ends, tags.probabilities
        for priority, sense, owner, document, start, end, probability in zip(
            priorities.tolist(),
            *(column[positions].tolist() for column in columns),
            strict=True,
        ):
            heap, passage = self._heaps[sense], batch.passages[owner]
            line = *_cut(passage, start, end), self._reading.source(passage, start)
            kept = Kept(priority, next(self._arrivals), document, probability, *line)
            (heapq.heappush if len(heap) < self._size else heapq.heappushpop)(heap, kept)
            if len(heap) == self._size:
                self._bars[sense] = heap[0].priority

    def of(self, sense: int) -> list[Kept]:
        """By falling priority."""
        return sorted(self._heaps.get(sense, ()), reverse=True)


def _cut(passage: Passage, start: int, end: int) -> tuple[str, str, str]:
    before, after = passage.part[1:] if passage.part else ("", "")
    text, room = passage.text, _CHARACTERS + 1
    left, right = before[-room:] + text[max(start - room, 0) : start], text[end : end + room] + after[:room]
    return left[-room:], text[start:end], right[:room]
