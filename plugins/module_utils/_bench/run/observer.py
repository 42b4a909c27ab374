"""Turns watch events into lines of the record: the few fields that matter, and only when they change."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from ..._kube.readiness import pod_trouble
from ..._kube.resources import Object, Selection, condition, dig, is_true
from ..._kube.stream import Event
from ..model.lines import (
    HpaLine,
    LostLine,
    NodeLine,
    ObjectLine,
    PodLine,
    RecordLine,
    ScaledObjectLine,
    Source,
    TargetLine,
)
from ..model.secrets import digest

StateLine = TargetLine | HpaLine | ScaledObjectLine | PodLine | NodeLine
# Takes an object, and the fields that all such lines have.
LineOf = Callable[[Object, ObjectLine], StateLine]

_POOL_LABELS = (
    "cloud.google.com/gke-nodepool",
    "eks.amazonaws.com/nodegroup",
    "kubernetes.azure.com/agentpool",
    "karpenter.sh/nodepool",
)
# Of a Deployment, a StatefulSet and an Argo Rollout.
_REVISION_LABELS = ("pod-template-hash", "controller-revision-hash", "rollouts-pod-template-hash")
_KEPT_FIELDS = {
    "metadata": ("name", "namespace", "uid", "resourceVersion", "labels", "deletionTimestamp"),
    "spec": ("nodeName", "unschedulable"),
    "status": ("phase", "conditions", "containerStatuses", "initContainerStatuses", "allocatable", "addresses"),
}


@dataclass(frozen=True)
class Watched:
    """A watch of an autoscaler's, whose changes are recorded."""

    source: Source
    selection: Selection
    line_of: LineOf


class Observer:
    """Records the scale target, its pods and the nodes, and what an autoscaler has it watch."""

    def __init__(self, watched: Iterable[Watched] = ()) -> None:
        self._line_of: dict[Source, LineOf] = {"target": _target_line, "pod": _pod_line, "node": _node_line}
        self._line_of.update((each.source, each.line_of) for each in watched)
        self._last: dict[str, StateLine] = {}  # By uid, with 0 for its time.
        self._gaps: dict[Source, bool] = {}  # The sources in a watch gap, and whether its lasting cause is recorded.

    def lines(self, events: Iterable[Event]) -> list[RecordLine]:
        return [line for event in events if (line := self._line(event))]

    def _line(self, event: Event) -> RecordLine | None:
        source = next((each for each in self._line_of if each == event.source), None)
        if source is None:
            return None
        at = round(event.at, 4)
        if event.kind == "synced":
            self._gaps.pop(source, None)
            return {"type": "synced", "at": at, "source": source, "resumed": event.resumed}
        if event.obj is None:
            return self._gap_line(source, at, event)
        return self._state_line(source, at, event, event.obj)

    def _gap_line(self, source: Source, at: float, event: Event) -> LostLine | None:
        """A gap gets a line when it begins, and one more for the first cause that is unlikely to pass."""
        begins = source not in self._gaps
        if not begins and (self._gaps[source] or not event.fatal):
            return None
        self._gaps[source] = event.fatal
        return {"type": "lost", "at": at, "source": source, "reason": str(event.error)}

    def _state_line(self, source: Source, at: float, event: Event, obj: Object) -> StateLine | None:
        uid = obj["metadata"]["uid"]
        state = self._line_of[source](obj, {"at": 0, "uid": uid, "name": obj["metadata"]["name"]})
        line = state.copy()
        line["at"] = at
        if event.kind == "delete":
            self._last.pop(uid, None)
            line["gone"] = True
        elif self._last.get(uid) == state:
            return None
        else:
            self._last[uid] = state
        if event.listed:
            line["listed"] = True
        return line


def trimmed(obj: Object) -> Object:
    """A pod or a node without its bulk. With thousands of them whole, garbage collection delays the timestamps."""
    parts = {part: {key: obj[part][key] for key in keys if key in obj[part]} for part, keys in _KEPT_FIELDS.items()}
    return obj | parts


def _target_line(target: Object, common: ObjectLine) -> TargetLine:
    # The built-in kinds leave out a zero. Other kinds may not have the field at all.
    ready_if_absent = 0 if target["apiVersion"] == "apps/v1" else None
    line: TargetLine = {
        "type": "target",
        **common,
        "desired": dig(target, "spec", "replicas", default=0),
        "replicas": dig(target, "status", "replicas", default=0),
        "ready": dig(target, "status", "readyReplicas", default=ready_if_absent),
    }
    if manager := _replicas_manager(target):
        line["scaled_by"] = manager
    if template := dig(target, "spec", "template"):
        line["template"] = digest(template)
    if is_true(target, "ReplicaFailure"):
        line["failure"] = condition(target, "ReplicaFailure").get("message", "")
    return line


def _replicas_manager(target: Object) -> str | None:
    """Whoever changes a field takes it from its other managers. Several share it only while they agree."""
    entries = dig(target, "metadata", "managedFields", default=())
    return next(
        (each.get("manager") for each in entries if "f:replicas" in dig(each, "fieldsV1", "f:spec", default={})), None
    )


def _pod_line(pod: Object, common: ObjectLine) -> PodLine:
    containers = dig(pod, "status", "containerStatuses", default=())
    starts = (dig(each, "state", "running", "startedAt") for each in containers)
    trouble = pod_trouble(pod)
    with_sidecars = [*containers, *dig(pod, "status", "initContainerStatuses", default=())]
    line: PodLine = {
        "type": "pod",
        **common,
        "node": dig(pod, "spec", "nodeName"),
        "phase": dig(pod, "status", "phase"),
        "started": bool(containers) and all("running" in each.get("state", {}) for each in containers),
        "started_at": max((datetime.fromisoformat(each).timestamp() for each in starts if each), default=None),
        "ready": is_true(pod, "Ready"),
        "terminating": bool(dig(pod, "metadata", "deletionTimestamp")),
        "restarts": sum(each.get("restartCount", 0) for each in with_sidecars),
        "trouble": trouble[0] if trouble else None,
    }
    if trouble and trouble[0] == "Unschedulable":
        line["scheduler_message"] = trouble[1]
    labels = dig(pod, "metadata", "labels", default={})
    if revision := next((labels[key] for key in _REVISION_LABELS if key in labels), None):
        line["revision"] = revision
    if kills := {each["name"]: at for each in with_sidecars if (at := _oom_killed_at(each))}:
        line["oom_killed"] = kills
    return line


def _oom_killed_at(container: Object) -> str | None:
    """The end of its last run is in `state` until it is started again, and then in `lastState`."""
    ended = dig(container, "state", "terminated") or dig(container, "lastState", "terminated", default={})
    return str(ended.get("finishedAt")) if ended.get("reason") == "OOMKilled" else None


def _node_line(node: Object, common: ObjectLine) -> NodeLine:
    labels = dig(node, "metadata", "labels", default={})
    return {
        "type": "node",
        **common,
        "ready": condition(node, "Ready").get("status", "Unknown"),
        "schedulable": not dig(node, "spec", "unschedulable"),
        "cpu": dig(node, "status", "allocatable", "cpu"),
        "machine_type": labels.get("node.kubernetes.io/instance-type"),
        "zone": labels.get("topology.kubernetes.io/zone"),
        "pool": next((labels[key] for key in _POOL_LABELS if key in labels), None),
    }
