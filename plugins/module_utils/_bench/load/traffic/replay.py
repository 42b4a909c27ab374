"""From the setting `traffic` to the one stage that plays it, and a description of how the file was read."""

from __future__ import annotations

import fnmatch
import functools
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...._errors import InputError
from ...model import words
from ...model.rates import peak_rate, planned_requests
from ...model.stages import MAX_LOAD, MAX_SECONDS, Stage, with_arrivals
from ...model.traffic import Traffic
from . import units
from .curve import Span, curve_of, is_gap, played_seconds, spans_of
from .files import read_trace
from .times import has_date, shown
from .trace import Series, Trace, gaps_of, listed, usual_gap
from .window import Window, window_of

# Names of series that would make a sum wrong, each with what such a series may be.
_NOT_TO_SUM = {
    re.compile(r"(grand )?(total|sum|all|overall)( (?!by\b|without\b)[\w /]+)?|[\w /]+ total", re.IGNORECASE): (
        "the sum of the others"
    ),
    re.compile(r'.*\ble="?\+Inf.*'): "the sum of a histogram's buckets",
    re.compile(r"(.*[ _])?(latency|duration|ms|p\d\d|cpu|memory|replicas|pods)([ _].*)?", re.IGNORECASE): (
        "no number of requests"
    ),
}


@dataclass(frozen=True)
class Replay:
    stage: Stage
    description: str


@dataclass(frozen=True)
class _Reading:
    spans: list[Span]
    window: Window
    interval: float  # Seconds between the points. 0 for a log.
    description: str


def replay_of(traffic: Traffic) -> Replay:
    try:
        status = Path(traffic.file).stat()
    except OSError as error:
        raise InputError(f"Cannot read {traffic.file}: {error.strerror}.") from error
    return _replay(traffic, (status.st_mtime_ns, status.st_size))


@functools.lru_cache(maxsize=8)  # Each variant of a sweep asks again.
def _replay(traffic: Traffic, version: tuple[int, int]) -> Replay:
    trace = read_trace(traffic)
    reading = _read_requests(trace, traffic) if trace.requests else _read_series(trace, traffic)
    window = reading.window.describe(trace.calendar)
    duration = _duration(reading.window, traffic)
    curve = curve_of(reading.spans, reading.window, reading.interval, traffic.speed)
    highest = max(rate for _, rate in curve)
    if not highest:
        raise traffic.error(f"holds no requests {window}.")
    scale = traffic.peak / highest if traffic.peak else traffic.scale
    stage = Stage(duration, curve=[[at, float(f"{rate * scale:.12g}")] for at, rate in curve])
    peak, requests = peak_rate(stage.as_data()), planned_requests(stage.as_data())
    if peak > MAX_LOAD:
        raise traffic.error(
            f"would be played at up to {words.number(peak)} requests a second; the limit is {MAX_LOAD:,}. "
            f"Set {traffic.option}.peak or scale, and check the unit: it has {reading.description}."
        )
    stage = replace(stage, rate=float(f"{requests / duration:.6g}"))
    description = (
        f"{Path(traffic.file).name} has {reading.description}. "
        f"Playing {_length(reading.window.seconds)} of it, {window}, with a peak of {words.number(highest)}/s. "
        f"At speed {traffic.speed:g} and scale {words.number(scale)}, the load lasts {_length(duration)}, peaks at "
        f"{words.number(peak)}/s and sends {words.count(math.ceil(requests - 1e-6), 'request')}."
    )
    return Replay(with_arrivals(stage, traffic.arrivals, traffic.seed, traffic.option), description)


def _read_requests(trace: Trace, traffic: Traffic) -> _Reading:
    if traffic.series:
        raise traffic.error(f"has a row for each request, and no series. Leave {traffic.option}.series out.")
    counts = Counter(trace.requests)
    # Requests whose times are whole minutes or seconds came at some time within those. They are spread over it.
    precision = next((size for size in (60, 1) if not any(time % size for time in counts)), 0)
    whole = Window(math.floor(min(counts)), math.floor(max(counts)) + max(precision, 1))
    spans = [Span(time, time + precision, count) for time, count in counts.items()]
    description = f"{words.count(len(trace.requests), 'row')}, read as one request each"
    return _Reading(spans, window_of(whole, 1, trace.calendar, traffic), 0, description)


