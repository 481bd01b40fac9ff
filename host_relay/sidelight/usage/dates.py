"""Periods of local days, and reading them as people type them."""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

_EARLIEST, _LATEST = date(1971, 1, 1), date(2999, 1, 1)  # Windows has no local time beyond these
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_AGO = r"(?:last )?(\d{1,5}) ?(d|days?|w|weeks?|mo|months?|y|years?)(?: ago)?"
_YEAR_FIRST = r"(\d{4})(?:[-/. ](\d\d?)(?:[-/. ](\d\d?))?)?"
_MONTH_NAMED = (
    r"(?:(\d\d?)(?:st|nd|rd|th|\.)?[- ]?)?([a-z]{3,9})\.?"
    r"(?:[- ](\d\d?)(?:st|nd|rd|th)?)?(?:[- ](\d{4}))?"
)


class Period(NamedTuple):
    """Whole local days, both ends included. None leaves an end open."""

    first: date | None = None
    last: date | None = None

    @property
    def start(self) -> float:
        return _midnight(self.first) if self.first else 0.0

    @property
    def stop(self) -> float:
        """The first moment after it."""
        return _midnight((self.last or _LATEST) + timedelta(days=1))

    def __str__(self) -> str:
        """To end a sentence with: " since 2026-12-01", or nothing."""
        if self.first and self.last:
            is_a_day = self.first == self.last
            return f" on {self.first}" if is_a_day else f" from {self.first} to {self.last}"
        return f" since {self.first}" if self.first else f" until {self.last}" if self.last else ""


def parse_period(since: str | None, until: str | None, today: date) -> Period:
    """From the first day that `since` names to the last that `until` does. Raises ValueError."""
    first = None if since is None else _parse(since, today)[0]
    last = None if until is None else _parse(until, today)[1]
    if first and last and first > last:
        raise ValueError(f"The period would start on {first}, after it ends on {last}.")
    return Period(*(day and min(max(day, _EARLIEST), _LATEST) for day in (first, last)))


def week_of(day: date) -> date:
    """Its Monday."""
    return day - timedelta(days=day.weekday())


def _parse(typed: str, today: date) -> tuple[date, date]:
    text = " ".join(typed.replace(",", " ").lower().split())
    try:
        return _named_days(text, today) or _dated_days(text, today)
    except (ValueError, OverflowError):
        message = f"{typed!r} is not a date like 2026-12-25, 2026-11, yesterday, monday or 7d."
        if re.fullmatch(r"\d\d?[-/.]\d\d?([-/.]\d+)?", text):
            message += " Put the year first: the order of day and month is ambiguous."
        elif re.fullmatch(r"\d+ ?(m|h|min(ute)?s?|hours?)( ago)?", text):
            message += " Periods are whole days; for months, write 3mo."
        raise ValueError(message) from None


def _named_days(text: str, today: date) -> tuple[date, date] | None:
    back, name = text.startswith("last "), text.removeprefix("last ").removeprefix("this ")
    if name == "week":
        monday = week_of(today) - timedelta(weeks=back)
        return monday, monday + timedelta(days=6)
    if name == "month":
        return _month(today.year, today.month - back)
    if name == "year":
        return date(today.year - back, 1, 1), date(today.year - back, 12, 31)
    if text in ("today", "now", "yesterday"):
        day = today - timedelta(days=text == "yesterday")
    elif (weekday := _index_in(_WEEKDAYS, name)) is not None:
        day = today - timedelta(days=(today.weekday() - weekday) % 7 or 7 * back)
    elif ago := re.fullmatch(_AGO, text):
        count, unit = int(ago[1]), ago[2][0]
        if unit in "dw":
            day = today - timedelta(days=count * (7 if unit == "w" else 1))
        else:
            end = _month(today.year, today.month - count * (12 if unit == "y" else 1))[1]
            day = end.replace(day=min(today.day, end.day))
    else:
        return None
    return day, day


def _dated_days(text: str, today: date) -> tuple[date, date]:
    if numbers := re.fullmatch(_YEAR_FIRST, text):
        year = int(numbers[1])
        if not numbers[2]:
            return date(year, 1, 1), date(year, 12, 31)
        month, day = int(numbers[2]), numbers[3]
    elif (named := re.fullmatch(_MONTH_NAMED, text)) and not (named[1] and named[3]):
        if (index := _index_in(_MONTHS, named[2])) is None:
            raise ValueError(text)
        month, day = index + 1, named[1] or named[3]
        is_ahead = (month, int(day or 1)) > (today.month, today.day)
        year = int(named[4]) if named[4] else today.year - is_ahead
    elif week := re.fullmatch(r"(\d{4})-?w(\d\d)", text):
        monday = date.fromisocalendar(int(week[1]), int(week[2]), 1)
        return monday, monday + timedelta(days=6)
    else:
        moment = datetime.fromisoformat(text.upper())
        exact = (moment.astimezone() if moment.tzinfo else moment).date()
        return exact, exact
    exact = date(year, month, int(day or 1))
    return (exact, exact) if day else _month(year, month)


def _month(year: int, month: int) -> tuple[date, date]:
    """Its first and last day. The month may run over into another year."""
    first, after = (date(year + index // 12, index % 12 + 1, 1) for index in (month - 1, month))
    return first, after - timedelta(days=1)


def _index_in(names: tuple[str, ...], text: str) -> int | None:
    return next((i for i, name in enumerate(names) if text[2:] and name.startswith(text)), None)


def _midnight(day: date) -> float:
    return datetime.combine(day, time.min).timestamp()
