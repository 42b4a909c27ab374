"""Which runs of an interrupted series are done, and so are not measured again."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..._errors import HostError, InputError
from ..analysis.summary import summarise
from ..analysis.timeline import Timeline
from ..compare.gate import why_not_judged
from ..model.record import FILE_NAME, Record
from ..model.setting import identity
from .plan import Plan, Run

# What is left of a run that is measured again. No report or comparison reads it.
_SET_ASIDE = "record.before-resume.ndjson"


def pending(plan: Plan) -> list[int]:
    """The indexes of the runs that have no valid record yet."""
    if not plan.settings.results.resume:
        return list(range(len(plan.runs)))
    _refuse_other_runs(plan)
    return [index for index, run in enumerate(plan.runs) if not _is_done(plan, run)]


def set_aside(run: Run) -> None:
    """Make way for the run's new record."""
    record = Path(run.run_dir or "", FILE_NAME)
    try:
        if record.exists():
            record.replace(record.with_name(_SET_ASIDE))
    except OSError as error:
        raise HostError(f"Cannot rename {record}: {error.strerror}.") from error


def _refuse_other_runs(plan: Plan) -> None:
    """The comparison would take them in."""
    top = Path(plan.settings.results.run_dir or "")
    planned = {Path(run.run_dir or "") for run in plan.runs}
    for record in sorted([*top.glob(FILE_NAME), *top.glob(f"*/{FILE_NAME}")]):
        if record.parent not in planned:
            raise _cannot_resume(record.parent, "is no run of this sweep and these repeats")


def _is_done(plan: Plan, run: Run) -> bool:
    directory = Path(run.run_dir or "")
    try:
        record = Record.read(directory)
    except InputError:  # It has none, or was killed within its first line.
        return False
    summary = summarise(Timeline(record))
    if not summary["valid"] or (plan.settings.series.thresholds and why_not_judged(summary)):
        return False
    if changed := _changed_settings(plan, run, record):
        raise _cannot_resume(directory, f"was measured with another {', '.join(changed)}")
    return True


def _changed_settings(plan: Plan, run: Run, record: Record) -> list[str]:
    """Of those that affect the result. What the manifests render is known only on the cluster."""
    variant, header = plan.variants[run.variant], record.header
    wanted: dict[str, Any] = {"sweep": variant.public_swept}
    for group in variant.settings:
        wanted = identity(group) | wanted
    stored = header.get("identity", {"settings": {}})["settings"] | {"sweep": header["settings"].get("variant")}
    compared = {name: value for name, value in wanted.items() if name not in variant.swept}
    return [name for name, value in json.loads(json.dumps(compared)).items() if stored.get(name) != value]


def _cannot_resume(directory: Path, why: str) -> InputError:
    return InputError(f"{directory} {why}. Resume with the same settings, or choose another hpa_bench_run_id.")
