"""Which charts a run's report has."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ...._kube.resources import dig
from ...analysis.steps import words as load_words
from ...analysis.timeline import Timeline
from ...analysis.tracks import Tracks
from ...model import words
from .charts import BLUE, GAP, GREEN, GREY, INK, ORANGE, OUTSIDE, PURPLE, RED, TEAL, Chart, Series, band, rules

# Labels of stages that begin closer than this share of the run would overlap.
_LABEL_ROOM = 0.06


def marks(summary: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [
        band(summary["outside_objective"], OUTSIDE),
        band(summary["gaps"], GAP),
        rules((step["at_s"] for step in summary["steps"]), GREY, "dot", 1),
        rules((each["at_s"] for each in summary["disruptions"]), PURPLE, "solid", 1.5),
    ]


def charts(timeline: Timeline, summary: Mapping[str, Any], tracks: Tracks) -> Iterator[Chart]:
    load = [
        Series("Served", tracks.served(), BLUE, filled=True),
        Series("Offered", tracks.offered(), INK, "dot", 1.5),
        *([Series("Failed", tracks.failed(), RED)] if summary["requests"]["failed"] else []),
    ]
    yield Chart("Load", "requests a second", load, labels=_labels(timeline, summary))

    objective = summary["objective"]
    judged = objective["percentile"]
    latency = [
        Series(f"p{percent:g}", tracks.latency(percent), ORANGE if percent == judged else GREY, width=1.5)
        for percent in sorted({50, judged})
    ]
    limit = (f"Objective, {words.amount(objective['latency_ms'], 'ms')}", objective["latency_ms"])
    yield Chart("Latency", "milliseconds, logarithmic", latency, log=True, limit=limit)

    pending = tracks.pending()
    replicas = [
        Series("Ready", tracks.ready(), GREEN, stepped=True, filled=True),
        Series("Wanted", tracks.wanted(), BLUE, width=1.5, stepped=True),
        *([Series("Pending", pending, ORANGE, width=1, stepped=True)] if pending.peak else []),
        *([Series("Demand", tracks.demand(summary["demand"]), INK, "dot", 1.5, True)] if summary["demand"] else []),
    ]
    yield Chart("Replicas", "pods", replicas, height=190, counts=True)
    yield _utilization(timeline, tracks)

    ready, usable = (
        tracks.nodes(lambda node: node["ready"] == "True"),
        tracks.nodes(lambda node: node["ready"] == "True" and node.get("schedulable", True)),
    )
    every = tracks.nodes(lambda node: True)
    nodes = [
        Series("Ready", ready, GREEN, stepped=True, filled=True),
        *([Series("Schedulable", usable, ORANGE, width=1.5, stepped=True)] if usable != ready else []),
        *([Series("All", every, INK, "dot", 1.5, True)] if every != ready else []),
    ]
    yield Chart("Nodes", "", nodes, height=105, counts=True)


def _utilization(timeline: Timeline, tracks: Tracks) -> Chart:
    metrics = dig(timeline.record.last("subject"), "hpa", "metrics", default=[])
    only_cpu = len(metrics) == 1 and dig(metrics[0], "resource", "name") == "cpu"
    if only_cpu and (target := dig(metrics[0], "resource", "target", "averageUtilization")):
        cpu = [Series("HPA's reading", tracks.cpu(), TEAL, stepped=True)]
        return Chart("CPU utilization", "percent of the request", cpu, 140, limit=(f"Target, {target}%", target))
    highest = [Series("HPA's highest reading", tracks.of_target(), TEAL, stepped=True)]
    return Chart("Utilization", "percent of the target", highest, 140, limit=("Target", 100))


def _labels(timeline: Timeline, summary: Mapping[str, Any]) -> dict[float, str]:
    actions = {each["stage"]: "drain" if each["action"] == "drain" else "evict" for each in summary["disruptions"]}
    stages, labels = timeline.record["stage"], {}
    ends = [stage["at"] for stage in stages[1:]] + [timeline.end]
    for stage, end in zip(stages, ends, strict=False):
        if end - stage["at"] >= _LABEL_ROOM * summary["duration_s"]:
            labels[timeline.offset(stage["at"])] = actions.get(stage["number"]) or load_words(stage)
    return labels
