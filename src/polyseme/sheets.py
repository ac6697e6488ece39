"""Writes tables for spreadsheets and for programs."""

import csv
import io
import json
from collections.abc import Iterable, Sequence

from polyseme.errors import OptionError
from polyseme.files import PathLike, format_suffix
from polyseme.inert import as_cell
from polyseme.outputs import create_bytes, require_writable


def require_output(path: PathLike, suffixes: Sequence[str]) -> str:
    """Returns the suffix. Called before the work, so that a slip costs no time."""
    if format_suffix(path) not in suffixes:
        raise OptionError(f"cannot tell what to write to {path}; end its name in {' or '.join(suffixes)}")
    require_writable(path)
    return format_suffix(path)


def write_text(path: PathLike, text: str, encoding: str = "utf-8") -> None:
    with create_bytes(path) as file:
        file.write(text.encode(encoding))


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([header, *(map(_cell, row) for row in rows)])
    write_text(path, text.getvalue(), "utf-8-sig")  # Excel needs the mark to read UTF-8.


def write_json(path: PathLike, value: object) -> None:
    write_text(path, json.dumps(value) + "\n")


def _cell(value: object) -> object:
    return as_cell(value) if isinstance(value, str) else f"{value:.5g}" if isinstance(value, float) else value
