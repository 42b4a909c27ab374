"""The figures of a whole run: what it cost, how it swung, and how supply met demand."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

from . import capacity
from .curve import Curve
from .elasticity import NAMES, elasticity
from .figures import UnknownError, figures
from .objective import Breaches
from .pods import Life
from .steps import steps
from .timeline import Timeline

# Over gaps of up to this share of the load, the last state seen is taken to hold.
_MAX_BLIND = 0.01


def overall(timeline: Timeline, lives: list[Life], breaches: Breaches, given: float | None) -> dict[str, Any]:
    start, end = timeline.start, timeline.end
    reasons: dict[str, str] = {}
    per_pod = given or figures(reasons, capacity=lambda: capacity.measured_capacity(timeline, lives))["capacity"]
    needs = capacity.demand(timeline, per_pod) if per_pod else []

    def watched(source: str | None) -> None:
        if end <= start:
            raise UnknownError("no load was sent")
        if source and timeline.blind_share(source) > _MAX_BLIND:
            raise UnknownError(f"the cluster was out of sight for over {_MAX_BLIND:.0%} of the load")

    def over_the_load(source: str | None, way: Callable[[float, float], float]) -> Callable[[], float]:
        def figure() -> float:
            watched(source)
            return way(start, end)

        return figure

    def demand() -> Curve:
        if not needs:
            raise UnknownError(reasons["capacity"])
        return Curve(needs)

    def overshoot(start: float, end: float) -> float:
        """The most by which a step up took the replicas above both the demand and where they had been."""
        wanted = timeline.wanted
        if not (rises := [step for step in steps(timeline) if step.up]):
            raise UnknownError("the load never rose")
        # Until the next rise, since the HPA may still be climbing when a short step has ended.
        ends = [*(step.start for step in rises[1:]), end]
        excess = (
            wanted.peak(step.start, until) - max(demand().peak(step.start, until), wanted.at(step.start))
            for step, until in zip(rises, ends, strict=True)
        )
        return max(0, *excess)

    found = figures(
        reasons,
        outside_objective_s=over_the_load(None, breaches.seconds),
        overshoot_pods=over_the_load("target", overshoot),
        direction_changes=over_the_load("target", lambda start, end: turns(timeline.wanted, start, end)),
        pod_seconds=over_the_load("pod", timeline.count("pod", _holds_a_place).area),
        node_seconds=over_the_load("node", timeline.count("node", lambda node: True).area),
    )
    try:
        watched("pod")
        elastic: Mapping[str, float | None] = {
            name: round(value, 4) for name, value in elasticity(timeline.ready, demand(), start, end).items()
        }
    except UnknownError as unknown:
        elastic, reasons["elasticity"] = dict.fromkeys(NAMES), str(unknown)
    return found | {
        "outside_objective": [
            {"from_s": timeline.offset(since), "to_s": timeline.offset(until)} for since, until in breaches.spans
        ],
        "capacity": {"per_pod": per_pod, "source": "given" if given else "measured" if per_pod else None},
        "demand": [{"at_s": timeline.offset(at), "pods": pods} for at, pods in needs],
        "elasticity": elastic,
        "reasons": reasons,
    }


def turns(curve: Curve, start: float, end: float) -> int:
    """How often it went from rising to falling or back."""
    return sum(before * after < 0 for (_, before), (_, after) in pairwise(curve.changes(start, end)))


def _holds_a_place(pod: Mapping[str, Any]) -> bool:
    return bool(pod.get("node")) and pod["phase"] not in ("Succeeded", "Failed")
