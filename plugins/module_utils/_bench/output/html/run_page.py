"""report.html."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from ...analysis.findings import Finding
from ...analysis.leading import shown_steps
from ...analysis.pods import time_in
from ...analysis.summary import Summary
from ...analysis.timeline import Timeline
from ...analysis.tracks import Tracks
from ...model import figures
from ...model.figures import Topic
from ..endpoint_table import endpoint_rows
from . import headline, links, nodes_section, pod_phases, run_setup, scalings_section
from .charts import GAP, GREY, OUTSIDE, PINK, PURPLE, plot
from .frame import render
from .run_charts import run_charts, shared_shapes
from .run_template import TEMPLATE
from .waterfall import waterfall

# These keep the page of any run quick to open. summary.json has everything.
_MAX_POINTS = 10_000
_MAX_PODS = 1000
_MAX_ROWS = 50


def run_page(timeline: Timeline, summary: Summary, metadata: Mapping[str, Any], comparison: str | None = None) -> str:
    """`comparison` is the link to the comparison that the run is part of."""
    record = timeline.record
    tracks = Tracks(timeline, _MAX_POINTS)
    charts = run_charts(timeline, summary, tracks) if timeline.has_load else []
    shapes = shared_shapes(summary)
    pods = summary["pods"][:_MAX_PODS]
    return render(
        scalings_section.MACRO + nodes_section.MACRO + TEMPLATE,
        [plot(chart, summary["duration_s"], shapes) for chart in charts],
        summary=summary,
        nav=links.nav(comparison),
        has_load=timeline.has_load,
        subject=record.subject,
        owner=record.header["owner"],
        began=datetime.fromtimestamp(timeline.start, UTC).strftime("%Y-%m-%d %H:%M UTC"),
        verdict=headline.verdict(summary),
        tiles=headline.tiles(summary) if timeline.has_load else [],
        findings=_findings(summary),
        charts=charts,
        step_s=tracks.step_s,
        colours={"outside": OUTSIDE, "gap": GAP, "step": GREY, "disruption": PURPLE, "interference": PINK},
        cold_start_figures=figures.of(figures.COLD_START),
        waterfalls=[waterfall(step) for step in shown_steps(summary)],
        scalings=scalings_section.section(summary["scalings"]),
        disruption_figures=figures.of(figures.DISRUPTION),
        nodes=nodes_section.section(summary),
        pods=pods,
        pod_phases=[pod_phases.spread(figure, summary["pods"]) for figure in figures.of(figures.POD)],
        longest_pod=max(map(pod_phases.total_seconds, pods), default=0) or 1,
        time_in=time_in,
        service_figures=figures.about(Topic.SERVICE, Topic.MEASUREMENT),
        endpoint_rows=endpoint_rows(summary["endpoints"], _MAX_ROWS),
        cost_figures=figures.about(Topic.COST),
        size_figures=figures.about(Topic.SIZE),
        elasticity_figures=figures.about(Topic.ELASTICITY),
        max_rows=_MAX_ROWS,
        workload=run_setup.workload(timeline),
        cluster=run_setup.cluster(metadata),
        settings=run_setup.settings(timeline),
    )


def _findings(summary: Summary) -> list[Finding]:
    """The findings, without those that a valid run's verdict already gives in full."""
    if not summary["valid"]:
        return summary["findings"]
    in_verdict = {"outside_objective", *(each["kind"] for each in summary["interferences"])}
    return [finding for finding in summary["findings"] if finding["kind"] not in in_verdict or "advice" in finding]
