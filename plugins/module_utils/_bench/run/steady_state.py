"""Whether the cluster is at rest, so that load may start. Pure functions of what the watches show."""

from __future__ import annotations

from dataclasses import dataclass

from ..._kube.readiness import explain, pod_trouble
from ..._kube.resources import Object, condition, dig, is_true

_STUCK = (
    "ErrImagePull",
    "ImagePullBackOff",
    "ErrImageNeverPull",
    "InvalidImageName",
    "CrashLoopBackOff",
    "CreateContainerConfigError",
    "CreateContainerError",
    "RunContainerError",
)


@dataclass(frozen=True)
class Lack:
    """`hopeless_after`: seconds after which this cause is not worth the rest of the timeout."""

    cause: str
    text: str
    hopeless_after: float = float("inf")


def live(pods: list[Object]) -> list[Object]:
    return [pod for pod in pods if dig(pod, "status", "phase") not in ("Succeeded", "Failed")]


def ready_count(pods: list[Object]) -> int:
    return sum(is_true(pod, "Ready") and not dig(pod, "metadata", "deletionTimestamp") for pod in pods)


def pods_lack(target: Object, hpa: Object, pods: list[Object]) -> Lack | None:
    baseline = max(dig(hpa, "spec", "minReplicas", default=1), 1)
    ready = ready_count(pods)
    if ready >= baseline:
        return None
    for pod in live(pods):
        if trouble := pod_trouble(pod):
            text = ": ".join(filter(None, (f"pod {pod['metadata']['name']}", *trouble)))
            if trouble[0] in _STUCK:
                return Lack("stuck", text, hopeless_after=60)
            if trouble[1]:
                return Lack("pods", text)
    if is_true(target, "ReplicaFailure"):
        return Lack("refused", explain(condition(target, "ReplicaFailure")), hopeless_after=60)
    return Lack("pods", f"{ready} of {baseline} pods are ready")


def nodes_lack(nodes: list[Object], most: int | None) -> Lack | None:
    if most is None or len(nodes) <= most:
        return None
    return Lack("nodes", f"the cluster has {len(nodes)} nodes, and the baseline is {most}")


def autoscaler_lack(target: Object, hpa: Object, pods: list[Object]) -> Lack | None:
    if not is_true(hpa, "ScalingActive") or not dig(hpa, "status", "currentMetrics"):
        said = explain(condition(hpa, "ScalingActive") or condition(hpa, "AbleToScale")) or "it has no status yet"
        return Lack("metrics", f"the HPA has no metrics ({said})", hopeless_after=180)
    baseline = max(dig(hpa, "spec", "minReplicas", default=1), 1)
    counts = {
        "wanted": dig(target, "spec", "replicas"),
        "recommended": dig(hpa, "status", "desiredReplicas"),
        "pods": len(live(pods)),
    }
    if set(counts.values()) != {baseline}:
        seen = ", ".join(f"{count} {name}" for name, count in counts.items())
        return Lack("baseline", f"the replicas are not at their baseline of {baseline} ({seen})")
    return None
