"""A run in a few lines, for the console."""

from __future__ import annotations

from collections.abc import Iterator

from ..analysis.findings import with_advice
from ..analysis.leading import led_by_scalings, shown_steps
from ..analysis.overall import Extremes
from ..analysis.reaction import StepSummary
from ..analysis.requests import Requests
from ..analysis.summary import Summary
from ..model import figures, words
from ..model.objective import Objective
from ..model.reasons import Code
from .cold_start_table import cold_start_table, metric_text
from .columns import aligned
from .endpoint_table import endpoint_table
from .html import headline
from .scaling_table import scaling_table

_MAX_CAUSES = 3
# The findings tell of a recovery, and the table has the first Ready pod where no answer names its pod.
_NEED_NO_NOTE = (Code.NEVER_LEFT_OBJECTIVE, Code.NOT_RECOVERED, Code.POD_UNIDENTIFIED)


def table(summary: Summary) -> list[str]:
    validity = "valid" if summary["valid"] else "INVALID"
    if summary["valid"] and summary["interferences"]:
        validity += ", but was disturbed"
    lines = [f"Run {summary['run_id']} is {validity}.", *summary["invalid_reasons"]]
    if summary["coverage"] is None:  # No load was sent.
        return lines
    findings = [f"- {with_advice(finding)}" for finding in summary["findings"]]
    endpoints, steps = endpoint_table(summary["endpoints"]), _steps(shown_steps(summary))
    cold_starts = cold_start_table(summary["cold_starts"])
    for block in (
        _whole_run(summary),
        cold_starts,
        endpoints,
        _worst(summary),
        steps,
        scaling_table(summary),
        findings,
    ):
        if block:
            lines += ["", *block]
    return lines


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:g}"


def _whole_run(summary: Summary) -> list[str]:
    objective = Objective(**summary["objective"])
    latencies = []
    for name, value in summary["latency_ms"].items():
        bound = "at least " if f"latency_{name}_ms" in summary["lower_bounds"] else ""
        latencies.append(f"{name} {bound}{_number(value)} ms")
    rows = [
        ("Load", f"{summary['duration_s']:g} s, with the watches connected for {summary['coverage']:.1%} of it"),
        ("Requests", _requests(summary["requests"])),
        ("Latency", ", ".join(latencies)),
        ("Replicas", _extremes(summary["replicas"])),
        ("Nodes", _extremes(summary["nodes"])),
        *_node_scaling(summary),
        ("Cost", _cost(summary)),
        ("Objective", f"{objective.describe()}: missed for {_number(summary['outside_objective_s'])} s"),
    ]
    if metric := summary["scaling_metric"]:
        rows.append(("Metric", metric_text(metric)))
    return aligned(rows, gap=1)


def _node_scaling(summary: Summary) -> list[tuple[str, str]]:
    """No row for a run that neither added a node nor pulled an image."""
    values = ((figure, figure.value_in(summary)) for figure in figures.about(figures.Topic.NODES))
    known = [f"{figure.title.partition(',')[0].lower()} {value:.1f} s" for figure, value in values if value is not None]
    return [("New nodes" if summary["new_nodes"] else "Images", ", ".join(known))] if known else []


def _cost(summary: Summary) -> str:
    cost, bounds = summary["cost"], summary["lower_bounds"]
    parts = [f"Pod-seconds: {words.amount(summary['pod_seconds'])}"]
    if cost["core_hours"] is not None:
        parts.append(f"core-hours: {words.amount(cost['core_hours'], at_least='core_hours' in bounds)}")
    if cost["prices"] and cost["money_per_month"] is not None:
        currency = cost["prices"].get("currency", "")
        parts.append(f"a month: {words.money(cost['money_per_month'], currency, at_least='money_per_month' in bounds)}")
    return ", ".join(parts)


def _requests(requests: Requests) -> str:
    text = f"{requests['sent']} sent, {requests['ok']} served, {requests['failed']} failed"
    causes = [f"{count} {cause}" for cause, count in requests["failures"].items()]
    return f"{text} ({', '.join(causes[:_MAX_CAUSES])})" if causes else text


def _extremes(counts: Extremes) -> str:
    start, peak, end = _number(counts["start"]), _number(counts["peak"]), _number(counts["end"])
    return f"{start} at the start, {peak} at the peak, {end} at the end"


def _worst(summary: Summary) -> list[str]:
    if not led_by_scalings(summary):
        return []
    rows = [(tile.title, f"{tile.value or words.NOTHING} ({tile.note})") for tile in headline.of_scalings(summary)]
    return [line.replace("\N{NO-BREAK SPACE}", " ") for line in aligned(rows, gap=1)]


def _steps(steps: list[StepSummary]) -> list[str]:
    if not steps:
        return []
    milestones = [figure for figure in figures.of(figures.STEP) if figure.milestone]
    rows = [["At", "Load", *(figure.title for figure in milestones)]]
    for step in steps:
        values = (figure.value_in(step) for figure in milestones)
        times = ("-" if value is None else f"{value:.1f} s" for value in values)
        rows.append([f"{step['at_s']:.0f} s", f"{step['load_before']} to {step['load_after']}", *times])
    lines = aligned(rows, right={0, *range(2, len(rows[0]))}, gap=2)
    return lines + [note for step in steps for note in _why_missing(step)]


def _why_missing(step: StepSummary) -> Iterator[str]:
    """A note on the step's first main figure that is missing."""
    for figure in figures.of(figures.STEP, direction=step["direction"]):
        reason = figure.reason_in(step)
        if figure.main and reason and reason.code not in _NEED_NO_NOTE:
            yield f"At {step['at_s']:.0f} s: {reason.text}."
            return
