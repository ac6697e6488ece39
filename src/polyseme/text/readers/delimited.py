"""CSV and TSV files, as people and spreadsheets save them."""

import csv
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from polyseme.errors import InputError
from polyseme.files import PathLike, display_name
from polyseme.limits import LONGEST_RECORD
from polyseme.text.readers.records import Record, field_position, no_such_field

_DELIMITERS = ",;\t|"
# Spreadsheets put titles, notes or a "sep=" line above the header.
_LINES_SEARCHED_FOR_HEADER = 20
# Most tab-separated files have no quoting, so a cell like '"Hello" he said' is plain text.
_OPENS_WITH_QUOTATION = re.compile(r'(?<![^\t])"[^"\t\n]+"[^"\t\n][^\t\n]*')


class _Header(NamedTuple):
    line: int
    delimiter: str
    has_space_after_delimiter: bool
    names: list[str]


def table_rows(lines: Iterator[str], path: PathLike, field: str) -> Iterator[Record]:
    header, above = _find_header(lines, lambda names: field_position(names, field) is not None)
    if header is None:
        raise no_such_field(display_name(path), field, [line.strip() for line in above if line.strip()][:1])
    column = field_position(header.names, field) or 0
    names = [
        name if name not in header.names[:at] else f"{name}.{at + 1}" for at, name in enumerate(header.names)
    ]
    for number, row in _filled_rows(lines, header, path):
        cells = [header.delimiter.join(row)] if len(names) == 1 else row
        yield Record(cells[column], number, dict(zip(names, cells, strict=False)))


def named_rows(
    lines: Iterator[str], path: PathLike, columns: Mapping[str, Sequence[str]], required: Sequence[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, and its trimmed cell for each of `columns`, which gives the names that they go by.

    A file without a header has the columns in the order given.
    """

    def positions(names: Sequence[str]) -> dict[str, int]:
        plain = [re.sub(r"[\W_]", "", name).casefold().removesuffix("s") for name in names]
        return {
            column: plain.index(alias.removesuffix("s"))
            for column, aliases in columns.items()
            for alias in reversed(aliases)
            if alias.removesuffix("s") in plain
        }

    def is_header(names: list[str]) -> bool:
        """A first cell such as "word" may be data, and a later one such as "id" hardly is."""
        known = positions(names)
        return len(known) > 1 or any(
            at > 0 or column != required[0] for column, at in known.items() if column in required
        )

    lines = ("\n" if line.startswith("# ") else line for line in lines)
    header, above = _find_header(lines, lambda names: len(names) > 1 and is_header(names))
    if header is None:
        header = _header_by_order(above, list(columns), len(required))
        lines = itertools.chain(above, lines)
    found = positions(header.names) if header else {}
    if header is None or not found.keys() >= set(required):
        missing = next(column for column in required if column not in found)
        raise InputError(
            f"{display_name(path)} has no column {missing!r}; it needs {', '.join(required)}, "
            "named in a header or in that order, and parted by tabs, commas or semicolons"
        )
    for number, row in _filled_rows(lines, header, path):
        if row != header.names:  # Files that were joined repeat their header.
            cells = {column: row[found[column]].strip() if column in found else "" for column in columns}
            yield f"{display_name(path)}, line {number},", cells


def _header_by_order(lines: list[str], names: list[str], fewest: int) -> _Header | None:
    """Takes the first delimiter to occur, or a tab, that gives every one of the first lines enough cells."""
    for delimiter in sorted(_DELIMITERS, key=lambda sign: -1 if sign == "\t" else "".join(lines).find(sign)):
        rows = [split_cells(line, delimiter) for line in lines]
        widths = [len(row) for row in rows if any(map(str.strip, row))]
        if widths and min(widths) >= fewest:
            # A gloss with a bare comma in it would otherwise spill into the next column unnoticed.
            width = len(names) if delimiter == "\t" else min(widths)
            return _Header(0, delimiter, True, names[:width])
    return None


def _filled_rows(lines: Iterator[str], header: _Header, path: PathLike) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each at least as wide as the header."""
    width = len(header.names)
    for number, row in _rows(lines, header, path):
        is_quoted_empty_text = row == [""] and width == 1
        if not any(cell.strip() for cell in row) and not is_quoted_empty_text:
            continue
        if width > 1 and any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"{display_name(path)}, line {number}, has {len(row)} cells and the header {width}; "
                f"put quotes around text that contains {header.delimiter!r}"
            )
        yield number, row + [""] * (width - len(row))


def _find_header(
    lines: Iterator[str], is_header: Callable[[list[str]], bool]
) -> tuple[_Header | None, list[str]]:
    """The first line that passes, provided that those above it are too narrow to be one; and those lines."""
    csv.field_size_limit(LONGEST_RECORD)
    above: list[str] = []
    for line in itertools.islice(lines, _LINES_SEARCHED_FOR_HEADER):
        for delimiter in _DELIMITERS:
            *titles, names = (split_cells(text, delimiter) for text in [*above, line])
            is_split = len(names) > 1 or delimiter not in line.strip()
            narrowest = max(2, sum(map(bool, names)))
            if is_header(names) and is_split and all(sum(map(bool, title)) < narrowest for title in titles):
                return _Header(len(above) + 1, delimiter, f"{delimiter} " in line, names), above
        above.append(line)
    return None, above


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
