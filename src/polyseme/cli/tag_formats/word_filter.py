"""Finds the tags of the words that `polyseme tag --word` names."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from polyseme.cli.tag_formats.rows import texts_of
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.tags import TagArrays
from polyseme.support.ragged import owners
from polyseme.text.corpus.passages import Block
from polyseme.text.segmentation import find_unspaced

_SPELLINGS_REMEMBERED = 1 << 16


class WordFilter:
    """A tag passes if its sense is one of a word's, so "banked" passes for "bank" where the model has lemmas.

    A tag with no sense goes by its lemma, or failing that by the senses that its spelling could have.
    """

    def __init__(self, model: SenseModel, words: Iterable[str]) -> None:
        self._model = model
        self._resolver = resolver = model.resolver
        self._is_wanted = np.zeros(len(model.sense_table) + 1, bool)  # The last is for -1.
        for word in words:
            self._is_wanted[(resolver.find(word, may_be_id=False) or resolver.require(word)).rows] = True
        self._is_form = functools.lru_cache(_SPELLINGS_REMEMBERED)(self._has_wanted_candidate)

    def passes(self, tags: TagArrays) -> NDArray[np.bool_]:
        senses = tags.grammar.lemma_senses if tags.grammar else tags.senses
        # Outside the sense space, only an unknown word has no probability.
        by_spelling = np.flatnonzero((senses < 0) & (bool(tags.grammar) | ~np.isnan(tags.probabilities)))
        passes = self._is_wanted[senses]
        passes[by_spelling] = list(map(self._is_form, texts_of(tags, by_spelling)))
        return passes

    def tag_blocks(self, blocks: Iterable[Block], **options: Any) -> Iterator[tuple[Block, TagArrays]]:
        """As the model's method, but a passage in which no tag could pass has none, and is not encoded."""
        blocks, whole = itertools.tee(blocks)
        tagged = self._model.tag_blocks(map(self._blank_others, blocks), **options)
        return ((block, tags) for (_, tags), block in zip(tagged, filter(None, whole), strict=False))

    def _blank_others(self, block: Block) -> Block:
        if not block or block[0].part:  # A part's phrase may start in its margin.
            return block
        words = self._model.analyser.read_block(block)
        if find_unspaced(words).words:  # Tagging must see such text, to refuse it.
            return block
        may_pass = np.isin(self._model.analyser.entries(words), self._first_words)
        kept = set(owners(words.offsets)[may_pass].tolist())
        return [one if at in kept else msgspec.structs.replace(one, text="") for at, one in enumerate(block)]

    @functools.cached_property
    def _first_words(self) -> list[int]:
        """The entries that have a wanted sense, and the first words of those that are phrases."""
        matcher = self._model.sense_table.matcher
        entries = matcher.entries_with(np.flatnonzero(self._is_wanted)).tolist()
        return [*entries, *(matcher.find_word(matcher.spellings(entry)[0]) for entry in entries)]

    def _has_wanted_candidate(self, spelling: str) -> bool:
        meaning = self._resolver.find(spelling, may_be_id=False)
        return meaning is not None and bool(self._is_wanted[meaning.rows].any())
