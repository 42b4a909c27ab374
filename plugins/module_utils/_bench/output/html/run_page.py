"""report.html."""

from __future__ import annotations

import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ...analysis.findings import Finding
from ...analysis.pods import PodSummary
from ...analysis.summary import Summary
from ...analysis.timeline import Timeline
from ...analysis.tracks import Tracks
from ...model import figures
from ...model.figures import Figure, Topic
from . import headline, run_setup
from .charts import GAP, GREY, PURPLE, plot
from .frame import render
from .run_charts import run_charts, shared_shapes
from .run_template import TEMPLATE
from .waterfall import waterfall

# These keep the page of any run quick to open. summary.json has everything.
_MAX_POINTS = 10_000
_MAX_STEPS = 200
_MAX_PODS = 1000
_MAX_ROWS = 50


@dataclass(frozen=True)
class Spread:
    """One figure over all new pods."""

    figure: Figure
    known: int
    median: float | None
    longest: float | None


def run_page(timeline: Timeline, summary: Summary, metadata: Mapping[str, Any]) -> str:
    record = timeline.record
    tracks = Tracks(timeline, _MAX_POINTS)
    charts = run_charts(timeline, summary, tracks) if timeline.has_load else []
    shapes = shared_shapes(summary)
    pods = summary["pods"][:_MAX_PODS]
    return render(
        TEMPLATE,
        [plot(chart, summary["duration_s"], shapes) for chart in charts],
        summary=summary,
        has_load=timeline.has_load,
        subject=record.subject,
        owner=record.header["owner"],
        began=datetime.fromtimestamp(timeline.start, UTC).strftime("%Y-%m-%d %H:%M UTC"),
        verdict=headline.verdict(summary),
        tiles=headline.tiles(summary) if timeline.has_load else [],
        findings=_findings(summary),
        charts=charts,
        step_s=tracks.step_s,
        colours={"gap": GAP, "step": GREY, "disruption": PURPLE},
        waterfalls=[waterfall(step) for step in summary["steps"][:_MAX_STEPS]],
        disruption_figures=figures.of(figures.DISRUPTION),
        pods=pods,
        pod_phases=[_spread(figure, summary["pods"]) for figure in figures.of(figures.POD)],
        longest_pod=max(map(_total_seconds, pods), default=0) or 1,
        service_figures=figures.about(Topic.SERVICE, Topic.MEASUREMENT),
        cost_figures=figures.about(Topic.SIZE, Topic.COST),
        elasticity_figures=figures.about(Topic.ELASTICITY),
        max_rows=_MAX_ROWS,
        workload=run_setup.workload(timeline),
        cluster=run_setup.cluster(metadata),
        settings=run_setup.settings(timeline),
    )


def _findings(summary: Summary) -> list[Finding]:
    """The findings, without the one that a valid run's verdict already gives."""
    if not summary["valid"]:
        return summary["findings"]
    return [finding for finding in summary["findings"] if finding["kind"] != "outside_objective"]


def _spread(figure: Figure, pods: list[PodSummary]) -> Spread:
    known = [value for value in map(figure.value_in, pods) if value is not None]
    return Spread(figure, len(known), statistics.median(known) if known else None, max(known, default=None))


def _total_seconds(pod: PodSummary) -> float:
    return sum(figure.value_in(pod) or 0 for figure in figures.of(figures.POD))
