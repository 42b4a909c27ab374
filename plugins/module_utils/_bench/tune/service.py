"""The model of a service and its cluster: everything that is fitted to runs, as values."""

from __future__ import annotations

from dataclasses import dataclass

from ..._errors import ScalebenchError
from ..model.objective import Objective
from ..model.prices import PodSize

# A time that never comes. Unlike infinity, it can be subtracted from itself.
NEVER = 1e9


class NoFitError(ScalebenchError):
    """The runs do not support a model. `change` and `load_factor` describe a run that would help, if one would."""

    def __init__(self, message: str, *, change: dict[str, int] | None = None, load_factor: float | None = None) -> None:
        helpful_run = {"change": change, "load_factor": load_factor} if change or load_factor else None
        super().__init__(message, fits=False, helpful_run=helpful_run)


@dataclass(frozen=True)
class Work:
    """A Ready pod's cores are `idle`, plus `per_request` for each answer a second, plus `start_up` while it is new."""

    per_request: float
    idle: float
    start_up: float
    start_up_seconds: float  # Since it turned Ready.
    other_traffic: float  # Requests a second that are not the load's, to all pods together.
    uncertainty: float  # The standard deviation of the logarithm of `per_request`.


@dataclass(frozen=True)
class Serving:
    """How a pod answers. Loads are requests a second to one pod."""

    capacity: float | None  # None if no run overloaded a pod.
    highest_load: float  # The most that a pod was seen to serve.
    highest_total: float  # The most that all pods together were seen to serve.
    queue_limit: float  # The waiting requests beyond which a pod refuses more.
    latency: float  # The median without a queue, in seconds.
    patience: float  # For how many seconds a request can wait and still be within the objective.
    loads: tuple[float, ...]  # At each of these, without a queue,
    slow_shares: tuple[float, ...]  # this share of the requests was over the objective's latency.
    failed_share: float  # Without a queue.


@dataclass(frozen=True)
class Lifecycle:
    """Seconds in the life of a pod. The tuples hold one value for each pod that was seen."""

    starting: tuple[float, ...]  # From having a node until it runs,
    turning_ready: tuple[float, ...]  # and from then until it is Ready.
    routing: float  # From then until it gets requests.
    stopping: float
    room: int | None  # The pods that fit on the nodes at rest. None if no pod waited for a node.
    node_waits: tuple[float, ...]  # Of the pods beyond that.
    most_pods: int  # That had nodes at once.


@dataclass(frozen=True)
class Cycles:
    """The periods of the control loop, in seconds."""

    sync: float
    scrape: float
    housekeeping: float  # The kubelet reads a container after one to two of these.


@dataclass(frozen=True)
class Signal:
    """A metric other than CPU: a weighted sum of what the service did, averaged over `window` and late by `lag`."""

    per_pod: bool  # Whether it is a mean over the pods, so that the totals below are divided by their number.
    at_rest: float
    weights: tuple[float, ...]  # Of the requests answered and sent each second, and of those that are open.
    window: float
    lag: float


@dataclass(frozen=True)
class Service:
    objective: Objective  # That `serving` was fitted for.
    size: PodSize
    cpu_request: float  # Cores, that a CPU target is a percentage of.
    cpu_limit: float | None
    node_cores: float | None
    work: Work | None  # None if the HPA has no metric of CPU.
    serving: Serving
    lifecycle: Lifecycle
    cycles: Cycles
    signals: dict[str, Signal]  # By the metric's name.

    @property
    def is_cpu_bound(self) -> bool:
        """Whether a full pod uses about its limit or, without one, a whole core."""
        if self.work is None or self.serving.capacity is None:
            return False
        return self.work.idle + self.work.per_request * self.serving.capacity >= 0.75 * min(self.cpu_limit or 1, 1)
