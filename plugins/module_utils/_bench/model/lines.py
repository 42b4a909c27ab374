"""The lines of a record in format 1, one type for each. docs/results.md describes them for users.

A key that ends in `_s` is a number of seconds. Load workers import this file, so it needs only the standard library.
"""

from typing import Any, Literal, NotRequired, TypedDict

# Seconds since the epoch, by a clock that does not jump.
Moment = float
# The watches of a run. Only one under KEDA has the last.
Source = Literal["target", "hpa", "pod", "node", "scaled_object"]

# --- The run


class Identity(TypedDict):
    """Adjusts `settings` to what affects the result, by which runs are told to be repeats of each other."""

    settings: dict[str, Any]  # These count in place of those of the same name. None does not count.
    ignored: list[str]  # Names of settings and of facts about the cluster that do not count.


class RunLine(TypedDict):
    """The first line of every record."""

    type: Literal["run"]
    at: Moment
    format: int
    run_id: str
    owner: str
    metadata: dict[str, Any]
    settings: dict[str, Any]
    identity: NotRequired[Identity]


class Container(TypedDict):
    name: str
    image: str | None
    resources: dict[str, Any] | None  # As in the pod's spec.


class ScaledObjectFacts(TypedDict):
    name: str
    scales_to_zero: bool
    polling_interval_s: int
    cooldown_period_s: int
    triggers: list[dict[str, Any]]  # Of their metadata only the numbers, and digests for the rest.


class SubjectLine(TypedDict):
    """What is measured: the scale target, and its autoscaler."""

    type: Literal["subject"]
    at: Moment
    kubernetes_version: str | None
    namespace: str
    kind: str
    name: str
    hpa: dict[str, Any]  # The HPA's spec.
    containers: list[Container]
    pod_template: NotRequired[dict[str, Any]]
    scaled_object: NotRequired[ScaledObjectFacts]  # If KEDA owns the HPA.


class BaselineLine(TypedDict):
    """The steady state before the load was reached."""

    type: Literal["baseline"]
    at: Moment
    nodes: int
    start_delay_s: NotRequired[float]  # For how long it had been reached by then.


class EndLine(TypedDict):
    """A run that was killed has none."""

    type: Literal["end"]
    at: Moment
    error: str | None


class LifecycleLine(TypedDict):
    """How long the creation or deletion of a resource took, such as the cluster's."""

    type: Literal["lifecycle"]
    at: Moment
    resource: str
    phase: Literal["create", "ready", "delete"]
    seconds: float


class HostLine(TypedDict):
    """How the CPU of the machine that ran the measurement was used, in about a second of the load. Shares of 0 to 1."""

    type: Literal["host"]
    at: Moment
    seconds: float
    local_cluster: bool  # The pods run on this machine.
    other: float  # Work that is not the benchmark's and does not yield to it, and time that the hypervisor took.
    spare: float  # Idle, or used by work at a lower priority.
    pressure: float | None  # Of the time in which the benchmark waited for CPU. None if the kernel does not tell.


# --- The cluster


class ObjectLine(TypedDict):
    """The state of a watched object. It is written when one of its fields changes."""

    at: Moment
    uid: str
    name: str
    gone: NotRequired[bool]  # It was deleted.
    listed: NotRequired[bool]  # A list found this state, so it began at some unknown time before `at`.


class TargetLine(ObjectLine):
    type: Literal["target"]
    desired: int  # spec.replicas
    replicas: int  # status.replicas
    ready: int | None  # None for a kind that does not report it.
    scaled_by: NotRequired[str]  # The field manager that last set spec.replicas, such as kubectl.
    template: NotRequired[str]  # A digest of the pod template.
    failure: NotRequired[str]  # Why its pods cannot be created, such as an exceeded quota.


class Condition(TypedDict):
    status: str | None
    reason: str | None
    message: str | None


class HpaLine(ObjectLine):
    type: Literal["hpa"]
    desired: int | None
    metrics: list[dict[str, Any]]  # status.currentMetrics
    conditions: dict[str, Condition]  # By type.
    spec: NotRequired[dict[str, Any]]  # Only while it differs from that in the subject.


class ScaledObjectLine(ObjectLine):
    type: Literal["scaled_object"]
    active: bool  # A trigger has work, so KEDA keeps at least one replica.
    ready: bool  # Its triggers can be read.
    fallback: bool  # They cannot, and KEDA holds the fallback's replicas.
    paused: bool
    generation: int


