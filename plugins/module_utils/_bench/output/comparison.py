"""Compares stored runs, holds them against thresholds, and writes the files. Doing so again changes nothing."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..._task import Task
from ..compare.content import content
from ..compare.runs import Run, arrange, grouped, read_all
from ..compare.thresholds import Threshold, parse
from ..model.objective import Criteria
from .files import write
from .html.comparison_page import comparison_page
from .junit import junit


@dataclass(frozen=True)
class Comparison:
    content: dict[str, Any]
    files: list[str]
    rewritten: list[str]


def check_in_advance(
    thresholds: Any,
    baseline: str | None,
    *,
    stages: int | None = None,
    given: Criteria | None = None,
    prefix: str = "",
) -> list[dict[str, Any]]:
    """Refuses before any run what `compare` would refuse after it, and returns the thresholds in their clean form.

    `stages` is how many the load has, if that is known. `prefix` stands before the options' names in errors.
    """
    limits = parse(thresholds, f"{prefix}thresholds")
    for each in limits:
        if stages and each.stage and each.stage > stages:
            raise InputError(f"{prefix}thresholds limits stage {each.stage}, and the load has only {stages}.")
    runs = [run for run in _baseline(limits, baseline, given, Task(), prefix) if not run.problems]
    for each in limits:
        found = [reading for run in runs for key, reading in run.readings.items() if each.covers(key)]
        if each.relative and not (found and (each.allow_null or any(r.value is not None for r in found))):
            why = found[0].reason if found else "no stage of it has that figure"
            raise InputError(
                f"{prefix}thresholds limits {each.figure} against {prefix}baseline, which lacks it: {why}."
            )
    return [{key: value for key, value in asdict(each).items() if value is not None} for each in limits]


def _baseline(
    limits: list[Threshold], path: str | None, given: Criteria | None, task: Task, prefix: str = ""
) -> list[Run]:
    if not path:
        if relative := [each.figure for each in limits if each.relative]:
            raise InputError(f"{prefix}thresholds limits the increase of {relative[0]}, which needs {prefix}baseline.")
        return []
    runs = read_all([path], f"{prefix}baseline", given, task)
    if all(run.problems for run in runs):
        raise InputError(f"{prefix}baseline names {path}, which holds no valid run. {runs[0].problems[0]}")
    return runs


def compare(
    paths: Sequence[str],
    dest: Path,
    task: Task,
    *,
    baseline: str | None = None,
    thresholds: Any = None,
    confidence: float = 0.95,
    ignore_settings: Sequence[str] = (),
    given: Criteria | None = None,
) -> Comparison:
    if not 0.5 <= confidence <= 0.9999:
        raise InputError(f"confidence must be from 0.5 to 0.9999, such as 0.95, not {confidence:g}.")
    if not paths or not all(paths):
        raise InputError("runs must name the folder of at least one run or series, and hold no empty name.")
    limits = parse(thresholds, "thresholds")
    before = _baseline(limits, baseline, given, task)
    taken = {(run.id, run.began) for run in before}
    runs = [run for run in read_all(paths, "runs", given, task) if (run.id, run.began) not in taken]
    if not runs:
        raise InputError("Every one of runs is part of the baseline, so there is nothing to compare with it.")
    groups = arrange(
        grouped((run for run in before if not run.problems), ignore_settings, baseline=True),
        grouped(runs, ignore_settings, baseline=False),
    )
    made = content(groups, before + runs, limits, confidence)
    contents = {
        "comparison.json": json.dumps(made, indent=2) + "\n",
        "junit.xml": junit(made),
        "comparison.html": comparison_page(made, groups),
    }
    rewritten = [name for name, text in contents.items() if write(dest / name, [text], check_mode=task.check_mode)]
    return Comparison(made, [str(dest / name) for name in contents], rewritten)


def default_dest(paths: Sequence[str]) -> Path:
    if len(paths) != 1:
        return Path("comparison").absolute()
    only = Path(paths[0]).absolute()
    return only.parent if only.is_file() else only
