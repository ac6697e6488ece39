"""Renders the Jinja templates of pages and plots. Text from users is always escaped."""

from typing import Any, NamedTuple
from urllib.parse import quote

import jinja2
import msgspec

from polyseme.support.inert import inert

# Okabe and Ito's colours, which colour-blind readers tell apart. Each also has a shape of its own.
_COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c6bd8", "#8a8a8a"
_SHAPES = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-4.5l4.5 8h-9z",
    "m0-5l5 5-5 5-5-5z",
    "m0 4.5l4.5-8h-9z",
    "m-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
    "m-4.5 0l8-4.5v9z",
    "m4.5 0l-8-4.5v9z",
)
MARKS = len(_COLOURS)


class Mark(NamedTuple):
    """`shape` is an SVG path around the current point."""

    colour: str
    shape: str


def mark(rank: int) -> Mark:
    return Mark(_COLOURS[rank % MARKS], _SHAPES[(rank + rank // MARKS) % MARKS])


def percent(share: float) -> str:
    """Only none and all are written as 0% and 100%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _as_json(value: object) -> str:
    """JSON for a script element, which no text in it can close."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("polyseme.explore"),
    autoescape=True,
    finalize=lambda value: inert(value) if type(value) is str else value,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.filters |= {"percent": percent, "number": "{:,}".format, "counted": counted, "json": _as_json}
_ENVIRONMENT.filters["in_address"] = lambda text: quote(inert(text), safe="")
_ENVIRONMENT.globals |= {"mark": mark, "marks": MARKS}


def render(template: str, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(values)
