"""Latency histograms: counts by milliseconds to three significant digits. They merge by addition."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping

Histogram = Mapping[str, int]


def bucket(milliseconds: float) -> str:
    """Within 0.5% of the value."""
    return f"{float(f'{milliseconds:.3g}'):g}"


def merged(histograms: Iterable[Histogram]) -> Histogram:
    total: Counter[str] = Counter()
    for histogram in histograms:
        total.update(histogram)
    return total


def percentile(histogram: Histogram, percent: float) -> float | None:
    """By nearest rank. None of nothing."""
    rank = max(math.ceil(sum(histogram.values()) * percent / 100 - 1e-9), 1)
    for key in sorted(histogram, key=float):
        rank -= histogram[key]
        if rank <= 0:
            return float(key)
    return None
