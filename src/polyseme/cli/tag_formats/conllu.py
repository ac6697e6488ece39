"""Writes tags as CoNLL-U: sentences with a row for each word, phrase and run of punctuation."""

import json
import unicodedata
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from polyseme.cli.tag_formats.lexemes import LexemeStrings
from polyseme.cli.tag_formats.pieces import SenseStrings, on_one_line, pack_strings, print_in_chunks
from polyseme.cli.tag_formats.printing import (
    Bytes,
    Strings,
    literal,
    put_byte,
    put_bytes,
    put_fraction,
    put_number,
    put_string,
    put_text,
)
from polyseme.cli.tag_formats.rows import Lines, Rows
from polyseme.cli.tag_formats.sentences import Sentences, into_sentences
from polyseme.kernels.tables import Floats, Indices
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.lexemes import sense_lexeme
from polyseme.model.tagging.tags import Lexeme
from polyseme.support.inert import one_line
from polyseme.support.jit import SHORT_IN_WORDS, helper, tagging_kernel
from polyseme.text.characters import Points
from polyseme.text.corpus.passages import Passage

_SPACES = tuple(map(ord, " \u00a0\u2009\u202f\u3000"))
_SYNTAX = "\t_" * 5
_NO_CELLS = f"\t_\t_{_SYNTAX}\t"
_PUNCTUATION = literal(f"\tPUNCT{_SYNTAX}\t")
_SENTENCE_ID, _TEXT, _NO_SPACE, _RANGE = map(
    literal, ("# sent_id = ", "\n# text = ", "SpaceAfter=No|", "TokenRange=")
)


class Conllu:
    """A word that is not wanted keeps its row, lemma and part of speech, so that its sentence stays whole."""

    def __init__(self, table: SenseTable, shows_source: bool) -> None:
        self._table, self._shows_source = table, shows_source
        self._records_done = self._sentences_done = 0  # Sentences count within a record that spans blocks.
        self._names = SenseStrings(len(table), self._sense_attribute)
        self._by_sense = SenseStrings(2 * len(table), self._cells_by_sense)
        self._by_tag = LexemeStrings(table, lambda lexeme, _: _cells(lexeme))

    def write(self, rows: Rows) -> Iterator[bytes]:
        text, number = on_one_line(rows.text), self._records_done + 1
        headings = pack_strings(
            self._heading(passage, place, at) for at, (passage, place) in enumerate(rows.positions(), number)
        )
        sentences, senses = into_sentences(text, rows), np.append(rows.senses, -1)
        is_hidden = np.append(~rows.is_wanted & (rows.senses >= 0), False)
        is_shown = (senses >= 0) & ~is_hidden
        if grammar := rows.tags.grammar:
            cells, names = self._by_tag.of(rows, grammar), self._names.covering(senses[is_shown])
        else:
            senses[is_hidden] += len(self._table)
            cells, names = self._by_sense.covering(senses), pack_strings(())
        sentences.ranks[:] += self._sentences_done
        self._records_done += len(rows.passages) - rows.is_unfinished
        self._sentences_done = (self._sentences_done + len(sentences.ranks)) * rows.is_unfinished
        columns = bool(grammar), cells, names, is_shown, rows.probabilities
        # CoNLL-U requires Unicode NFC. Offsets still index the text as it was given.
        is_composed = all(unicodedata.is_normalized("NFC", passage.text) for passage in rows.block)
        for piece in print_in_chunks(
            _print, len(sentences.starts), senses, text, sentences, headings, number, *columns
        ):
            yield piece if is_composed else unicodedata.normalize("NFC", piece.decode()).encode()

    def _heading(self, passage: Passage, place: int | str, number: int) -> str:
        name = passage.fields.get("id", number) if passage.opens_document else number
        plain = one_line(name) if isinstance(name, str) else name if type(name) is int else json.dumps(name)
        heading = f"# newdoc id = {plain}\n"
        if not self._shows_source:
            return heading
        unit = "title" if isinstance(place, str) else passage.origin.unit
        return f"{heading}# file = {one_line(passage.origin.file)}\n# {unit} = {one_line(str(place))}\n"

    def _cells_by_sense(self, number: int) -> str:
        """The numbers after the last sense stand for the senses again, but of words that are not wanted."""
        table, size = self._table, len(self._table.counts)
        sense = number - size if number >= size else number
        cells = _cells(sense_lexeme(table, sense)) if sense >= table.first_tied else _NO_CELLS
        return cells + self._sense_attribute(sense) if 0 <= number < size else cells

    def _sense_attribute(self, sense: int) -> str:
        """The start of MISC, up to the digits of the probability."""
        name = one_line(self._table.id_of(sense)).replace("|", "\\p")
        return f"Sense={name}|SenseProbability="


