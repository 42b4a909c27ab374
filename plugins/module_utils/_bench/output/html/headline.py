"""What a report says first: the verdict, and the figures that carry it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from ...analysis.cold_starts import ColdStartSummary
from ...analysis.leading import led_by_scalings
from ...analysis.reaction import StepSummary, arrival
from ...analysis.scaling_metric import MetricSummary
from ...analysis.summary import Summary
from ...analysis.worst import scale_ups, slowest
from ...model import figures, words
from ...model.figures import Figure
from ...model.objective import Objective
from ...model.reasons import Code, Explained
from .frame import Verdict


@dataclass(frozen=True)
class Tile:
    title: str
    value: str | None
    note: str


def verdict(summary: Summary) -> Verdict:
    if not summary["valid"]:
        lines = list(summary["invalid_reasons"])
        if summary["duration_s"]:
            lines.append("What follows was observed, but must not be taken as a result.")
        return Verdict("bad", "This run is invalid", lines)
    lines = [f"The objective is {Objective(**summary['objective']).describe()}."]
    duration = words.unbroken(summary["duration_s"], "s")
    outside = summary["outside_objective_s"]
    title = f"Within the objective for all {duration}"
    if outside:
        title = f"Outside the objective for {words.unbroken(outside, 's')} of {duration}"
    if kinds := {each["kind"] for each in summary["interferences"]}:
        named = [finding["text"] for finding in summary["findings"] if finding["kind"] in kinds]
        return Verdict("warn", f"{title}, but the run was disturbed", [*named, *lines])
    return Verdict("warn" if outside else "good", title, lines)


def tiles(summary: Summary) -> list[Tile]:
    if summary["cold_starts"]:
        reaction = _of_cold_starts(summary["cold_starts"])
    else:
        reaction = of_scalings(summary) if led_by_scalings(summary) else _of_steps(summary)
    metric = summary["scaling_metric"]
    has_limit = summary["objective"]["metric_limit"] is not None
    service = _of_metric(metric) if metric and has_limit else _latency(summary)
    return [*reaction, _failures(summary), service, _replicas(summary)]


def _of_cold_starts(cold_starts: list[ColdStartSummary]) -> list[Tile]:
    """Of the slowest, which is one whose pod never came or never answered, if there is such a one."""
    worst = max(cold_starts, key=lambda each: each["cold_ready_s" if _is_queued(each) else "cold_start_s"] or math.inf)
    is_queued = _is_queued(worst)
    figure = figures.find(figures.COLD_START, "cold_ready_s" if is_queued else "cold_start_s")
    note = f"from the first request until a pod {'was Ready' if is_queued else 'answered'}"
    if len(cold_starts) > 1:
        note += f", the slowest of {len(cold_starts)}"
    note += f"; activated after {words.unbroken(worst['activation_s'], 's')}"
    lost, to_zero = (figures.find(figures.COLD_START, key) for key in ("cold_requests_lost", "to_zero_s"))
    return [
        replace(_tile(figure, worst, note), title="Cold start"),
        _tile(lost, worst, "in that cold start"),
        _tile(to_zero, worst, "after the load stopped"),
    ]


def _is_queued(cold_start: ColdStartSummary) -> bool:
    return cold_start["reason_codes"].get("cold_start_s") == Code.NOT_APPLICABLE


def _of_metric(metric: MetricSummary) -> Tile:
    drain = metric["metric_drain_s"]
    note = metric["reasons"].get("metric_drain_s") or f"back within the limit {words.unbroken(drain, 's')} later"
    return replace(_tile(figures.find(figures.METRIC, "metric_peak"), metric, note), title=f"Peak of {metric['name']}")


def _of_steps(summary: Summary) -> list[Tile]:
    rises = [step for step in summary["steps"] if step["direction"] == "up"]
    return [
        _slowest(figures.find(figures.STEP, "decision_s"), rises),
        _slowest(arrival(rises), rises),
        _recovery(figures.find(figures.STEP, "recovered_s"), rises),
    ]


def of_scalings(summary: Summary) -> list[Tile]:
    return [_worst_breach(summary), _slowest_scaling(summary), _longest_lag(summary)]


def _worst_breach(summary: Summary) -> Tile:
    breach = summary["worst_breach"]
    note = f"from {_moment(breach['from_s'])} to {_moment(breach['to_s'])}" if breach else "the objective always held"
    return _tile(figures.find(figures.RUN, "worst_breach_s"), summary, note)


def _slowest_scaling(summary: Summary) -> Tile:
    note = ""
    if scaling := slowest(summary["scalings"]):
        since = "the decision" if scaling["total_s"] is None else "the load's call"
        replicas = f"{scaling['replicas_before']} to {scaling['replicas_after']} pods"
        note = f"{replicas} at {_moment(scaling['at_s'])}, from {since} until all were Ready"
    return _tile(figures.find(figures.RUN, "slowest_scaling_s"), summary, note)


def _longest_lag(summary: Summary) -> Tile:
    ups = scale_ups(summary["scalings"])
    note = f"from the load's call to the decision, in {words.count(len(ups), 'scale-up')}"
    if unknown := sum(each["lag_s"] is None for each in ups):
        note += f"; {unknown} without a figure"
    return _tile(figures.find(figures.RUN, "longest_lag_s"), summary, note)


def _moment(seconds: float) -> str:
    return words.unbroken(round(seconds), "s")


def _tile(figure: Figure, part: Explained, note: str) -> Tile:
    """The figure with its note or, if it is missing, with the reason."""
    if reason := figure.reason_in(part):
        return Tile(figure.title, None, reason.text)
    value = words.unbroken(figure.value_in(part), figure.unit.symbol, at_least=figure.is_lower_bound_in(part))
    return Tile(figure.title, value, note)


def _is_needed(figure: Figure, step: StepSummary) -> bool:
    reason = figure.reason_in(step)
    return reason is None or reason.code is not Code.NEVER_LEFT_OBJECTIVE


def _slowest(figure: Figure, rises: list[StepSummary]) -> Tile:
    if not rises:
        return Tile(figure.title, None, "the load never rose")
    known = [step for step in rises if figure.value_in(step) is not None]
    step = max(known, key=lambda step: figure.value_in(step) or 0, default=rises[0])
    note = f"after the rise to {step['load_after']}"
    if len(known) > 1:
        note += f", the slowest of {len(known)}"
    if len(known) < len(rises):
        note += f"; {words.count(len(rises) - len(known), 'rise')} without a figure"
    return _tile(figure, step, note)


def _recovery(figure: Figure, rises: list[StepSummary]) -> Tile:
    """The slowest recovery. A step that never recovered is slower than any that did."""
    breached = [step for step in rises if _is_needed(figure, step)]
    if rises and not breached:
        return Tile(figure.title, "no need", "no rise broke the objective")
    for step in breached:
        if reason := figure.reason_in(step):
            return Tile(figure.title, None, f"after the rise to {step['load_after']}, {reason.text}")
    return _slowest(figure, breached)


def _failures(summary: Summary) -> Tile:
    requests = summary["requests"]
    note = f"of {requests['ok'] + requests['failed']:,}"
    if requests["failed"]:
        note = f"{words.unbroken(summary['error_rate'], 'share')} {note}"
    return _tile(figures.find(figures.RUN, "requests_failed"), summary, note)


def _latency(summary: Summary) -> Tile:
    latency = summary["latency_ms"]
    others = (f"{name}\N{NO-BREAK SPACE}{words.unbroken(latency[name], 'ms')}" for name in ("p50", "p99"))
    return _tile(figures.find(figures.RUN, "latency_p95_ms"), summary, ", ".join(others))


def _replicas(summary: Summary) -> Tile:
    ends = {"start": summary["replicas"]["start"], "end": summary["replicas"]["end"]}
    note = ", ".join(f"{count} at the {when}" for when, count in ends.items() if count is not None)
    return _tile(figures.find(figures.RUN, "peak_replicas"), summary, note)
