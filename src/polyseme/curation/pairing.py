"""Pairs each sense of one model with the senses that its word has in another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from polyseme.kernels.tables import Floats, Indices
from polyseme.model.sense_model import SenseModel
from polyseme.support.ragged import runs

_PAIRS_AT_ONCE = 1 << 13  # Bounds the memory of the vectors gathered for a block of pairs.


class Pairs(NamedTuple):
    """Candidate matches: sense `sources[i]` of one model, in ascending order, and `targets[i]` of another."""

    sources: Indices
    targets: Indices

    def blocks(self) -> Iterator[tuple[Indices, Indices]]:
        count = len(self.sources) // _PAIRS_AT_ONCE + 1
        return zip(np.array_split(self.sources, count), np.array_split(self.targets, count), strict=True)


def pair_senses(one: SenseModel, other: SenseModel) -> Pairs:
    matcher, spellings = other.sense_table.matcher, one.headwords.names
    entries = matcher.find_many(spellings, other.tokenizer)[one.headwords.of_sense]
    sizes = np.where(entries >= 0, np.diff(matcher.offsets)[entries], 0)
    sources = np.repeat(np.arange(len(sizes)), sizes)
    return Pairs(sources, matcher.senses[runs(matcher.offsets[entries], sizes)])


def argmax_by_group(groups: Indices, scores: Floats) -> Indices:
    """The index of the highest score in each group."""
    order = np.lexsort((-scores, groups))
    return np.asarray(order[np.unique(groups[order], return_index=True)[1]])
