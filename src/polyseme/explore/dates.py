"""Dates as people type them."""

import datetime
import re
import warnings
from typing import Literal, NamedTuple

import dateutil.parser

Order = Literal["day-first", "month-first"]

_HEDGES = re.compile(r"^[\[(~']*(?:(?:circa|about|around|ca|c)\b\.?\s*|ca?\.?(?=\d))?|[?\])]+$")
_TIME = r"(?:(?:t|,?\s+)\d{1,2}[:.]\d\d.*)?"
_YEAR = re.compile(r"(\d{3,4})(?:[.,]0+)?")
_ERA = re.compile(
    r"(?:a\.?d\.? ?(?P<after>\d{1,4})|(?P<year>\d{1,4}) ?(?:(?P<before>b\.?c\.?(?:e\.?)?)|a\.?d\.?|c\.?e\.?))"
)
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:[-/.] ?(\d\d?)(?:[-/.] ?(\d\d?))?|(\d\d)(\d\d)){_TIME}")
_YEAR_LAST = re.compile(rf"(?:(\d\d?)([-/.]) ?)?(\d\d?)[-/.] ?(\d{{4}}){_TIME}")
_SPAN = re.compile(
    r"(?:(?:spring|summer|autumn|fall|winter|early|mid|late|q[1-4])[-,. ]+(?:of )?)?(\d{3,4})"
    r"(?:['’]?s|[- ]?q[1-4]| ?(?:[-–—/]|to) ?(?:\d{1,2}|\d{3,4}))?"
)
_SHORT_YEAR = re.compile(
    rf"\d\d?[-/.](?:\d\d?|[a-z]{{3}})[-/.]\d\d{_TIME}|(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)-\d\d"
)
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")


class Date(NamedTuple):
    """A month or day that is not known is 0. A span, such as "1850s", is known by its first year."""

    year: int
    month: int = 0
    day: int = 0
    is_span: bool = False


def lacks_century(text: str) -> bool:
    return bool(_SHORT_YEAR.fullmatch(text.lower()))


def readings(text: str, may_be_unix_time: bool) -> dict[Order, Date]:
    """What the text means if days come before months, and if they come after. Empty if it is no date."""
    text = _HEDGES.sub("", text.lower()).strip()
    if numbers := _YEAR_LAST.fullmatch(text):
        first, second, year = int(numbers[1] or 0), int(numbers[3]), int(numbers[4])
        day_first = _real(year, second, first)
        # Nobody puts the month first between periods.
        month_first = _real(year, first, second) if first and numbers[2] != "." else day_first
    else:
        day_first = month_first = _unambiguous(text) or (_unix_time(text) if may_be_unix_time else None)
    both: dict[Order, Date | None] = {"day-first": day_first, "month-first": month_first}
    return {order: date for order, date in both.items() if date}


def _unambiguous(text: str) -> Date | None:
    if year := _YEAR.fullmatch(text):
        return Date(int(year[1]))
    if era := _ERA.fullmatch(text):
        return Date(int(era["after"] or era["year"]) * (-1 if era["before"] else 1))
    numbers = _YEAR_FIRST.fullmatch(text)
    if numbers and (date := _real(*(int(number) for number in numbers.groups() if number))):
        return date
    if span := _SPAN.fullmatch(text):
        return Date(int(span[1]), is_span=True)
    return (
        _with_month_name(text)
        if re.search(r"(?<![\d+])\d{4}", text) and re.search("[a-z]{3}", text)
        else None
    )


def _real(year: int, month: int, day: int = 0) -> Date | None:
    try:
        datetime.date(year, month or 1, day or 1)
    except ValueError:
        return None
    return Date(year, month, day)


def _with_month_name(text: str) -> Date | None:
    """The parser fills in what is missing, so only what two defaults agree on was in the text."""
    try:
        with warnings.catch_warnings(action="ignore"):
            one, other = (
                dateutil.parser.parse(text.upper(), default=datetime.datetime(*default), ignoretz=True)
                for default in ((2000, 1, 1), (2004, 3, 20))
            )
    except (ValueError, OverflowError, ArithmeticError):
        return None
    if (one.year, one.month) != (other.year, other.month):
        return None
    return Date(one.year, one.month, one.day if one.day == other.day else 0)


def _unix_time(text: str) -> Date | None:
    seconds = _UNIX_TIME.fullmatch(text)
    return seconds and Date(*datetime.datetime.fromtimestamp(int(seconds[1]), datetime.UTC).timetuple()[:3])
