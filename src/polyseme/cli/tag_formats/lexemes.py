"""Renders each tag's lemma, part of speech and the like for an output kernel, in the sense space."""

import functools
from collections.abc import Callable

import numpy as np

from polyseme.cli.tag_formats.pieces import SenseStrings, as_utf8, pack_bytes
from polyseme.cli.tag_formats.printing import Strings
from polyseme.cli.tag_formats.rows import Rows, texts_of
from polyseme.lexicon.universal import WORD_CLASSES
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.lexemes import sense_lexeme, senseless_lexeme
from polyseme.model.tagging.tags import REASONS, Grammar, Lexeme

_SPELLINGS_REMEMBERED = 1 << 16


class LexemeStrings:
    """`render` takes a lexeme, and the reason that its tag has no sense or None. Its results are cached."""

    def __init__(self, table: SenseTable, render: Callable[[Lexeme, str | None], str]) -> None:
        self._table, self._render = table, render
        # One string for each pair of a word class and a sense, since "Turkey" may be NOUN or PROPN.
        self._with_sense = SenseStrings(len(WORD_CLASSES) * len(table), self._of_pair)
        self._senseless = functools.lru_cache(_SPELLINGS_REMEMBERED)(self._of_senseless)

    def of(self, rows: Rows, grammar: Grammar) -> Strings:
        """A string for each of the rows' tags. Each line of a wrapped word has that of the whole word."""
        senseless = np.flatnonzero(rows.senses < 0)
        pairs = grammar.classes[rows.tag_numbers] * len(self._table) + rows.senses
        known, numbers = self._with_sense.covering(pairs[rows.senses >= 0]), rows.tag_numbers[senseless]
        columns = (column[numbers].tolist() for column in grammar)
        others = pack_bytes(list(map(self._senseless, texts_of(rows.tags, numbers), *columns, strict=True)))
        starts, ends = known.starts[pairs], known.ends[pairs]
        starts[senseless], ends[senseless] = others.starts + len(known.utf8), others.ends + len(known.utf8)
        return Strings(np.frombuffer(b"".join([known.utf8.data, others.utf8.data]), np.uint8), starts, ends)

    def _of_pair(self, pair: int) -> str:
        word_class, sense = divmod(pair, len(self._table))
        return self._render(sense_lexeme(self._table, sense, word_class), None)

    def _of_senseless(self, text: str, word_class: int, reason: int, lemma_sense: int) -> bytes:
        lexeme = senseless_lexeme(self._table, text, word_class, lemma_sense)
        return as_utf8(self._render(lexeme, REASONS[reason]))
