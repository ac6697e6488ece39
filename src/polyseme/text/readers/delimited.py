"""Reads CSV and TSV files, detecting their delimiter, header and quoting."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from polyseme.errors import InputError
from polyseme.support.files import PathLike, display_name
from polyseme.support.limits import LONGEST_RECORD
from polyseme.text.readers.records import CODE_FENCE, Record, field_position, no_such_field

_DELIMITERS = ",;\t|"
# Spreadsheets put titles, notes or a "sep=" line above the header.
_LINES_SEARCHED_FOR_HEADER = 20
# Tab-separated text with quotes only where a CSV writer puts them: whole rows, or up to an open cell.
_OPEN_CELL = r'"(?:[^"]++|"")*+'
_CELL = rf'(?>{_OPEN_CELL}"|[^"\t\r\n]*)'
_WELL_QUOTED = re.compile(rf"(?:{_CELL}[\t\r\n])*+{_CELL}")
_ENDS_IN_OPEN_CELL = re.compile(rf"(?:{_CELL}[\t\r\n])*+{_OPEN_CELL}")


class _Header(NamedTuple):
    line: int
    delimiter: str
    has_space_after_delimiter: bool
    names: list[str]


type _Rows = Iterator[tuple[int, list[str]]]


def table_rows(lines: Iterator[str], path: PathLike, field: str, start: str) -> Iterator[Record]:
    """`start` is the beginning of the text, which shows whether a TSV file quotes its cells."""
    header, above = _find_header(lines, lambda names: field_position(names, field) is not None)
    if header is None:
        raise no_such_field(display_name(path), field, [line.strip() for line in above if line.strip()][:1])
    column = field_position(header.names, field) or 0
    names = [
        name if name not in header.names[:at] else f"{name}.{at + 1}" for at, name in enumerate(header.names)
    ]
    for number, row in _filled_rows(lines, header, path, start):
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


def _header_by_order(lines: list[str], names: list[str], minimum: int) -> _Header | None:
    """Takes the first delimiter to occur, or a tab, that gives every one of the first lines enough cells."""
    for delimiter in sorted(_DELIMITERS, key=lambda sign: -1 if sign == "\t" else "".join(lines).find(sign)):
        rows = [split_cells(line, delimiter) for line in lines]
        widths = [len(row) for row in rows if any(map(str.strip, row))]
        if widths and min(widths) >= minimum:
            # A gloss with a bare comma in it would otherwise spill into the next column unnoticed.
            width = len(names) if delimiter == "\t" else min(widths)
            return _Header(0, delimiter, True, names[:width])
    return None


def _filled_rows(lines: Iterator[str], header: _Header, path: PathLike, start: str = "") -> _Rows:
    """The rows that are not blank, each at least as wide as the header."""
    width = len(header.names)
    is_tsv = header.delimiter == "\t"
    for number, row in _tsv_rows(lines, header, path, start) if is_tsv else _csv_rows(lines, header, path):
        is_quoted_empty_text = row == [""] and width == 1
        if not any(cell.strip() for cell in row) and not is_quoted_empty_text:
            continue
        if len(row) == 1 and CODE_FENCE.fullmatch(row[0]):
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


def _csv_rows(lines: Iterator[str], header: _Header, path: PathLike) -> _Rows:
    """Rows with their line numbers. Strict, because a stray quote would swallow the rows after it."""
    rows = csv.reader(
        lines, delimiter=header.delimiter, skipinitialspace=header.has_space_after_delimiter, strict=True
    )
    number = header.line + 1
    try:
        for row in rows:
            yield number, row
            number = header.line + rows.line_num + 1
    except csv.Error as error:
        raise _stray_quote(path, number, str(error)) from error


def _tsv_rows(lines: Iterator[str], header: _Header, path: PathLike, start: str) -> _Rows:
    """Spreadsheets and pandas quote cells as in CSV, and most other writers leave a quote as plain text.

    One quote that no CSV writer would write shows that a file has such bare quotes. From then on, a row is
    taken as quoted only if it doubles a quote, or if its lines would otherwise be of the wrong width.
    """
    if header.has_space_after_delimiter:
        lines, start = (re.sub(r"\t +", "\t", line) for line in lines), re.sub(r"\t +", "\t", start)
    has_bare_quotes = not (_WELL_QUOTED.fullmatch(start) or _ENDS_IN_OPEN_CELL.fullmatch(start))
    number, tabs = header.line + 1, len(header.names) - 1
    unread: deque[str] = deque()

    def next_line() -> str:
        return unread.popleft() if unread else next(lines, "")

    while line := next_line():
        row, taken = line.rstrip("\r\n").split("\t"), [line]
        if '"' in line:
            taken += _rest_of_row(line, next_line, tabs if has_bare_quotes else None)
            text = "".join(taken)
            are_rows = all(part.count("\t") == tabs for part in taken)
            is_well_quoted = bool(_WELL_QUOTED.fullmatch(text))
            if is_well_quoted and not (has_bare_quotes and are_rows and '""' not in text):
                if are_rows and len(taken) > 1 and not ('""' in text or '""' in start):
                    raise _stray_quote(path, number, "it takes in the rows below")
                row = next(csv.reader(taken, delimiter="\t"))
            elif any("\t" not in part and part.strip() for part in taken[1:]):
                raise _stray_quote(path, number, "the cell that it opens is not closed")
            else:
                has_bare_quotes = True
                unread.extendleft(reversed(taken[1:]))
                del taken[1:]
        yield number, row
        number += len(taken)


def _rest_of_row(line: str, next_line: Callable[[], str], tabs: int | None) -> Iterator[str]:
    """The lines that a quoted cell runs on into. Two that have `tabs` tabs each are rows of their own."""
    is_open, is_row = _ENDS_IN_OPEN_CELL.fullmatch(line), line.count("\t") == tabs
    while is_open and (line := next_line()):
        yield line
        if is_row and line.count("\t") == tabs:
            return
        is_open, is_row = _ENDS_IN_OPEN_CELL.fullmatch('"' + line), False


def _stray_quote(path: PathLike, number: int, cause: str) -> InputError:
    return InputError(
        f"{display_name(path)}, line {number}, has a stray quote ({cause}); "
        'put quotes around the whole cell and write each " inside it as ""'
    )
