"""Every form that an inventory's lemmas take in text, with a prior weight for each sense of each."""

from typing import NamedTuple

import numpy as np
lazy from scipy import sparse

from polyseme.kernels.tables import Floats, Indices
from polyseme.lexicon.inventory import Inventory
from polyseme.lexicon.morphology import Morphology
from polyseme.methods.linking import settings
from polyseme.methods.linking.tag_counts import TagCounts

# A NamedTuple evaluates its annotations, which would import SciPy. An alias is lazy.
type _Sparse = sparse.csr_array


class InflectedSenses(NamedTuple):
    """Spelling i has the share `shares[i]` of the uses of lemma `lemmas[i]`."""

    spellings: list[str]
    lemmas: Indices
    shares: Floats
    senses_by_lemma: _Sparse

    def by_entry(self, entries: Indices, entry_count: int) -> sparse.csr_array:
        """The weights of each entry's senses, given each spelling's entry or -1."""
        found, shape = entries >= 0, (entry_count, self.senses_by_lemma.shape[0])
        return (
            sparse.csr_array((self.shares[found], (entries[found], self.lemmas[found])), shape)
            @ self.senses_by_lemma
        )


def inflected_senses(
    inventory: Inventory, tags: TagCounts, keep_case: bool, min_share: float = 0
) -> InflectedSenses:
    """`min_share` of a lemma's prior weight is added to each of its senses'."""
    lemmas, senses_by_lemma = _lemmas(inventory, tags, min_share)
    return InflectedSenses(*_inflect(lemmas, inventory, keep_case), senses_by_lemma)


def _lemmas(
    inventory: Inventory, tags: TagCounts, min_share: float
) -> tuple[list[tuple[str, str]], sparse.csr_array]:
    """Each lemma with a part of speech, and the weights of its senses: tag count, plus one over rank."""
    numbers: dict[tuple[str, str], int] = {}
    names = ((sense.lemma, inventory.synsets[sense.synset].pos) for sense in inventory.senses)
    rows = [numbers.setdefault(name, len(numbers)) for name in names]
    weights = tags.counts + 1 / tags.ranks
    smoothed = weights + min_share * np.bincount(rows, weights)[rows]
    return list(numbers), sparse.csr_array((smoothed, (rows, np.arange(len(rows)))))


def _inflect(
    lemmas: list[tuple[str, str]], inventory: Inventory, keep_case: bool
) -> tuple[list[str], Indices, Floats]:
    """Every form, with its lemma's number and its share of that lemma's uses."""
    morphology = Morphology(inventory)
    spellings: list[str] = []
    numbers: list[int] = []
    shares: list[float] = []
    for number, (lemma, pos) in enumerate(lemmas):
        forms = morphology.forms(lemma, pos)
        if keep_case:
            forms = {
                other: share * settings.OTHER_CASE_SHARE
                for form, share in forms.items()
                for other in (form.lower(), form[:1].upper() + form[1:])
            } | forms
        spellings += forms
        numbers += [number] * len(forms)
        shares += forms.values()
    return spellings, np.array(numbers), np.array(shares, np.float32)
