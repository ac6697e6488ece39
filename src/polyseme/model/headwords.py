"""Maps each sense to its headword: its vocabulary word, or for an inventory's sense its lemma."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Indices
from polyseme.model.senses import SenseTable
from polyseme.support.ragged import owners
from polyseme.text.tokenizer import Tokenizer


class Headwords(NamedTuple):
    """`names` is the vocabulary, then the lemmas outside it. `numbers` and `of_sense` index `names`."""

    names: list[str]
    numbers: dict[str, int]
    of_sense: Indices

    def has_siblings(self) -> NDArray[np.bool_]:
        """For each sense, whether its headword has another."""
        return np.bincount(self.of_sense)[self.of_sense] > 1

    def senses(self, headword: str) -> list[int]:
        return list(np.flatnonzero(self.of_sense == self.numbers[headword]).tolist())


def find_headwords(table: SenseTable, tokenizer: Tokenizer) -> Headwords:
    numbers = dict(table.vocabulary.index)
    own = owners(table.offsets)
    lemmas = map(tokenizer.normalise, table.labels.lemmas if table.labels else ())
    tied = np.array([numbers.setdefault(lemma, len(numbers)) for lemma in lemmas], np.int64)
    return Headwords(list(numbers), numbers, np.append(own, tied))
