"""Turns watch events into lines of the record: the few fields that matter, and only when they change."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import datetime

from ..._kube.readiness import pod_trouble
from ..._kube.resources import Object, condition, dig, is_true
from ..._kube.stream import Event
from ..model.record import Line

_POOL_LABELS = (
    "cloud.google.com/gke-nodepool",
    "eks.amazonaws.com/nodegroup",
    "kubernetes.azure.com/agentpool",
    "karpenter.sh/nodepool",
)


def _target(obj: Object) -> Line:
    return {
        "desired": dig(obj, "spec", "replicas", default=0),
        "replicas": dig(obj, "status", "replicas", default=0),
        # The built-in kinds leave out a zero. Other kinds may not have the field at all.
        "ready": dig(obj, "status", "readyReplicas", default=0 if obj["apiVersion"] == "apps/v1" else None),
    }


def _hpa(obj: Object) -> Line:
    conditions = dig(obj, "status", "conditions", default=())
    return {
        "desired": dig(obj, "status", "desiredReplicas"),
        "metrics": dig(obj, "status", "currentMetrics", default=[]),
        "conditions": {c["type"]: {key: c.get(key) for key in ("status", "reason", "message")} for c in conditions},
    }


def _pod(obj: Object) -> Line:
    containers = dig(obj, "status", "containerStatuses", default=())
    starts = (dig(each, "state", "running", "startedAt") for each in containers)
    return {
        "node": dig(obj, "spec", "nodeName"),
        "phase": dig(obj, "status", "phase"),
        "started": bool(containers) and all("running" in each.get("state", {}) for each in containers),
        "started_at": max((datetime.fromisoformat(each).timestamp() for each in starts if each), default=None),
        "ready": is_true(obj, "Ready"),
        "terminating": bool(dig(obj, "metadata", "deletionTimestamp")),
        "restarts": sum(each.get("restartCount", 0) for each in containers),
        "trouble": (pod_trouble(obj) or (None,))[0],
    }


def _node(obj: Object) -> Line:
    labels = dig(obj, "metadata", "labels", default={})
    return {
        "ready": condition(obj, "Ready").get("status", "Unknown"),
        "schedulable": not dig(obj, "spec", "unschedulable"),
        "cpu": dig(obj, "status", "allocatable", "cpu"),
        "machine_type": labels.get("node.kubernetes.io/instance-type"),
        "zone": labels.get("topology.kubernetes.io/zone"),
        "pool": next((labels[key] for key in _POOL_LABELS if key in labels), None),
    }


def trimmed(obj: Object) -> Object:
    """A pod or a node without its bulk. With thousands of them whole, collecting garbage delays the stamps."""
    kept = {
        "metadata": ("name", "namespace", "uid", "resourceVersion", "labels", "deletionTimestamp"),
        "spec": ("nodeName", "unschedulable"),
        "status": ("phase", "conditions", "containerStatuses", "initContainerStatuses", "allocatable", "addresses"),
    }
    return obj | {part: {key: obj[part][key] for key in keys if key in obj[part]} for part, keys in kept.items()}


SOURCES: dict[str, Callable[[Object], Line]] = {"target": _target, "hpa": _hpa, "pod": _pod, "node": _node}


class Observer:
    def __init__(self) -> None:
        self._last: dict[str, Line] = {}
        self._lost: dict[str, bool] = {}  # By source: whether a lasting cause is on record.

    def lines(self, events: Iterable[Event]) -> list[Line]:
        return [line for event in events if event.source in SOURCES and (line := self._line(event))]

    def _line(self, event: Event) -> Line | None:
        at = round(event.at, 4)
        if event.kind == "synced":
            self._lost.pop(event.source, None)
            return {"type": "synced", "at": at, "source": event.source}
        if event.obj is None:
            if event.source in self._lost and (self._lost[event.source] or not event.fatal):
                return None
            self._lost[event.source] = event.fatal
            return {"type": "lost", "at": at, "source": event.source, "reason": str(event.error)}
        uid, fields = event.obj["metadata"]["uid"], SOURCES[event.source](event.obj)
        if event.kind == "delete":
            self._last.pop(uid, None)
            fields["gone"] = True
        elif self._last.get(uid) == fields:
            return None
        else:
            self._last[uid] = fields
        listed = {"listed": True} if event.listed else {}
        return {"type": event.source, "at": at, "uid": uid, "name": event.obj["metadata"]["name"], **fields, **listed}
