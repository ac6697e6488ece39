"""How often a tagged corpus has each sense: as the inventory says, or estimated from its sense order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.lexicon.inventory import Inventory
from polyseme.methods.linking import settings
from polyseme.support.ragged import ranks as ranks_within


class TagCounts(NamedTuple):
    """For each sense, its count and its rank from 1 among those of its lemma and part of speech."""

    counts: NDArray[np.float64]
    ranks: NDArray[np.int64]
    are_estimated: bool


def tag_counts(inventory: Inventory) -> TagCounts:
    """Only English wordnets get estimates: other dictionaries divide and order senses in their own ways."""
    numbers: dict[tuple[str, str], int] = {}
    names = ((sense.lemma.lower(), inventory.synsets[sense.synset].pos) for sense in inventory.senses)
    lemmas = np.array([numbers.setdefault(name, len(numbers)) for name in names])
    sizes, ranks = np.bincount(lemmas), np.empty_like(lemmas)
    ranks[lemmas.argsort(stable=True)] = ranks_within(np.cumulative_sum(sizes, include_initial=True)) + 1
    counts = np.array([sense.count for sense in inventory.senses], float)
    if not inventory.is_english or counts.mean() >= settings.MIN_TAGS_PER_SENSE:
        return TagCounts(counts, ranks, False)
    is_adverb = [pos == "r" for _, pos in numbers]
    scales = np.where(is_adverb, settings.TAGS_OF_ONE_ADVERB_SENSE, settings.TAGS_OF_ONE_SENSE)
    relations = np.bincount(np.array(inventory.relations.sources, int), minlength=len(inventory.synsets))
    shares = np.exp(
        settings.PER_LOG_RANK * np.log(ranks)
        + settings.PER_RELATIVE_RANK * (ranks - 1) / sizes[lemmas]
        + settings.PER_LOG_RELATIONS * np.log1p(relations[[sense.synset for sense in inventory.senses]])
    )
    estimates = shares * (scales * sizes**2 / np.bincount(lemmas, shares))[lemmas]
    return TagCounts(np.maximum(counts, estimates), ranks, True)
