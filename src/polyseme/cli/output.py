"""Prints tables, reports and concordance lines. Text from users is escaped, and never read as markup."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import click
lazy from rich.cells import cell_len, set_cell_size
lazy from rich.console import Console
lazy from rich.table import Column, Table

from polyseme.support.inert import inert
lazy from polyseme.explore.concordance.uses import Use


def print_json(value: Any) -> None:
    click.echo(json.dumps(value))


def print_table(header: Sequence[str] | None, rows: Iterable[Sequence[object]]) -> None:
    columns = [Column(name, overflow="fold") for name in header or ("", "")]
    table = Table(*columns, box=None, pad_edge=False, show_header=header is not None)
    for row in rows:
        table.add_row(*(inert(_format_cell(value)) for value in row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # A row stays on one line for grep.
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_uses(uses: Sequence[tuple[str, Use]]) -> None:
    """Prints labelled keyword-in-context (KWIC) lines, with the keyword aligned in a column."""
    rows = [list(map(inert, (label, use.left, use.text, use.right, use.source))) for label, use in uses]
    labels, _, words, _, sources = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    context_width = max((shutil.get_terminal_size((160, 0)).columns - labels - words - sources - 6) // 2, 30)
    for label, left, word, right, source in rows:
        left = set_cell_size(left[::-1], context_width)[::-1]
        right = set_cell_size(right, context_width + words - cell_len(word))
        click.echo(f"{set_cell_size(label, labels)}  {left}{click.style(word, bold=True)}{right}  {source}")


def print_report(report: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(report)
    else:
        print_table(None, _indented_rows(report))


def _indented_rows(report: Mapping[str, Any], indent: str = "") -> Iterator[tuple[str, object]]:
    for name, value in report.items():
        if isinstance(value, Mapping):
            yield indent + name, ""
            yield from _indented_rows(value, indent + "  ")
        else:
            yield indent + name, value


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    if isinstance(value, list):
        return ", ".join(map(_format_cell, value))
    return f"{value:,}" if type(value) is int else "-" if value is None else str(value)
