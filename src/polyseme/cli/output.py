"""Printing. Words come from users' files, so they are never markup or terminal commands."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import click

# Control characters, overrides of the writing direction, and halves of surrogate pairs.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str, keep: str = "") -> str:
    return _ACTIVE.sub(lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value))


def print_table(header: Sequence[str] | None, rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    columns = [Column(name, overflow="fold") for name in header or ("", "")]
    table = Table(*columns, box=None, pad_edge=False, show_header=header is not None)
    for row in rows:
        table.add_row(*(inert(_cell(value)) for value in row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # A row stays on one line for grep.
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_report(report: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(report)
    else:
        print_table(None, _flattened(report))


def _flattened(report: Mapping[str, Any], indent: str = "") -> Iterator[tuple[str, object]]:
    for name, value in report.items():
        if isinstance(value, Mapping):
            yield indent + name, ""
            yield from _flattened(value, indent + "  ")
        else:
            yield indent + name, value


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return f"{value:,}" if type(value) is int else "-" if value is None else str(value)
