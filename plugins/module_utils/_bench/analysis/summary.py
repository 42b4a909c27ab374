"""The content of summary.json."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ..model.latency import merged, percentile
from ..model.objective import Criteria
from ..model.record import FORMAT
from . import autoscaler, disruptions, pods
from .findings import findings
from .objective import Breaches
from .overall import overall
from .reaction import Reaction
from .steps import steps
from .timeline import Timeline
from .validity import failures, problems, total

PERCENTILES = {"p50": 50, "p90": 90, "p95": 95, "p99": 99, "max": 100}


def summarise(timeline: Timeline, given: Criteria | None = None) -> dict[str, Any]:
    """`given` are criteria to judge by in place of the run's own."""
    record = timeline.record
    criteria = (given or Criteria()).over(record.header["settings"])
    objective = criteria.objective
    breaches, lives, readings = Breaches(timeline, objective), pods.lives(timeline), list(autoscaler.readings(timeline))
    reactions = {step.after["number"]: Reaction(timeline, step, lives, readings) for step in steps(timeline)}
    stages = {id(life): number for number, reaction in reactions.items() for life in reaction.added()}
    summary = _basics(timeline) | {
        "objective": asdict(objective),
        **overall(timeline, lives, breaches, criteria.pod_capacity),
        "steps": [reaction.describe(breaches) for reaction in reactions.values()],
        "disruptions": [disruptions.describe(timeline, line, lives, breaches) for line in record["disruption"]],
        "pods": [
            pods.describe(timeline, life, stages.get(id(life)))
            for life in lives
            if timeline.start <= life.marks["created"] < timeline.end
        ],
    }
    return summary | {"findings": findings(timeline, lives, summary)}


def _basics(timeline: Timeline) -> dict[str, Any]:
    record, coverage = timeline.record, timeline.coverage
    reasons, causes = problems(timeline), failures(record)
    latency = merged(line["latency"] for line in record["load"])
    return {
        "format": FORMAT,
        "run_id": record.header["run_id"],
        "valid": not reasons,
        "invalid_reasons": reasons,
        "duration_s": round(timeline.end - timeline.start, 3),
        "coverage": None if coverage is None else round(coverage, 4),
        "gaps": [
            {
                "source": gap.source,
                "from_s": round(max(gap.start - timeline.start, 0), 3),
                "to_s": round(min(gap.end, timeline.end) - timeline.start, 3),
                "reason": gap.reason,
            }
            for gap in timeline.gaps
            if gap.start < timeline.end
        ],
        "requests": {
            **{name: total(record, name) for name in ("sent", "late", "unsent", "ok")},
            "failed": sum(causes.values()),
            "failures": causes,
        },
        "latency_ms": {name: percentile(latency, percent) for name, percent in PERCENTILES.items()},
        "replicas": _extremes(timeline, [(line["at"], line["desired"]) for line in record["target"]], "target"),
        "nodes": _extremes(
            timeline, [(at, sum(n["ready"] == "True" for n in nodes)) for at, nodes in timeline.states("node")], "node"
        ),
    }


def _extremes(timeline: Timeline, series: list[tuple[float, int]], source: str) -> dict[str, int | None]:
    before = [value for at, value in series if at <= timeline.start][-1:]
    values = before + [value for at, value in series if timeline.start < at <= timeline.end]
    if not values or timeline.end <= timeline.start:
        return dict.fromkeys(("start", "peak", "end"))
    end = None if timeline.blind(source, timeline.end, timeline.end) else values[-1]
    return {"start": before[0] if before else None, "peak": max(values), "end": end}