class MetricLine(TypedDict):
    """An External or Object metric of the HPA, as its API gave it: the total, and not the share of a pod."""

    type: Literal["metric"]
    at: Moment
    name: str
    value: float


class PodLine(ObjectLine):
    type: Literal["pod"]
    node: str | None
    phase: str | None
    started: bool  # All its containers run.
    started_at: float | None  # When the last of them started: whole seconds since the epoch, by the node's clock.
    ready: bool
    terminating: bool
    restarts: int
    trouble: str | None  # What keeps it from running, such as ImagePullBackOff.
    scheduler_message: NotRequired[str]  # Why it is unschedulable, in full.
    revision: NotRequired[str]  # Its controller's hash of the template.
    oom_killed: NotRequired[dict[str, str]]  # When each container whose last run ended so was killed, as the API says.


class PodEventLine(TypedDict):
    """An event of a pod that does not run yet: why it has no node, that one was asked for, or an image's pull."""

    type: Literal["pod_event"]
    at: Moment
    uid: str  # Of the pod.
    reason: str
    message: str
    container: NotRequired[str]  # Of a pull, as in spec.containers{web}.
    late: NotRequired[bool]  # The watch was disconnected, so it happened at some unknown time before `at`.


class NodeClaimLine(TypedDict):
    """Karpenter's request for a node: when it appears, and when it gets its node."""

    type: Literal["node_claim"]
    at: Moment
    uid: str
    name: str
    node: str | None
    late: NotRequired[bool]  # As of an event.


class NodeLine(ObjectLine):
    type: Literal["node"]
    ready: str  # The status of its Ready condition: True, False or Unknown.
    schedulable: bool
    cpu: str | None  # Allocatable, as a Kubernetes quantity.
    machine_type: str | None
    zone: str | None
    pool: str | None


class LostLine(TypedDict):
    """A watch gap begins. A second such line adds a lasting cause, such as a 401, to the same gap."""

    type: Literal["lost"]
    at: Moment
    source: Source
    reason: str


class SyncedLine(TypedDict):
    """A watch has connected, for the first time or after a gap."""

    type: Literal["synced"]
    at: Moment
    source: Source
    resumed: NotRequired[bool]  # It went on from its last change without a new list, so it lost nothing.


class PodUsage(TypedDict):
    pod: str
    until: float  # The end of the window: whole seconds since the epoch, by the cluster's clock.
    window_s: float
    cpu: dict[str, float]  # Cores, by container.


class UsageLine(TypedDict):
    """The metrics API's readings, taken regularly and as a stage ends."""

    type: Literal["usage"]
    at: Moment
    pods: list[PodUsage]


class TailLine(TypedDict):
    """The size after the load: at first, at each change, and when it was last seen. Only with `tail_timeout`."""

    type: Literal["tail"]
    at: Moment
    wanted: int  # spec.replicas
    pods: int  # On a node.
    nodes: int


class DisruptionLine(TypedDict):
    type: Literal["disruption"]
    at: Moment
    stage: int
    action: Literal["drain", "evict"]
    node: str | None
    pods: list[str]


class DisruptionEndLine(TypedDict):
    type: Literal["disruption_end"]
    at: Moment
    stage: int
    error: str | None


# --- The load


class GeneratorLine(TypedDict):
    type: Literal["generator"]
    at: Moment
    locust: str  # Its version.
    open_files: int  # The process's limit.


class LoadStartLine(TypedDict):
    type: Literal["load_start"]
    at: Moment
    url: str  # Without the query.


class StageLine(TypedDict):
    """A stage begins. It has either `rate` or `users`. A replay is one stage. rates.py gives the rate over time."""

    type: Literal["stage"]
    at: Moment
    number: int  # From 1.
    duration: NotRequired[float]  # Seconds. A locustfile's own shape does not tell it.
    rate: NotRequired[float]  # Requests a second. Of a ramp the first rate, and of a curve the mean.
    to: NotRequired[float]  # A ramp's rate at its end.
    curve: NotRequired[list[list[float]]]  # Pairs of seconds since `at` and a rate, which holds until the next pair.
    arrivals: NotRequired[Literal["poisson"]]  # Without it they are even.
    seed: NotRequired[int]
    users: NotRequired[int]
    spawn_rate: NotRequired[float]  # Users a second.
    drain: NotRequired[bool | str]  # True, or a node's name.
    evict: NotRequired[int | str]  # A number of pods, or a share such as "50%".


