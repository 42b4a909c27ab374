"""The figures of a whole run: how it served, what it cost, how it swung, and how supply met demand."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Literal, TypedDict

from ..model import figures
from ..model.latency import PERCENTILES, is_lower_bound, merged, percentile
from ..model.lines import Source
from ..model.objective import Criteria
from ..model.prices import Prices
from ..model.reasons import Code, Explained, Reason
from ..model.stages import MAX_LOAD
from . import capacity
from .context import Context
from .cost import Cost, Costs, pods_on_nodes
from .curve import Curve
from .elasticity import elasticity
from .missing import MissingError, Reasons
from .objective_capacity import capacity_by_objective
from .requests import Requests, count_requests, timed_out_in
from .timeline import WATCHED, count

# Over watch gaps of up to this share of the load, the last state seen is taken to hold.
_MAX_GAP_SHARE = 0.01
_NO_LOAD = Reason(Code.NO_LOAD, "no load was sent")
_NO_ANSWERS = Reason(Code.NO_ANSWERS, "no request was answered")
_CAPACITY_NOTES = {
    "measured": (
        "Demand is the pods that would carry the load within their resource requests. That is not SPEC's demand, the "
        "fewest pods that meet the objective: a pod may use more than it requests, and serve well. For that, set "
        "capacity_by to objective."
    ),
    "objective": (
        "Demand is by the most that a pod was seen to serve within the objective. It may be able to serve more, so a "
        "figure that depends on that is a lower bound."
    ),
}


class Extremes(TypedDict):
    start: int | None
    peak: int | None
    end: int | None


class Interval(TypedDict):
    from_s: float
    to_s: float


class Capacity(TypedDict):
    per_pod: float | None
    source: Literal["given", "measured", "objective"] | None
    note: str | None  # What the demand means, if it is not the user's own.


class Demand(TypedDict):
    at_s: float
    pods: int


class RunFigures(Explained):
    coverage: float | None
    requests: Requests
    error_rate: float | None
    latency_ms: dict[str, float | None]  # By the names of PERCENTILES.
    replicas: Extremes
    nodes: Extremes
    outside_objective_s: float | None
    overshoot_pods: float | None
    direction_changes: float | None
    pod_seconds: float | None
    node_seconds: float | None
    cost: Cost
    outside_objective: list[Interval]
    capacity: Capacity
    demand: list[Demand]
    elasticity: dict[str, float | None]
    lower_bounds: list[str]  # The keys of the figures whose true value may be higher.


class Overall:
    def __init__(self, context: Context, criteria: Criteria) -> None:
        self._context, self._timeline = context, context.timeline
        self._start, self._end = context.timeline.start, context.timeline.end
        self._reasons = Reasons()
        self._prices = Prices(**criteria.prices) if criteria.prices else None
        self._lower_bounds: list[str] = []
        self._highest_capacity: float | None = None  # If the capacity is only a lower bound.
        self._capacity = self._find_capacity(criteria)
        per_pod = self._capacity["per_pod"]
        background = context.cpu.background_pods if self._capacity["source"] == "measured" else 0
        self._demand = capacity.demand(self._timeline, per_pod, background) if per_pod else []

    def summary(self) -> RunFigures:
        timeline, reasons = self._timeline, self._reasons
        requests = count_requests(timeline.record.load)
        return {
            "coverage": self._coverage(),
            "requests": requests,
            "error_rate": self._error_rate(requests),
            "latency_ms": self._latency(),
            "replicas": self._replicas(),
            "nodes": self._nodes(),
            "outside_objective_s": reasons.figure("outside_objective_s", self._outside_objective),
            "overshoot_pods": reasons.figure("overshoot_pods", self._overshoot),
            "direction_changes": reasons.figure("direction_changes", self._direction_changes),
            "pod_seconds": reasons.figure("pod_seconds", self._pod_seconds),
            "node_seconds": reasons.figure("node_seconds", self._node_seconds),
            "cost": self._cost(),
            "outside_objective": [
                {"from_s": timeline.offset(span.start), "to_s": timeline.offset(span.end)}
                for span in self._context.breaches.spans
            ],
            "capacity": self._capacity,
            "demand": [{"at_s": timeline.offset(at), "pods": pods} for at, pods in self._demand],
            "elasticity": self._elasticity(),
            "lower_bounds": self._lower_bounds,
            **reasons.explained(),
        }

    def _require_load(self) -> None:
        if not self._timeline.has_load:
            raise MissingError(_NO_LOAD.code, _NO_LOAD.text)

    def _require_watch(self, source: Source) -> None:
        """Give up a figure over the whole load if its watch was disconnected for too much of it."""
        self._require_load()
        if self._timeline.gap_share(source) > _MAX_GAP_SHARE:
            text = f"the watch of {WATCHED[source]} was disconnected for over {_MAX_GAP_SHARE:.0%} of the load"
            raise MissingError(Code.WATCH_GAP, text)

    def _coverage(self) -> float | None:
        coverage = self._timeline.coverage
        if coverage is None:
            self._reasons.add("coverage", _NO_LOAD)
            return None
        return round(coverage, 4)

    # --- Service

    def _error_rate(self, requests: Requests) -> float | None:
        ended = requests["ok"] + requests["failed"]
        if not ended:
            self._reasons.add("error_rate", _NO_ANSWERS)
            return None
        return requests["failed"] / ended

    def _latency(self) -> dict[str, float | None]:
        histogram = merged(line["latency"] for line in self._timeline.record.load)
        found = {name: percentile(histogram, percent) for name, percent in PERCENTILES.items()}
        if None in found.values():
            self._reasons.add("latency_ms", _NO_ANSWERS)
        timed_out = merged(map(timed_out_in, self._timeline.record.load))
        self._lower_bounds += (f"latency_{name}_ms" for name in found if is_lower_bound(found[name], timed_out))
        return found

    def _outside_objective(self) -> float:
        self._require_load()
        return self._context.breaches.seconds(self._start, self._end)

    # --- Size

    def _replicas(self) -> Extremes:
        series = [(line["at"], line["desired"]) for line in self._timeline.record.targets]
        return self._extremes("replicas", "target", series)

    def _nodes(self) -> Extremes:
        seconds = self._timeline.each_second("node", self._timeline.record.nodes)
        series = [(at, sum(node["ready"] == "True" for node in nodes)) for at, nodes in seconds]
        return self._extremes("nodes", "node", series)

    def _extremes(self, key: str, source: Source, series: list[tuple[float, int]]) -> Extremes:
        before = [value for at, value in series if at <= self._start]
        during = [value for at, value in series if self._start < at <= self._end]
        values = before[-1:] + during
        if not (self._timeline.has_load and values):
            unseen = Reason(Code.WATCH_GAP, f"the watch of {WATCHED[source]} was disconnected")
            self._reasons.add(key, unseen if self._timeline.has_load else _NO_LOAD)
            return {"start": None, "peak": None, "end": None}
        if self._may_hide_a_peak(source):
            self._lower_bounds.append(f"peak_{key}")
        return {
            "start": before[-1] if before else None,
            "peak": max(values),
            "end": None if self._timeline.has_gap(source, self._end, self._end) else values[-1],
        }

    def _may_hide_a_peak(self, source: Source) -> bool:
        """Whether a gap lost changes, and was long enough for a rise and a fall, or outlasted the load."""
        gaps = (gap for gap in self._timeline.gaps if gap.source == source and not gap.resumed)
        period = self._context.autoscaler.sync_period
        return any(gap.start < self._end and (gap.end - gap.start > period or gap.end > self._end) for gap in gaps)

    # --- Cost

    def _cost(self) -> Cost:
        costs = Costs(self._timeline, self._prices, self._require_watch)
        cost = costs.summary(self._reasons)
        self._lower_bounds += costs.lower_bounds(cost)
        return cost

    def _pod_seconds(self) -> float:
        self._require_watch("pod")
        return pods_on_nodes(self._timeline).area(self._start, self._end)

    def _node_seconds(self) -> float:
        self._require_watch("node")
        return count(self._timeline.record.nodes, lambda node: True).area(self._start, self._end)

    def _direction_changes(self) -> int:
        """How often the replicas went from rising to falling, or back."""
        self._require_watch("target")
        changes = [change for _, change in self._timeline.wanted.changes(self._start, self._end)]
        return sum(before * after < 0 for before, after in pairwise(changes))

    def _overshoot(self) -> float:
        """The most by which a step up, or a curve, took the replicas above both the demand and where they had been."""
        self._require_watch("target")
        rises = [step.start for step in self._context.steps if step.up]
        if self._context.load_shape == "curve":
            rises = [self._start]
        if not rises:
            raise MissingError(Code.NOT_APPLICABLE, "the load never rose")
        wanted, demand = self._timeline.wanted, self._demand_curve()
        overshoot: float = 0
        # Each counts until the next rise, since the autoscaler may still be climbing when a short step has ended.
        for start, end in pairwise([*rises, self._end]):
            justified = max(demand.peak(start, end), wanted.at(start))
            overshoot = max(overshoot, wanted.peak(start, end) - justified)
        if self._highest_capacity:
            self._lower_bounds.append("overshoot_pods")
        return overshoot

    # --- Elasticity

    def _find_capacity(self, criteria: Criteria) -> Capacity:
        if criteria.pod_capacity:
            return {"per_pod": criteria.pod_capacity, "source": "given", "note": None}
        source: Literal["measured", "objective"]
        if criteria.capacity_by == "objective":
            source, per_pod = "objective", self._reasons.figure("capacity", self._capacity_by_objective)
        else:
            source = "measured"
            per_pod = self._reasons.figure("capacity", lambda: capacity.measured_capacity(self._context))
        if not per_pod:
            return {"per_pod": None, "source": None, "note": None}
        return {"per_pod": per_pod, "source": source, "note": _CAPACITY_NOTES[source]}

    def _capacity_by_objective(self) -> float:
        low, self._highest_capacity = capacity_by_objective(self._context)
        self._lower_bounds.append("pod_capacity")
        return math.ceil(low * 1000) / 1000  # Rounded down, the very load that was served would demand another pod.

    def _demand_curve(self) -> Curve:
        if self._capacity["per_pod"] is None:
            reason = self._reasons["capacity"]
            raise MissingError(reason.code, reason.text)
        return Curve(self._demand)

    def _elasticity(self) -> dict[str, float | None]:
        try:
            self._require_watch("pod")
            found = elasticity(self._timeline.ready, self._demand_curve(), self._start, self._end)
        except MissingError as missing:
            self._reasons.add("elasticity", missing.reason)
            return {figure.key: None for figure in figures.of(figures.RUN) if figure.path[0] == "elasticity"}
        rounded = {key: round(value, 4) for key, value in found.items()}
        return self._bounded(rounded, self._highest_capacity) if self._highest_capacity else dict(rounded)

    def _bounded(self, at_lowest: dict[str, float], highest_capacity: float) -> dict[str, float | None]:
        """The figures of elasticity, where a pod's capacity is known only to lie in a range."""
        # Any load demands one pod, which it would not of an infinite capacity.
        least_demand = Curve(capacity.demand(self._timeline, min(highest_capacity, MAX_LOAD)))
        at_highest = elasticity(self._timeline.ready, least_demand, self._start, self._end)
        found: dict[str, float | None] = {}
        for key, value in at_lowest.items():
            other = round(at_highest[key], 4)
            found[key] = min(value, other)
            if value != other and key == "jitter":
                found[key] = None
                self._reasons.add(key, Reason(Code.CAPACITY_UNKNOWN, "the run shows only a range for a pod's capacity"))
            elif value != other:
                self._lower_bounds.append(key)
        return found
