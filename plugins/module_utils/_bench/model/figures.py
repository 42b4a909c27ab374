"""The catalogue of figures. Samples, comparisons, thresholds, tables and pages take their lists from here.

To add a figure:

1. Declare it in CATALOGUE.
2. Compute it in the file of its scope: analysis/overall.py, reaction.py, scalings.py, pods.py or disruptions.py.
3. Give it a row in docs/figures.md.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum, StrEnum, auto
from typing import Any, Literal

from ... import _values
from .latency import PERCENTILES
from .reasons import Code, Explained, Reason

Direction = Literal["up", "down"]


@dataclass(frozen=True)
class Unit:
    name: str  # In docs and messages.
    symbol: str  # In comparison.json, and for `words.amount`.
    in_samples: str
    input: _values.Unit = _values.PLAIN  # How a threshold's limit is written.


SECONDS = Unit("seconds", "s", "seconds", _values.SECONDS)
MILLISECONDS = Unit("milliseconds", "ms", "ms", _values.MILLISECONDS)
SHARE = Unit("share", "share", "", _values.SHARE)
COUNT = Unit("count", "", "")
PODS = Unit("pods", "", "pods")
POD_SECONDS = Unit("pod-seconds", "", "seconds")
NODE_SECONDS = Unit("node-seconds", "", "seconds")
CORE_HOURS = Unit("core-hours", "", "hours")
GIB_HOURS = Unit("GiB-hours", "", "hours")
NODE_HOURS = Unit("node-hours", "", "hours")
MONEY = Unit("money", "money", "")
PER_SECOND = Unit("per second", "", "1/s")
PER_MINUTE = Unit("per minute", "", "1/min")


class Scope(Enum):
    """What a figure describes. The value is the prefix of its sample's name."""

    RUN = "scalebench_overall"
    STEP = "scalebench_step"
    PHASE = "scalebench_phase"  # Of a step. The phases follow each other without a break.
    SCALING = "scalebench_scaling"
    COLD_START = "scalebench_cold_start"
    METRIC = "scalebench_metric"  # The one that the autoscaler scales by.
    POD = "scalebench_pod"
    NODE = "scalebench_node"
    DISRUPTION = "scalebench_disruption"
    ENDPOINT = "scalebench_endpoint"


class Topic(IntEnum):
    """Under which heading a figure of the whole run is shown, in the order of the headings."""

    SERVICE = auto()
    MEASUREMENT = auto()
    SIZE = auto()
    NODES = auto()
    COST = auto()
    ELASTICITY = auto()


class Better(StrEnum):
    LOWER = auto()
    HIGHER = auto()
    NEARER_ZERO = auto()
    NEITHER = auto()

    def badness(self, value: float) -> float:
        """A number that grows as the value gets worse."""
        return {Better.LOWER: value, Better.HIGHER: -value, Better.NEARER_ZERO: abs(value), Better.NEITHER: 0}[self]

    @property
    def worst(self) -> float:
        """Where a null ranks among the numbers."""
        return -math.inf if self is Better.HIGHER else math.inf


@dataclass(frozen=True)
class Figure:
    scope: Scope
    key: str  # Its name in thresholds and comparisons.
    unit: Unit
    title: str
    better: Better = Better.LOWER
    place: str = ""  # Its dotted path within its scope's part of summary.json, if that is not its key.
    sample: str | None = ""  # Its sample's name, if that is not its key. None if it has no sample.
    compared: bool = True  # Comparisons show it, and a threshold can limit it.
    main: bool = False  # The short tables show it too.
    main_of_curve: bool = False  # They do so if the load is a curve.
    topic: Topic = Topic.SERVICE
    only: Direction | None = None  # Only a step in that direction is expected to have it.
    milestone: bool = False  # A time since the load changed, which a run's table and waterfall show.
    streamed: bool = False  # Only an endpoint whose answers are streamed is expected to have it.

    @property
    def path(self) -> list[str]:
        if self.scope is Scope.PHASE:
            return ["phases", self.key]
        return (self.place or self.key).split(".")

    @property
    def sample_name(self) -> str | None:
        return None if self.sample is None else f"{self.scope.value}/{self.sample or self.key}"

    def value_in(self, part: Explained) -> float | None:
        """Its value in the summary, or in one of the summary's steps, pods or disruptions."""
        found: Any = part
        for key in self.path:
            found = found[key]
        value: float | None = found
        return value

    def is_lower_bound_in(self, part: Mapping[str, Any]) -> bool:
        """Whether the true value may be higher than that in the part, as a latency's is if requests timed out."""
        return self.key in part.get("lower_bounds", ())

    def reason_in(self, part: Explained) -> Reason | None:
        """Why it is missing from that part. None if it has a value."""
        if self.value_in(part) is not None:
            return None
        own, group = self.path[-1], self.path[0]
        key = own if own in part["reasons"] else group
        return Reason(Code(part["reason_codes"][key]), part["reasons"][key])


