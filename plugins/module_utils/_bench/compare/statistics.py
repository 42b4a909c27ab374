"""Medians, their confidence intervals, and whether two sets of runs differ. No distribution is assumed.

A null may be something that never happened, so it ranks above every number.
"""

from __future__ import annotations

import functools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

Values = Sequence[float | None]
_EXACT_UP_TO = 50


@dataclass(frozen=True)
class Estimate:
    """The true median lies from `low` to `high` with `confidence`, which is lower than asked if runs are few."""

    median: float | None
    low: float | None = None
    high: float | None = None
    confidence: float | None = None


@dataclass(frozen=True)
class Difference:
    verdict: str  # lower, higher, within_noise, too_few_runs or no_figure
    change: float | None = None
    change_percent: float | None = None
    p_value: float | None = None


def _ranked(values: Values, null: float = math.inf) -> list[float]:
    return sorted(null if value is None else value for value in values)


def _finite(value: float) -> float | None:
    return round(value, 9) if math.isfinite(value) else None


def median(values: Values, null: float = math.inf) -> float | None:
    return _finite(statistics.median(_ranked(values, null))) if values else None


def estimate(values: Values, confidence: float) -> Estimate:
    if len(values) < 2:
        return Estimate(median(values))
    ranked = _ranked(values)
    low, high, reached = _interval(len(values), confidence)
    return Estimate(median(values), _finite(ranked[low]), _finite(ranked[high]), reached)


@functools.cache
def _interval(runs: int, confidence: float) -> tuple[int, int, float]:
    """The ranks that bound the median. Where no pair is sure enough, the whole range with the confidence it has."""
    from scipy.stats import quantile_test

    low, high = quantile_test(range(runs)).confidence_interval(confidence)
    if math.isnan(low) or math.isnan(high):
        return 0, runs - 1, 1 - 2 * 0.5**runs
    return int(low), int(high), confidence


def can_tell(first: int, second: int, confidence: float) -> bool:
    """Whether so many runs could show a difference, were every one of one side above every one of the other."""
    return min(first, second) > 1 and 2 / math.comb(first + second, first) <= 1 - confidence + 1e-12


def runs_needed(confidence: float) -> int:
    return next(runs for runs in range(2, 100) if can_tell(runs, runs, confidence))


def difference(reference: Values, values: Values, confidence: float) -> Difference:
    """By the two-sided Mann-Whitney test. A null may also be a gap, so the difference must hold without them too."""
    before, after = median(reference), median(values)
    if before is None or after is None:
        return Difference("no_figure")
    change = round(after - before, 9)
    percent = round(change / abs(before) * 100, 3) if before else None
    known = [[value for value in side if value is not None] for side in (reference, values)]
    if not can_tell(len(known[0]), len(known[1]), confidence):
        return Difference("too_few_runs", change, percent)
    p_value, rises = _test(_ranked(reference), _ranked(values))
    if None in (*reference, *values):
        other, also_rises = _test(*known)
        p_value = max(p_value, other) if rises == also_rises else 1.0
    real = p_value <= 1 - confidence + 1e-12 and change != 0 and rises == (change > 0)
    return Difference(("higher" if rises else "lower") if real else "within_noise", change, percent, round(p_value, 6))


def _test(reference: list[float], values: list[float]) -> tuple[float, bool]:
    from scipy.stats import mannwhitneyu

    exact = max(len(reference), len(values)) <= _EXACT_UP_TO
    result = mannwhitneyu(values, reference, method="exact" if exact else "asymptotic")
    p_value = 1.0 if math.isnan(result.pvalue) else float(result.pvalue)
    return p_value, bool(result.statistic > len(reference) * len(values) / 2)
