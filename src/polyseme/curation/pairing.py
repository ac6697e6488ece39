"""Pairs each sense of one model with the senses that its word has in another."""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.tables import Floats, Indices
from polyseme.model.sense_model import SenseModel
from polyseme.support.ragged import runs

_PAIRS_AT_ONCE = 1 << 13


class Pairs(NamedTuple):
    """Rows of one model, rising, and of the other."""

    ones: Indices
    others: Indices

    def blocks(self) -> list[Pairs]:
        count = len(self.ones) // _PAIRS_AT_ONCE + 1
        return list(
            map(Pairs, np.array_split(self.ones, count), np.array_split(self.others, count), strict=True)
        )


def pair_senses(one: SenseModel, other: SenseModel) -> Pairs:
    matcher, spellings = other.sense_table.matcher, one.headwords.names
    entries = matcher.find_many(spellings, other.tokenizer)[one.headwords.of_sense]
    sizes = np.where(entries >= 0, np.diff(matcher.offsets)[entries], 0)
    return Pairs(
        np.repeat(np.arange(len(sizes)), sizes), matcher.senses[runs(matcher.offsets[entries], sizes)]
    )


def best_of_each(groups: Indices, scores: Floats) -> Indices:
    """The place of each group's highest score."""
    order = np.lexsort((-scores, groups))
    return np.asarray(order[np.unique(groups[order], return_index=True)[1]])
