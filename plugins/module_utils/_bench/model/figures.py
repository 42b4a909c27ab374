"""The figures that can be compared and limited, and where summary.json has them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

# The one null that is good news. There was nothing to recover from, so it ranks as 0 s.
NEVER_LEFT = "the workload never left the objective"


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    unit: str
    path: str = ""  # Within its part of the summary, if that is not its name.
    main: bool = False  # The table on the console has only these.


RUN = (
    Figure("outside_objective_s", "Outside the objective", "s", main=True),
    Figure("requests_failed", "Failed requests", "", "requests.failed", main=True),
    Figure("error_rate", "Share of requests that failed", "share"),
    *(
        Figure(f"latency_{name}_ms", f"Latency {name}", "ms", f"latency_ms.{name}", main=name == "p95")
        for name in ("p50", "p90", "p95", "p99", "max")
    ),
    Figure("peak_replicas", "Peak replicas", "", "replicas.peak", main=True),
    Figure("peak_nodes", "Peak nodes", "", "nodes.peak"),
    Figure("overshoot_pods", "Overshoot, in pods", ""),
    Figure("direction_changes", "Direction changes", ""),
    Figure("pod_seconds", "Pod-seconds", "", main=True),
    Figure("node_seconds", "Node-seconds", ""),
    Figure("accuracy_under", "Pods too few, on average", "", "elasticity.accuracy_under"),
    Figure("accuracy_over", "Pods too many, on average", "", "elasticity.accuracy_over"),
    Figure("timeshare_under", "Time with too few pods", "share", "elasticity.timeshare_under"),
    Figure("timeshare_over", "Time with too many pods", "share", "elasticity.timeshare_over"),
    Figure("jitter", "Jitter, per minute", "", "elasticity.jitter"),
)
_EITHER_WAY = (
    Figure("seen_s", "HPA sees the load", "s"),
    Figure("decision_s", "HPA decides", "s", main=True),
)
_OUTSIDE = Figure("outside_objective_s", "Outside the objective", "s")
PHASES = {
    "metrics_s": "Waiting for metrics",
    "deciding_s": "Deciding",
    "creating_s": "Creating the pod",
    "node_wait_s": "Waiting for a node",
    "starting_s": "Starting",
    "turning_ready_s": "Turning Ready",
    "first_request_s": "Waiting for traffic",
    "removing_s": "Removing pods",
}
_PHASES = {name: Figure(name, f"Phase: {title}", "s", f"phases.{name}") for name, title in PHASES.items()}
STEP = {
    "up": (
        *_EITHER_WAY,
        Figure("first_ready_s", "First new pod is Ready", "s"),
        Figure("first_served_s", "A new pod answers", "s", main=True),
        Figure("last_ready_s", "Last new pod is Ready", "s"),
        Figure("recovered_s", "Back within the objective", "s", main=True),
        _OUTSIDE,
        *(figure for name, figure in _PHASES.items() if name != "removing_s"),
    ),
    "down": (
        *_EITHER_WAY,
        Figure("scaled_down_s", "Scaled down", "s", main=True),
        _OUTSIDE,
        *(_PHASES[name] for name in ("metrics_s", "deciding_s", "removing_s")),
    ),
}
DISRUPTION = (
    Figure("requests_lost", "Requests lost", "", main=True),
    Figure("replaced_s", "Pods replaced", "s"),
    Figure("disruption_recovered_s", "Back within the objective", "s", "recovered_s", main=True),
)
OF_THE_RUN = {figure.name for figure in RUN}
OF_A_STAGE = {figure.name for figure in (*STEP["up"], *STEP["down"], *DISRUPTION)}


@dataclass(frozen=True)
class Key:
    figure: Figure
    stage: int | None = None
    part: str = "run"  # Or up, down, disruption.


@dataclass(frozen=True)
class Reading:
    value: float | None
    reason: str | None
    section: str


def readings(summary: Mapping[str, Any]) -> dict[Key, Reading]:
    requests = summary["requests"]
    ended = requests["ok"] + requests["failed"]
    run = {**summary, "error_rate": requests["failed"] / ended if ended else None}
    found = dict(_read(run, RUN, None, "run", "Whole run"))
    for step in summary["steps"]:
        section = f"Stage {step['stage']}: {step['load_before']} to {step['load_after']}"
        found |= _read(step, STEP[step["direction"]], step["stage"], step["direction"], section)
    for each in summary["disruptions"]:
        found |= _read(each, DISRUPTION, each["stage"], "disruption", f"Stage {each['stage']}: {each['action']}")
    return found


def _read(
    source: Mapping[str, Any], figures: tuple[Figure, ...], stage: int | None, part: str, section: str
) -> Iterator[tuple[Key, Reading]]:
    for figure in figures:
        path = (figure.path or figure.name).split(".")
        value: Any = source
        for name in path:
            value = (value or {}).get(name)
        reasons = source["reasons"]
        reason = None if value is not None else reasons.get(path[-1]) or reasons.get(path[0]) or "it was not observed"
        yield Key(figure, stage, part), Reading(0 if reason == NEVER_LEFT else value, reason, section)