def _read_series(trace: Trace, traffic: Traffic) -> _Reading:
    chosen = _chosen([each for each in trace.series if each.points], traffic)
    gaps = [gap for series in chosen for gap in gaps_of(time for time, _ in series.points)]
    if not gaps:
        raise traffic.error("has values for fewer than two times, so it gives no curve.")
    interval = usual_gap(gaps)
    unit = units.unit_of(chosen, interval, traffic)
    times = {time for series in chosen for time, _ in series.points}
    whole = Window(min(times), max(times) + (0 if unit == "counter" else interval))
    window = window_of(whole, interval, trace.calendar, traffic)
    has_dates = has_date(whole.start, trace.calendar)
    checked = (_checked(each, window, trace, traffic) for each in chosen)
    every_span = (span for points in checked for span in spans_of(points, unit, interval, has_dates=has_dates))
    spans = [span for span in every_span if span.end > window.start and span.start < window.end]

    names = listed([each.name for each in chosen])
    source = names if len(chosen) == 1 else f"{len(chosen):,} series that are summed ({names})"
    description = f"{words.count(len(times), 'point')} of {source}, {_length(interval)} apart"
    played = (time for time in times if window.start <= time <= window.end)
    if missing := sum(is_gap(gap, interval) for gap in gaps_of(played)):
        description += f" but for {words.count(missing, 'gap')}"
    return _Reading(spans, window, interval, f"{description}, read as {units.WORDING[unit]}")


def _chosen(series: list[Series], traffic: Traffic) -> Sequence[Series]:
    if not series:
        raise traffic.error("holds no values.")
    names = listed([each.name for each in series])
    if not traffic.series:
        for pattern, what in _NOT_TO_SUM.items():
            odd = [each.name for each in series if pattern.fullmatch(each.name)]
            if 0 < len(odd) < len(series):
                raise traffic.error(
                    f"has the series {names}, of which {odd[0]!r} may be {what}. "
                    f"Name one in {traffic.option}.series, or set that to '*' to sum them all."
                )
        return series
    wanted = traffic.series.lower()
    glob = wanted.replace("[", "[[]")  # Queries have brackets.
    found = [each for each in series if each.name.lower() == wanted] or [
        each for each in series if any(fnmatch.fnmatchcase(name.lower(), glob) for name in (each.name, *each.labels))
    ]
    if not found:
        raise traffic.error(f"has no series {traffic.series!r}. It has {names}.")
    return found


def _checked(series: Series, window: Window, trace: Trace, traffic: Traffic) -> list[tuple[float, float]]:
    """Its points in order of time, each time once. What is wrong outside the window does no harm."""
    values: dict[float, float] = {}
    for time, value in series.points:
        is_negative, is_second = not 0 <= value < math.inf, values.setdefault(time, value) != value
        if (is_negative or is_second) and window.start <= time < window.end:
            where = f"for {series.name!r} at {shown(time, trace.calendar)}"
            if is_negative:
                raise traffic.error(f"has the value {value:g} {where}, which is no number of requests.")
            raise traffic.error(
                f"has two values {where}. If its times lack their seconds, or the clocks went back, export it with "
                f"Unix times. If each row is one request, set {traffic.option}.unit to request."
            )
    return sorted((time, value) for time, value in values.items() if 0 <= value < math.inf)


def _duration(window: Window, traffic: Traffic) -> float:
    duration = played_seconds(window, traffic.speed)
    if duration > MAX_SECONDS:
        raise traffic.error(
            f"would play for {_length(duration)}; the limit is {MAX_SECONDS // 3600} hours. Choose a part with "
            f"{traffic.option}.start and duration, or set {traffic.option}.speed to at least "
            f"{math.ceil(window.seconds / MAX_SECONDS)}."
        )
    if duration < 1:
        raise traffic.error(f"would play for less than a second. Lower {traffic.option}.speed, or play more of it.")
    return duration


def _length(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{words.number(seconds / size)} {unit}"
    return f"{words.number(seconds)} s"
