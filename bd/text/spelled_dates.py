"""Dates that are not ISO 8601, read by dateutil with all of its guessing turned off.

Every clone must derive the same events from a file, so nothing here depends on the machine, its zone or today's date.
Importing dateutil would add a third to an everyday command, so this loads only when such a date is met.
"""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from dateutil import parser

_LONGEST = 100
# dateutil fills in what a text leaves out. These differ in every part, so a part that was filled in shows.
_DEFAULT = datetime(2000, 1, 1, 0)
_OTHER_DEFAULT = datetime(2004, 3, 15, 1)


class Spelled(NamedTuple):
    """Without a time of day, `moment` is midnight. Without a zone, it is naive."""

    moment: datetime
    has_clock: bool


class _YearsAsWritten(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """dateutil would choose the century by today's date."""
        return year


_PARSER = parser.parser(_YearsAsWritten())


def parse_spelled(text: str) -> Spelled:
    """Read a text that can mean only one day, or raise ValueError."""
    tidy = _tidy(text)
    starts_with_year = re.match(r"\D*\d{4}", tidy) is not None
    try:
        moment = _parse(tidy, _DEFAULT, dayfirst=False)
        otherwise_filled = _parse(tidy, _OTHER_DEFAULT, dayfirst=False)
        otherwise_ordered = _parse(tidy, _DEFAULT, dayfirst=not starts_with_year)
    except (parser.ParserError, ArithmeticError):
        raise ValueError(f"{text[:_LONGEST]!r} is not a time") from None
    if moment != otherwise_ordered:
        raise ValueError(f"{text[:_LONGEST]!r} does not say which number is the day and which the month")
    if moment.date() != otherwise_filled.date() or f"{moment.year:04}" not in tidy:
        raise ValueError(f"{text[:_LONGEST]!r} does not give a day, a month and a year of four digits")
    return Spelled(moment, has_clock=moment == otherwise_filled)


def _tidy(text: str) -> str:
    """Respell what dateutil would refuse or misread."""
    tidy = " ".join(re.sub("[,_]", " ", text[:_LONGEST]).upper().split())
    tidy = re.sub(r"^(\d+)[-/.](\d+)[-/.](\d+)(?:ST|ND|RD|TH)?", r"\1/\2/\3", tidy)
    tidy = re.sub(r"([AP])\.?M\.?(?=$| |UTC|GMT)", r"\1M ", tidy).strip()
    tidy = re.sub(r"([+-]\d{4}) ?(?:UTC|GMT)$", r"\1", tidy)  # Go writes `+0000 UTC`
    tidy = re.sub(r"^([\d/]+) ?(?:UTC|GMT|\+00:?00)$", r"\1", tidy)  # a zone may only follow a time of day
    return re.sub(r"(?:UTC|GMT)(?=[+-])", "", tidy)  # `GMT+1` would be taken for an hour behind


def _parse(text: str, default: datetime, *, dayfirst: bool) -> datetime:
    return _PARSER.parse(text, default, dayfirst=dayfirst, tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> timezone | None:
    """dateutil would take the name of the machine's own zone, and pass over any other."""
    if offset is None:
        if name:
            raise ValueError(f"{name} is not UTC or an offset such as +01:00")
        return None
    if abs(offset) >= 24 * 3600:
        raise ValueError("the zone's offset is a day or more")
    return timezone(timedelta(seconds=offset))
