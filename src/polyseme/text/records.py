"""The text field of JSON Lines and CSV files."""

import csv
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from polyseme.errors import InputError
from polyseme.files import PathLike, display_name

_DELIMITERS = ",;\t|"
# Spreadsheets put titles, notes or a "sep=" line above the header.
_LINES_SEARCHED_FOR_HEADER = 20
_LONGEST_CELL = 2**31 - 1
# Most tab-separated files have no quoting, so a cell like '"Hello" he said' is plain text.
_OPENS_WITH_QUOTATION = re.compile(r'(?<![^\t])"[^"\t\n]+"[^"\t\n][^\t\n]*')


class _Header(NamedTuple):
    line: int
    delimiter: str
    has_space_after_delimiter: bool
    width: int
    column: int


def _position(names: Iterable[str], field: str) -> int | None:
    """Where `field` is among `names`: exactly, or else whatever its case and padding."""
    names = list(names)
    if field not in names:
        names, field = [name.strip().casefold() for name in names], field.strip().casefold()
    return names.index(field) if field in names else None


def _no_such_field(place: str, field: str, names: Iterable[str]) -> InputError:
    return InputError(
        f"{place} has no field {field!r}, only {', '.join(names)[:200] or 'none'}; name one with --text-field"
    )


def json_lines(lines: Iterable[str], path: PathLike, field: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        place = f"{display_name(path)}, line {number},"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{place} is not a JSON object; JSON Lines has one whole object on each line")
        position = _position(record, field)
        if position is None:
            raise _no_such_field(place, field, record)
        text = list(record.values())[position]
        if not isinstance(text, str | None):
            raise InputError(f"{place} has no string in {field!r}; name another field with --text-field")
        yield text or ""


def table_rows(lines: Iterator[str], path: PathLike, field: str) -> Iterator[str]:
    csv.field_size_limit(_LONGEST_CELL)
    header = _find_header(lines, path, field)
    for number, row in _rows(lines, header, path):
        is_quoted_empty_text = row == [""] and header.width == 1
        if not any(cell.strip() for cell in row) and not is_quoted_empty_text:
            continue
        if header.width == 1:
            yield header.delimiter.join(row)
        elif any(cell.strip() for cell in row[header.width :]):
            raise InputError(
                f"{display_name(path)}, line {number}, has {len(row)} cells and the header {header.width}; "
                f"put quotes around text that contains {header.delimiter!r}"
            )
        else:
            yield row[header.column] if header.column < len(row) else ""


def _find_header(lines: Iterator[str], path: PathLike, field: str) -> _Header:
    """The first line with a cell named `field`, provided that the lines above it are too narrow to be one."""
    above: list[str] = []
    for line in itertools.islice(lines, _LINES_SEARCHED_FOR_HEADER):
        for delimiter in _DELIMITERS:
            *titles, header = (split_cells(text, delimiter) for text in [*above, line])
            column = _position(header, field)
            is_split = len(header) > 1 or delimiter not in line.strip()
            narrowest = max(2, sum(map(bool, header)))
            if column is not None and is_split and all(sum(map(bool, title)) < narrowest for title in titles):
                return _Header(len(above) + 1, delimiter, f"{delimiter} " in line, len(header), column)
        above.append(line)
    raise _no_such_field(display_name(path), field, [line.strip() for line in above if line.strip()][:1])


def split_cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _rows(lines: Iterator[str], header: _Header, path: PathLike) -> Iterator[tuple[int, list[str]]]:
    """Rows with their line numbers. Strict, because a stray quote would swallow the rows after it."""
    offset, delimiter = header.line, header.delimiter
    if delimiter == "\t":
        lines = (_OPENS_WITH_QUOTATION.sub(_quoted, line) for line in lines)
    rows = csv.reader(
        lines, delimiter=delimiter, skipinitialspace=header.has_space_after_delimiter, strict=True
    )
    number = offset + 1
    try:
        for row in rows:
            if delimiter == "\t" and any("\t" in cell.partition("\n")[2] for cell in row):
                raise csv.Error("it takes in the rows below")
            yield number, row
            number = offset + rows.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{display_name(path)}, line {number}, has a stray quote ({error}); "
            'put quotes around the whole cell and write each " inside it as ""'
        ) from error


def _quoted(cell: re.Match[str]) -> str:
    return '"' + cell[0].replace('"', '""') + '"'
