"""Compares stored runs, and holds them against thresholds. It writes nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ... import _values
from ..._errors import InputError
from ..._task import Task
from ..model.objective import Criteria
from .content import Content, content
from .groups import Group, arrange, grouped
from .precheck import read_baseline
from .runs import read_all
from .thresholds import parse


@dataclass(frozen=True)
class Comparison:
    content: Content
    groups: list[Group]


def compare(
    paths: Sequence[str],
    task: Task,
    *,
    baseline: str | None,
    thresholds: Any,
    confidence: str | float,
    ignore_settings: Sequence[str],
    given: Criteria | None,
) -> Comparison:
    """The arguments are the options of `hpa_compare`, as the user gave them."""
    level = _values.number(confidence, "confidence", unit=_values.SHARE)
    if not 0.5 <= level <= 0.9999:
        raise InputError(f"confidence must be from 0.5 to 0.9999, such as 0.95 or 95%, not {confidence}.")
    if not paths or not all(paths):
        raise InputError("runs must name the folder of at least one run or series, and hold no empty name.")
    limits = parse(thresholds, "thresholds")

    baseline_runs = read_baseline(baseline, limits, given, task)
    in_baseline = {run.key for run in baseline_runs}
    runs = [run for run in read_all(paths, "runs", given, task) if run.key not in in_baseline]
    if not runs:
        raise InputError("Every one of runs is part of the baseline, so there is nothing to compare with it.")

    valid_baseline_runs = [run for run in baseline_runs if not run.problems]
    groups = arrange(
        grouped(valid_baseline_runs, ignore_settings, baseline=True),
        grouped(runs, ignore_settings, baseline=False),
    )
    return Comparison(content(groups, baseline_runs + runs, limits, level), groups)
