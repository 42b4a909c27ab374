"""Samples: PerfKitBenchmarker's under its names and with its meanings, and ours under `scalebench`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath
from types import MappingProxyType
from typing import NamedTuple

from ..analysis.autoscaler import Autoscaler
from ..analysis.requests import failed_in, offered_in, timed_out_in
from ..analysis.summary import Summary
from ..analysis.timeline import Timeline
from ..model import figures
from ..model.figures import Figure
from ..model.latency import PERCENTILES, is_lower_bound, percentile
from ..model.reasons import Explained

Metadata = Mapping[str, str | int]

_LOWER_BOUND: Metadata = {"lower_bound": True}
_LIFECYCLE = {"create": "Time to Create", "ready": "Time to Ready", "delete": "Time to Delete"}


class Sample(NamedTuple):
    metric: str
    value: float
    unit: str
    timestamp: float
    metadata: Metadata = MappingProxyType({})


def headline(timeline: Timeline, summary: Summary) -> Iterator[Sample]:
    """The samples of the whole run, and of its steps, scalings and disruptions."""
    record, start, end = timeline.record, timeline.start, timeline.end
    for line in record.lifecycle:
        resource = {"resource_type": line["resource"]}
        yield Sample(_LIFECYCLE[line["phase"]], line["seconds"], "seconds", line["at"], resource)

    of_the_run = figures.of(figures.RUN)
    if record.load:
        for name, value in record.load[-1]["locust"].items():
            yield Sample(f"locust_overall/{name}", value, "", int(end), _locust_metadata(timeline))
    else:  # Its counts of 0 requests would look like a measurement.
        of_the_run = [figure for figure in of_the_run if figure.path[0] != "requests"]
    yield from _of_figures(of_the_run, summary, end, {})

    metadata: Metadata
    for step in summary["steps"]:
        direction = step["direction"]
        metadata = {
            "stage": step["stage"],
            "direction": direction,
            "load_before": step["load_before"],
            "load_after": step["load_after"],
        }
        of_the_step = figures.of(figures.STEP) + figures.of(figures.PHASE, direction=direction)
        yield from _of_figures(of_the_step, step, start + step["at_s"], metadata)
    for scaling in summary["scalings"]:
        metadata = {
            "direction": scaling["direction"],
            "replicas_before": scaling["replicas_before"],
            "replicas_after": scaling["replicas_after"],
            "cause": scaling["cause"] or "",
        }
        yield from _of_figures(figures.of(figures.SCALING), scaling, start + scaling["at_s"], metadata)
    yield from _of_cold_starts_and_metric(timeline, summary)
    for disruption in summary["disruptions"]:
        metadata = {"stage": disruption["stage"], "action": disruption["action"]}
        yield from _of_figures(figures.of(figures.DISRUPTION), disruption, start + disruption["at_s"], metadata)
    for name, endpoint in summary["endpoints"].items():
        yield from _of_figures(figures.of(figures.ENDPOINT), endpoint, end, {"endpoint": name})
    for cause, count in summary["requests"]["failures"].items():
        yield Sample("scalebench_overall/failures", count, "", end, {"cause": cause})


def _of_cold_starts_and_metric(timeline: Timeline, summary: Summary) -> Iterator[Sample]:
    for each in summary["cold_starts"]:
        at = timeline.start + each["at_s"]
        yield from _of_figures(figures.of(figures.COLD_START), each, at, {"stage": each["stage"]})
    if metric := summary["scaling_metric"]:
        yield from _of_figures(figures.of(figures.METRIC), metric, timeline.end, {"scaling_metric": metric["name"]})


def of_pods(timeline: Timeline, summary: Summary) -> Iterator[Sample]:
    """The samples of each new pod."""
    of_a_pod = figures.of(figures.POD)
    for pod in summary["pods"]:
        metadata: Metadata = {"pod": pod["name"], "node": pod["node"] or "", "stage": pod["stage"] or ""}
        yield from _of_figures(of_a_pod, pod, timeline.start + pod["created_s"], metadata)


def of_nodes(timeline: Timeline, summary: Summary) -> Iterator[Sample]:
    """The samples of each new node."""
    for node in summary["new_nodes"]:
        metadata = {"node": node["name"], "machine_type": node["machine_type"] or "", "pool": node["pool"] or ""}
        yield from _of_figures(figures.of(figures.NODE), node, timeline.start + node["registered_at_s"], metadata)


def _of_figures(wanted: Iterable[Figure], part: Explained, at: float, metadata: Metadata) -> Iterator[Sample]:
    """A missing figure has no sample."""
    for figure in wanted:
        name, value = figure.sample_name, figure.value_in(part)
        if name and value is not None:
            own = {**metadata, **_LOWER_BOUND} if figure.is_lower_bound_in(part) else metadata
            yield Sample(name, value, figure.unit.in_samples, at, own)


def series(timeline: Timeline) -> Iterator[Sample]:
    """The samples of each second."""
    target = _target_metadata(timeline)
    yield from _pending_pods(timeline, target)
    yield from _replicas(timeline, target)
    yield from _cpu(timeline, target)
    for line in timeline.record.metrics:
        if timeline.during_load(line["at"]):
            yield Sample("scalebench/scaling_metric", line["value"], "", line["at"], {"scaling_metric": line["name"]})
    yield from _nodes(timeline)
    yield from _load(timeline)


def _pending_pods(timeline: Timeline, metadata: Metadata) -> Iterator[Sample]:
    for at, _ in timeline.each_second("pod", timeline.record.pods):
        yield Sample("scalebench/pending_pods", timeline.pending.at(at), "", at, metadata)


def _replicas(timeline: Timeline, metadata: Metadata) -> Iterator[Sample]:
    for at, targets in timeline.each_second("target", timeline.record.targets):
        for target in targets:
            yield Sample("scalebench/desired_replicas", target["desired"], "", at, metadata)
            yield Sample("k8s/num_replicas_any", target["replicas"], "", at, metadata)
            ready: float | None = target["ready"]
            if ready is None and not timeline.has_gap("pod", at, at):  # Its kind does not count them, so we do.
                ready = timeline.ready.at(at)
            if ready is not None:
                yield Sample("k8s/num_replicas_ready", ready, "", at, metadata)
                yield Sample("k8s/num_replicas_unready", max(target["replicas"] - ready, 0), "", at, metadata)


def _cpu(timeline: Timeline, metadata: Metadata) -> Iterator[Sample]:
    for at, lines in timeline.each_second("hpa", timeline.record.hpas):
        for percent in map(Autoscaler.cpu_utilization, lines):
            if percent is not None:
                yield Sample("scalebench/cpu_utilization", percent, "%", at, metadata)


def _nodes(timeline: Timeline) -> Iterator[Sample]:
    for at, nodes in timeline.each_second("node", timeline.record.nodes):
        states = Counter(node["ready"] for node in nodes)
        ready, unready = states["True"], states["False"]
        yield Sample("k8s/num_nodes_any", states.total(), "", at)
        yield Sample("k8s/num_nodes_ready", ready, "", at)
        yield Sample("k8s/num_nodes_unready", unready, "", at)
        yield Sample("k8s/num_nodes_unknown", states.total() - ready - unready, "", at)


def _load(timeline: Timeline) -> Iterator[Sample]:
    metadata = _locust_metadata(timeline)
    for line in timeline.record.load:
        at = line["at"]
        for name, value in line["locust"].items():
            yield Sample(f"locust/{name}", value, "", int(at), metadata)
        yield Sample("scalebench/offered_per_s", offered_in(line), "1/s", at)
        yield Sample("scalebench/served_per_s", line["ok"], "1/s", at)
        yield Sample("scalebench/failed_per_s", failed_in(line), "1/s", at)
        timed_out = timed_out_in(line)
        for name, percent in PERCENTILES.items():
            latency = percentile(line["latency"], percent)
            if latency is not None:
                own = _LOWER_BOUND if is_lower_bound(latency, timed_out) else {}
                yield Sample(f"scalebench/latency_{name}", latency, "ms", at, own)


def _target_metadata(timeline: Timeline) -> Metadata:
    subject = timeline.record.subject
    if subject is None:
        return {}
    kind = subject["kind"].lower().replace("deployment", "deploy")  # As PerfKitBenchmarker writes it.
    return {"namespace": subject["namespace"], "resource_name": f"{kind}/{subject['name']}"}


def _locust_metadata(timeline: Timeline) -> Metadata:
    settings = timeline.record.header["settings"]
    source = settings.get("locustfile") or settings.get("profile") or "stages"
    return {"locustfile_path": PurePath(source).name}
