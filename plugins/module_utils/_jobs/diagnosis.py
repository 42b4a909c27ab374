"""Why a job failed or is stuck, from its pods and events. Best effort."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any

from .._kube.client import Client
from .._kube.errors import KubeError
from .._kube.evidence import last_exit, log_tail, suspect, warning_events
from .._kube.readiness import explain, pod_trouble
from .._kube.resources import JOBS, PODS, Object, Resource, dig
from .kinds import kind_of
from .rules import read
from .verdict import suspended

_SECONDS = 3
_PAGE = 500
_PODS_SHOWN = 3


@dataclass
class Diagnosis:
    events: list[str] = field(default_factory=list)
    pods: list[dict[str, Any]] = field(default_factory=list)

    def lines(self) -> list[str]:
        lines = [f"Warning {event}" for event in self.events]
        for pod in self.pods:
            lines.append(f"Pod {pod['name']}: {pod['reason']}")
            lines += (f"  Warning {event}" for event in pod["events"])
            lines += (f"  | {line}" for line in pod["log"])
        return lines


def diagnose(client: Client, job: Object, log_lines: int) -> Diagnosis:
    timeout = client.task.deadline(2 * _SECONDS)  # Also after the task's deadline, so it must stay short.
    found = Diagnosis()
    # Logs first, since the pods may be on their way out.
    for pod in _worst_first(pods_of(client, job))[:_PODS_SHOWN]:
        status = suspect(pod)
        found.pods.append(
            {
                "name": pod["metadata"]["name"],
                "container": status.get("name"),
                "exit_code": last_exit(status).get("exitCode"),
                "reason": trouble(pod) or f"it is {dig(pod, 'status', 'phase', default='Pending')}",
                "log": log_tail(client, pod, log_lines) if log_lines and not timeout.passed else [],
                "events": [] if timeout.passed else warning_events(client, pod),
            }
        )
    found.events = [] if timeout.passed else warning_events(client, job)
    return found


def obstacle(client: Client, job: Object) -> str:
    """In one line, what holds a job up. Empty if nothing does."""
    if suspended(job):
        return "it is suspended"
    if pods := _worst_first(pods_of(client, job)):
        why = trouble(pods[0])
        return f"pod {pods[0]['metadata']['name']}: {why}" if why else ""
    return "".join(warning_events(client, job, limit=1))


def pods_of(client: Client, job: Object, *, succeeded_too: bool = False) -> list[Object]:
    """By default those that have not succeeded. Of a huge job, only some."""
    metadata = job["metadata"]
    if job["kind"] == "Pod":
        return [job]
    if "namespace" not in metadata:
        return []

    def page(resource: Resource, **query: str) -> list[Object]:
        path = resource.path(metadata["namespace"])
        items = client.once("GET", path, query={**query, "limit": _PAGE}, seconds=_SECONDS).get("items") or ()
        return [item | {"apiVersion": resource.api_version, "kind": resource.kind} for item in items]

    pods: list[Object] = []
    phases = "" if succeeded_too else "status.phase!=Succeeded"
    with contextlib.suppress(KubeError):
        selectors = _selectors(job)
        for selector in selectors:
            pods += page(PODS, labelSelector=selector, fieldSelector=phases)
        if not selectors:
            others = page(PODS, fieldSelector=phases)
            pods = _owned(others, [job])
            pods += _owned(others, _owned(page(JOBS), [job]))
    pods = list({pod["metadata"]["uid"]: pod for pod in pods}.values())  # A pod may have an old label and a new one.
    # An earlier job of the same name may have left pods behind.
    return [pod for pod in pods if pod["metadata"]["creationTimestamp"] >= metadata["creationTimestamp"]]


def _selectors(job: Object) -> list[str]:
    if isinstance(labels := dig(job, "spec", "selector", "matchLabels"), dict) and labels:
        return [",".join(f"{key}={value}" for key, value in labels.items())]
    marks = kind_of(job["apiVersion"], job["kind"]).pods
    return [f"{label}={value}" for label, path in marks.items() if (value := read(job, path))]


def _owned(objects: list[Object], owners: list[Object]) -> list[Object]:
    uids = {owner["metadata"]["uid"] for owner in owners}
    return [obj for obj in objects if any(ref["uid"] in uids for ref in obj["metadata"].get("ownerReferences", ()))]


def _worst_first(pods: list[Object]) -> list[Object]:
    """The pods in trouble, the latest first; or all, if none is."""
    latest_first = sorted(pods, key=lambda pod: pod["metadata"]["creationTimestamp"], reverse=True)
    return [pod for pod in latest_first if trouble(pod)] or latest_first


def trouble(pod: Object) -> str:
    """What is or went wrong with the pod. Empty if nothing."""
    status = suspect(pod)
    parts = [explain(pod.get("status", {}))]  # Such as Evicted.
    if (ended := last_exit(status)).get("exitCode"):
        parts.append(f"container {status['name']} exited with {ended['exitCode']} ({explain(ended).strip()[:300]})")
    failed = dig(pod, "status", "phase") == "Failed"
    if not failed and (waiting := pod_trouble(pod)):
        parts.append(": ".join(filter(None, waiting)))
    return "; ".join(filter(None, parts)) or ("it failed" if failed else "")