RUN, STEP, PHASE, POD, DISRUPTION = Scope.RUN, Scope.STEP, Scope.PHASE, Scope.POD, Scope.DISRUPTION
SCALING, ENDPOINT = Scope.SCALING, Scope.ENDPOINT
COLD_START, METRIC = Scope.COLD_START, Scope.METRIC
NODE = Scope.NODE


def _percentiles(name: str, title: str, *, main: str = "", streamed: bool = False) -> list[Figure]:
    """An endpoint's figures such as `latency_p95_ms`. `main` names the percentile that the short tables show."""
    return [
        Figure(
            ENDPOINT,
            f"{name}_{each}_ms",
            MILLISECONDS,
            f"{title} {each}",
            place=f"{name}_ms.{each}",
            sample=f"{name}_{each}",
            main=each == main,
            streamed=streamed,
        )
        for each in PERCENTILES
    ]


_NODE_PHASES = {
    "node_asking_s": "Asking for the node",
    "node_provisioning_s": "Provisioning the node",
    "node_joining_s": "Node turning Ready",
    "node_binding_s": "Binding the first pod",
}


def _of_node_scaling(key: str, title: str) -> Figure:
    return Figure(RUN, key, SECONDS, title, place=f"node_scaling.{key}", topic=Topic.NODES)


