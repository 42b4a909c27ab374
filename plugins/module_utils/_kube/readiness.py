"""Whether an object is ready, as a pure function of the object."""

from __future__ import annotations

from collections.abc import Callable

from .errors import KubeError
from .resources import Object, condition, dig, is_true, title


class FailedObjectError(KubeError):
    """The object will not become ready by itself."""


def waiting_for(obj: Object) -> str | None:
    """What the object still waits for, or None when it is ready."""
    if dig(obj, "metadata", "deletionTimestamp"):
        return "it is being deleted"
    observed = dig(obj, "status", "observedGeneration")
    if isinstance(observed, int) and observed < dig(obj, "metadata", "generation", default=0):
        return "its controller has not seen the change yet"
    group = obj["apiVersion"].rpartition("/")[0]
    return _RULES.get((group, obj["kind"]), _by_ready_condition)(obj)


def pod_trouble(pod: Object) -> tuple[str, str] | None:
    """The reason and message of whatever keeps a pod from running."""
    scheduled = condition(pod, "PodScheduled")
    if scheduled.get("status") == "False":
        return scheduled.get("reason", "Unschedulable"), scheduled.get("message", "")
    for key in ("initContainerStatuses", "containerStatuses"):
        for container in dig(pod, "status", key, default=()):
            if waiting := dig(container, "state", "waiting"):
                return waiting.get("reason", "Waiting"), waiting.get("message", "")
    return None


def explain(found: dict[str, str]) -> str:
    return ": ".join(filter(None, (found.get("reason"), found.get("message"))))


def _count(obj: Object, field: str) -> int:
    return int(dig(obj, "status", field, default=0))


def _replicas(obj: Object, wanted: int, *, updated: str | None, ready: str, total: str) -> str | None:
    if dig(obj, "status", "observedGeneration") is None:
        return "its controller has not seen it yet"
    if is_true(obj, "ReplicaFailure"):
        return explain(condition(obj, "ReplicaFailure"))
    if updated and _count(obj, updated) < wanted:
        return f"{_count(obj, updated)} of {wanted} pods are up to date"
    if _count(obj, ready) < wanted:
        return f"{_count(obj, ready)} of {wanted} pods are ready"
    if _count(obj, total) > wanted:
        return f"{_count(obj, total) - wanted} old pods remain"
    return None


def _deployment(obj: Object) -> str | None:
    progressing = condition(obj, "Progressing")
    if progressing.get("reason") == "ProgressDeadlineExceeded":
        raise FailedObjectError(f"{title(obj)} failed: {explain(progressing)}")
    return _replicas(
        obj, obj["spec"]["replicas"], updated="updatedReplicas", ready="availableReplicas", total="replicas"
    )


def _rolls_out_fully(obj: Object) -> bool:
    strategy = dig(obj, "spec", "updateStrategy", default={})
    return strategy.get("type") != "OnDelete" and not dig(strategy, "rollingUpdate", "partition")


def _replica_set(obj: Object) -> str | None:
    updated = "updatedReplicas" if obj["kind"] == "StatefulSet" and _rolls_out_fully(obj) else None
    return _replicas(obj, obj["spec"]["replicas"], updated=updated, ready="readyReplicas", total="replicas")


def _daemon_set(obj: Object) -> str | None:
    updated = "updatedNumberScheduled" if _rolls_out_fully(obj) else None
    wanted = _count(obj, "desiredNumberScheduled")
    return _replicas(obj, wanted, updated=updated, ready="numberAvailable", total="currentNumberScheduled")


def _pod(obj: Object) -> str | None:
    phase = dig(obj, "status", "phase", default="Pending")
    if phase == "Failed":
        raise FailedObjectError(f"{title(obj)} failed. {explain(obj['status'])}".strip())
    if phase == "Succeeded" or is_true(obj, "Ready"):
        return None
    return ": ".join(filter(None, pod_trouble(obj) or (f"it is {phase} and not ready",)))


def _job(obj: Object) -> str | None:
    if is_true(obj, "Failed"):
        raise FailedObjectError(f"{title(obj)} failed: {explain(condition(obj, 'Failed'))}")
    return _needs(obj, "Complete")


def _service(obj: Object) -> str | None:
    if dig(obj, "spec", "type") == "LoadBalancer" and not dig(obj, "status", "loadBalancer", "ingress"):
        return "its load balancer has no address yet"
    return None


def _claim(obj: Object) -> str | None:
    return None if dig(obj, "status", "phase") == "Bound" else "it is not bound"


def _needs(obj: Object, kind: str) -> str | None:
    return None if is_true(obj, kind) else f"it is not {kind}. {explain(condition(obj, kind))}".strip(". ")


def _by_ready_condition(obj: Object) -> str | None:
    return _needs(obj, "Ready") if condition(obj, "Ready") else None


_RULES: dict[tuple[str, str], Callable[[Object], str | None]] = {
    ("apps", "Deployment"): _deployment,
    ("apps", "StatefulSet"): _replica_set,
    ("apps", "ReplicaSet"): _replica_set,
    ("apps", "DaemonSet"): _daemon_set,
    ("batch", "Job"): _job,
    ("", "Pod"): _pod,
    ("", "Service"): _service,
    ("", "PersistentVolumeClaim"): _claim,
    ("apiextensions.k8s.io", "CustomResourceDefinition"): lambda obj: _needs(obj, "Established"),
    ("apiregistration.k8s.io", "APIService"): lambda obj: _needs(obj, "Available"),
}
