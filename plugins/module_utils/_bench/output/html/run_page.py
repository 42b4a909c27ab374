"""report.html."""

from __future__ import annotations

import statistics
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from ...._kube.resources import dig
from ...analysis.pods import PHASES as POD_PHASES
from ...analysis.timeline import Timeline
from ...analysis.tracks import Tracks
from ...model import words
from ...model.figures import PHASES, RUN
from . import headline, run_charts
from .charts import GAP, GREY, PURPLE, figure
from .frame import render
from .run_template import TEMPLATE
from .waterfall import waterfall

# These keep the page of any run quick to open. summary.json has everything.
_MAX_POINTS, _MAX_STEPS, _MAX_PODS, _MAX_ROWS = 10_000, 200, 1000, 50
# They say where files lie on the machine of whoever ran it, or are shown elsewhere.
_NOT_SHOWN = ("metadata", "judged_by", "behavior", "results_dir", "run_dir", "local_cache_dir", "run_id", "owner")


def run_page(timeline: Timeline, summary: Mapping[str, Any], metadata: Mapping[str, Any]) -> str:
    record, loaded = timeline.record, timeline.end > timeline.start
    tracks = Tracks(timeline, _MAX_POINTS)
    charts = list(run_charts.charts(timeline, summary, tracks)) if loaded else []
    marks, pods = run_charts.marks(summary), summary["pods"][:_MAX_PODS]
    settings = {name: value for name, value in sorted(record.header["settings"].items()) if name not in _NOT_SHOWN}
    return render(
        TEMPLATE,
        [figure(chart, summary["duration_s"], marks) for chart in charts],
        summary=summary,
        loaded=loaded,
        subject=record.last("subject"),
        owner=record.header["owner"],
        began=datetime.fromtimestamp(timeline.start, UTC).strftime("%Y-%m-%d %H:%M UTC"),
        verdict=headline.verdict(summary),
        tiles=list(headline.tiles(summary)) if loaded else [],
        findings=[each for each in summary["findings"] if each["kind"] != "outside_objective" or not summary["valid"]],
        charts=charts,
        step_s=tracks.step_s,
        colours={"gap": GAP, "step": GREY, "disruption": PURPLE},
        waterfalls=[waterfall(step) for step in summary["steps"][:_MAX_STEPS]],
        pods=pods,
        pod_phases={name: _spread(PHASES[name], [pod[name] for pod in summary["pods"]]) for name in POD_PHASES},
        longest_pod=max((sum(pod[name] or 0 for name in POD_PHASES) for pod in pods), default=0) or 1,
        elasticity=[each for each in RUN if each.path.startswith("elasticity.")],
        max_rows=_MAX_ROWS,
        workload=_stated(_workload(record.last("subject"))),
        cluster=_stated(_cluster(metadata)),
        settings=_stated(settings | {"stages": "\n".join(map(_stage, settings.get("stages") or ()))}),
    )


def _spread(title: str, values: list[float | None]) -> dict[str, Any]:
    known = [value for value in values if value is not None]
    middle = statistics.median(known) if known else None
    return {"title": title, "known": len(known), "median": middle, "longest": max(known, default=None)}


def _stated(facts: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in facts.items() if value not in (None, "", [], {})}


def _stage(stage: Mapping[str, Any]) -> str:
    load = f"{stage['rate']:g}/s" if "rate" in stage else words.count(stage["users"], "user")
    more = (name for name in stage if name not in ("duration", "rate", "users", "spawn_rate"))
    extras = "".join(f", {name}" + ("" if stage[name] is True else f" {words.setting(stage[name])}") for name in more)
    return f"{load} for {stage['duration']:g} s{extras}"


def _cluster(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """The samples' metadata, without what only their format asks for."""
    facts = {name.removeprefix("container_cluster_"): value for name, value in metadata.items()}
    if isinstance(pools := facts.get("nodepools"), Mapping):
        facts["nodepools"] = "\n".join(
            f"{name}: {dig(pool, 'size')} {dig(pool, 'machine_type', default='')}" for name, pool in pools.items()
        )
    return {name: value for name, value in facts.items() if name not in ("valid", "cluster_type", "num_nodepools")}


def _workload(subject: Mapping[str, Any]) -> dict[str, Any]:
    hpa = subject.get("hpa") or {}
    facts = {
        "namespace": subject.get("namespace"),
        "replicas": f"{hpa.get('minReplicas', 1)} to {hpa['maxReplicas']}" if "maxReplicas" in hpa else None,
        "scales by": "; ".join(map(_metric, hpa.get("metrics", ()))),
        "scale up": _rules(dig(hpa, "behavior", "scaleUp")),
        "scale down": _rules(dig(hpa, "behavior", "scaleDown")),
    }
    for each in subject.get("containers", ()):
        facts[f"container {each['name']}"] = each.get("image")
        for kind, amounts in (each.get("resources") or {}).items():
            pairs = isinstance(amounts, Mapping) and ", ".join(f"{name} {value}" for name, value in amounts.items())
            facts[f"{kind} of {each['name']}"] = pairs or amounts
    return facts


def _metric(metric: Mapping[str, Any]) -> str:
    source = metric[metric["type"][0].lower() + metric["type"][1:]]
    target = source["target"]
    amount = target.get("averageValue") or target.get("value") or f"{target.get('averageUtilization')}%"
    return f"{source.get('name') or dig(source, 'metric', 'name')} at {amount}"


def _rules(rules: Mapping[str, Any] | None) -> str | None:
    if not rules:
        return None
    policies = " or ".join(
        f"{each['value']}{'%' if each['type'] == 'Percent' else ' pods'} in {each['periodSeconds']} s"
        for each in rules.get("policies", ())
    )
    window, choice = rules.get("stabilizationWindowSeconds"), rules.get("selectPolicy")
    parts = [
        "disabled" if choice == "Disabled" else policies + (f" ({choice})" if choice and " or " in policies else ""),
        "" if window is None else f"window {window} s",
        f"tolerance {rules['tolerance']}" if "tolerance" in rules else "",
    ]
    return ", ".join(filter(None, parts))
