"""Medians, their confidence intervals, and whether two sets of runs differ. No distribution is assumed.

A null may be something that never happened, so it ranks as the worst value. `null` says which end that is.
"""

from __future__ import annotations

import functools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

Values = Sequence[float | None]
Verdict = Literal["lower", "higher", "within_noise", "too_few_runs", "no_figure"]

_EXACT_TEST_UP_TO_RUNS = 50


@dataclass(frozen=True)
class Estimate:
    """The true median lies from `low` to `high` with `confidence`, which is lower than asked if runs are few."""

    median: float | None
    low: float | None = None
    high: float | None = None
    confidence: float | None = None


class Difference(TypedDict):
    verdict: Verdict
    change: float | None  # Of the median.
    change_percent: float | None
    p_value: float | None
    at_least: NotRequired[bool]  # The true change may be larger.


def known(values: Values) -> list[float]:
    return [value for value in values if value is not None]


def _ranked(values: Values, null: float) -> list[float]:
    return sorted(null if value is None else value for value in values)


def _finite(value: float) -> float | None:
    return round(value, 9) if math.isfinite(value) else None


def median(values: Values, null: float = math.inf) -> float | None:
    return _finite(statistics.median(_ranked(values, null))) if values else None


def estimate(values: Values, confidence: float, null: float = math.inf) -> Estimate:
    if len(values) < 2:
        return Estimate(median(values, null))
    ranked = _ranked(values, null)
    low, high, reached = _interval(len(values), confidence)
    return Estimate(median(values, null), _finite(ranked[low]), _finite(ranked[high]), reached)


def reached_confidence(runs: int, confidence: float) -> float:
    """The confidence that the interval of two or more runs has, if `confidence` is asked for."""
    return _interval(runs, confidence)[2]


@functools.cache
def _interval(runs: int, confidence: float) -> tuple[int, int, float]:
    """The ranks that bound the median. Where no pair is sure enough, the whole range with the confidence it has."""
    from scipy.stats import quantile_test

    low, high = quantile_test(range(runs)).confidence_interval(confidence)
    if math.isnan(low) or math.isnan(high):
        return 0, runs - 1, 1 - 2 * 0.5**runs
    return int(low), int(high), confidence


def _significant(p_value: float, confidence: float) -> bool:
    return p_value <= 1 - confidence + 1e-12


def can_tell(first: int, second: int, confidence: float) -> bool:
    """Whether so many runs could show a difference, were every one of one side above every one of the other."""
    return min(first, second) > 1 and _significant(2 / math.comb(first + second, first), confidence)


def runs_needed(confidence: float) -> int:
    """The fewest runs on each side that can show a difference."""
    return next(runs for runs in range(2, 100) if can_tell(runs, runs, confidence))


def difference(reference: Values, values: Values, confidence: float, null: float = math.inf) -> Difference:
    """How `values` differ from `reference`, by the two-sided Mann-Whitney test.

    A null may also come from a watch gap, so a difference must hold both with the nulls and without them.
    """
    before, after = median(reference, null), median(values, null)
    if before is None or after is None:
        return _no_figure()
    change = round(after - before, 9)
    percent = round(change / abs(before) * 100, 3) if before else None
    if not can_tell(len(known(reference)), len(known(values)), confidence):
        return {"verdict": "too_few_runs", "change": change, "change_percent": percent, "p_value": None}

    p_value, rises = _test(_ranked(reference, null), _ranked(values, null))
    if None in (*reference, *values):
        p_without_nulls, rises_without_nulls = _test(known(reference), known(values))
        p_value = max(p_value, p_without_nulls) if rises == rises_without_nulls else 1.0

    verdict: Verdict = "within_noise"
    median_agrees = change > 0 if rises else change < 0
    if _significant(p_value, confidence) and median_agrees:
        verdict = "higher" if rises else "lower"
    return {"verdict": verdict, "change": change, "change_percent": percent, "p_value": round(p_value, 6)}


def allowing_for_bounds(found: Difference, *, reference_is_bound: bool, value_is_bound: bool) -> Difference:
    """A difference with a lower bound holds only if the bound is the higher of the two. It may then be larger."""
    change = found["change"]
    if change is not None and ((reference_is_bound and change >= 0) or (value_is_bound and change <= 0)):
        return _no_figure()
    if change is not None and (reference_is_bound or value_is_bound):
        return {**found, "at_least": True}
    return found


def _no_figure() -> Difference:
    return {"verdict": "no_figure", "change": None, "change_percent": None, "p_value": None}


def _test(reference: list[float], values: list[float]) -> tuple[float, bool]:
    """The p-value, and whether `values` tend to be the higher."""
    from scipy.stats import mannwhitneyu

    exact = max(len(reference), len(values)) <= _EXACT_TEST_UP_TO_RUNS
    result = mannwhitneyu(values, reference, method="exact" if exact else "asymptotic")
    p_value = 1.0 if math.isnan(result.pvalue) else float(result.pvalue)
    return p_value, bool(result.statistic > len(reference) * len(values) / 2)
