"""Which charts a run's report has."""

from __future__ import annotations

from collections.abc import Iterator

from ...analysis.autoscaler import Autoscaler
from ...analysis.leading import shown_steps
from ...analysis.requests import count_requests
from ...analysis.scaling_metric import ScalingMetric
from ...analysis.steps import describe_load
from ...analysis.summary import Summary
from ...analysis.timeline import Timeline
from ...analysis.tracks import Track, Tracks
from ...model import words
from ...model.objective import Objective
from . import charts
from .charts import BLUE, GREEN, GREY, INK, ORANGE, PINK, PURPLE, RED, TEAL, Chart, Series, Shape

# A stage that is shorter than this share of the run gets no label. The script leaves out those that have no room.
_LABEL_ROOM = 0.01
_MAX_LABELS = 100
_BAND_NOTE = "The lines show a request when it ended. The band counts it when it was due, and so can come earlier."
_READY_NOTE = (
    "Ready counts the pods that are Ready and not terminating. The samples' k8s/num_replicas_ready is the scale "
    "target's status, which follows a moment later."
)


def run_charts(timeline: Timeline, summary: Summary, tracks: Tracks) -> list[Chart]:
    return [
        _load(timeline, summary, tracks),
        _latency(summary, tracks),
        *_scaling_metric(timeline, summary, tracks),
        _replicas(summary, tracks),
        _utilization(Autoscaler(timeline), tracks),
        _nodes(tracks),
    ]


def shared_shapes(summary: Summary) -> list[Shape]:
    """The bands and upright lines that every chart has."""
    return [
        charts.bands(summary["outside_objective"], charts.OUTSIDE),
        charts.bands(summary["gaps"], charts.GAP),
        charts.upright_lines((step["at_s"] for step in shown_steps(summary)), GREY, "dot", 1),
        charts.upright_lines((each["at_s"] for each in summary["disruptions"]), PURPLE, "solid", 1.5),
        charts.upright_lines(_interference_moments(summary), PINK, "dash", 1.5),
    ]


def _interference_moments(summary: Summary) -> list[float]:
    """When each began, and when each rollout ended."""
    found = summary["interferences"]
    ends = [each["end_s"] for each in found if each["kind"] == "rollout" and each["end_s"] is not None]
    return [each["at_s"] for each in found] + ends


def _dotted(name: str, track: Track, *, stepped: bool = True) -> Series:
    """A line to hold the others against."""
    return Series(name, track, INK, dash="dot", width=1.5, stepped=stepped)


def _load(timeline: Timeline, summary: Summary, tracks: Tracks) -> Chart:
    series = [Series("Served", tracks.served(), BLUE, filled=True), _dotted("Offered", tracks.offered(), stepped=False)]
    if summary["requests"]["failed"]:
        series.append(Series("Failed", tracks.failed(), RED))
    labels = _stage_labels(timeline, summary)
    return Chart("Load", "requests a second", series, labels=labels, suffix="/s", note=_after_the_load(timeline))


def _after_the_load(timeline: Timeline) -> str:
    """What the lines lack of the run's totals."""
    late = count_requests(timeline.record.load[timeline.whole_seconds :])
    if not late["failed"] and not late["ok"]:
        return ""
    return (
        f"Not drawn, since they ended after the load's last whole second: {late['failed']:,} failed and "
        f"{late['ok']:,} served. The totals include them."
    )


def _stage_labels(timeline: Timeline, summary: Summary) -> dict[float, str]:
    actions = {each["stage"]: each["action"] for each in summary["disruptions"]}
    return {
        timeline.offset(stage["at"]): actions.get(stage["number"]) or describe_load(stage)
        for stage, end in timeline.stages()
        if end - stage["at"] >= _LABEL_ROOM * summary["duration_s"]
    }


def _latency(summary: Summary, tracks: Tracks) -> Chart:
    judged, limit = summary["objective"]["percentile"], summary["objective"]["latency_ms"]
    series = [
        Series(f"p{percent:g}", tracks.latency(percent), ORANGE if percent == judged else GREY, width=1.5)
        for percent in sorted({50, judged})
    ]
    objective = (f"Objective, {words.amount(limit, 'ms')}", limit) if limit else None
    note = _BAND_NOTE if summary["outside_objective"] else ""
    return Chart("Latency", "milliseconds, logarithmic", series, log=True, limit=objective, suffix=" ms", note=note)


def _scaling_metric(timeline: Timeline, summary: Summary, tracks: Tracks) -> Iterator[Chart]:
    if metric := ScalingMetric.of(timeline, Objective(**summary["objective"])):
        series = [Series("Reading", tracks.metric(metric.readings), TEAL, stepped=True, filled=True)]
        limit = None if metric.limit is None else (f"Objective, {words.number(metric.limit)}", metric.limit)
        yield Chart("Scaling metric", metric.name, series, height=140, limit=limit)


def _replicas(summary: Summary, tracks: Tracks) -> Chart:
    series = [
        Series("Ready", tracks.ready(), GREEN, stepped=True, filled=True),
        Series("Wanted", tracks.wanted(), BLUE, width=1.5, stepped=True),
    ]
    pending = tracks.pending()
    if pending.peak:
        series.append(Series("Pending", pending, ORANGE, width=1, stepped=True))
    if summary["demand"]:
        series.append(_dotted("Demand", tracks.demand(summary["demand"])))
    labels = {each["at_s"]: each["kind"].replace("_", " ") for each in summary["interferences"][:_MAX_LABELS]}
    return Chart("Replicas", "pods", series, height=190, counts=True, labels=labels, note=_READY_NOTE)


def _utilization(autoscaler: Autoscaler, tracks: Tracks) -> Chart:
    if target := autoscaler.cpu_target:
        series = [Series("HPA's reading", tracks.cpu(), TEAL, stepped=True)]
        limit = (f"Target, {target}%", target)
        return Chart("CPU utilization", "percent of the request", series, height=140, limit=limit, suffix="%")
    series = [Series("HPA's highest reading", tracks.of_target(), TEAL, stepped=True)]
    return Chart("Utilization", "percent of the target", series, height=140, limit=("Target", 100), suffix="%")


def _nodes(tracks: Tracks) -> Chart:
    ready = tracks.nodes(lambda node: node["ready"] == "True")
    schedulable = tracks.nodes(lambda node: node["ready"] == "True" and node.get("schedulable", True))
    every = tracks.nodes(lambda node: True)
    series = [Series("Ready", ready, GREEN, stepped=True, filled=True)]
    if schedulable != ready:
        series.append(Series("Schedulable", schedulable, ORANGE, width=1.5, stepped=True))
    if every != ready:
        series.append(_dotted("All", every))
    return Chart("Nodes", "", series, height=105, counts=True)
