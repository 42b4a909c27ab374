"""A run in a few lines, for a person."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_MAX_STEPS = 20
_MARKS = {
    "decision_s": "HPA decides",
    "first_ready_s": "pod Ready",
    "first_served_s": "pod answers",
    "last_ready_s": "all Ready",
    "recovered_s": "recovered",
    "scaled_down_s": "scaled down",
}


def _figure(value: float | None, form: str = "g") -> str:
    return "-" if value is None else format(value, form)


def table(summary: Mapping[str, Any]) -> list[str]:
    lines = [f"Run {summary['run_id']} is {'valid' if summary['valid'] else 'INVALID'}."]
    lines += summary["invalid_reasons"]
    if summary["coverage"] is None:
        return lines
    requests, latency = summary["requests"], summary["latency_ms"]
    causes = ", ".join(f"{count} {cause}" for cause, count in list(requests["failures"].items())[:3])
    lines += [
        "",
        f"Load      {summary['duration_s']:g} s, the cluster in sight for {summary['coverage']:.1%} of it",
        f"Requests  {requests['sent']} sent, {requests['ok']} served, {requests['failed']} failed"
        + (f" ({causes})" if causes else ""),
        "Latency   " + ", ".join(f"{name} {_figure(latency[name])} ms" for name in ("p50", "p95", "p99", "max")),
        *(
            f"{name.title():<10}"
            + "{} at the start, {} at the peak, {} at the end".format(*map(_figure, summary[name].values()))
            for name in ("replicas", "nodes")
        ),
        "Objective p{percentile:g} within {latency_ms:g} ms and errors within {error_rate:.2%}".format(
            **summary["objective"]
        )
        + f": missed for {summary['outside_objective_s']:g} s",
    ]
    if steps := summary["steps"][:_MAX_STEPS]:
        lines += ["", f"{'at':>7}  {'load':<24}" + "".join(f"{title:>13}" for title in _MARKS.values())]
    notes = []
    for step in steps:
        marks = "".join(f"{'-' if step[mark] is None else f'{step[mark]:.1f} s':>13}" for mark in _MARKS)
        lines.append(f"{step['at_s']:>5.0f} s  {step['load_before'] + ' to ' + step['load_after']:<24}{marks}")
        expected = ("decision_s", *(("first_served_s",) if step["direction"] == "up" else ("scaled_down_s",)))
        if reason := next((step["reasons"][mark] for mark in expected if step[mark] is None), None):
            notes.append(f"At {step['at_s']:.0f} s: {reason}.")
    if more := len(summary["steps"]) - len(steps):
        notes.append(f"{more} more steps are in summary.json.")
    found = [f"- {finding['text']}" for finding in summary["findings"]]
    return lines + notes + (["", *found] if found else [])
