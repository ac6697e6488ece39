"""Record, the text with named fields that every structured format is read into, and the JSON Lines reader."""

import itertools
import json
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from polyseme.errors import InputError
from polyseme.support.files import PathLike, display_name, too_long
from polyseme.support.limits import LONGEST_RECORD

# Around data that was copied from Markdown.
CODE_FENCE = re.compile(r"```\w*\s*")


class Record(NamedTuple):
    """A text with all the fields that it came with, and from JSON Lines the line itself.

    `place` is the number of the `unit` at which it starts, such as a line or a page, or an article's title.
    A record is a document, unless it `continues` that of the record before, as a book's paragraphs do.
    """

    text: str
    place: int | str
    fields: Mapping[str, object] = frozendict()
    line: str | None = None
    unit: str = "line"
    continues: bool = False


def paragraph_records(texts: Iterable[str], fields: Mapping[str, str]) -> Iterator[Record]:
    """One document, without its blank paragraphs, empty fields and soft hyphens."""
    known = {name: " ".join(value.split()) for name, value in fields.items() if value.strip()}
    paragraphs = (text.replace("\N{SOFT HYPHEN}", "").strip() for text in texts)
    for number, text in enumerate(filter(None, paragraphs), 1):
        yield Record(text, number, known, unit="paragraph", continues=number > 1)


def field_position(names: Iterable[str], field: str) -> int | None:
    """Where `field` is among `names`: exactly, or else whatever its case and padding."""
    names = list(names)
    if field not in names:
        names, field = [name.strip().casefold() for name in names], field.strip().casefold()
    return names.index(field) if field in names else None


def field_value(fields: Mapping[str, object], field: str) -> object:
    """None if there is no such field."""
    if field in fields:
        return fields[field]
    position = field_position(map(str, fields), field)
    return None if position is None else list(fields.values())[position]


def no_such_field(place: str, field: str, names: Iterable[str], option: str = "--text-field") -> InputError:
    known = ", ".join(map(str, names))[:200] or "none"
    return InputError(f"{place} has no field {field!r}, only {known}; name one with {option}")


def is_empty_cell(value: object) -> bool:
    """None, NaN, or pandas' NA or NaT, which are known by name so that pandas need not be imported."""
    if isinstance(value, float | numbers.Real):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def text_in(fields: Mapping[str, object], field: str, place: str) -> str:
    text = field_value(fields, field)
    if text is None and field_position(map(str, fields), field) is None:
        raise no_such_field(place, field, fields)
    if is_empty_cell(text):
        return ""
    if not isinstance(text, str):
        raise InputError(f"{place} has no string in {field!r}; name another field with --text-field")
    return text.replace("\0", " ")


def json_records(lines: Iterator[str], path: PathLike, field: str) -> Iterator[Record]:
    """JSON Lines, or else one JSON array of objects."""
    is_first = True
    for number, line in enumerate(lines, 1):
        if not line.startswith("{"):
            if line.isspace() or line.startswith(("#", "//")) or CODE_FENCE.fullmatch(line):
                continue
            if is_first and line.lstrip().startswith("["):
                yield from _json_array(itertools.chain([line], lines), display_name(path), field)
                return
        is_first, line = False, line.rstrip().removesuffix(",")
        place, record = f"{display_name(path)}, line {number},", _parsed(line)
        if not isinstance(record, dict):
            raise InputError(f"{place} is not a JSON object; JSON Lines has one whole object on each line")
        yield Record(text_in(record, field, place), number, record, line)


def _json_array(lines: Iterator[str], name: str, field: str) -> Iterator[Record]:
    held, length = [], 0
    for line in lines:
        held.append(line)
        if (length := length + len(line)) > LONGEST_RECORD:
            raise too_long(f"the JSON array in {name}")
    records = _parsed("".join(held))
    if not (isinstance(records, list) and all(isinstance(record, dict) for record in records)):
        raise InputError(f"{name} is not a JSON array of objects; write one whole object on each line")
    for number, record in enumerate(records, 1):
        yield Record(text_in(record, field, f"{name}, record {number},"), number, record, unit="record")


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return None
