"""The part of a traffic file's time that is played."""

from __future__ import annotations

import contextlib
from datetime import datetime
from typing import NamedTuple

from ...._errors import InputError
from ...._values import SECONDS
from ...model.traffic import Traffic
from .times import seconds_of, shown
from .trace import Calendar


class Window(NamedTuple):
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def describe(self, calendar: Calendar) -> str:
        return f"from {shown(self.start, calendar)} to {shown(self.end, calendar)}"


def window_of(whole: Window, interval: float, calendar: Calendar, traffic: Traffic) -> Window:
    """It may reach past the file by one interval, since people round."""
    start = (
        whole.start if traffic.start is None else _moment("start", traffic.start, whole.start, whole, calendar, traffic)
    )
    end = whole.end if traffic.end is None else _moment("end", traffic.end, start, whole, calendar, traffic)
    if traffic.duration:
        end = start + traffic.duration
    asked = Window(start, end)
    slack = max(interval, 60)
    if start < whole.start - slack or start >= whole.end or end > whole.end + slack or end <= whole.start:
        raise traffic.error(
            f"reaches {whole.describe(calendar)}, and {traffic.option} asks for the time {asked.describe(calendar)}."
        )
    if end <= start:
        raise InputError(f"{traffic.option}.end must be after its start, and they are {asked.describe(calendar)}.")
    return Window(max(start, whole.start), min(end, whole.end))


def _moment(key: str, text: str, on: float, whole: Window, calendar: Calendar, traffic: Traffic) -> float:
    """A duration with its unit counts from the file's beginning. A time of day is on the day of `on`."""
    with contextlib.suppress(ValueError):
        return whole.start + (0 if text == "0" and not calendar.elapsed_unit else SECONDS.read(text.lower()))
    with contextlib.suppress(ValueError):
        day = datetime.fromtimestamp(0 if calendar.elapsed_unit else on, calendar.zone)
        return seconds_of(text, calendar, datetime(day.year, day.month, day.day))
    raise InputError(
        f"{traffic.option}.{key} must be a time such as '{shown(whole.start, calendar)}', in quotes, or a duration "
        f"from the file's beginning such as 90m, not {text!r}."
    )
