"""What a traffic file holds, whatever its form."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from itertools import pairwise

# Times may be off their grid by this share of the interval, as a scrape's are.
JITTER = 0.1
_NAMES_SHOWN = 6


@dataclass
class Series:
    name: str
    points: list[tuple[float, float]]  # Seconds and value, without the missing ones.
    labels: tuple[str, ...] = ()  # Other names that select it.
    description: str = ""  # More words of the file's that may tell the unit.
    symbol: str = ""  # The unit in its cells, such as req/s.


@dataclass(frozen=True)
class Calendar:
    """How the file writes its times. The window is read, and shown, in the same way."""

    zone: tzinfo = UTC
    day_first: bool = False
    zone_name: str = "UTC"  # Empty if the file names none.
    elapsed_unit: float | None = None  # In seconds, if the times are plain numbers and no dates.


@dataclass
class Trace:
    """Either series of values, or the time of each request."""

    series: list[Series] = field(default_factory=list)
    requests: list[float] = field(default_factory=list)
    calendar: Calendar = Calendar()


def gaps_of(times: Iterable[float]) -> list[float]:
    """The seconds from each time to the next different one."""
    return [after - before for before, after in pairwise(sorted(set(times)))]


def usual_gap(gaps: Sequence[float]) -> float:
    """The most frequent, and of several such the shortest."""
    counts = Counter(round(gap) if gap >= 5 else float(f"{gap:.2g}") for gap in gaps)
    return min(counts, key=lambda gap: (-counts[gap], gap))


def listed(names: Sequence[str]) -> str:
    """The first few names, for a message."""
    shown = ", ".join(repr(name[:80]) for name in names[:_NAMES_SHOWN])
    return shown if len(names) <= _NAMES_SHOWN else f"{shown} and {len(names) - _NAMES_SHOWN:,} more"
