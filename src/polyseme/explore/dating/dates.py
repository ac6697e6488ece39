"""Parses free-form dates, such as "1850s", "ca. 1745/6", "3 May 1999" and Unix times."""

import datetime
import re
import warnings
from typing import Literal, NamedTuple, get_args

import dateutil.parser

type Order = Literal["day-first", "month-first"]

ORDERS: tuple[Order, ...] = get_args(Order.__value__)
_MONTH = r"(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)[a-z]*"
_TIME = r"(?:(?:t|,?\s+|[-+](?=\d\d:))\d{1,2}[:.]?\d\d.*|z)?"
_CIRCA = r"(?:circa|about|around|ca|c)(?:\.|\b|(?=\d))\s*"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]*\s+"
_DECORATIONS = re.compile(rf"^[\[(~']*(?:{_CIRCA}|{_WEEKDAY})?|[?\])]+$")
_UNKNOWN_DIGIT = re.compile(r"(?<!\d)(1\d\d|20\d)[-?xu](?=[?\])]*$)")

_YEAR = re.compile(r"(\d{3,4})(?:[.,]0+)?")
_ERA = re.compile(r"ad ?(?P<after>\d{1,4})|(?P<year>\d{1,4}) ?(?:(?P<before>bce?)|ad|ce)")
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:[-/.] ?(\d\d?)(?:[-/.] ?(\d\d?){_TIME})?|(\d\d)(\d\d)(?:t.*)?)")
_YEAR_LAST = re.compile(rf"(?:(\d\d?)([-/.]) ?)?(\d\d?)[-/.] ?(\d{{4}}){_TIME}")
_SHORT_YEAR = re.compile(rf"(?:\d\d?[-/.]\d\d?[-/.]|(?:\d\d?[- ])?{_MONTH}[- ](?:\d\d?, )?'?)\d\d{_TIME}")
# The ends of "3-5 May" and of "1745/6", which the parser would take for other parts.
_RANGE_END = re.compile(r"(?<![\d:])(\d\d?|\d{4})(?:st|nd|rd|th)?(?:[-–/]| and | to )\d\d?(?:st|nd|rd|th)?\b")

# Roughly the month in which each starts, to put them in order.
_PARTS = {"early": 1, "spring": 3, "mid": 5, "summer": 6, "autumn": 9, "fall": 9, "late": 10, "winter": 12}
_PARTS |= {f"q{quarter + 1}": 3 * quarter + 1 for quarter in range(4)}
_SPAN = re.compile(
    rf"(?:(?P<part>{'|'.join(_PARTS)})[-,. ]+(?:of )?)?(?P<year>\d{{3,4}})"
    r"(?:['’]?(?P<decade>s)|[- ]?(?P<quarter>q[1-4])| ?(?:[-–—/]|to) ?(?P<end>\d{1,4}))?"
)
_NUMBER = re.compile(r"(-?(\d{1,13}))(?:\.\d+)?")
_SECOND_DIGITS, _MILLISECOND_DIGITS = 9, 11  # A Unix time this long is in seconds, or in milliseconds.
_UNIX_EPOCH, _SPREADSHEET_EPOCH = datetime.date(1970, 1, 1), datetime.date(1899, 12, 30)


class Date(NamedTuple):
    """A month or day that is not known is 0. A span, such as "1850s", has its first year and its `last`."""

    year: int
    month: int = 0
    day: int = 0
    last: int | None = None


def lacks_century(text: str) -> bool:
    return bool(_SHORT_YEAR.fullmatch(text.lower()))


def parse_date(text: str, is_surely_date: bool) -> dict[Order, Date]:
    """The date under each order of day and month that gives a valid one. Empty if the text is no date."""
    text = _DECORATIONS.sub("", _UNKNOWN_DIGIT.sub(r"\g<1>0s", text.lower())).strip()
    if numbers := _YEAR_LAST.fullmatch(text):
        first, second, year = int(numbers[1] or 0), int(numbers[3]), int(numbers[4])
        day_first = _valid_date(year, second, first)
        # Dotted dates, such as 3.4.1999, are always day-first.
        month_first = _valid_date(year, first, second) if first and numbers[2] != "." else day_first
    else:
        day_first = month_first = _unambiguous(text) or (_bare_number(text) if is_surely_date else None)
    both: dict[Order, Date | None] = {"day-first": day_first, "month-first": month_first}
    return {order: date for order, date in both.items() if date}


def _unambiguous(text: str) -> Date | None:
    if year := _YEAR.fullmatch(text):
        return Date(int(year[1]))
    if era := _ERA.fullmatch(text.replace(".", "")):
        return Date(int(era["after"] or era["year"]) * (-1 if era["before"] else 1))
    numbers = _YEAR_FIRST.fullmatch(text)
    if numbers and (date := _valid_date(*(int(number) for number in numbers.groups() if number))):
        return date
    if span := _SPAN.fullmatch(text):
        first, end = span["year"], span["end"] or ""
        last = int(first[: len(first) - len(end)] + end) + 9 * bool(span["decade"])
        return Date(int(first), _PARTS.get(span["part"] or span["quarter"], 0), last=last)
    return _with_month_name(_RANGE_END.sub(r"\1", text)) if re.search(_MONTH, text) else None


def _valid_date(year: int, month: int, day: int = 0) -> Date | None:
    try:
        datetime.date(year, month or 1, day or 1)
    except ValueError:
        return None
    return Date(year, month, day)


def _with_month_name(text: str) -> Date | None:
    """Parses twice with different defaults, since dateutil silently fills in the missing parts."""
    try:
        with warnings.catch_warnings(action="ignore"):
            one, other = (
                dateutil.parser.parse(text.upper(), default=datetime.datetime(*default), ignoretz=True)
                for default in ((2000, 1, 1), (2004, 3, 20))
            )
    except ValueError, ArithmeticError:
        return None
    if (one.year, one.month) != (other.year, other.month) or str(one.year) not in re.findall(r"\d{3,}", text):
        return None
    return Date(one.year, one.month, one.day if one.day == other.day else 0)


def unix_dates(texts: list[str]) -> dict[str, Date]:
    """Reads the numbers as Unix times if at least half are long enough to be. Years stay years."""
    numbers = {
        text: number for text in texts if (number := _NUMBER.fullmatch(text)) and not _unambiguous(text)
    }
    for digits in _MILLISECOND_DIGITS, _SECOND_DIGITS:
        if 2 * sum(len(number[2]) >= digits for number in numbers.values()) >= len(texts):
            return {
                text: _unix_date(int(number[1]), max(digits, len(number[2])))
                for text, number in numbers.items()
            }
    return {}


def _unix_date(value: int, digits: int) -> Date:
    return _days_after(_UNIX_EPOCH, value // (86_400 if digits < _MILLISECOND_DIGITS else 86_400_000))


def _days_after(epoch: datetime.date, days: int) -> Date:
    date = epoch + datetime.timedelta(days)
    return Date(date.year, date.month, date.day)


def _bare_number(text: str) -> Date | None:
    """Reads a number by its length: a year, a spreadsheet's serial day, YYYYMM, or a Unix time."""
    number = _NUMBER.fullmatch(text)
    if number is None or len(number[2]) in (7, 8):
        return None
    value, digits = int(number[1]), len(number[2])
    if digits <= 4:
        return Date(value)
    if digits == 6:
        return _valid_date(*divmod(value, 100))
    return _days_after(_SPREADSHEET_EPOCH, value) if digits == 5 else _unix_date(value, digits)
