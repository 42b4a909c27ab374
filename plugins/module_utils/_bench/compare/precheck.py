"""Checks thresholds and their baseline before any run, so that a mistake in them does not cost a whole series."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

from ..._errors import InputError
from ..._names import nearest
from ..._task import Task
from ..model.objective import Criteria
from .runs import Run, read_all
from .thresholds import Threshold, parse


def check_in_advance(
    thresholds: Any,
    baseline: str | None,
    *,
    stages: int | None = None,
    endpoints: Collection[str] | None = None,
    given: Criteria | None = None,
    prefix: str = "",
) -> list[dict[str, Any]]:
    """Refuse now what a comparison would refuse later, and return the thresholds with plain numbers as their limits.

    `stages` is how many the load has, and `endpoints` are the names of its requests, if those are known.
    `prefix` stands before the options' names in errors.
    """
    limits = parse(thresholds, f"{prefix}thresholds")
    for threshold in limits:
        if stages and threshold.stage and threshold.stage > stages:
            raise InputError(f"{prefix}thresholds limits stage {threshold.stage}, and the load has only {stages}.")
        if endpoints and threshold.endpoint and threshold.endpoint not in endpoints:
            raise InputError(
                f"{prefix}thresholds limits the endpoint {threshold.endpoint}, which is not in {prefix}requests. "
                + nearest(threshold.endpoint, endpoints)
            )
    runs = [run for run in read_baseline(baseline, limits, given, Task(), prefix) if not run.problems]
    for threshold in limits:
        if threshold.relative and (why := _why_unusable(runs, threshold)):
            raise InputError(
                f"{prefix}thresholds limits {threshold.figure} against {prefix}baseline, which lacks it: {why}."
            )
    return [{key: value for key, value in asdict(each).items() if value is not None} for each in limits]


def read_baseline(
    path: str | None, thresholds: list[Threshold], given: Criteria | None, task: Task, prefix: str = ""
) -> list[Run]:
    """The baseline's runs, of which at least one is valid. A path is needed only for a relative threshold."""
    if not path:
        for threshold in thresholds:
            if threshold.relative:
                raise InputError(
                    f"{prefix}thresholds limits the increase of {threshold.figure}, which needs {prefix}baseline."
                )
        return []
    runs = read_all([path], f"{prefix}baseline", given, task)
    if all(run.problems for run in runs):
        raise InputError(f"{prefix}baseline names {path}, which holds no valid run. {runs[0].problems[0]}")
    return runs


def _why_unusable(baseline: list[Run], threshold: Threshold) -> str | None:
    readings = [reading for run in baseline for key, reading in run.readings.items() if threshold.covers(key)]
    if not readings:
        return f"no {'endpoint' if threshold.endpoint else 'stage'} of it has that figure"
    if threshold.allow_null or any(reading.value is not None for reading in readings):
        return None
    return next(reading.reason.text for reading in readings if reading.reason)