def _cells(lexeme: Lexeme) -> str:
    """The columns between FORM and MISC."""
    return f"\t{one_line(lexeme.lemma) if lexeme.lemma else '_'}\t{lexeme.pos or '_'}{_SYNTAX}\t"


@tagging_kernel(SHORT_IN_WORDS)
def _print(
    senses: Indices,
    text: Lines,
    sentences: Sentences,
    headings: Strings,
    first_number: int,
    has_grammar: bool,
    cells: Strings,
    names: Strings,
    is_shown: NDArray[np.bool_],
    probabilities: Floats,
    first: int,
    last: int,
    out: Bytes,
) -> int:
    """If the model `has_grammar`, `cells` are by tag. Otherwise they are by sense, and hold its name too."""
    at = sentence = 0
    for row in range(first, last):
        while row >= sentences.offsets[sentence + 1]:
            sentence += 1
        if row == sentences.offsets[sentence]:
            at = _put_comments(out, at, text, sentences, sentence, headings, first_number)
        start, end, tag = sentences.starts[row], sentences.ends[row], sentences.tags[row]
        at = put_byte(out, put_number(out, at, row - sentences.offsets[sentence] + 1, 1), ord("\t"))
        at = _put_single_spaced(out, at, text.points[start:end])
        if has_grammar and tag < 0:  # Punctuation is its own lemma.
            at = put_bytes(
                out, put_text(out, put_byte(out, at, ord("\t")), text.points[start:end]), _PUNCTUATION
            )
        else:
            at = put_string(out, at, cells, tag if has_grammar else senses[tag])
        if is_shown[tag]:
            if has_grammar:
                at = put_string(out, at, names, senses[tag])
            at = put_byte(out, put_fraction(out, at, probabilities[tag], 4), ord("|"))
        if row + 1 < len(sentences.starts) and sentences.starts[row + 1] == end:
            at = put_bytes(out, at, _NO_SPACE)
        origin = text.origins[sentences.documents[sentence]] - text.offset
        at = put_byte(out, put_number(out, put_bytes(out, at, _RANGE), start - origin, 1), ord(":"))
        at = put_byte(out, put_number(out, at, end - origin, 1), ord("\n"))
        if row + 1 == sentences.offsets[sentence + 1]:
            at = put_byte(out, at, ord("\n"))
    return at


@helper
def _put_comments(
    out: Bytes,
    at: int,
    text: Lines,
    sentences: Sentences,
    sentence: int,
    headings: Strings,
    first_number: int,
) -> int:
    document, rank = sentences.documents[sentence], sentences.ranks[sentence]
    if rank == 0:
        at = put_string(out, at, headings, document)
    at = put_number(out, put_bytes(out, at, _SENTENCE_ID), first_number + document, 1)
    at = put_bytes(out, put_number(out, put_byte(out, at, ord("-")), rank + 1, 1), _TEXT)
    start = sentences.starts[sentences.offsets[sentence]]
    end = sentences.ends[sentences.offsets[sentence + 1] - 1]
    return put_byte(out, _put_single_spaced(out, at, text.points[start:end]), ord("\n"))


@helper
def _put_single_spaced(out: Bytes, at: int, points: Points) -> int:
    """Collapses runs of spaces, which CoNLL-U forbids in a form. `# text` must agree with the forms."""
    start = 0
    for end in range(1, len(points)):
        if points[end] in _SPACES and points[end - 1] in _SPACES:
            at, start = put_text(out, at, points[start:end]), end + 1
    return put_text(out, at, points[start:])
