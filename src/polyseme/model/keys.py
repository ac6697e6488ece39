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


class KeyResolver:
    def __init__(self, table: SenseTable, tokenizer: Tokenizer) -> None:
        self._table = table
        self._tokenizer = tokenizer
        self._recall = functools.lru_cache(_KEYS_REMEMBERED)(self._look_up)

    def find(self, key: object, may_be_id: bool = True) -> Meaning | None:
        return self._recall(key, may_be_id) if isinstance(key, str) else None

    def _look_up(self, key: str, may_be_id: bool) -> Meaning | None:
        table, spelling = self._table, self._tokenizer.normalise(key)
        sense = next((row for row in map(table.find, (key, spelling) * may_be_id) if row is not None), None)
        if sense is not None:
            spelling = self._tokenizer.normalise(table.word_of(sense))
        elif _LIKE_SENSE_ID.search(spelling) and spelling not in self._table.vocabulary.index:
            return None  # It must not be read as a phrase.
        entry = table.matcher.find(spelling, self._tokenizer)
        # A lemma that is all punctuation has senses, and no entry.
        rows = (
            table.matcher.candidates(entry) if entry >= 0 else np.array([] if sense is None else [sense], int)
        )
        return (
            Meaning(entry if 0 <= entry < len(table.vocabulary) else None, rows, sense) if len(rows) else None
        )

    def of_row(self, row: int) -> Meaning:
        return self.require(self._table.id_of(row))

    def require(self, key: str) -> Meaning:
        entry = self.find(key)
        if entry is not None:
            return entry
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
