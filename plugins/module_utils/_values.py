"""Reads the numbers, durations, shares and booleans that people type. Standard library only."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._errors import InputError

_DECIMAL = r"\d+(?:\.\d+)?|\.\d+"
_TIME_PART = re.compile(rf"({_DECIMAL})\s*([a-z]+)\s*")
_MILLISECONDS_IN = {
    **dict.fromkeys(("ms", "msec"), 1),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1000),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60_000),
    **dict.fromkeys(("h", "hour", "hours"), 3_600_000),
}
# The spellings that Ansible takes.
_TRUE = ("true", "t", "yes", "y", "on", "1", "1.0")
_FALSE = ("false", "f", "no", "n", "off", "0", "0.0")


def _milliseconds(text: str) -> float:
    """Of a duration such as `90s` or `1h 30m`. Each unit may come once, the larger first."""
    parts = _TIME_PART.findall(text)
    sizes = [_MILLISECONDS_IN.get(unit, 0) for _, unit in parts]
    if not parts or _TIME_PART.sub("", text) or 0 in sizes or sizes != sorted(set(sizes), reverse=True):
        raise ValueError(text)
    return sum(float(amount) * size for (amount, _), size in zip(parts, sizes, strict=True))


def _percent(text: str) -> float:
    return float(text.removesuffix("%"))


@dataclass(frozen=True)
class Unit:
    """What a bare number means, and how to read one that is written with a unit."""

    wording: str
    read: Callable[[str], float]
    suffix: str = ""


PLAIN = Unit("a number", float)
SECONDS = Unit("a number of seconds, or a duration such as 90s or 2m", lambda text: _milliseconds(text) / 1000, " s")
MILLISECONDS = Unit("a number of milliseconds, or a duration such as 200ms or 1.5s", _milliseconds, " ms")
PERCENT = Unit("a percentage, such as 70 or 70%", _percent, " percent")
SHARE = Unit("a share, such as 0.01 or 1%", lambda text: round(_percent(text) / 100, 12), " (for 1% write 1% or 0.01)")


@dataclass(frozen=True)
class Range:
    """Both ends belong to it, unless they are open."""

    low: float = -math.inf
    high: float = math.inf
    open_low: bool = False
    open_high: bool = False

    def __contains__(self, value: float) -> bool:
        if (self.open_low and value == self.low) or (self.open_high and value == self.high):
            return False
        return self.low <= value <= self.high

    def __str__(self) -> str:
        if self.high == math.inf:
            return f"above {self.low:g}" if self.open_low else f"at least {self.low:g}"
        if self.open_low:
            return f"above {self.low:g} and at most {self.high:.12g}"
        return f"from {self.low:g} to {'below ' if self.open_high else ''}{self.high:.12g}"


ANY = Range()
POSITIVE = Range(0, open_low=True)


def number(value: Any, what: str, within: Range = ANY, unit: Unit = PLAIN) -> float:
    """`what` names the value in an error."""
    found = _finite(str(value).strip().lower(), unit)
    if found is None:
        raise InputError(f"{what} must be {unit.wording}, not {value!r}.")
    if found not in within:
        raise InputError(f"{what} must be {within}{unit.suffix}, not {value!r}.")
    return found


def _finite(text: str, unit: Unit) -> float | None:
    for read in (float, unit.read):
        try:
            found = read(text)
        except ValueError:
            continue
        return found if math.isfinite(found) else None
    return None


def whole_number(value: Any, what: str, within: Range = ANY, unit: Unit = PLAIN) -> int:
    found = number(value, what, ANY, unit)
    if not found.is_integer():
        raise InputError(f"{what} must be a whole number, not {value!r}.")
    return int(number(value, what, within, unit))


def as_boolean(value: Any) -> bool | None:
    """None for what is neither true nor false."""
    text = str(value).strip().lower()
    if text in _TRUE:
        return True
    return False if text in _FALSE else None


def boolean(value: Any, what: str) -> bool:
    found = as_boolean(value)
    if found is None:
        raise InputError(f"{what} must be true or false, not {value!r}.")
    return found


def as_text(value: Any) -> str:
    """A scalar as YAML spells it. YAML reads `true` and `3` as no text, which a label or a header always is."""
    if value is None:
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)
