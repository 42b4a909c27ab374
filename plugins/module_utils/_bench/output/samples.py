"""Samples: PerfKitBenchmarker's under its names and with its meanings, and ours under `scalebench/`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from ..analysis.pods import PHASES
from ..analysis.reaction import MARKS
from ..analysis.summary import PERCENTILES
from ..analysis.timeline import Timeline
from ..model.latency import percentile

_LIFECYCLE = {"create": "Time to Create", "ready": "Time to Ready", "delete": "Time to Delete"}
_OVERALL = {
    "outside_objective_s": "seconds",
    "overshoot_pods": "pods",
    "direction_changes": "",
    "pod_seconds": "seconds",
    "node_seconds": "seconds",
}
_ELASTICITY = {"accuracy_under": "pods", "accuracy_over": "pods", "jitter": "1/min"}
_DISRUPTION = ("pods_evicted", "requests_lost", "duration_s", "replaced_s", "recovered_s")


@dataclass(frozen=True)
class Sample:
    metric: str
    value: float
    unit: str
    timestamp: float
    metadata: Mapping[str, Any] = field(default_factory=dict)


def headline(timeline: Timeline, summary: Mapping[str, Any]) -> Iterator[Sample]:
    """One value for the whole run, or for a step."""
    record, end = timeline.record, timeline.end
    for line in record["lifecycle"]:
        metadata = {"resource_type": line["resource"]}
        yield Sample(_LIFECYCLE[line["phase"]], line["seconds"], "seconds", line["at"], metadata)
    for name, value in record.last("load").get("locust", {}).items():
        yield Sample(f"locust_overall/{name}", value, "", int(end), _locust_metadata(timeline))
    figures = [
        ("coverage", summary["coverage"], ""),
        ("peak_replicas", summary["replicas"]["peak"], ""),
        *((f"requests_{name}", summary["requests"][name], "") for name in ("sent", "ok", "failed") if record["load"]),
        *((f"latency_{name}", value, "ms") for name, value in summary["latency_ms"].items()),
        *((name, summary[name], unit) for name, unit in _OVERALL.items()),
        ("pod_capacity", summary["capacity"]["per_pod"], "1/s"),
        *((name, value, _ELASTICITY.get(name, "")) for name, value in summary["elasticity"].items()),
    ]
    yield from (Sample(f"scalebench_overall/{n}", value, unit, end) for n, value, unit in figures if value is not None)
    for step in summary["steps"]:
        metadata = {key: step[key] for key in ("stage", "direction", "load_before", "load_after")}
        at = timeline.start + step["at_s"]
        yield from _known("scalebench_step", step, (*MARKS, "outside_objective_s"), at, metadata)
        yield from _known("scalebench_phase", step["phases"], step["phases"], at, metadata)
    for each in summary["disruptions"]:
        metadata = {"stage": each["stage"], "action": each["action"]}
        yield from _known("scalebench_disruption", each, _DISRUPTION, timeline.start + each["at_s"], metadata)
    for cause, count in summary["requests"]["failures"].items():
        yield Sample("scalebench_overall/failures", count, "", end, {"cause": cause})


def of_pods(timeline: Timeline, summary: Mapping[str, Any]) -> Iterator[Sample]:
    """The phases of each new pod."""
    for pod in summary["pods"]:
        metadata = {"pod": pod["name"], "node": pod["node"] or "", "stage": pod["stage"] or ""}
        yield from _known("scalebench_pod", pod, PHASES, timeline.start + pod["created_s"], metadata)


def _known(
    group: str, figures: Mapping[str, Any], names: Iterable[str], at: float, metadata: Mapping[str, Any]
) -> Iterator[Sample]:
    for name in names:
        if figures[name] is not None:
            yield Sample(f"{group}/{name}", figures[name], "seconds" if name.endswith("_s") else "", at, metadata)


def series(timeline: Timeline) -> Iterator[Sample]:
    """A value a second."""
    yield from _replicas(timeline)
    for at, nodes in timeline.states("node"):
        states = Counter(node["ready"] for node in nodes)
        counts = {"any": states.total(), "ready": states["True"], "unready": states["False"]}
        counts["unknown"] = states.total() - states["True"] - states["False"]
        yield from (Sample(f"k8s/num_nodes_{name}", count, "", at) for name, count in counts.items())
    metadata = _locust_metadata(timeline)
    for line in timeline.record["load"]:
        at = line["at"]
        yield from (Sample(f"locust/{name}", value, "", int(at), metadata) for name, value in line["locust"].items())
        yield Sample("scalebench/offered_per_s", line["sent"] + line["unsent"], "1/s", at)
        yield Sample("scalebench/served_per_s", line["ok"], "1/s", at)
        yield Sample("scalebench/failed_per_s", sum(line["failed"].values()), "1/s", at)
        for name, percent in PERCENTILES.items():
            if (value := percentile(line["latency"], percent)) is not None:
                yield Sample(f"scalebench/latency_{name}", value, "ms", at)


def _replicas(timeline: Timeline) -> Iterator[Sample]:
    subject = timeline.record.last("subject")
    kind = subject.get("kind", "").lower().replace("deployment", "deploy")
    metadata = {"namespace": subject.get("namespace"), "resource_name": f"{kind}/{subject.get('name')}"}
    ready_at = {}
    for at, pods in timeline.states("pod"):
        ready_at[at] = timeline.ready.at(at)
        pending = sum(pod["phase"] == "Pending" and not pod["terminating"] for pod in pods)
        yield Sample("scalebench/pending_pods", pending, "", at, metadata)
    for at, targets in timeline.states("target"):
        for target in targets:
            yield Sample("scalebench/desired_replicas", target["desired"], "", at, metadata)
            yield Sample("k8s/num_replicas_any", target["replicas"], "", at, metadata)
            if (ready := ready_at.get(at) if target["ready"] is None else target["ready"]) is not None:
                yield Sample("k8s/num_replicas_ready", ready, "", at, metadata)
                yield Sample("k8s/num_replicas_unready", max(target["replicas"] - ready, 0), "", at, metadata)
    for at, hpas in timeline.states("hpa"):
        for hpa in hpas:
            for metric in hpa["metrics"]:
                resource = metric.get("resource", {})
                if (
                    resource.get("name") == "cpu"
                    and (value := resource["current"].get("averageUtilization")) is not None
                ):
                    yield Sample("scalebench/cpu_utilization", value, "%", at, metadata)


def _locust_metadata(timeline: Timeline) -> dict[str, str]:
    settings = timeline.record.header["settings"]
    return {"locustfile_path": PurePath(settings.get("locustfile") or settings.get("profile") or "stages").name}


def run_metadata(timeline: Timeline, summary: Mapping[str, Any]) -> dict[str, Any]:
    """What every sample carries. What nobody told us and the nodes do not show is empty."""
    record = timeline.record
    nodes = next((list(nodes) for _, nodes in timeline.states("node")), [])

    def distinct(key: str, among: list[dict[str, Any]]) -> str:
        return ",".join(sorted({node[key] for node in among if node[key]}))

    pools = {
        name: {"size": len(members), "machine_type": distinct("machine_type", members), "name": name}
        for name in sorted({node["pool"] for node in nodes if node["pool"]})
        if (members := [node for node in nodes if node["pool"] == name])
    }
    cluster = dict.fromkeys(("cloud", "name", "min_size", "max_size"), "") | {
        "cluster_type": "Kubernetes",
        "zone": distinct("zone", nodes),
        "size": len(nodes) or "",
        "machine_type": distinct("machine_type", nodes),
        "nodepools": pools,
        "num_nodepools": len(pools),
        "version": record.last("subject").get("kubernetes_version", ""),
    }
    ours = {"project": ""} | {f"container_cluster_{key}": value for key, value in cluster.items()}
    return ours | dict(record.header["metadata"]) | {"valid": summary["valid"]}
