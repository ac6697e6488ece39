"""Decides whether a field holds dates, and puts them into periods."""

import itertools
import math
import re
from typing import NamedTuple

from polyseme.errors import InputError, OptionError
from polyseme.explore.dating.dates import ORDERS, Date, Order, lacks_century, parse_date, unix_dates

# A number of years, "month", "none" for labels, the user's own periods, or None for whatever suits the dates.
type Step = int | str | list[Era] | None

_MAX_PERIODS = 30  # The default step is the finest that gives no more, so that a plot stays legible.
_STEPS: dict[str, Step] = {"none": "none", "month": "month", "year": 1, "decade": 10, "century": 100}
_UNDATED = {"0", "0000-00-00", "na", "nd", "n.d", "s.d.", "no date", "none", "null", "undated", "unknown"}
_YEAR = r"(\d{1,4}(?: ?BCE?)?)"
_ERA = re.compile(rf"{_YEAR}?\s*([-‐‑–—−]|TO)?\s*{_YEAR}?")
_ERA_SEPARATOR = re.compile(r"[,;]")


class Era(NamedTuple):
    """A period that the user named. It includes both its years, and either end may be open."""

    first: float
    last: float
    name: str


class Period(NamedTuple):
    position: int
    name: str


def checked_step(period: str | int | None, order: Order | None) -> Step:
    if order not in (None, *ORDERS):
        raise OptionError(f"--date-order is one of {', '.join(ORDERS)}")
    name = str(period).lower()
    if period is None or name in _STEPS:
        return period and _STEPS[name]
    if isinstance(period, str) and _ERA_SEPARATOR.search(name):
        return _eras(name)
    if not (name.isdecimal() and 1 <= int(name[:5]) <= 1000):
        raise OptionError(
            f"--period is one of {', '.join(_STEPS)}, from 1 to 1000 years, or two or more spans of years "
            "with commas between them, such as 1790-1860,1861-1913"
        )
    return int(name)


def _eras(text: str) -> list[Era]:
    eras = sorted(map(_era, filter(None, map(str.strip, _ERA_SEPARATOR.split(text)))))
    for one, other in itertools.pairwise(eras):
        if one.last >= other.first:
            raise OptionError(
                f"the periods {one.name} and {other.name} overlap; each includes its first and its last year"
            )
    if len(eras) < 2:
        raise OptionError("--period names only one span of years, and change needs two")
    return eras


def _era(text: str) -> Era:
    found = _ERA.fullmatch(text.upper())
    first, dash, last = found.groups() if found else (None, None, None)
    if not (first or last) or (last and not dash):
        raise OptionError(f"{text!r:.40} is not a period; write 1790-1860, 1914, -1860 or 1946-")
    last = last if dash else first
    name = (
        f"up to {last}"
        if not first
        else f"{first} on"
        if not last
        else "–".join(dict.fromkeys((first, last)))
    )
    era = Era(_year(first) if first else -math.inf, _year(last) if last else math.inf, name)
    if era.last < era.first:
        raise OptionError(f"the period {text} ends before it starts")
    return era


def _year(text: str) -> int:
    number = text.rstrip(" BCE")
    return int(number) if number == text else -int(number)


def as_dates(places: dict[str, str], step: Step, order: Order | None) -> list[Date | None] | None:
    """The date of each value, or None if they are labels. `places` says where each value is."""
    if step == "none":
        return None
    found = {value: parse_date(value, step is not None) for value in places if value.lower() not in _UNDATED}
    if step is not None:
        found |= {value: dict.fromkeys(ORDERS, date) for value, date in unix_dates(list(found)).items()}
    others = [value for value, dates in found.items() if not dates]
    if step is None and _are_labels(list(found), others):
        return None
    for value in others[:1]:
        raise InputError(
            f"{places[value]}: {value!r:.60} {_parse_problem(value)}, or give --period none for labels"
        )
    orders = _consistent_orders(found, places, order)
    dates: dict[str, Date] = {}
    for value, meanings in found.items():
        one, other = meanings[orders[0]], meanings[orders[-1]]
        dates[value] = one if one == other else Date(one.year)
        if step == "month" and (not dates[value].month or one.last):
            cause = (
                "has no month; use --period year" if one == other else "could be two dates; give --date-order"
            )
            raise InputError(f"{places[value]}: {value!r:.60} {cause}")
    return [dates.get(value) for value in places]


def natural_key(label: str) -> str:
    """Sorts "2" before "10", without regard to case."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold())


def _are_labels(values: list[str], undated: list[str]) -> bool:
    """Many values with years or long numbers in them are more likely dates that were not understood."""
    if any(map(lacks_century, undated)):
        return False
    numbered = sum(bool(re.search(r"\d{4}", value)) for value in undated)
    if numbered > max(_MAX_PERIODS, 0.9 * len(undated)):
        return False
    return 2 * len(undated) > len(values) or all(value.isdecimal() and len(value) < 4 for value in values)


def _parse_problem(value: str) -> str:
    if lacks_century(value):
        return "has no century; write its year in full"
    if parse_date(value, is_surely_date=True):
        return "may be a year, a spreadsheet's day or a Unix time; if so, name a --period"
    return "is not a date; write it like 1987-03-14"


def _consistent_orders(
    found: dict[str, dict[Order, Date]], places: dict[str, str], order: Order | None
) -> list[Order]:
    """The orders of day and month under which every value is a valid date."""
    orders: list[Order] = [order] if order else list(ORDERS)
    for value, meanings in found.items():
        if meanings.keys().isdisjoint(orders):
            raise InputError(
                f"{places[value]}: {value!r:.60} is not {orders[0]}; write all dates in one order"
            )
        orders = [one for one in orders if one in meanings]
    return orders


def periods_of(values: list[str], dates: list[Date | None], step: Step) -> list[Period | None]:
    if isinstance(step, list):
        return [date and _named_period(date, step) for date in dates]
    known = list(filter(None, dates))
    if step is None and all(date.last for date in known):
        names = dict(zip(reversed(dates), reversed(values), strict=True))
        spans = {date: Period(position, names[date]) for position, date in enumerate(sorted(set(known)))}
        return [date and spans[date] for date in dates]
    step = step or _default_step(known)
    return [date and _period(date, step) for date in dates]


def _named_period(date: Date, eras: list[Era]) -> Period | None:
    return next(
        (Period(at, era.name) for at, era in enumerate(eras) if era.first <= date.year <= era.last), None
    )


def _default_step(dates: list[Date]) -> int | str:
    years = {date.year for date in dates}
    months = {date[:2] for date in dates}
    has_months = all(date.month and not date.last for date in dates) and len(months) > len(years)
    if has_months and max(years) - min(years) < 3:
        return "month"
    return next((step for step in (1, 10) if len({year // step for year in years}) <= _MAX_PERIODS), 100)


def _period(date: Date, step: int | str) -> Period:
    if isinstance(step, str):
        return Period(12 * date.year + date.month, f"{date.year}-{date.month:02}")
    first = date.year // step * step
    ends = (f"{-year} BC" if year < 0 else str(year) for year in dict.fromkeys((first, first + step - 1)))
    return Period(first // step, "–".join(ends))
