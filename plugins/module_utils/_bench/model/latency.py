"""Latency histograms: counts by milliseconds to three significant digits. They merge by addition."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping

Histogram = Mapping[str, int]

# Those that the summary and the samples give, by name.
PERCENTILES = {"p50": 50, "p90": 90, "p95": 95, "p99": 99, "max": 100}


def bucket(milliseconds: float) -> str:
    """The key that counts a latency. It is within 0.5% of the value."""
    return f"{float(f'{milliseconds:.3g}'):g}"


def merged(histograms: Iterable[Histogram]) -> Histogram:
    total: Counter[str] = Counter()
    for histogram in histograms:
        total.update(histogram)
    return total


def percentile(histogram: Histogram, percent: float) -> float | None:
    """The percentile in milliseconds, by nearest rank. None if the histogram is empty."""
    rank = max(math.ceil(sum(histogram.values()) * percent / 100 - 1e-9), 1)
    for key in sorted(histogram, key=float):
        rank -= histogram[key]
        if rank <= 0:
            return float(key)
    return None


def is_lower_bound(milliseconds: float | None, timed_out: Histogram) -> bool:
    """Whether a percentile would have been higher, had the requests that timed out been waited for."""
    return milliseconds is not None and any(float(key) <= milliseconds for key in timed_out)


def slowest(histogram: Histogram, count: int) -> Histogram:
    """The part of the histogram that holds that many of its slowest requests."""
    found = {}
    for key in sorted(histogram, key=float, reverse=True) if count > 0 else ():
        found[key] = min(histogram[key], count)
        count -= found[key]
        if not count:
            break
    return found
