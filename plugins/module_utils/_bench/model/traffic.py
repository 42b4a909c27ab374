"""The setting `traffic`: which file to replay, how to read it, and how to play it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

from ..._errors import InputError
from ..._values import POSITIVE, SECONDS, Range
from . import kinds
from .kinds import Key
from .setting import setting
from .stages import ARRIVALS, MAX_LOAD, SEEDS

# The units that are rates, each with its seconds.
RATE_UNITS = {"per_second": 1, "per_minute": 60, "per_hour": 3600}
TIME_UNITS = {"ms": 0.001, "s": 1, "min": 60, "h": 3600, "days": 86400}

# Text that is neither YAML nor pairs such as `file=day.csv speed=10`.
_PATH_ALONE = re.compile(r"(?!\s*(\{|\w+[=:]))[^\n]+\s*")

_KEYS = {
    "file": Key(
        kinds.FILE,
        "An export from Grafana, Prometheus, CloudWatch or Datadog, or a log with a row for each request.",
        required=True,
    ),
    "unit": Key(
        kinds.choice(*RATE_UNITS, "count", "counter", "request"),
        "What the values are, where the file does not say. V(count) is the requests in each interval, and V(counter) a "
        "running total. With V(request), each row is one request.",
    ),
    "series": Key(kinds.TEXT, "The name or a label of the series to play. C(*) is a wildcard. By default all, summed."),
    "start": Key(kinds.RAW, "Where to begin, as a time such as V(2026-03-14 18:00), or as V(90m) into the file."),
    "end": Key(kinds.RAW, "Where to end, in the same forms as C(start)."),
    "duration": Key(
        kinds.number(POSITIVE, SECONDS), "How much of the file to play, such as V(2h), in place of C(end)."
    ),
    "speed": Key(
        kinds.number(Range(0.001, 1_000_000)),
        "How many times faster the time passes. The rates stay as they are. By default 1.",
    ),
    "scale": Key(kinds.number(POSITIVE), "A factor for every rate. By default 1."),
    "peak": Key(
        kinds.number(Range(0, MAX_LOAD, open_low=True)),
        "Scale the rates so that the highest is this many requests a second, in place of C(scale).",
    ),
    "arrivals": Key(kinds.choice(*ARRIVALS), "How the requests are spaced. By default V(even)."),
    "seed": Key(kinds.whole_number(SEEDS), "The seed of V(poisson) arrivals. By default 0."),
    "time_column": Key(kinds.TEXT, "The name of the column with the times. By default the first that holds times."),
    "time_unit": Key(kinds.choice(*TIME_UNITS), "The unit of times that are plain numbers and no Unix times."),
    "date_order": Key(kinds.choice("day_first", "month_first"), "How to read a date such as C(01/02/2026)."),
    "decimal": Key(kinds.choice("point", "comma"), "The decimal mark, for a number such as C(1,234)."),
}


@dataclass(frozen=True)
class Traffic:
    """The checked keys. `option` is what the user calls the setting, for messages."""

    file: str
    option: str = "traffic"
    unit: str | None = None
    series: str | None = None
    start: str | None = None
    end: str | None = None
    duration: float | None = None
    speed: float = 1
    scale: float = 1
    peak: float | None = None
    arrivals: str = "even"
    seed: int | None = None
    time_column: str | None = None
    time_unit: str | None = None
    date_order: str | None = None
    decimal: str | None = None

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(f"Line {line} of {self.file} {problem}" if line else f"{self.file} {problem}")


def _check(given: dict[str, Any], name: str) -> dict[str, Any]:
    for one, other in (("scale", "peak"), ("end", "duration")):
        if one in given and other in given:
            raise InputError(f"{name} has both {one} and {other}. Give only one.")
    if "seed" in given and given.get("arrivals") != "poisson":
        raise InputError(f"{name} has a seed, which goes with arrivals: poisson.")
    # YAML makes a date of a time without quotes, and settings must be plain data.
    return given | {key: kinds.TEXT.read(given[key], f"{name}.{key}") for key in ("start", "end") if key in given}


_DICTIONARY = kinds.then(kinds.dictionary_of(_KEYS), _check)


def _read(given: Any, name: str) -> Any:
    is_path = isinstance(given, str) and _PATH_ALONE.fullmatch(given.removeprefix("\ufeff"))
    return _DICTIONARY.read({"file": given} if is_path else given, name)


TRAFFIC = replace(_DICTIONARY, read=_read)


@dataclass(frozen=True)
class TrafficSettings:
    traffic: dict[str, Any] | None = setting(
        TRAFFIC,
        "Replay recorded traffic, in place of O(stages). The run says how it read the file, and stops with a question "
        "where that is ambiguous.",
        sweepable=True,
        identity=False,  # The stage that it gives counts, however the file is named or saved.
    )
