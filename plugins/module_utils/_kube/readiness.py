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
    if _is_outdated(obj.get("status"), obj):
        return "its controller has not seen the change yet"
    group = obj["apiVersion"].rpartition("/")[0]
    return _RULES.get((group, obj["kind"]), _by_conditions)(obj)


def is_paused(obj: Object) -> bool:
    """Whether it is a Deployment whose controller starts no rollout."""
    return (obj["apiVersion"], obj["kind"]) == ("apps/v1", "Deployment") and bool(dig(obj, "spec", "paused"))


def rollout_is_held(obj: Object) -> bool:
    """Whether a pause keeps a Deployment from getting pods of its template. With only such pods, it still scales."""
    status = obj.get("status")
    if not is_paused(obj) or dig(status, "observedGeneration") is None or _is_outdated(status, obj):
        return False
    pods = _count(obj, "replicas")
    if not pods:
        return bool(obj["spec"]["replicas"])
    return _count(obj, "updatedReplicas") < pods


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


def _is_outdated(report: Object | None, obj: Object) -> bool:
    """Whether a status or a condition says that it is about an older generation of the object."""
    observed = dig(report, "observedGeneration")
    return isinstance(observed, int) and observed < dig(obj, "metadata", "generation", default=0)


def _is_outdated_condition(found: Object, obj: Object) -> bool:
    """In a condition, a generation of 0 is Go's way of leaving it unset."""
    return found.get("observedGeneration") != 0 and _is_outdated(found, obj)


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
    wanted = obj["spec"]["replicas"]
    reason = _replicas(obj, wanted, updated="updatedReplicas", ready="availableReplicas", total="replicas")
    return f"{reason}, and it is paused" if reason and is_paused(obj) else reason


def _replica_set(obj: Object) -> str | None:
    return _replicas(obj, obj["spec"]["replicas"], updated=None, ready="availableReplicas", total="replicas")


def _stateful_set(obj: Object) -> str | None:
    """With a partition, only the pods from that ordinal on are updated."""
    strategy = dig(obj, "spec", "updateStrategy", default={})
    due = obj["spec"]["replicas"] - dig(strategy, "rollingUpdate", "partition", default=0)
    updated = _count(obj, "updatedReplicas")
    if strategy.get("type") != "OnDelete" and updated < due and dig(obj, "status", "observedGeneration"):
        return f"{updated} of {due} pods are up to date"
    return _replicas(obj, obj["spec"]["replicas"], updated=None, ready="readyReplicas", total="replicas")


def _daemon_set(obj: Object) -> str | None:
    updated = "updatedNumberScheduled" if dig(obj, "spec", "updateStrategy", "type") != "OnDelete" else None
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
    if dig(obj, "spec", "suspend") and not is_true(obj, "Complete"):
        return "it is suspended, and runs only once spec.suspend is false"
    return _needs(obj, "Complete")


def _service(obj: Object) -> str | None:
    if dig(obj, "spec", "type") == "LoadBalancer" and not dig(obj, "status", "loadBalancer", "ingress"):
        return "its load balancer has no address yet"
    return None


def _claim(obj: Object) -> str | None:
    if dig(obj, "status", "phase") == "Bound":
        return None
    return "it is not bound (a storage class with WaitForFirstConsumer binds it only once a pod uses it)"


def _definition(obj: Object) -> str | None:
    names = condition(obj, "NamesAccepted")
    if names.get("status") == "False":
        raise FailedObjectError(f"{title(obj)} failed: {explain(names)}")
    return _needs(obj, "Established")


def _needs(obj: Object, kind: str) -> str | None:
    return None if is_true(obj, kind) else f"it is not {kind}. {explain(condition(obj, kind))}".strip(". ")


def _by_conditions(obj: Object) -> str | None:
    """The conventions for any kind: Stalled, Reconciling and Ready, each perhaps with the generation it is about."""
    stalled, ready = condition(obj, "Stalled"), condition(obj, "Ready")
    if is_true(obj, "Stalled"):
        if _is_outdated_condition(stalled, obj):
            return "its controller has not seen the change yet"
        raise FailedObjectError(f"{title(obj)} failed: it is Stalled. {explain(stalled)}".strip())
    if is_true(obj, "Reconciling"):
        return f"it is Reconciling. {explain(condition(obj, 'Reconciling'))}".strip(". ")
    if _is_outdated_condition(ready, obj):
        return "its controller has not seen the change yet"
    return _needs(obj, "Ready") if ready else None


_RULES: dict[tuple[str, str], Callable[[Object], str | None]] = {
    ("apps", "Deployment"): _deployment,
    ("apps", "StatefulSet"): _stateful_set,
    ("apps", "ReplicaSet"): _replica_set,
    ("apps", "DaemonSet"): _daemon_set,
    ("batch", "Job"): _job,
    ("", "Pod"): _pod,
    ("", "Service"): _service,
    ("", "PersistentVolumeClaim"): _claim,
    ("apiextensions.k8s.io", "CustomResourceDefinition"): _definition,
    ("apiregistration.k8s.io", "APIService"): lambda obj: _needs(obj, "Available"),
}
