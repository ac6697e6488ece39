"""Writes tags as CoNLL-U: sentences with a row for each word, phrase and run of punctuation."""

import json
import unicodedata
from collections.abc import Iterator

import numpy as np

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
from polyseme.support.inert import one_line
from polyseme.support.jit import helper, kernel
from polyseme.text.characters import Points
from polyseme.text.corpus.passages import Passage

_UNIVERSAL_TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}
_SPACES = tuple(map(ord, " \u00a0\u2009\u202f\u3000"))
_SYNTAX = "\t_" * 5
_SENTENCE_ID, _TEXT, _NO_SPACE, _RANGE = map(
    literal, ("# sent_id = ", "\n# text = ", "SpaceAfter=No|", "TokenRange=")
)


class Conllu:
    def __init__(self, table: SenseTable, shows_source: bool) -> None:
        self._table, self._shows_source = table, shows_source
        self._records_done = self._sentences_done = 0  # Sentences count within a record that spans blocks.
        self._cells = SenseStrings(len(table), self._cells_of)

    def write(self, rows: Rows) -> Iterator[bytes]:
        text, number = on_one_line(rows.text), self._records_done + 1
        headings = pack_strings(
            self._heading(passage, place, at) for at, (passage, place) in enumerate(rows.positions(), number)
        )
        sentences, senses = into_sentences(text, rows), np.append(rows.senses, -1)
        sentences.ranks[:] += self._sentences_done
        self._records_done += len(rows.passages) - rows.is_unfinished
        self._sentences_done = (self._sentences_done + len(sentences.ranks)) * rows.is_unfinished
        columns = self._cells.covering(senses), senses, rows.probabilities
        # CoNLL-U requires Unicode NFC. Offsets still index the text as it was given.
        is_composed = all(unicodedata.is_normalized("NFC", passage.text) for passage in rows.block)
        for piece in print_in_chunks(
            _print, len(sentences.starts), text, sentences, headings, number, *columns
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

    def _cells_of(self, sense: int) -> str:
        """The columns from LEMMA to MISC, up to the digits of the probability."""
        table, lemma, pos = self._table, "_", "_"
        if sense >= table.first_tied:
            lemma, pos = one_line(table.word_of(sense)), _UNIVERSAL_TAGS.get(table.pos_of(sense) or "", "_")
        name = sense >= 0 and one_line(table.id_of(sense)).replace("|", "\\p")
        return f"\t{lemma}\t{pos}{_SYNTAX}\t" + (f"Sense={name}|SenseProbability=" if name else "")


@kernel
def _print(
    text: Lines,
    sentences: Sentences,
    headings: Strings,
    first_number: int,
    cells: Strings,
    senses: Indices,
    probabilities: Floats,
    first: int,
    last: int,
    out: Bytes,
) -> int:
    at = sentence = 0
    for row in range(first, last):
        while row >= sentences.offsets[sentence + 1]:
            sentence += 1
        if row == sentences.offsets[sentence]:
            at = _put_comments(out, at, text, sentences, sentence, headings, first_number)
        start, end, tag = sentences.starts[row], sentences.ends[row], sentences.tags[row]
        at = put_byte(out, put_number(out, at, row - sentences.offsets[sentence] + 1, 1), ord("\t"))
        at = _put_single_spaced(out, at, text.points[start:end])
        at = put_string(out, at, cells, senses[tag])
        if senses[tag] >= 0:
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
