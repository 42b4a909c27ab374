"""Limits on figures: reading them, and holding a group of runs against them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..._errors import InputError
from ..._names import nearest
from ..model import words
from ..model.figures import NEVER_LEFT, OF_A_STAGE, OF_THE_RUN, STEP, Key
from . import statistics
from .runs import Group

_RELATIVE = ("max_increase", "max_increase_percent")
_LIMITS = ("max", "min", *_RELATIVE)
_ONLY_DOWN = {figure.name for figure in STEP["down"]} - {figure.name for figure in STEP["up"]}
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Threshold:
    figure: str
    stage: int | None = None
    max: float | None = None
    min: float | None = None
    max_increase: float | None = None
    max_increase_percent: float | None = None
    allow_null: bool = False

    @property
    def relative(self) -> bool:
        return self.max_increase is not None or self.max_increase_percent is not None

    def covers(self, key: Key) -> bool:
        """Without a stage: the whole run if it has the figure, else each rise of the load, else whatever has it."""
        if key.figure.name != self.figure:
            return False
        if self.stage is not None:
            return key.stage == self.stage
        if self.figure in OF_THE_RUN:
            return key.stage is None
        return key.part != "down" or self.figure in _ONLY_DOWN


@dataclass(frozen=True)
class Check:
    group: str
    name: str
    outcome: str  # passed, failed or skipped
    message: str
    figure: str | None = None
    stage: int | None = None
    value: float | None = None
    limit: float | None = None


def parse(data: Any, option: str) -> list[Threshold]:
    if data in (None, ""):
        return []
    if not isinstance(data, list):
        raise InputError(f"{option} must be a list, such as [{{figure: first_served_s, max: 60}}].")
    return [_threshold(each, f"Entry {number} of {option}") for number, each in enumerate(data, 1)]


def _threshold(data: Any, where: str) -> Threshold:
    if not isinstance(data, Mapping):
        raise InputError(f"{where} must be a dictionary, such as {{figure: first_served_s, max: 60}}.")
    keys = Threshold.__annotations__
    if unknown := [key for key in data if key not in keys]:
        raise InputError(f"{where} has the unknown key {unknown[0]}. {nearest(unknown[0], keys)}")
    given = {key: value for key, value in data.items() if value not in (None, "")}
    if (figure := str(given.get("figure", ""))) not in (known := OF_THE_RUN | OF_A_STAGE):
        hint = nearest(figure, known).replace("the role's documentation", "docs/comparing.md")
        raise InputError(f"{where} has {f'the unknown figure {figure}' if figure else 'no figure'}. {hint}")
    numbers = {key: _number(given[key], f"{where}: {key}") for key in ("stage", *_LIMITS) if key in given}
    if (stage := numbers.pop("stage", None)) is not None:
        if stage < 1 or not stage.is_integer():
            raise InputError(f"{where}: stage must be a whole number from 1, not {stage:g}.")
        if figure not in OF_A_STAGE:
            raise InputError(f"{where} has a stage, and {figure} is a figure of the whole run.")
    if not numbers:
        raise InputError(f"{where} sets no limit on {figure}. Give one of {', '.join(_LIMITS)}.")
    if numbers.get("min", -math.inf) > numbers.get("max", math.inf):
        raise InputError(f"{where} has a min above its max, so nothing could pass.")
    if figure in ("error_rate", "timeshare_under", "timeshare_over"):
        for key in ("max", "min", "max_increase"):
            if numbers.get(key, 0) > 1:
                raise InputError(
                    f"{where}: {figure} is a share from 0 to 1, so for {numbers[key]:g}% write {key}: "
                    f"{numbers[key] / 100:g}."
                )
    if (allow_null := _TRUTH.get(str(given.get("allow_null", False)).lower())) is None:
        raise InputError(f"{where}: allow_null must be true or false, not {given['allow_null']!r}.")
    return Threshold(figure, None if stage is None else int(stage), allow_null=allow_null, **numbers)


def _number(value: Any, what: str) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{what} must be a number without a unit, not {value!r}.")
    return number


def checks(group: Group, thresholds: list[Threshold], confidence: float) -> Iterator[Check]:
    """A group must have a valid run, and each threshold must find something to limit."""
    valid = f"{len(group.runs)} of {words.count(len(group.members), 'run')} valid"
    if not group.runs:
        yield Check(group.name, "has a valid run", "failed", f"No run is valid. {group.members[0].problems[0]}")
        return
    yield Check(group.name, "has a valid run", "passed", f"{valid}.")
    for threshold in thresholds:
        keys = [key for key in group.keys if threshold.covers(key)]
        if not keys:
            where = "no stage has it" if threshold.stage is None else f"stage {threshold.stage} does not have it"
            message = f"{threshold.figure} cannot be checked: {where}."
            yield Check(group.name, threshold.figure, "failed", message, threshold.figure, threshold.stage)
        for key in keys:
            yield from _checks(group, key, threshold, confidence)


def _checks(group: Group, key: Key, threshold: Threshold, confidence: float) -> Iterator[Check]:
    unit = key.figure.unit
    for side, limit in (("most", threshold.max), ("least", threshold.min)):
        if limit is not None:
            yield _hold(group, key, threshold, f"at {side} {_exact(limit, unit)}", limit, at_most=side == "most")
    if not threshold.relative:
        return
    allowed = [] if threshold.max_increase is None else [_exact(threshold.max_increase, unit)]
    allowed += [] if threshold.max_increase_percent is None else [f"{threshold.max_increase_percent:g}%"]
    rule = f"at most {' or '.join(allowed)} above the baseline"
    before = group.reference.values(key) if group.reference else []
    # Leaving the baseline's nulls out can only tighten the limit.
    base = statistics.median([value for value in before if value is not None])
    if base is None:
        why = "the baseline has no single group with these settings"
        if group.reference:
            why = f"in the baseline, {group.reference.readings(key)[0].reason}"
        outcome = "skipped" if threshold.allow_null and group.reference else "failed"
        message = f"{_subject(key)} cannot be checked: {why}."
        yield Check(group.name, f"{_subject(key)} {rule}", outcome, message, key.figure.name, key.stage)
        return
    share = None if threshold.max_increase_percent is None else abs(base) * threshold.max_increase_percent / 100
    limit = round(base + max(each for each in (threshold.max_increase, share) if each is not None), 9)
    note = f" The baseline has {_exact(base, unit)}."
    verdict = statistics.difference(before, group.values(key), confidence).verdict
    note += {
        "within_noise": " The difference is within the noise.",
        "too_few_runs": " The runs are too few to tell the difference from noise.",
    }.get(verdict, "")
    yield _hold(group, key, threshold, rule, limit, at_most=True, note=note)


def _hold(
    group: Group, key: Key, threshold: Threshold, rule: str, limit: float, *, at_most: bool, note: str = ""
) -> Check:
    subject, unit, found = _subject(key), key.figure.unit, group.readings(key)
    value = statistics.median(group.values(key), null=math.inf if at_most else -math.inf)
    nulls = [reading.reason for reading in found if reading.value is None]
    among = f" in {len(nulls)} of {len(found)} runs" if len(found) > 1 else ""
    if value is None or (nulls and not threshold.allow_null):
        outcome, message = "skipped" if threshold.allow_null else "failed", f"{subject} is null{among}: {nulls[0]}."
    else:
        outcome = "passed" if (value <= limit if at_most else value >= limit) else "failed"
        message = (
            f"{subject} is {_exact(value, unit)}{f' (median of {len(found)})' if len(found) > 1 else ''}, and "
            f"{'may be at most' if at_most else 'must be at least'} {_exact(limit, unit)}.{note}"
        )
        message += f" It is null{among}, counted as the worst." if nulls else ""
        message += f" A run in which {NEVER_LEFT} counts as 0 s." if any(r.reason == NEVER_LEFT for r in found) else ""
    return Check(group.name, f"{subject} {rule}", outcome, message, key.figure.name, key.stage, value, limit)


def _subject(key: Key) -> str:
    return key.figure.name + ("" if key.stage is None else f" of stage {key.stage}")


def _exact(value: float, unit: str) -> str:
    """Not rounded as for the table, where a figure just past its limit would look equal to it."""
    return f"{value:.9g}" + ("" if unit in ("", "share") else f" {unit}")
