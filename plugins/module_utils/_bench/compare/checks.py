"""Holds a group of runs against thresholds."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypedDict

from ..model import figures, words
from . import statistics
from .groups import Group
from .readings import Key, Reading, is_lower_bound
from .thresholds import Threshold

Outcome = Literal["passed", "failed", "skipped"]

_NOISE_NOTES: dict[statistics.Verdict, str] = {
    "within_noise": "The difference is within the noise.",
    "too_few_runs": "The runs are too few to tell the difference from noise.",
}


class Check(TypedDict):
    group: str
    name: str  # CI follows a check from build to build by this.
    outcome: Outcome
    message: str
    figure: str | None
    stage: int | None
    endpoint: str | None
    value: float | None
    limit: float | None


@dataclass(frozen=True)
class _Limit:
    rule: str  # As the user gave it, such as "at most 20% above the baseline".
    value: float
    is_max: bool
    notes: tuple[str, ...] = ()


def checks(group: Group, thresholds: list[Threshold], confidence: float) -> Iterator[Check]:
    """The group's checks. It must have a valid run, and each threshold must find something to limit."""
    if not group.runs:
        yield _check(group, "has a valid run", "failed", f"No run is valid. {group.members[0].problems[0]}")
        return
    valid = f"{len(group.runs)} of {words.count(len(group.members), 'run')} valid."
    yield _check(group, "has a valid run", "passed", valid)

    for threshold in thresholds:
        keys = [key for key in group.keys if threshold.covers(key)]
        if not keys:
            yield _nothing_to_limit(group, threshold)
        for key in keys:
            for limit in _absolute_limits(key, threshold):
                yield _hold(group, key, limit, allow_null=threshold.allow_null)
            if threshold.relative:
                yield _against_baseline(group, key, threshold, confidence)


def _check(group: Group, name: str, outcome: Outcome, message: str, key: Key | None = None) -> Check:
    return {
        "group": group.name,
        "name": name,
        "outcome": outcome,
        "message": message,
        "figure": key.figure.key if key else None,
        "stage": key.stage if key else None,
        "endpoint": key.endpoint if key else None,
        "value": None,
        "limit": None,
    }


def _nothing_to_limit(group: Group, threshold: Threshold) -> Check:
    name = threshold.figure if threshold.endpoint is None else f"{threshold.figure} of {threshold.endpoint}"
    check = _check(group, name, "failed", f"{name} cannot be checked: {threshold.why_it_covers_nothing(group.keys)}.")
    check["figure"] = threshold.figure
    check["stage"] = threshold.stage
    check["endpoint"] = threshold.endpoint
    return check


def _absolute_limits(key: Key, threshold: Threshold) -> Iterator[_Limit]:
    if threshold.max is not None:
        yield _Limit(f"at most {_exact(threshold.max, key)}", threshold.max, is_max=True)
    if threshold.min is not None:
        yield _Limit(f"at least {_exact(threshold.min, key)}", threshold.min, is_max=False)


def _against_baseline(group: Group, key: Key, threshold: Threshold, confidence: float) -> Check:
    rule = _increase_rule(key, threshold)
    if group.reference is None:
        message = f"{key} cannot be checked: the baseline has no single group with these settings."
        return _check(group, f"{key} {rule}", "failed", message, key)

    before = group.reference.values(key)
    base = statistics.median(statistics.known(before))  # Leaving the baseline's nulls out can only tighten the limit.
    if base is None:
        reasons = _each_once(_null_reasons(group.reference.readings(key)))
        message = f"{key} cannot be checked: in the baseline, {reasons}."
        return _check(group, f"{key} {rule}", "skipped" if threshold.allow_null else "failed", message, key)

    notes = [f"The baseline has {_bounded(base, key, group.reference.readings(key))}."]
    verdict = statistics.difference(before, group.values(key), confidence, key.figure.better.worst)["verdict"]
    if verdict in _NOISE_NOTES:
        notes.append(_NOISE_NOTES[verdict])
    highest = round(base + _allowed_increase(base, threshold), 9)
    return _hold(group, key, _Limit(rule, highest, is_max=True, notes=tuple(notes)), allow_null=threshold.allow_null)


def _increase_rule(key: Key, threshold: Threshold) -> str:
    allowed = []
    if threshold.max_increase is not None:
        allowed.append(_exact(threshold.max_increase, key))
    if threshold.max_increase_percent is not None:
        allowed.append(f"{threshold.max_increase_percent:g}%")
    return f"at most {' or '.join(allowed)} above the baseline"


def _allowed_increase(base: float, threshold: Threshold) -> float:
    """The wider of the two limits, if both are set."""
    allowed = []
    if threshold.max_increase is not None:
        allowed.append(threshold.max_increase)
    if threshold.max_increase_percent is not None:
        allowed.append(abs(base) * threshold.max_increase_percent / 100)
    return max(allowed)


def _hold(group: Group, key: Key, limit: _Limit, *, allow_null: bool) -> Check:
    """Hold the group's median against a limit. A null counts as a value on the wrong side of it."""
    readings = group.readings(key)
    median = statistics.median(group.values(key), null=math.inf if limit.is_max else -math.inf)
    nulls = _null_reasons(readings)
    outcome: Outcome
    if median is None or (nulls and not allow_null):
        outcome = "skipped" if allow_null else "failed"
        message = f"{key} is {_null_in(readings)}: {_each_once(nulls)}."
    else:
        within = median <= limit.value if limit.is_max else median >= limit.value
        unproven = within and limit.is_max and is_lower_bound(median, readings)
        outcome = "passed" if within and not unproven else "failed"
        message = _against_limit(key, readings, median, limit)
        if unproven:
            message += " A lower bound cannot show that."
    check = _check(group, f"{key} {limit.rule}", outcome, message, key)
    check["value"] = median
    check["limit"] = limit.value
    return check


def _against_limit(key: Key, readings: list[Reading], median: float, limit: _Limit) -> str:
    found = _bounded(median, key, readings)
    if len(readings) > 1:
        found += f" (median of {len(readings)})"
    bound = "may be at most" if limit.is_max else "must be at least"
    sentences = [f"{key} is {found}, and {bound} {_exact(limit.value, key)}.", *limit.notes]
    if _null_reasons(readings):
        sentences.append(f"It is {_null_in(readings)}, counted as the worst.")
    if any(reading.not_needed for reading in readings):
        sentences.append("A run in which the workload never left the objective counts as 0 s.")
    return " ".join(sentences)


def _null_reasons(readings: list[Reading]) -> list[str]:
    return [reading.reason.text for reading in readings if reading.value is None and reading.reason]


def _each_once(reasons: list[str]) -> str:
    return words.reasons_of_runs(Counter(reasons), len(reasons))


def _null_in(readings: list[Reading]) -> str:
    if len(readings) == 1:
        return "null"
    return f"null in {len(_null_reasons(readings))} of {len(readings)} runs"


def _bounded(median: float, key: Key, readings: list[Reading]) -> str:
    return f"at least {_exact(median, key)}" if is_lower_bound(median, readings) else _exact(median, key)


def _exact(value: float, key: Key) -> str:
    """A value with its unit. Rounded as in the table, a figure just past its limit would look equal to it."""
    unit = key.figure.unit
    return f"{value:.9g}" if unit in (figures.SHARE, figures.MONEY) else f"{value:.9g} {unit.symbol}".rstrip()
