"""Writes tags as CoNLL-U: a row for each word, phrase and run of punctuation."""

import functools
import itertools
import json
from collections.abc import Iterable, Iterator

import regex

from polyseme.inert import one_line
from polyseme.model.senses import SenseTable
from polyseme.text.records import Record

# Where it starts and ends, its sense or -1, and that sense's probability.
Token = tuple[int, int, int, float]

_SIGN = regex.compile(r"(\S)\1*\p{M}*")
_UNIVERSAL_TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}
_SYNTAX = "\t_" * 5
_GAPS_REMEMBERED = 1 << 12


class Conllu:
    def __init__(self, table: SenseTable) -> None:
        self._table = table
        self._numbers = itertools.count(1)
        self._cells = functools.cache(self._cells_of)

    def document(self, record: Record, tags: Iterable[Token], opens_sentence: list[bool]) -> Iterator[str]:
        number, text = next(self._numbers), one_line(record.text)
        name = record.fields.get("id", number)
        heading = f"# newdoc id = {one_line(name) if isinstance(name, str) else json.dumps(name)}\n"
        for place, tokens in enumerate(_sentences(text, tags, opens_sentence), 1):
            lines = [f"{heading}# sent_id = {number}-{place}\n# text = {text[tokens[0][0] : tokens[-1][1]]}"]
            for at, (start, end, sense, probability) in enumerate(tokens, 1):
                note = "" if sense < 0 else f"{probability:.4f}|" if probability < 1 else "1.0000|"
                space = "SpaceAfter=No|" if text[end : end + 1].strip() else ""
                lines.append(
                    f"{at}\t{text[start:end]}\t{self._cells(sense)}{note}{space}TokenRange={start}:{end}"
                )
            yield "\n".join([*lines, "", ""])
            heading = ""

    def _cells_of(self, sense: int) -> str:
        """From the lemma up to the probability."""
        table, lemma, pos = self._table, "_", "_"
        if sense >= table.first_tied:
            lemma, pos = one_line(table.word_of(sense)), _UNIVERSAL_TAGS.get(table.pos_of(sense) or "", "_")
        name = sense >= 0 and one_line(table.id_of(sense)).replace("|", "\\p")
        return f"{lemma}\t{pos}{_SYNTAX}\t" + (f"Sense={name}|SenseProbability=" if name else "")


def _sentences(text: str, tags: Iterable[Token], opens: list[bool]) -> Iterator[list[Token]]:
    """The tags and the signs between them. A sign that touches a sentence's first word belongs to it."""
    tokens: list[Token] = []
    done = 0
    for word, is_first in zip(tags, opens, strict=True):
        if (gap := text[done : word[0]]) != " ":
            tokens += [(done + start, done + end, -1, 0) for start, end in _signs(gap)]
        tokens.append(word)
        if is_first and done:
            cut = len(tokens) - 1
            while tokens[cut - 1][1] == tokens[cut][0] and tokens[cut - 1][0] > done:
                cut -= 1
            yield tokens[:cut]
            tokens = tokens[cut:]
        done = word[1]
    tokens += [(done + start, done + end, -1, 0) for start, end in _signs(text[done:])]
    if tokens:
        yield tokens


@functools.lru_cache(_GAPS_REMEMBERED)
def _signs(gap: str) -> list[tuple[int, int]]:
    return [sign.span() for sign in _SIGN.finditer(gap)]
