"""From a trace's values to the rate over time that is played."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...model.traffic import RATE_UNITS
from .trace import JITTER, gaps_of
from .window import Window

# A rate is held over a gap this long, as Prometheus holds a sample.
_LOOKBACK_SECONDS = 300
# The curve's points are at least this far apart in the time that is played.
_RESOLUTION_SECONDS = 1


class Span(NamedTuple):
    """Requests that are spread evenly over a part of the file's time. At an exact time, they take none."""

    start: float
    end: float
    requests: float


def is_gap(seconds: float, interval: float) -> bool:
    """Whether a point is missing between two that are this far apart."""
    return seconds > 1.5 * interval


def spans_of(points: Sequence[tuple[float, float]], unit: str, interval: float, *, has_dates: bool) -> Iterator[Span]:
    """Of one series in order of time. A value counts from its time to the next one's, and the last for one interval."""
    if unit == "counter":
        for (start, before), (end, after) in pairwise(points):
            yield Span(start, end, after - before if after >= before else after)  # It restarts from 0.
        return
    gaps = gaps_of(time for time, _ in points)
    # A curve that somebody typed has a point wherever the rate changes, and no gaps. An export has dates.
    is_sampled = has_dates and 2 * sum(abs(gap - interval) <= JITTER * interval for gap in gaps) > len(gaps)
    for (start, value), gap in zip(points, [*gaps, interval], strict=True):
        if unit == "count":
            yield Span(start, start + (interval if is_gap(gap, interval) else gap), value)
        else:
            is_held = not is_sampled or not is_gap(gap, interval) or gap <= _LOOKBACK_SECONDS
            seconds = gap if is_held else interval
            yield Span(start, start + seconds, value / RATE_UNITS[unit] * seconds)


def curve_of(spans: Sequence[Span], window: Window, interval: float, speed: float) -> list[list[float]]:
    """The summed rate in the window, as a stage's `curve`.

    Where the speed brings points closer than a second, each second gets their mean. That keeps the integral.
    """
    duration = played_seconds(window, speed)
    if interval / speed < _RESOLUTION_SECONDS:
        moments: Iterable[float] = range(math.ceil(duration))
    else:
        moments = sorted({round((at - window.start) / speed, 6) for span in spans for at in span[:2]})
    edges = _edges(moments, duration)
    in_file = [window.start + edge * speed for edge in edges[:-1]] + [window.end]
    curve: list[list[float]] = []
    for edge, (start, end), requests in zip(edges, pairwise(in_file), _requests_between(in_file, spans), strict=False):
        rate = float(f"{requests / (end - start):.12g}")
        if not curve or rate != curve[-1][1]:
            curve.append([edge, rate])
    return curve


def played_seconds(window: Window, speed: float) -> float:
    return round(window.seconds / speed, 6)


def _edges(moments: Iterable[float], duration: float) -> list[float]:
    """0, the duration, and those moments between them that leave room on both sides."""
    edges = [0.0]
    for moment in moments:
        if edges[-1] + _RESOLUTION_SECONDS - 1e-9 <= moment <= duration - _RESOLUTION_SECONDS:
            edges.append(float(moment))
    return [*edges, duration]


def _requests_between(edges: list[float], spans: Iterable[Span]) -> list[float]:
    found = [0.0] * (len(edges) - 1)
    for start, end, requests in spans:
        index = bisect_right(edges, start) - 1
        if start == end:
            if 0 <= index < len(found):
                found[index] += requests
            continue
        index = max(index, 0)
        while index < len(found) and edges[index] < end:
            found[index] += requests * (min(end, edges[index + 1]) - max(start, edges[index])) / (end - start)
            index += 1
    return found
