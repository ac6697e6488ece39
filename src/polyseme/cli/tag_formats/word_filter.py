"""Finds the tags of the words that `polyseme tag --word` names."""

import functools
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from polyseme.cli.tag_formats.rows import texts_of
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.tags import TagArrays

_SPELLINGS_REMEMBERED = 1 << 16


class WordFilter:
    """A tag passes if its sense is one of a word's, so "banked" passes for "bank" where the model has lemmas.

    A tag with no sense goes by its lemma, or failing that by the senses that its spelling could have.
    """

    def __init__(self, model: SenseModel, words: Iterable[str]) -> None:
        self._resolver = resolver = model.resolver
        self._is_wanted = np.zeros(len(model.sense_table) + 1, bool)  # The last is for -1.
        for word in words:
            self._is_wanted[resolver.require_word(word).rows] = True
        self.senses = np.flatnonzero(self._is_wanted)
        self._is_form = functools.lru_cache(_SPELLINGS_REMEMBERED)(self._has_wanted_candidate)

    def passes(self, tags: TagArrays) -> NDArray[np.bool_]:
        senses = tags.grammar.lemma_senses if tags.grammar else tags.senses
        # Outside the sense space, only an unknown word has no probability.
        by_spelling = np.flatnonzero((senses < 0) & (bool(tags.grammar) | ~np.isnan(tags.probabilities)))
        passes = self._is_wanted[senses]
        passes[by_spelling] = list(map(self._is_form, texts_of(tags, by_spelling)))
        return passes

    def _has_wanted_candidate(self, spelling: str) -> bool:
        meaning = self._resolver.find(spelling, may_be_id=False)
        return meaning is not None and bool(self._is_wanted[meaning.rows].any())
