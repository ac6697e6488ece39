"""Writes each record as a line of ASCII JSON, with a list of its tags."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from json.encoder import encode_basestring_ascii as quoted

import numpy as np
from numpy.typing import NDArray

from polyseme.cli.tag_formats.lexemes import LexemeStrings
from polyseme.cli.tag_formats.pieces import SenseStrings, pack_strings, print_in_chunks
from polyseme.cli.tag_formats.printing import (
    Bytes,
    Strings,
    literal,
    put_byte,
    put_bytes,
    put_fraction,
    put_json_string,
    put_number,
    put_string,
)
from polyseme.cli.tag_formats.rows import Lines, Rows
from polyseme.errors import InputError
from polyseme.kernels.tables import Floats, Indices
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.tags import TOO_UNSURE, UNKNOWN_WORD, Lexeme
from polyseme.support.jit import SHORT_IN_WORDS, tagging_kernel
from polyseme.text.corpus.passages import Block, Passage

_START, _END, _TEXT, _CLOSING = map(literal, ('{"start":', ',"end":', ',"text":', "]}\n"))
_UNSURE, _UNKNOWN = (literal(f'null,"reason":"{reason}"') for reason in (TOO_UNSURE, UNKNOWN_WORD))
_NULL, _CONTINUES = map(literal, ("null", ',"continues":true'))
_NOT_PLAIN_ASCII = re.compile(r"[^\0-~]+")


class JsonLines:
    def __init__(self, table: SenseTable, field: str, shows_source: bool) -> None:
        self._shows_source = shows_source
        self._list_opening = f"{quoted(field)}:["
        self._has_tags = False  # So far in a record that spans blocks.
        self._senses = SenseStrings(
            len(table),
            lambda row: f',"sense":{"null" if row < 0 else quoted(table.id_of(row))},"probability":',
        )
        self._lexemes = LexemeStrings(table, _lexeme_members)

    def write(self, rows: Rows) -> Iterator[bytes]:
        rows, grammar = rows.wanted_only(), rows.tags.grammar
        lexemes = self._lexemes.of(rows, grammar) if grammar else pack_strings(())
        if rows.text.offset:
            openings = ["," * (self._has_tags and len(rows.senses) > 0)]
        else:
            openings, self._has_tags = list(itertools.starmap(self._opening, rows.positions())), False
        self._has_tags |= len(rows.senses) > 0
        first_rows, names = rows.offsets + np.arange(len(rows.offsets)), self._senses.covering(rows.senses)
        columns = lexemes, first_rows, rows.probabilities, rows.continues, not rows.is_unfinished
        return print_in_chunks(
            _print, first_rows[-1], rows.senses, rows.text, pack_strings(openings), names, *columns
        )

    def _opening(self, passage: Passage, place: int | str) -> str:
        """The JSON before the first tag. An input line is copied, so that its numbers keep their form."""
        origin, fields = passage.origin, passage.fields
        if origin.plain_text:
            source = f'"file":{quoted(origin.file)},"line":{place},' if self._shows_source else ""
            return f"{{{source}{self._list_opening}"
        added: dict[str, object] = {}
        # The offsets must index a text that the output shows.
        has_text = passage.line or passage.part or passage.text in fields.values()
        if self._shows_source or not has_text:
            added = {"file": origin.file, "title" if isinstance(place, str) else origin.unit: place}
        if not has_text:
            added["text"] = passage.text
        added = {f"source_{name}" if name in fields else name: value for name, value in added.items()}
        objects = (passage.line or (fields and json.dumps(dict(fields))), added and json.dumps(added))
        members = ",".join(text.strip()[1:-1] for text in objects if isinstance(text, str))
        if not members.isascii() or "\x7f" in members:
            members = _NOT_PLAIN_ASCII.sub(lambda run: quoted(run[0])[1:-1], members)
        return f"{{{members}{',' * bool(members)}{self._list_opening}"


def _lexeme_members(lexeme: Lexeme, reason: str | None) -> str:
    members = {"reason": reason} if reason else {}
    members |= {name: getattr(lexeme, name) for name in ("lemma", "pos", "synset", "supersense")}
    return "".join(
        f',"{name}":{"null" if value is None else quoted(value)}' for name, value in members.items()
    )


def require_field_absent(field: str, blocks: Iterable[Block]) -> Iterator[Block]:
    """Passes blocks on until a record already has `field`. The records before that are still written."""
    for block in blocks:
        for at in (at for at, passage in enumerate(block) if field in passage.fields):
            yield block[:at]
            raise InputError(
                f"{block[at].where()}, already has a field {field!r}; name another with --tags-field"
            )
        yield block


@tagging_kernel(SHORT_IN_WORDS)
def _print(
    senses: Indices,
    text: Lines,
    openings: Strings,
    names: Strings,
    lexemes: Strings,
    first_rows: Indices,
    probabilities: Floats,
    continues: NDArray[np.bool_],
    closes: bool,
    first: int,
    last: int,
    out: Bytes,
) -> int:
    """Writes output rows `first` to `last`. A record has a row for its opening, then one for each tag.

    `lexemes` has a string for each tag, with any reason in it, or is empty outside the sense space.
    """
    at = record = 0
    has_lexemes = len(lexemes.starts) > 0
    for row in range(first, last):
        while row >= first_rows[record + 1]:
            record += 1
        if row == first_rows[record]:
            at = put_string(out, at, openings, record)
        else:
            tag = row - record - 1
            start, end, sense = text.starts[tag], text.ends[tag], senses[tag]
            origin = text.origins[record] - text.offset
            if row > first_rows[record] + 1:
                at = put_byte(out, at, ord(","))
            at = put_number(out, put_bytes(out, at, _START), start - origin, 1)
            at = put_number(out, put_bytes(out, at, _END), end - origin, 1)
            at = put_json_string(out, put_bytes(out, at, _TEXT), text.points[start:end])
            at = put_string(out, at, names, sense)
            if sense >= 0:
                at = put_fraction(out, at, probabilities[tag], 6)
            elif has_lexemes:
                at = put_bytes(out, at, _NULL)
            else:
                at = (
                    put_bytes(out, at, _UNKNOWN)
                    if np.isnan(probabilities[tag])
                    else put_bytes(out, at, _UNSURE)
                )
            if has_lexemes:
                at = put_string(out, at, lexemes, tag)
            if continues[tag]:
                at = put_bytes(out, at, _CONTINUES)
            at = put_byte(out, at, ord("}"))
        if closes and row + 1 == first_rows[record + 1]:
            at = put_bytes(out, at, _CLOSING)
    return at
