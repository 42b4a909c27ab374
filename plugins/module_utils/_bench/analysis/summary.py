"""The content of summary.json."""

from __future__ import annotations

from typing import TypedDict

from ..model.lines import Source
from ..model.objective import Criteria
from ..model.record import FORMAT
from .cold_starts import ColdStartSummary, find_cold_starts
from .context import Context
from .disruptions import Disruption, DisruptionSummary
from .endpoints import EndpointSummary, summarise_endpoints
from .findings import Finding, findings
from .host import Starvation
from .interferences import InterferenceSummary
from .nodes import NewNodes, NodeScaling, NodeSummary
from .overall import Interval, Overall, RunFigures
from .pods import PodSummary, summarise_pod
from .reaction import Reaction, StepSummary
from .response import Response
from .scaling_metric import MetricSummary
from .scalings import ScalingSummary, find_scalings
from .steps import LoadShape
from .timeline import Timeline
from .validity import invalid_reasons
from .worst import Worst, WorstFigures


class GapSummary(Interval):
    source: Source
    reason: str
    resumed: bool  # No change was lost.


class ObjectiveSummary(TypedDict):
    latency_ms: float | None
    percentile: float
    error_rate: float
    window: int  # Seconds.
    first_chunk_ms: float | None
    metric_limit: float | None
    metric: str | None


class Summary(RunFigures, WorstFigures):
    format: int
    run_id: str
    valid: bool
    invalid_reasons: list[str]
    duration_s: float
    gaps: list[GapSummary]
    objective: ObjectiveSummary
    endpoints: dict[str, EndpointSummary]
    load_shape: LoadShape
    steps: list[StepSummary]
    cold_starts: list[ColdStartSummary]
    scaling_metric: MetricSummary | None
    scalings: list[ScalingSummary]
    interferences: list[InterferenceSummary]
    disruptions: list[DisruptionSummary]
    pods: list[PodSummary]  # Those created under load.
    new_nodes: list[NodeSummary]  # Those that registered under load.
    node_scaling: NodeScaling
    findings: list[Finding]


def summarise(timeline: Timeline, given: Criteria | None = None) -> Summary:
    """All figures and findings of a run. `given` are criteria to judge by in place of the run's own."""
    record = timeline.record
    criteria = (given or Criteria()).over(record.header["settings"])
    objective = criteria.objective
    context = Context(timeline, objective)

    run = Overall(context, criteria).summary()
    response = Response(context)
    reactions = [Reaction(context, response, step) for step in context.steps]
    steps = [reaction.summary() for reaction in reactions]
    scalings = find_scalings(context, response, [reaction.decision for reaction in reactions])
    scaling_summaries = [scaling.summary() for scaling in scalings]
    worst = Worst(context, scalings, scaling_summaries)
    worst_figures, why_not_worst = worst.summary(), worst.reasons.explained()
    disruptions = [Disruption(context, line).summary() for line in record.disruptions]
    new_nodes = NewNodes(context)
    why_not_nodes = new_nodes.reasons.explained()
    added_by = {life: reaction.step.stage for reaction in reactions for life in reaction.added}
    problems = invalid_reasons(timeline, run["requests"]) + Starvation(timeline, context.breaches).invalid_reasons()
    if metric := context.breaches.metric:
        problems += metric.invalid_reasons()
    return {
        "format": FORMAT,
        "run_id": record.header["run_id"],
        "valid": not problems,
        "invalid_reasons": problems,
        "duration_s": timeline.offset(timeline.end),
        "gaps": _gaps(timeline),
        "objective": {
            "latency_ms": objective.latency_ms,
            "percentile": objective.percentile,
            "error_rate": objective.error_rate,
            "window": objective.window,
            "first_chunk_ms": objective.first_chunk_ms,
            "metric_limit": objective.metric_limit,
            "metric": objective.metric,
        },
        **run,
        **worst_figures,
        "lower_bounds": run["lower_bounds"] + worst.lower_bounds,
        "reasons": run["reasons"] | why_not_worst["reasons"] | why_not_nodes["reasons"],
        "reason_codes": run["reason_codes"] | why_not_worst["reason_codes"] | why_not_nodes["reason_codes"],
        "endpoints": summarise_endpoints(record),
        "load_shape": context.load_shape,
        "steps": steps,
        "cold_starts": find_cold_starts(context),
        "scaling_metric": metric.summary() if metric else None,
        "scalings": scaling_summaries,
        "interferences": context.interferences.summary(),
        "disruptions": disruptions,
        "pods": [summarise_pod(timeline, life, added_by.get(life)) for life in context.new_lives],
        "new_nodes": new_nodes.each,
        "node_scaling": new_nodes.overall,
        "findings": findings(context, run, steps, scaling_summaries, disruptions),
    }


def _gaps(timeline: Timeline) -> list[GapSummary]:
    """The watch gaps, cut to the time of the load."""
    return [
        {
            "source": gap.source,
            "from_s": max(timeline.offset(gap.start), 0),
            "to_s": timeline.offset(min(gap.end, timeline.end)),
            "reason": gap.reason,
            "resumed": gap.resumed,
        }
        for gap in timeline.gaps
        if gap.start < timeline.end
    ]
