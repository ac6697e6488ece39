"""Writes tables for spreadsheets and for programs."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from polyseme.errors import OptionError
from polyseme.files import PathLike, format_suffix, replacing, require_writable
from polyseme.inert import as_cell


def require_output(path: PathLike, suffixes: Sequence[str]) -> str:
    """Returns the suffix. Called before the work, so that a slip costs no time."""
    if format_suffix(path) not in suffixes:
        raise OptionError(f"cannot tell what to write to {path}; end its name in {' or '.join(suffixes)}")
    require_writable(path)
    return format_suffix(path)


@contextmanager
def text_output(path: PathLike, encoding: str = "utf-8") -> Iterator[TextIO]:
    import xopen

    with replacing(path) as draft, xopen.xopen(draft, "wt", threads=0, encoding=encoding, newline="") as file:
        yield file


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with text_output(path, "utf-8-sig") as file:  # Excel needs the mark to read UTF-8.
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(_cell, row) for row in rows)


def write_json(path: PathLike, value: object) -> None:
    with text_output(path) as file:
        file.write(json.dumps(value) + "\n")


def _cell(value: object) -> object:
    return as_cell(value) if isinstance(value, str) else f"{value:.5g}" if isinstance(value, float) else value
