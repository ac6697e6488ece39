"""Each record as a line of JSON in ASCII, with a list of its tags."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from json.encoder import encode_basestring_ascii as quoted

import numpy as np

from polyseme.cli.tag_formats.pieces import Lines, SenseStrings, lines, printed, strings
from polyseme.errors import InputError
from polyseme.jit import kernel
from polyseme.kernels.cpu.printing import (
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
from polyseme.kernels.tables import Floats, Indices
from polyseme.model.senses import SenseTable
from polyseme.model.tags import TOO_UNSURE, UNKNOWN_WORD, TagArrays
from polyseme.text.readers.records import Record

_START, _END, _TEXT, _CLOSING = map(literal, ('{"start":', ',"end":', ',"text":', "]}\n"))
_UNSURE, _UNKNOWN = (literal(f'null,"reason":"{reason}"') for reason in (TOO_UNSURE, UNKNOWN_WORD))
_NOT_PLAIN_ASCII = re.compile(r"[^\0-~]+")


class JsonLines:
    def __init__(self, table: SenseTable, field: str) -> None:
        self._list_opening = f"{quoted(field)}:["
        self._senses = SenseStrings(
            len(table),
            lambda row: f',"sense":{"null" if row < 0 else quoted(table.id_of(row))},"probability":',
        )

    def write(self, records: Sequence[Record], tags: TagArrays) -> Iterator[bytes]:
        text = lines([record.text for record in records], tags)
        openings = strings(map(self._opening, records))
        columns = tags.cuts + np.arange(len(tags.cuts)), tags.senses, tags.probabilities
        return printed(_print, columns[0][-1], text, openings, self._senses.covering(tags.senses), *columns)

    def _opening(self, record: Record) -> str:
        """All that comes before the first tag. The record's own line keeps its numbers as written."""
        if not record.fields:
            return "{" + self._list_opening
        fields = (record.line or json.dumps(record.fields)).strip()[:-1]
        if not fields.isascii() or "\x7f" in fields:
            fields = _NOT_PLAIN_ASCII.sub(lambda run: quoted(run[0])[1:-1], fields)
        return f"{fields},{self._list_opening}"


def lacking(field: str, records: Iterable[Record]) -> Iterator[Record]:
    """Checked as they are read, so that the records before a bad one are still written."""
    for record in records:
        if field in record.fields:
            raise InputError(f"a record already has a field {field!r}; name another with --tags-field")
        yield record


@kernel
def _print(
    text: Lines,
    openings: Strings,
    names: Strings,
    first_rows: Indices,
    senses: Indices,
    chances: Floats,
    first: int,
    last: int,
    out: Bytes,
) -> int:
    """A record has a row for its opening, then one for each tag."""
    at = record = 0
    for row in range(first, last):
        while row >= first_rows[record + 1]:
            record += 1
        if row == first_rows[record]:
            at = put_string(out, at, openings, record)
        else:
            tag = row - record - 1
            start, end, sense = text.starts[tag], text.ends[tag], senses[tag]
            if row > first_rows[record] + 1:
                at = put_byte(out, at, ord(","))
            at = put_number(out, put_bytes(out, at, _START), start - text.origins[record], 1)
            at = put_number(out, put_bytes(out, at, _END), end - text.origins[record], 1)
            at = put_json_string(out, put_bytes(out, at, _TEXT), text.points[start:end])
            at = put_string(out, at, names, sense)
            if sense >= 0:
                at = put_fraction(out, at, chances[tag], 6)
            else:
                at = put_bytes(out, at, _UNKNOWN) if np.isnan(chances[tag]) else put_bytes(out, at, _UNSURE)
            at = put_byte(out, at, ord("}"))
        if row + 1 == first_rows[record + 1]:
            at = put_bytes(out, at, _CLOSING)
    return at
