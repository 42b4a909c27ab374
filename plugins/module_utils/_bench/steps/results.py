"""The steps after the runs. Each does what it can after a failure, and the verdict then gives every message."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..._errors import HostError
from ..model.record import FILE_NAME
from ..plan.playbook import ModuleFailedError, Result
from . import verdict
from .checks import upload_options
from .cloud import noted_operations
from .context import Context

# A part of the summary or the comparison that is longer than this, as JSON, is left out of AWX's artifacts.
_ARTIFACT_CHARACTERS = 25_000


def report(context: Context) -> Result:
    """The cluster's times go with the first run."""
    results = context.settings.results
    options = {"full_samples": results.full_samples, "collapse_labels": results.collapse_labels}
    lifecycle = context.result_of("cleanup").get("cluster", {}).get("lifecycle", [])
    reports = []
    for run_dir in _recorded(context):
        reports.append(context.playbook.call("hpa_report", options | {"run_dir": run_dir, "lifecycle": lifecycle}))
        lifecycle = []
    return {
        "summary": reports[-1]["summary"] if reports else {},
        "summaries": [each["summary"] for each in reports],
        "samples": [sample for each in reports for sample in each["samples"]],
    }


def compare(context: Context) -> Result:
    """A missed threshold is a result here, under `missed`. The verdict fails for it."""
    series = context.settings.series
    wanted = len(context.plan.runs) > 1 or series.thresholds or series.baseline
    if not wanted or context.result_of("failure") or not any(each["valid"] for each in _summaries(context)):
        return {"comparison": {}}
    options = {"runs": [context.settings.results.run_dir], "baseline": series.baseline, "thresholds": series.thresholds}
    try:
        compared = context.playbook.call("hpa_compare", options | asdict(context.plan.judged_by))
    except ModuleFailedError as failure:
        if "comparison" not in failure.result:
            raise
        return {"comparison": failure.result["comparison"], "missed": str(failure)}
    return {"comparison": compared["comparison"]}


def upload(context: Context) -> Result:
    """One of the two places may get the results though the other fails."""
    if not (context.settings.results.uploads and _recorded(context)):
        return {}
    with suppress(HostError):  # The last step writes the verdict again, and reports that.
        verdict.store(verdict.judge(context), context)
    try:
        uploaded = context.playbook.call("hpa_upload", upload_options(context))
    except ModuleFailedError as failure:
        context.on_failure.update(url=failure.result.get("url"), table=failure.result.get("table"))
        raise
    return {"url": uploaded["url"], "table": uploaded["table"]}


def artifacts(context: Context) -> Result:
    """What AWX keeps. Later jobs of a workflow get it as extra variables, so the role's own names are avoided."""
    summaries, uploaded = _summaries(context), context.result_of("upload")
    summary, large_in_summary = _small_parts(summaries[-1] if summaries else {})
    comparison, large_in_comparison = _small_parts(context.result_of("comparison").get("comparison", {}))
    return {
        "artifacts": {
            "scalebench_run_id": context.settings.results.run_id,
            "scalebench_passed": not verdict.problems(context),
            **verdict.as_artifacts(verdict.judge(context)),
            "scalebench_runs": len(summaries),
            "scalebench_invalid_runs": [each["run_id"] for each in summaries if not each["valid"]],
            "scalebench_cluster_operations": noted_operations(context),
            "scalebench_summary": summary,
            "scalebench_comparison": comparison,
            "scalebench_answer": context.result_of("choice").get("answer", {}),
            "scalebench_left_out": {"summary": large_in_summary, "comparison": large_in_comparison},
            "scalebench_url": uploaded.get("url"),
            "scalebench_bigquery_table": uploaded.get("table"),
        }
    }


def _recorded(context: Context) -> list[str]:
    """The folders of the runs that came as far as a record."""
    return [run.run_dir for run in context.plan.runs if run.run_dir and Path(run.run_dir, FILE_NAME).exists()]


def _summaries(context: Context) -> list[dict[str, Any]]:
    return list(context.result_of("report").get("summaries", ()))


def _small_parts(content: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The parts that fit, and the names of the others."""
    large = [name for name, part in content.items() if len(json.dumps(part)) > _ARTIFACT_CHARACTERS]
    return {name: part for name, part in content.items() if name not in large}, large
