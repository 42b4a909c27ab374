"""Notes what a cloud did to the cluster during a run, such as an upgrade."""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from ..._errors import CancelledError, ScalebenchError
from ..model.record import FILE_NAME, Record
from ..output.files import OPERATIONS, write_files
from .context import Context

Operation = dict[str, Any]


def note_operations(context: Context) -> None:
    """Name the operations that overlapped the run at hand, and keep them beside its record. Never fails the run."""
    provider, run = context.settings.provider, context.run
    if not (run.run_dir and Path(run.run_dir, FILE_NAME).exists()):
        return
    try:
        listed = provider.operations(context.settings.cluster_spec, context.cluster, context.playbook)
        if not listed:
            return
        record = Record.read(Path(run.run_dir))
        start = (record.last("load_start") or record.header)["at"]  # Without a load, they may be why there was none.
        end = record.last("end").get("at") or context.task.clock.now()
        found = [each for each in listed if _overlaps(each, start, end)]
        if found:
            write_files(Path(run.run_dir), {OPERATIONS: lambda: [json.dumps(found, indent=2), "\n"]}, context.task)
            context.task.say(operations_notice(run.run_id, found))
    except CancelledError:
        raise
    except ScalebenchError as error:
        context.task.say(f"Could not tell whether an operation on the cluster overlapped the run. {error}")


def noted_operations(context: Context) -> dict[str, list[Operation]]:
    """By run id, for the runs that had any."""
    paths = {run.run_id or "": Path(run.run_dir, OPERATIONS) for run in context.plan.runs if run.run_dir}
    return {run_id: json.loads(path.read_text()) for run_id, path in paths.items() if path.exists()}


def operations_notice(run_id: str | None, operations: Sequence[Operation]) -> str:
    named = "; ".join(
        f"{each['type']} {each['name']}, from {each['start_time']} to {each['end_time'] or 'after the run'}"
        for each in operations
    )
    return f"The cluster was being changed during the run {run_id}, which may have affected its figures: {named}."


def _overlaps(operation: Operation, start: float, end: float) -> bool:
    began, ended = (operation[key] and datetime.fromisoformat(operation[key]) for key in ("start_time", "end_time"))
    return bool(began and began.timestamp() < end and (not ended or ended.timestamp() > start))
