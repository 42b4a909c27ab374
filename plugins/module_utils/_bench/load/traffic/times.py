"""Reads a column of times: dates in any spelling, Unix times, or plain numbers."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime

from dateutil import parser

from ...model.traffic import TIME_UNITS, Traffic
from .trace import Calendar

_NUMBER = re.compile(r"\d+([.,]\d+)?(e\+?\d+)?", re.IGNORECASE)
# dateutil also finds a date in "5", "1.5" and "12 m", which are values here.
_DATE_OR_CLOCK = re.compile(r"\d:\d\d|\d[-/.]\w+[-/.]\d|[a-z]{3}.*\b\d{4}\b|^\d{8}T\d", re.IGNORECASE)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?\d\d")
_MINUTES_AND_SECONDS = re.compile(r"(?<=\d):(\d\d)(?::(\d\d(?:[.,]\d+)?))?")
# An access log's colon in 14/Mar/2026:18:00:00, Kibana's @ before the time, and the GMT of GMT+0100, after which
# dateutil would reverse the sign.
_FILLER = re.compile(r"(?<=/\d{4}):| @ |\b(GMT|UTC)(?=[-+]\d)")
_UNIT_IN_NAME = {"ms": r"ms|milli\w*", "s": r"s|secs?|seconds?", "min": r"mins?|minutes?", "h": r"h|hours?"}
# Unix times from 1990 to 2100, in seconds.
_UNIX_SECONDS = (6.3e8, 4.1e9)
_LONGEST_TIME = 60
_NO_DATE = datetime(1970, 1, 1)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def is_date(text: str) -> bool:
    try:
        _date(text, day_first=False)
    except ValueError:
        return False
    return True


def is_unix_time(text: str) -> bool:
    return is_number(text) and _unix_divisor(_number(text)) is not None


def read_times(cells: Sequence[str], lines: Sequence[int], name: str, traffic: Traffic) -> tuple[list[float], Calendar]:
    """The seconds of each cell of the column `name`. A date without a zone is taken as UTC."""
    if is_number(cells[0]):
        calendar = Calendar(elapsed_unit=_elapsed_unit(cells[0], name, traffic))
    else:
        calendar = Calendar(day_first=_is_day_first(cells, traffic))
    times = []
    for cell, line in zip(cells, lines, strict=True):
        try:
            times.append(seconds_of(cell, calendar))
        except ValueError:
            raise traffic.error(f"has {cell[:_LONGEST_TIME]!r} where a time should be.", line) from None
    if is_number(cells[0]):
        return times, calendar
    first = _date(cells[0], calendar.day_first)
    if first.date() == _NO_DATE.date() and times != sorted(times):
        raise traffic.error("has times of day that are not in order, and no dates. Export it with dates.")
    return times, Calendar(first.tzinfo or UTC, calendar.day_first, first.strftime("%z").replace("+0000", "UTC"))


def seconds_of(text: str, calendar: Calendar, day: datetime = _NO_DATE) -> float:
    """Raises ValueError for what is no time. A time of day alone is on that `day`."""
    if calendar.elapsed_unit:
        return round(_number(text) * calendar.elapsed_unit, 3 if calendar.elapsed_unit > 1 else 6)
    if is_number(text):
        divisor = _unix_divisor(_number(text))
        if divisor is None:
            raise ValueError(text)
        return _number(text) / divisor
    date = _date(text, calendar.day_first, day)
    return date.replace(tzinfo=date.tzinfo or calendar.zone).timestamp()


def has_date(seconds: float, calendar: Calendar) -> bool:
    """False for a plain number, and for a time of day alone."""
    return not calendar.elapsed_unit and datetime.fromtimestamp(seconds, calendar.zone).date() != _NO_DATE.date()


def shown(seconds: float, calendar: Calendar) -> str:
    if calendar.elapsed_unit:
        return f"{seconds / calendar.elapsed_unit:.12g}"
    date = datetime.fromtimestamp(seconds, calendar.zone)
    text = date.strftime("%H:%M:%S" if date.date() == _NO_DATE.date() else "%Y-%m-%d %H:%M:%S")
    return f"{text} {calendar.zone_name}".rstrip()


def _number(text: str) -> float:
    number = float(text.replace(",", "."))
    if not math.isfinite(number):
        raise ValueError(text)
    return number


def _unix_divisor(number: float) -> int | None:
    """Its size tells whether a Unix time is in seconds, milliseconds, microseconds or nanoseconds."""
    low, high = _UNIX_SECONDS
    return next((10**digits for digits in (0, 3, 6, 9) if low <= number / 10**digits <= high), None)


def _elapsed_unit(first: str, name: str, traffic: Traffic) -> float | None:
    """None for Unix times."""
    if is_unix_time(first):
        if "e" in first.lower() and len(first) < len("1.773511200E+09"):
            raise traffic.error(f"has times such as {first}, which a spreadsheet has rounded. Export it again.")
        return None
    if traffic.time_unit:
        return TIME_UNITS[traffic.time_unit]
    for unit, pattern in _UNIT_IN_NAME.items():
        if re.search(rf"(?<![a-z])({pattern})(?![a-z])", name.lower()):
            return TIME_UNITS[unit]
    raise traffic.error(
        f"has plain numbers such as {first} for times. Set {traffic.option}.time_unit to one of "
        f"{', '.join(TIME_UNITS)}. A spreadsheet's dates are in days."
    )


def _is_day_first(cells: Sequence[str], traffic: Traffic) -> bool:
    """Within one day the order changes nothing that is played, so it is not asked for."""
    dates = {(int(found[1]), found[2], int(found[3])) for found in map(_YEAR_LAST.match, cells) if found}
    if traffic.date_order:
        return traffic.date_order == "day_first"
    if any(first > 12 or mark == "." for first, mark, _ in dates):
        return True
    if len(dates) <= 1 or any(second > 12 for _, _, second in dates):
        return False
    raise traffic.error(
        f"has dates such as {cells[0]!r}, which may begin with the day or with the month. "
        f"Set {traffic.option}.date_order to day_first or month_first."
    )


def _date(text: str, day_first: bool, day: datetime = _NO_DATE) -> datetime:
    if len(text) > _LONGEST_TIME or not _DATE_OR_CLOCK.search(text):
        raise ValueError(text)
    # dateutil takes 0.1 ms for a time, and a log has millions. So it reads each hour once, and the rest is added.
    found = _MINUTES_AND_SECONDS.search(text := _FILLER.sub(" ", text))
    if not found:
        return _parsed(text, day_first, day)
    hour = _parsed(f"{text[: found.start()]}:00:00{text[found.end() :]}", day_first, day)
    second, fraction = divmod(_number(found[2] or "0"), 1)
    return hour.replace(minute=int(found[1]), second=int(second), microsecond=min(round(fraction * 1e6), 999_999))


@functools.lru_cache(maxsize=4096)
def _parsed(text: str, day_first: bool, day: datetime) -> datetime:
    """A zone's abbreviation, such as CST, names several zones. It counts as none."""
    try:
        date: datetime = parser.parse(
            text,
            default=day,
            dayfirst=day_first and bool(_YEAR_LAST.match(text)),  # dateutil would also swap them in 2026-01-02.
            tzinfos=lambda name, offset: offset,
        )
    except OverflowError:
        raise ValueError(text) from None
    return date
