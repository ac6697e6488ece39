"""Sorts a corpus's passages into documents, and those into periods or labels, by one of their fields."""

import re
from array import array
from typing import NamedTuple

import numpy as np

from polyseme.errors import InputError, OptionError
from polyseme.explore.dates import Date, Order
from polyseme.explore.passages import Passages
from polyseme.explore.periods import Period, as_dates, checked_step, periods_of
from polyseme.kernels.tables import Indices
from polyseme.limits import MOST_GROUPS
from polyseme.text.readers.records import field_value, no_such_field


class Groups(NamedTuple):
    """A passage's document is -1 if it lacks the field. Each document has a group, and a value as written.

    Only dates have `positions`, for the groups, and `moments`, for the documents.
    """

    names: list[str]
    document_of_passage: Indices
    of_document: Indices
    values: list[str]
    value_of_document: Indices
    positions: list[int] | None
    moments: Indices | None


def sort_into_groups(passages: Passages, field: str, period: str | int | None, order: Order | None) -> Groups:
    if not isinstance(field, str):
        raise OptionError(f"by= is the name of a field, not {field!r:.40}")
    step = checked_step(period, order)
    places, documents, numbers = _read_values(passages, field)
    values, dates = list(places), as_dates(places, step, order)
    periods = _as_labels(values) if dates is None else periods_of(values, dates, step)
    distinct = sorted(set(filter(None, periods)))
    _require_some(field, distinct)
    group_of = {period: number for number, period in enumerate(distinct)}
    groups = np.array([group_of[period] if period else -1 for period in periods])[numbers]
    documents[np.append(groups, -1)[documents] < 0] = -1
    found = Groups([period.name for period in distinct], documents, groups, values, numbers, None, None)
    if dates is None:
        return found
    moments = np.array([(date or Date(0))[:3] for date in dates]) @ (400, 32, 1)
    return found._replace(positions=[period.position for period in distinct], moments=moments[numbers])


def _read_values(passages: Passages, field: str) -> tuple[dict[str, str], Indices, Indices]:
    """Where each distinct value first occurs, each passage's document, and each document's value."""
    places: dict[str, str] = {}
    numbers: dict[str, int] = {}
    named: dict[tuple[str, str], int] = {}
    documents, values, first = array("q"), array("q"), None
    for passage in passages:
        first, value = first or passage, passage.value(field)
        if not value:
            documents.append(-1)
            continue
        if value not in places:
            places[value], numbers[value] = passage.where, len(numbers)
        name = passage.value(passages.id_field)
        documents.append(named.setdefault((name, value), len(values)) if name else len(values))
        if documents[-1] == len(values):
            values.append(numbers[value])
    if first is None:
        raise InputError("the corpus is empty")
    if not places and field_value(first.fields, field) is None:
        raise no_such_field(f"{first.where},", field, first.fields, "--by, or use --by file or --by folder")
    if places and not named and passages.id_field != "id":
        raise no_such_field(f"{first.where},", passages.id_field, first.fields, "--id-field")
    return places, np.array(documents, np.int64), np.array(values, np.int64)


def _as_labels(values: list[str]) -> list[Period | None]:
    """Whatever their case, and with "2" before "10"."""
    names = {value.casefold(): value for value in reversed(values)}
    ordered = sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
    periods = {name: Period(position, names[name]) for position, name in enumerate(ordered)}
    return [periods[value.casefold()] for value in values]


def _require_some(field: str, groups: list[Period]) -> None:
    if len(groups) < 2:
        found = f"only {groups[0].name!r:.60}" if groups else "no value"
        raise InputError(
            f"{field!r} gives {found}, and change needs two groups; try another --by or --period"
        )
    if len(groups) > MOST_GROUPS:
        raise InputError(
            f"{field!r} gives {len(groups):,} groups, and the limit is {MOST_GROUPS:,}; "
            "if it holds dates, name a longer --period"
        )
