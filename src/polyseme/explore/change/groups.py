"""Sorts a corpus's documents into periods or labels, by one of their fields."""

from array import array
from typing import NamedTuple

import numpy as np

from polyseme.errors import InputError, OptionError
from polyseme.explore.dating.dates import Date, Order
from polyseme.explore.dating.names import DATE_FIELDS, NAME_FIELDS, dates_in_names
from polyseme.explore.dating.periods import Period, Step, as_dates, natural_key, periods_of
from polyseme.explore.reading import Reading
from polyseme.kernels.tables import Indices
from polyseme.support.limits import MAX_GROUPS
from polyseme.text.corpus.passages import Origin
from polyseme.text.readers.records import field_value, no_such_field

# With this many files there are enough permutations for a test, so whole files become the units.
_MIN_FILES_TO_SHUFFLE = 12
_PROBES = 20


class Groups(NamedTuple):
    """Each document's group. A unit is what the permutation test shuffles: a document, or related ones.

    `units` maps documents to units (-1 without the field), and `of_unit` maps units to indices of `names`.
    For dates, `positions` places each group on the time axis, and `timestamps` orders the units. `left_out`
    counts the units in no group, and `outside` those of them whose dates are in none of the named periods.
    """

    names: list[str]
    units: Indices
    of_unit: Indices
    values: list[str]
    value_of_unit: Indices
    positions: list[int] | None
    timestamps: Indices | None
    left_out: int = 0
    outside: int = 0

    def value_of(self, unit: int) -> str:
        """The unit's date or label, as it was written."""
        return self.values[int(self.value_of_unit[unit])]


class _Values(NamedTuple):
    """Where each distinct value first occurs, each document's unit, and each unit's value.

    A unit from plain text has the number of its file in `files`, and any other -1.
    """

    places: dict[str, str]
    units: Indices
    numbers: Indices
    files: Indices


def sort_into_groups(reading: Reading, field: str, step: Step, order: Order | None) -> Groups:
    if not isinstance(field, str):
        raise OptionError(f"by= is the name of a field, not {field!r:.40}")
    found = _values_or_dates_from_names(reading, field, step)
    values, dates = list(found.places), as_dates(found.places, step, order)
    periods = _as_labels(values) if dates is None else periods_of(values, dates, step)
    distinct = sorted(set(filter(None, periods)))
    _check_group_count(field, distinct)
    if isinstance(step, list):  # A period that was asked for is shown, even if it is empty.
        distinct = [Period(position, era.name) for position, era in enumerate(step)]
    if len(np.unique(found.files[found.files >= 0])) >= max(_MIN_FILES_TO_SHUFFLE, 2 * len(distinct)):
        found = _with_whole_files(found)
    group_of = {period: number for number, period in enumerate(distinct)}
    of_unit = np.array([group_of[period] if period else -1 for period in periods])[found.numbers]
    units = np.where(np.append(of_unit, -1)[found.units] < 0, -1, found.units)
    groups = Groups([period.name for period in distinct], units, of_unit, values, found.numbers, None, None)
    groups = groups._replace(left_out=int(np.sum(found.units < 0) + np.sum(of_unit < 0)))
    if dates is None:
        return groups
    timestamps = np.array([(date or Date(0))[:3] for date in dates]) @ (400, 32, 1)
    is_outside = np.array([bool(date and not period) for date, period in zip(dates, periods, strict=True)])
    return groups._replace(
        positions=[period.position for period in distinct],
        timestamps=timestamps[found.numbers],
        outside=int(is_outside[found.numbers].sum()),
    )


def _values_or_dates_from_names(reading: Reading, field: str, step: Step) -> _Values:
    if field.lower() in DATE_FIELDS and not any(one.fields for one in reading.index.spread(_PROBES)):
        for place in NAME_FIELDS:
            if (dated := _with_dates_from_names(names := _read_values(reading, place))) is not names:
                return dated
    found = _read_values(reading, field)
    return _with_dates_from_names(found) if field.lower() in NAME_FIELDS and step != "none" else found


def _read_values(reading: Reading, field: str) -> _Values:
    places: dict[str, str] = {}
    numbers: dict[str, int] = {}
    named: dict[tuple[str, str], int] = {}
    file_numbers: dict[Origin, int] = {}
    units, values, files, first = array("q"), array("q"), array("q"), None
    passages = (passage for block in reading.index.blocks() for passage in block if passage.opens_document)
    for passage in passages:
        first, value = first or passage, passage.value(field)
        if not value:
            units.append(-1)
            continue
        if value not in places:
            places[value], numbers[value] = passage.where(), len(numbers)
        name, origin = passage.value(reading.id_field), passage.origin
        units.append(named.setdefault((name, value), len(values)) if name else len(values))
        if units[-1] == len(values):
            values.append(numbers[value])
            files.append(file_numbers.setdefault(origin, len(file_numbers)) if origin.plain_text else -1)
    if first is None:
        raise InputError("the corpus is empty")
    if not places and field_value(first.fields, field) is None:
        raise no_such_field(f"{first.where()},", field, first.fields, "--by, or use --by file or --by folder")
    if places and not named and reading.id_field != "id":
        raise no_such_field(f"{first.where()},", reading.id_field, first.fields, "--id-field")
    return _Values(places, *(np.array(column, np.int64) for column in (units, values, files)))


def _with_dates_from_names(found: _Values) -> _Values:
    if not (dates := dates_in_names(found.places)):
        return found
    values = [dates.get(name, name) for name in found.places]
    places = dict(zip(reversed(values), reversed(found.places.values()), strict=True))
    numbers = {value: number for number, value in enumerate(places)}
    renumbered = np.array([numbers[value] for value in values])
    return found._replace(places=places, numbers=renumbered[found.numbers])


def _with_whole_files(found: _Values) -> _Values:
    """Makes each plain-text file one unit, since its documents may be one book's lines."""
    keys = np.where(found.files >= 0, found.files, found.files.max() + 1 + np.arange(len(found.files)))
    _, firsts, merged = np.unique(keys, return_index=True, return_inverse=True)
    units = np.append(merged, -1)[found.units]
    return _Values(found.places, units, found.numbers[firsts], found.files[firsts])


def _as_labels(values: list[str]) -> list[Period | None]:
    """Groups values without regard to case, in natural order."""
    names = {value.casefold(): value for value in reversed(values)}
    ordered = sorted(names, key=natural_key)
    periods = {name: Period(position, names[name]) for position, name in enumerate(ordered)}
    return [periods[value.casefold()] for value in values]


def _check_group_count(field: str, groups: list[Period]) -> None:
    if len(groups) < 2:
        found = f"only {groups[0].name!r:.60}" if groups else "no value"
        raise InputError(
            f"{field!r} gives {found}, and change needs two groups; try another --by or --period"
        )
    if len(groups) > MAX_GROUPS:
        raise InputError(
            f"{field!r} gives {len(groups):,} groups, and the limit is {MAX_GROUPS:,}; "
            "if it holds dates, name a longer --period"
        )
