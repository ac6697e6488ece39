"""The ragged table of senses. Inside the code a sense is a row number; its id is for users."""

import re
from dataclasses import dataclass, field

import numpy as np

from polyseme.kernels.tables import Floats, Indices
from polyseme.text.vocabulary import Vocabulary

_SENSE_ID = re.compile(r"(.+)#([1-9][0-9]{0,8})", re.DOTALL)


@dataclass(frozen=True)
class Sense:
    """`count` is how often the training text has this sense, and `share` its part of the word's uses."""

    id: str
    word: str
    count: int
    share: float
    vector: Floats = field(repr=False, compare=False)
    gloss: str | None = None
    stability: float | None = None


@dataclass(frozen=True, eq=False)
class SenseTable:
    """Word w has the rows from offsets[w] to offsets[w + 1], by falling count."""

    vocabulary: Vocabulary
    offsets: Indices
    counts: Indices
    vectors: Floats
    output_vectors: Floats | None = None

    def __len__(self) -> int:
        return len(self.counts)

    def rows_of(self, word: int) -> range:
        return range(self.offsets[word], self.offsets[word + 1])

    def word_of(self, row: int) -> int:
        return int(np.searchsorted(self.offsets, row, "right")) - 1

    def ids_of(self, word: int) -> list[str]:
        return [f"{self.vocabulary.words[word]}#{rank + 1}" for rank in range(len(self.rows_of(word)))]

    def id_of(self, row: int) -> str:
        word = self.word_of(row)
        return self.ids_of(word)[row - self.rows_of(word).start]

    def find(self, sense_id: str) -> int | None:
        match = _SENSE_ID.fullmatch(sense_id)
        if not match or match[1] not in self.vocabulary.index:
            return None
        rows, rank = self.rows_of(self.vocabulary.index[match[1]]), int(match[2])
        return rows[rank - 1] if rank <= len(rows) else None

    def describe(self, word: int) -> list[Sense]:
        spelling, total = self.vocabulary.words[word], int(self.vocabulary.counts[word])
        return [
            Sense(sense_id, spelling, int(self.counts[row]), int(self.counts[row]) / total, self.vectors[row])
            for sense_id, row in zip(self.ids_of(word), self.rows_of(word), strict=True)
        ]