# Samples, and the rows and columns of tables, come in this order.
# fmt: off
CATALOGUE = (
    Figure(RUN, "coverage", SHARE, "Watch coverage", Better.HIGHER, compared=False, topic=Topic.MEASUREMENT),
    Figure(RUN, "peak_replicas", COUNT, "Peak replicas", place="replicas.peak", main=True, topic=Topic.SIZE),
    Figure(RUN, "peak_nodes", COUNT, "Peak nodes", place="nodes.peak", sample=None, topic=Topic.SIZE),
    Figure(RUN, "requests_sent", COUNT, "Sent requests", Better.NEITHER, place="requests.sent", compared=False),
    Figure(RUN, "requests_ok", COUNT, "Served requests", Better.HIGHER, place="requests.ok", compared=False),
    Figure(RUN, "requests_failed", COUNT, "Failed requests", place="requests.failed", main=True),
    Figure(RUN, "error_rate", SHARE, "Error rate", sample=None),
    Figure(RUN, "latency_p50_ms", MILLISECONDS, "Latency p50", place="latency_ms.p50", sample="latency_p50"),
    Figure(RUN, "latency_p90_ms", MILLISECONDS, "Latency p90", place="latency_ms.p90", sample="latency_p90"),
    Figure(RUN, "latency_p95_ms", MILLISECONDS, "Latency p95", place="latency_ms.p95", sample="latency_p95", main=True),
    Figure(RUN, "latency_p99_ms", MILLISECONDS, "Latency p99", place="latency_ms.p99", sample="latency_p99"),
    Figure(RUN, "latency_max_ms", MILLISECONDS, "Latency max", place="latency_ms.max", sample="latency_max"),
    Figure(RUN, "outside_objective_s", SECONDS, "Outside the objective", main=True),
    Figure(RUN, "worst_breach_s", SECONDS, "Worst breach", main_of_curve=True),
    Figure(RUN, "slowest_scaling_s", SECONDS, "Slowest scale-up", main_of_curve=True, topic=Topic.SIZE),
    Figure(RUN, "longest_lag_s", SECONDS, "Longest lag of the HPA", main_of_curve=True, topic=Topic.SIZE),
    Figure(RUN, "overshoot_pods", PODS, "Overshoot, in pods", topic=Topic.SIZE),
    Figure(RUN, "direction_changes", COUNT, "Direction changes", topic=Topic.SIZE),
    *(_of_node_scaling(key, f"{title}, median") for key, title in _NODE_PHASES.items()),
    _of_node_scaling("image_pull_s", "Longest image pull"),
    _of_node_scaling("surplus_nodes_gone_s", "Surplus nodes gone"),
    Figure(RUN, "pod_seconds", POD_SECONDS, "Pod-seconds", main=True, topic=Topic.COST),
    Figure(RUN, "node_seconds", NODE_SECONDS, "Node-seconds", topic=Topic.COST),
    Figure(RUN, "tail_s", SECONDS, "Replicas back after the load", place="cost.tail_s", topic=Topic.COST),
    Figure(RUN, "core_hours", CORE_HOURS, "Requested core-hours", place="cost.core_hours", topic=Topic.COST),
    Figure(RUN, "gib_hours", GIB_HOURS, "Requested GiB-hours", place="cost.gib_hours", topic=Topic.COST),
    Figure(RUN, "node_hours", NODE_HOURS, "Node-hours", place="cost.node_hours", topic=Topic.COST),
    Figure(RUN, "core_hours_per_month", CORE_HOURS, "Core-hours a month",
           place="cost.core_hours_per_month", topic=Topic.COST),
    Figure(RUN, "money", MONEY, "Cost of the run", place="cost.money", topic=Topic.COST),
    Figure(RUN, "money_per_month", MONEY, "Cost of a month", place="cost.money_per_month", topic=Topic.COST),
    Figure(RUN, "pod_capacity", PER_SECOND, "Load a pod can serve", Better.HIGHER,
           place="capacity.per_pod", compared=False, topic=Topic.ELASTICITY),
    Figure(RUN, "accuracy_under", PODS, "Pods too few, on average",
           place="elasticity.accuracy_under", topic=Topic.ELASTICITY),
    Figure(RUN, "accuracy_over", PODS, "Pods too many, on average",
           place="elasticity.accuracy_over", topic=Topic.ELASTICITY),
    Figure(RUN, "timeshare_under", SHARE, "Time with too few pods",
           place="elasticity.timeshare_under", topic=Topic.ELASTICITY),
    Figure(RUN, "timeshare_over", SHARE, "Time with too many pods",
           place="elasticity.timeshare_over", topic=Topic.ELASTICITY),
    Figure(RUN, "jitter", PER_MINUTE, "Jitter, per minute", Better.NEARER_ZERO,
           place="elasticity.jitter", topic=Topic.ELASTICITY),

    Figure(STEP, "seen_s", SECONDS, "HPA sees the load"),
    Figure(STEP, "decision_s", SECONDS, "HPA decides", milestone=True, main=True),
    Figure(STEP, "first_ready_s", SECONDS, "First pod Ready", only="up", milestone=True),
    Figure(STEP, "first_served_s", SECONDS, "New pod answers", only="up", milestone=True, main=True),
    Figure(STEP, "last_ready_s", SECONDS, "Last pod Ready", only="up", milestone=True),
    Figure(STEP, "scaled_down_s", SECONDS, "Scaled down", only="down", milestone=True, main=True),
    Figure(STEP, "recovered_s", SECONDS, "Recovered", only="up", milestone=True, main=True),
    Figure(STEP, "outside_objective_s", SECONDS, "Outside the objective"),

    Figure(PHASE, "metrics_s", SECONDS, "Waiting for metrics"),
    Figure(PHASE, "deciding_s", SECONDS, "Deciding"),
    Figure(PHASE, "creating_s", SECONDS, "Creating the pod", only="up"),
    Figure(PHASE, "node_wait_s", SECONDS, "Waiting for a node", only="up"),
    Figure(PHASE, "starting_s", SECONDS, "Starting", only="up"),
    Figure(PHASE, "turning_ready_s", SECONDS, "Turning Ready", only="up"),
    Figure(PHASE, "first_request_s", SECONDS, "Waiting for traffic", only="up"),
    Figure(PHASE, "removing_s", SECONDS, "Removing pods", only="down"),

    Figure(SCALING, "lag_s", SECONDS, "Lag", compared=False),
    Figure(SCALING, "first_ready_s", SECONDS, "First pod Ready", only="up", compared=False),
    Figure(SCALING, "last_ready_s", SECONDS, "Last pod Ready", only="up", compared=False),
    Figure(SCALING, "scaled_down_s", SECONDS, "Pods gone", only="down", compared=False),
    Figure(SCALING, "total_s", SECONDS, "In all", compared=False),

    Figure(COLD_START, "activation_s", SECONDS, "Activated", main=True),
    Figure(COLD_START, "cold_ready_s", SECONDS, "Pod Ready", main=True),
    Figure(COLD_START, "cold_start_s", SECONDS, "Pod answers", main=True),
    Figure(COLD_START, "cold_requests_lost", COUNT, "Requests lost", main=True),
    Figure(COLD_START, "to_zero_s", SECONDS, "Back at zero", main=True),
    Figure(COLD_START, "pods_gone_s", SECONDS, "Pods gone"),

    Figure(METRIC, "metric_peak", COUNT, "Peak", main=True),
    Figure(METRIC, "metric_drain_s", SECONDS, "Back within the limit", main=True),

    Figure(POD, "node_wait_s", SECONDS, "Waiting for a node", compared=False),
    Figure(POD, "starting_s", SECONDS, "Starting", compared=False),
    Figure(POD, "turning_ready_s", SECONDS, "Turning Ready", compared=False),
    Figure(POD, "first_request_s", SECONDS, "Waiting for traffic", compared=False),

    *(Figure(NODE, key, SECONDS, title, compared=False) for key, title in _NODE_PHASES.items()),
    Figure(NODE, "image_pull_s", SECONDS, "First pod's image pull", compared=False),

    Figure(DISRUPTION, "pods_evicted", COUNT, "Pods evicted", Better.NEITHER, compared=False),
    Figure(DISRUPTION, "requests_lost", COUNT, "Requests lost", main=True),
    Figure(DISRUPTION, "duration_s", SECONDS, "Pods gone", compared=False),
    Figure(DISRUPTION, "replaced_s", SECONDS, "Pods replaced"),
    Figure(DISRUPTION, "disruption_recovered_s", SECONDS, "Recovered",
           place="recovered_s", sample="recovered_s", main=True),

    Figure(ENDPOINT, "requests_sent", COUNT, "Sent requests", Better.NEITHER, place="sent", compared=False),
    Figure(ENDPOINT, "requests_ok", COUNT, "Served requests", Better.HIGHER, place="ok", compared=False),
    Figure(ENDPOINT, "requests_failed", COUNT, "Failed requests", place="failed"),
    Figure(ENDPOINT, "error_rate", SHARE, "Error rate", sample=None),
    *_percentiles("latency", "Latency", main="p95"),
    *_percentiles("first_chunk", "First chunk", main="p95", streamed=True),
    *_percentiles("between_chunks", "Between chunks", streamed=True),
)
# fmt: on


def of(*scopes: Scope, direction: Direction | None = None) -> list[Figure]:
    """The figures of these scopes. With a direction, only those that such a step is expected to have."""
    found = [figure for figure in CATALOGUE if figure.scope in scopes]
    if direction is None:
        return found
    return [figure for figure in found if figure.only in (None, direction)]


def about(*topics: Topic) -> list[Figure]:
    """The figures of the whole run on these topics, topic by topic."""
    return [figure for topic in topics for figure in of(RUN) if figure.topic is topic]


def find(scope: Scope, key: str) -> Figure:
    (figure,) = (figure for figure in of(scope) if figure.key == key)
    return figure
