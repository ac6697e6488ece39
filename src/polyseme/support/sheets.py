"""Writes results as CSV, JSON or text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence

from polyseme.errors import OptionError
from polyseme.support.files import PathLike, format_suffix
from polyseme.support.inert import as_cell
from polyseme.support.outputs import OutputKind, create_bytes, require_output


def require_format(
    path: PathLike, kinds: Mapping[str, OutputKind], inputs: Iterable[PathLike | None] = ()
) -> str:
    """`require_output` where the path's suffix chooses among `kinds`. Returns the suffix."""
    suffix = format_suffix(path)
    if suffix not in kinds:
        raise OptionError(f"cannot tell what to write to {path}; end its name in {' or '.join(kinds)}")
    require_output(path, kinds[suffix], inputs)
    return suffix


def csv_kind(name: str, header: Sequence[str], optional: Sequence[str] = ()) -> OutputKind:
    """Recognises our CSV by its exact header, so that one with a user's added column is not overwritten."""
    first, last = (re.escape(",".join(names).encode()) for names in (header, optional))
    return OutputKind.starting_with(name, rb"(\xef\xbb\xbf)?%b%b\r?\n" % (first, last and b"(,%b)?" % last))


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
