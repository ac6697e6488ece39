"""How often a tagged corpus has each sense: as the inventory says, or estimated from its sense order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.lexicon.inventory import Inventory
from polyseme.support.ragged import ranks as ranks_within

# Under this, counts are missing or come from a small sample. Princeton's WordNet has 1.2 tags a sense.
_MIN_TAGS_PER_SENSE = 0.1
# Zipf's (1945) meaning-frequency law: a lemma's uses grow as the square of its number of senses.
_TAGS_OF_ONE_SENSE, _TAGS_OF_ONE_ADVERB_SENSE = 0.6, 4.0
# A sense's share of those is log-linear in these. All are fitted to the counts of Princeton's WordNet 3.1.
_PER_LOG_RANK, _PER_RELATIVE_RANK, _PER_LOG_RELATIONS = -0.86, -2.86, 0.27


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
    if not inventory.is_english or counts.mean() >= _MIN_TAGS_PER_SENSE:
        return TagCounts(counts, ranks, False)
    scales = np.array([_TAGS_OF_ONE_ADVERB_SENSE if pos == "r" else _TAGS_OF_ONE_SENSE for _, pos in numbers])
    relations = np.bincount(np.array(inventory.relations.sources, int), minlength=len(inventory.synsets))
    shares = np.exp(
        _PER_LOG_RANK * np.log(ranks)
        + _PER_RELATIVE_RANK * (ranks - 1) / sizes[lemmas]
        + _PER_LOG_RELATIONS * np.log1p(relations[[sense.synset for sense in inventory.senses]])
    )
    estimates = shares * (scales * sizes**2 / np.bincount(lemmas, shares))[lemmas]
    return TagCounts(np.maximum(counts, estimates), ranks, True)
