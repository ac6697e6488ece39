"""Finds the dates in the names of files and folders."""

import re
from collections.abc import Collection

from polyseme.explore.dating.dates import parse_date

# Files that have no fields have their year or date in their own names or their folders', if anywhere.
DATE_FIELDS, NAME_FIELDS = ("year", "date"), ("file", "folder")
_DATE_IN_NAME = re.compile(
    r"(?<!\d)(1\d{3}|20\d\d)(?:([-_.]?)(0[1-9]|1[0-2])(?:\2(0[1-9]|[12]\d|3[01]))?)?(?!\d)"
)


def dates_in_names(names: Collection[str]) -> dict[str, str]:
    """Takes "1790" from "1790-Washington". It is empty unless most names have a date, and those differ."""
    dates = {name: date for name in names if (date := _date_in(name))}
    return dates if 2 * len(dates) > len(names) and len(set(dates.values())) > 1 else {}


def _date_in(name: str) -> str | None:
    if parse_date(name, is_surely_date=False):
        return name
    date = _DATE_IN_NAME.search(name)
    return date and "-".join(filter(None, date.group(1, 3, 4)))
