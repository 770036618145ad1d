"""Instants as whole microseconds since 1970, read from the many ways in which they are written."""

from __future__ import annotations

import contextlib
import re
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, time, timedelta
from functools import lru_cache

from bd.errors import InvalidInput

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR_DAYS = {"today": 0, "tomorrow": 1, "yesterday": -1}
# A bare `9` could be morning or evening, and in `9:00-10:00` the second half is no zone.
_CLOCK = r"(?:noon|\d\d?(?::\d\d){1,2}(?: ?[ap]\.?m\.?)?|\d\d? ?[ap]\.?m\.?)(?: (?:utc|gmt|[+-]\d\d:?\d\d))?"
_HINT = "Write a time as 2026-03-31, 2026-03-31T14:00:00Z, +2d, tomorrow 9am or next monday."


def to_datetime(instant: int) -> datetime:
    return _EPOCH + timedelta(microseconds=instant)


def _to_instant(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


@lru_cache(maxsize=16)
def format_time(instant: int) -> str:
    """RFC 3339 in UTC with microseconds. The width is fixed, so these strings sort as their instants do."""
    return to_datetime(instant).isoformat(timespec="microseconds")[:-6] + "Z"


@lru_cache(maxsize=64)  # a bead's few times are read again and again as it is folded
def parse_time(text: str, *, local: bool = False) -> int:
    """Read an absolute time, or raise ValueError. Without a zone it is UTC, or the machine's zone if `local`."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        from bd.text.spelled_dates import parse_spelled

        moment = parse_spelled(text).moment
    try:
        if moment.tzinfo is None:
            moment = moment.astimezone() if local else moment.replace(tzinfo=UTC)
        instant = (moment - _EPOCH) // _MICROSECOND
        if moment.year in (MINYEAR, MAXYEAR):  # its zone may put it past the calendar's end
            to_datetime(instant)
    except (OverflowError, OSError):
        raise ValueError(f"{text!r} is out of range") from None
    return instant


def parse_when(text: str, now: int, *, unsigned: int = 1) -> int:
    """Read a time that a user typed. A span without a sign lies ahead, or behind when `unsigned` is -1."""
    try:
        relative = _parse_relative(_tidy(text), to_datetime(now).astimezone(), unsigned)
        return parse_time(text.strip(), local=True) if relative is None else _to_instant(relative)
    except (ValueError, OverflowError) as error:
        raise InvalidInput(f"cannot read the time {text[:100]!r}: {error}", hint=_HINT) from None


def parse_deadline(text: str, now: int) -> int:
    """As `parse_when`, but a day with no time of day means its last whole second."""
    instant = parse_when(text, now)
    day = _day_alone(text, to_datetime(now).astimezone())
    if day is None or day == date.max:  # the calendar's last day, which stands for never, may end out of range
        return instant
    # Where clocks go back at midnight, the last hour comes twice, and `fold` picks the second.
    return _to_instant(datetime.combine(day, time(23, 59, 59, fold=1)).astimezone())


def _tidy(text: str) -> str:
    return " ".join(text.lower().split())


def _day_alone(text: str, now: datetime) -> date | None:
    """The day that a readable time names, if it names no more than that."""
    if named := _named_day(_tidy(text), now):
        return named.date()
    if _parse_relative(_tidy(text), now, 1):
        return None
    with contextlib.suppress(ValueError):
        return date.fromisoformat(text.strip())
    with contextlib.suppress(ValueError):
        datetime.fromisoformat(text.strip())
        return None
    from bd.text.spelled_dates import parse_spelled

    spelled = parse_spelled(text)
    return None if spelled.has_clock else spelled.moment.date()


def _parse_relative(text: str, now: datetime, unsigned: int) -> datetime | None:
    if text == "now":
        return now
    if span := re.fullmatch(r"([+-]?)(\d+)([hdwmy])", text):
        direction = {"+": 1, "-": -1, "": unsigned}[span[1]]
        return _shift(now, direction * int(span[2]), span[3])
    if span := re.fullmatch(r"(in )?(\d+|an?) (minute|hour|day|week|month|year)s?( ago)?", text):
        count = int(span[2]) if span[2].isdigit() else 1
        if span[4]:
            count = -count
        elif not span[1]:
            count *= unsigned
        return now + timedelta(minutes=count) if span[3] == "minute" else _shift(now, count, span[3][0])
    which, _, unit = text.rpartition(" ")
    if which in ("next", "last") and unit in ("week", "month", "year"):
        return _shift(now, 1 if which == "next" else -1, unit[0])
    return _named_day(text, now) or _named_day_and_clock(text, now)


def _named_day(text: str, now: datetime) -> datetime | None:
    """`tomorrow`, `fri` or `last monday`, at the present time of day. A weekday is never today."""
    if text in _NEAR_DAYS:
        return now + timedelta(days=_NEAR_DAYS[text])
    which, _, name = text.rpartition(" ")
    direction = -1 if which == "last" else 1
    for weekday, full_name in enumerate(_WEEKDAYS):
        if which in ("", "next", "last") and len(name) >= 3 and full_name.startswith(name):
            distance = (direction * (weekday - now.weekday())) % 7 or 7
            return now + timedelta(days=direction * distance)
    return None


def _named_day_and_clock(text: str, now: datetime) -> datetime | None:
    """`tomorrow 9am`, `next monday at 9:30` or `5pm friday`."""
    if not any(name[:3] in text for name in (*_NEAR_DAYS, *_WEEKDAYS)):
        return None  # an ISO date need not wait for the patterns to compile
    day_first = rf"(?P<day>(?:next |last )?[a-z]+),? (?:at )?(?P<clock>{_CLOCK})"
    clock_first = rf"(?:at )?(?P<clock>{_CLOCK}),? (?:on )?(?P<day>(?:next |last )?[a-z]+)"
    parts = re.fullmatch(day_first, text) or re.fullmatch(clock_first, text)
    if not parts or not (day := _named_day(parts["day"], now)):
        return None
    clock = parts["clock"].replace("noon", "12:00")
    # Through the date, so that the hour is right even when the clocks change before then.
    return to_datetime(parse_time(f"{day.date()} {clock}", local=True))


def _shift(moment: datetime, count: int, unit: str) -> datetime:
    if unit in "hdw":
        return moment + count * timedelta(hours={"h": 1, "d": 24, "w": 168}[unit])
    import calendar

    year, month = divmod(moment.year * 12 + moment.month - 1 + count * (12 if unit == "y" else 1), 12)
    return moment.replace(year=year, month=month + 1, day=min(moment.day, calendar.monthrange(year, month + 1)[1]))


def local_day(instant: int) -> tuple[int, int]:
    """The first instant of the calendar day that holds `instant`, and of the next."""
    midnight = to_datetime(instant).astimezone().replace(hour=0, minute=0, second=0, microsecond=0, tzinfo=None)
    return _to_instant(midnight.astimezone()), _to_instant((midnight + timedelta(days=1)).astimezone())


def describe_span(microseconds: int) -> str:
    """`45s`, `12m`, `3h` or `9d`."""
    for unit, size, least in (("d", DAY, 2), ("h", HOUR, 2), ("m", MINUTE, 1)):  # `1h` would understate 119 minutes
        if microseconds >= least * size:
            return f"{microseconds // size}{unit}"
    return f"{max(microseconds, 0) // SECOND}s"
