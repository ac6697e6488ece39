"""Resolves the terms that users look up (words, inflected forms and sense ids) to rows of the model."""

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
_TERMS_CACHED = 1 << 16
_LIKE_SENSE_ID = re.compile(r"[#%](?=.)")
_NUMBERED_SENSE = re.compile(r"(.+)\.([nvasr])\.([0-9]{1,3})")


class Meaning(NamedTuple):
    """A resolved term: its vocabulary index, all its word's sense rows, and the row that it names, if any."""

    word: int | None
    rows: Indices
    sense: int | None


class TermResolver:
    def __init__(self, table: SenseTable, tokenizer: Tokenizer) -> None:
        self._table = table
        self._tokenizer = tokenizer
        self._cached_look_up = functools.lru_cache(_TERMS_CACHED)(self._look_up)

    def find(self, term: object, may_be_id: bool = True) -> Meaning | None:
        return self._cached_look_up(term, may_be_id) if isinstance(term, str) else None

    def _look_up(self, term: str, may_be_id: bool) -> Meaning | None:
        table, spelling = self._table, self._tokenizer.normalise(term)
        for name in (term, spelling) if may_be_id else ():
            if (row := table.find(name)) is not None:
                return self.of_row(row)
        if may_be_id and (row := self._numbered_sense(spelling)) is not None:
            return self.of_row(row)
        if _LIKE_SENSE_ID.search(spelling) and spelling not in table.vocabulary.index:
            return None  # It must not be read as a phrase.
        meaning = self._of_spelling(term)
        return meaning if len(meaning.rows) else None

    def _numbered_sense(self, name: str) -> int | None:
        """NLTK's "bank.n.01" is the first noun sense of "bank", in the inventory's order."""
        table, match = self._table, _NUMBERED_SENSE.fullmatch(name)
        if not (match and table.labels and table.labels.has_every_sense and not table.labels.merged):
            return None
        lemma, pos, number = match[1].replace("_", " ").lower(), match[2].replace("s", "a"), int(match[3])
        candidates = sorted(self._of_spelling(lemma).rows.tolist())
        rows = [row for row in candidates if table.pos_of(row) == pos and table.word_of(row).lower() == lemma]
        return rows[number - 1] if 0 < number <= len(rows) else None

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

    def require(self, term: str) -> Meaning:
        meaning = self.find(term)
        if meaning is not None:
            return meaning
        if not isinstance(term, str):
            raise OptionError(f"a key is a word or a sense id, not {type(term).__name__}")
        raise UnknownKeyError(term, self._advice)

    def require_word(self, term: str) -> Meaning:
        """As `require`, but a word comes before a dictionary's id that is spelled like it."""
        return self.find(term, may_be_id=False) or self.require(term)

    def _advice(self, term: str) -> str:
        spelling = self._tokenizer.normalise(term)
        stem = self.find(_LIKE_SENSE_ID.split(spelling)[0])
        if stem is None:
            common_words = self._table.vocabulary.words[:_WORDS_SEARCHED_FOR_SUGGESTIONS]
            near = difflib.get_close_matches(spelling, common_words)
        else:
            near = [sense.id for sense in self._table.describe(stem.rows)[:_SENSES_SUGGESTED]]
        if not near:
            return "it was too rare in the training text"
        return f"did you mean {' or '.join(map(repr, near))}?"