class Counts(TypedDict):
    """A request counts as sent in the second that it was due, and as ok in the second that it ended."""

    sent: int
    unsent: int  # Due, and never sent.
    late: int  # Of those sent.
    ok: int
    stalled_s: float  # For how long the generator stood still.


class Timings(TypedDict):
    """Of some requests that ended in one second. Each is counts by milliseconds, as latency.py makes them."""

    latency: dict[str, int]  # Of good answers, timeouts, and other failures that took a second or more.
    timed_out: NotRequired[dict[str, int]]  # The part of `latency` that is only a lower bound. Left out if empty.
    # The same requests as `latency`, until the first chunk of the answer. One that was not streamed, or got no chunk,
    # counts with its latency. Left out if that is true of them all.
    first_chunk: NotRequired[dict[str, int]]
    # The pauses within streamed answers, counted as each pause ends. A line with `endpoints` has them only there.
    between_chunks: NotRequired[dict[str, int]]


class Ended(Timings):
    """Some of the requests that ended in one second."""

    ok: int
    failed: int


class EndpointSecond(Ended):
    """One endpoint's part of a second."""

    sent: int


class LoadLine(Counts, Timings):
    """The second that ends at `at`. With workers it holds their sums, and the longest `stalled_s`."""

    type: Literal["load"]
    at: Moment
    second: int  # From 0.
    failed: dict[str, int]  # By cause.
    pods: dict[str, int]  # Good answers, by the pod that gave them.
    first_answers: dict[str, Moment]  # Of the pods that answered for the first time.
    locust: dict[str, float]  # A row of Locust's history, by PerfKitBenchmarker's names.
    # Of the requests that ended in this second, those that were due in an earlier one, by that `second`. The rest were
    # due in this one. A locustfile's request is due when it begins. Only older records lack the key.
    due_earlier: NotRequired[dict[str, Ended]]
    first_sent_at: NotRequired[Moment]  # When the earliest request of `sent` was due. Left out if there is none.
    first_ok_at: NotRequired[Moment]  # When the first good answer came. Likewise.
    endpoints: NotRequired[dict[str, EndpointSecond]]  # By name, in a run with `requests` or a locustfile.


class GuardLine(TypedDict):
    """Errors or latency passed a limit of the user's, and the load was stopped. No `load_end` follows."""

    type: Literal["guard"]
    at: Moment
    text: str


class LoadEndLine(TypedDict):
    type: Literal["load_end"]
    at: Moment


# --- Load workers


class WorkerLine(TypedDict):
    type: Literal["worker"]
    at: Moment
    worker: str
    locust: str  # Its version.
    open_files: int
    node: str | None  # Of a worker in a pod.


class ClockLine(TypedDict):
    """A worker's clock was set, at the start or as a correction."""

    type: Literal["clock"]
    at: Moment
    worker: str
    offset_s: float  # By how much its time of day is ahead.
    uncertainty_s: float


class WorkerLateLine(TypedDict):
    """A change of the users reached a worker late."""

    type: Literal["worker_late"]
    at: Moment
    worker: str
    seconds: float


class WorkerLostLine(TypedDict):
    type: Literal["worker_lost"]
    at: Moment  # When it was last heard.
    worker: str
    reason: str


class WorkerEndLine(Counts):
    """A worker's totals."""

    type: Literal["worker_end"]
    at: Moment
    worker: str


# A test of `line["type"]` narrows this to one of its members.
RecordLine = (
    RunLine
    | SubjectLine
    | BaselineLine
    | EndLine
    | LifecycleLine
    | HostLine
    | TargetLine
    | HpaLine
    | ScaledObjectLine
    | MetricLine
    | PodLine
    | PodEventLine
    | NodeClaimLine
    | NodeLine
    | LostLine
    | SyncedLine
    | UsageLine
    | TailLine
    | DisruptionLine
    | DisruptionEndLine
    | GeneratorLine
    | LoadStartLine
    | StageLine
    | LoadLine
    | GuardLine
    | LoadEndLine
    | WorkerLine
    | ClockLine
    | WorkerLateLine
    | WorkerLostLine
    | WorkerEndLine
)
