"""Renders senses and tags as HTML tables in Jupyter."""

import html
from collections.abc import Sequence
from typing import Any

_ROWS_SHOWN = 200
# Notebooks would typeset the text between two dollar signs as mathematics.
_NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


class Table[Item](list[Item]):
    """A list that a notebook shows as a table, if its items name their `columns`."""

    def _repr_html_(self) -> str | None:
        return as_html(self) if self and all(hasattr(item, "columns") for item in self) else None


def as_html(items: Sequence[Any]) -> str:
    shown = items[:_ROWS_SHOWN]
    names = [name for name in shown[0].columns if any(getattr(item, name) is not None for item in shown)]
    rows = [[f"<th>{name}</th>" for name in names]]
    rows += ([_cell(getattr(item, name)) for name in names] for item in shown)
    head, *body = (f"<tr>{''.join(cells)}</tr>" for cells in rows)
    more = f"<caption>The first {len(shown)} of {len(items):,}</caption>" * (len(items) > len(shown))
    return (
        f'<table class="{_NO_MATHEMATICS}">{more}<thead>{head}</thead><tbody>{"".join(body)}</tbody></table>'
    )


def _cell(value: object) -> str:
    if isinstance(value, str):
        return f'<td style="text-align: start">{html.escape(value)}</td>'
    return f"<td>{'' if value is None else format(value, '.2f' if isinstance(value, float) else ',')}</td>"
