"""Resolves the keys that users type: words, forms of lemmas, and sense ids."""

import difflib
import functools
import re
from typing import NamedTuple

import numpy as np

from polyseme.errors import OptionError, UnknownKeyError
from polyseme.kernels.tables import Indices
from polyseme.model.senses import SenseTable
from polyseme.text.tokenizer import Tokenizer

_WORDS_SEARCHED_FOR_SUGGESTIONS = 30_000
_SENSES_SUGGESTED = 6
_KEYS_REMEMBERED = 1 << 16
_LIKE_SENSE_ID = re.compile(r"[#%](?=.)")


class Meaning(NamedTuple):
    """What a key means. `word` is None outside the vocabulary, and `rows` are all its word's senses."""

    word: int | None
    rows: Indices
    sense: int | None


class TermResolver:
    def __init__(self, table: SenseTable, tokenizer: Tokenizer) -> None:
        self._table = table
        self._tokenizer = tokenizer
        self._recall = functools.lru_cache(_KEYS_REMEMBERED)(self._look_up)

    def find(self, key: object, may_be_id: bool = True) -> Meaning | None:
        return self._recall(key, may_be_id) if isinstance(key, str) else None

    def _look_up(self, key: str, may_be_id: bool) -> Meaning | None:
        table, spelling = self._table, self._tokenizer.normalise(key)
        for name in (key, spelling) if may_be_id else ():
            if (row := table.find(name)) is not None:
                return self.of_row(row)
        if _LIKE_SENSE_ID.search(spelling) and spelling not in table.vocabulary.index:
            return None  # It must not be read as a phrase.
        meaning = self._of_spelling(key)
        return meaning if len(meaning.rows) else None

    def of_row(self, row: int) -> Meaning:
        word, rows, _ = self._of_spelling(self._table.word_of(row))
        # A lemma that is all punctuation has senses, and no entry.
        return Meaning(word, rows if len(rows) else np.array([row]), row)

    def _of_spelling(self, spelling: str) -> Meaning:
        matcher = self._table.matcher
        entry = matcher.vocabulary.index.get(spelling)
        entry = matcher.find(spelling, self._tokenizer) if entry is None else entry
        if entry < 0:
            return Meaning(None, np.empty(0, np.int64), None)
        return Meaning(entry if entry < len(matcher.vocabulary) else None, matcher.candidates(entry), None)

    def require(self, key: str) -> Meaning:
        meaning = self.find(key)
        if meaning is not None:
            return meaning
        if not isinstance(key, str):
            raise OptionError(f"a key is a word or a sense id, not {type(key).__name__}")
        raise UnknownKeyError(key, self._advice)

    def _advice(self, key: str) -> str:
        spelling = self._tokenizer.normalise(key)
        stem = self.find(_LIKE_SENSE_ID.split(spelling)[0])
        if stem is None:
            near = difflib.get_close_matches(
                spelling, self._table.vocabulary.words[:_WORDS_SEARCHED_FOR_SUGGESTIONS]
            )
        else:
            near = [sense.id for sense in self._table.describe(stem.rows)[:_SENSES_SUGGESTED]]
        return (
            f"did you mean {' or '.join(map(repr, near))}?"
            if near
            else "it was too rare in the training text"
        )
