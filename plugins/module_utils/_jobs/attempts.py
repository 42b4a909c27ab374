"""The attempts of a job that has succeeded, which its outcome alone would hide. Best effort."""

from __future__ import annotations

from typing import Any

from .._kube.client import Client
from .._kube.evidence import last_exit, log_tail, suspect
from .._kube.resources import Object, dig
from .._task import Deadline
from .diagnosis import pods_of, trouble
from .kinds import kind_of
from .rules import read

_PODS_SHOWN = 10


def counted_failures(job: Object) -> int:
    """How many attempts have failed, by the job's own status."""
    kind = kind_of(job["apiVersion"], job["kind"])
    if kind.runs:
        return max(_count(job, kind.runs) - 1, 0)
    return _count(job, kind.failed_attempts)


def restarts_in_place(job: Object) -> bool:
    """Whether the kubelet retries a failed container, which the job's status does not count."""
    return bool(dig(job, "spec", "template", "spec", "restartPolicy") == "OnFailure")


def attempts(client: Client, job: Object, log_lines: int, deadline: Deadline) -> list[dict[str, Any]]:
    """The job's pods that still exist, oldest first. Of many, the latest, and those that failed before the others."""
    pods = sorted(pods_of(client, job, succeeded_too=True), key=lambda pod: (_went_wrong(pod), _created(pod)))
    shown = sorted(pods[-_PODS_SHOWN:], key=lambda pod: (_created(pod), not _went_wrong(pod)))
    return [_attempt(client, pod, 0 if deadline.passed else log_lines) for pod in shown]


def _attempt(client: Client, pod: Object, log_lines: int) -> dict[str, Any]:
    status = suspect(pod)
    phase = dig(pod, "status", "phase", default="Pending")
    return {
        "pod": pod["metadata"]["name"],
        "phase": phase,
        "reason": trouble(pod) if phase == "Failed" else "",
        "exit_code": last_exit(status).get("exitCode"),
        "restarts": _restarts(pod),
        "log": log_tail(client, pod, log_lines) if log_lines else [],
    }


def _count(job: Object, path: str) -> int:
    found = read(job, path)
    return found if isinstance(found, int) else 0


def _restarts(pod: Object) -> int:
    return sum(each.get("restartCount", 0) for each in dig(pod, "status", "containerStatuses", default=()))


def _went_wrong(pod: Object) -> bool:
    return dig(pod, "status", "phase") == "Failed" or _restarts(pod) > 0


def _created(pod: Object) -> str:
    return str(pod["metadata"]["creationTimestamp"])
