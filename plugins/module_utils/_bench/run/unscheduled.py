"""Why pods got no node. The scheduler and the node autoscalers say that only in the pods' events."""

from __future__ import annotations

from collections.abc import Iterable

from ..._kube.client import Client
from ..._kube.errors import KubeError
from ..._kube.resources import EVENTS, Object, Selection, dig
from ..model.lines import PodEventLine, RecordLine

# The first two are the cluster autoscaler's. The scheduler and Karpenter both use the last.
_REASONS = ("FailedScaleUp", "NotTriggerScaleUp", "FailedScheduling")
# The API server keeps an event for an hour.
_INTERVAL_SECONDS = 300
_MAX_EVENTS = 500
_MAX_MESSAGES = 5  # Of one reason, in one reading.


class UnscheduledPods:
    """Reads the events every five minutes and as the load ends, but only if a pod has been unschedulable."""

    def __init__(self, client: Client, namespace: str) -> None:
        self._client = client
        self._namespace = namespace
        self._uids: set[str] = set()
        self._recorded: set[tuple[str, str]] = set()  # Reasons and messages.
        self._read_at = client.task.clock.now()

    def notice(self, lines: Iterable[RecordLine]) -> None:
        for line in lines:
            if line["type"] == "pod" and line["trouble"] == "Unschedulable":
                self._uids.add(line["uid"])

    def read_if_due(self) -> list[PodEventLine]:
        due = self._client.task.clock.now() - self._read_at >= _INTERVAL_SECONDS
        return self.read() if due else []

    def read(self) -> list[PodEventLine]:
        """A line for each message that is not yet recorded."""
        self._read_at = self._client.task.clock.now()
        if not self._uids:
            return []
        return [line for reason in _REASONS for line in self._new_lines(reason)]

    def _new_lines(self, reason: str) -> list[PodEventLine]:
        lines: list[PodEventLine] = []
        for event in self._events(reason):
            pod, message = event["involvedObject"], event.get("message", "")
            if pod.get("uid") in self._uids and (reason, message) not in self._recorded:
                self._recorded.add((reason, message))
                lines.append(
                    {"type": "pod_event", "at": self._read_at, "uid": pod["uid"], "reason": reason, "message": message}
                )
        return lines[:_MAX_MESSAGES]

    def _events(self, reason: str) -> list[Object]:
        """None without the permission to list them, which is optional."""
        selection = Selection(EVENTS, self._namespace, fields=f"involvedObject.kind=Pod,reason={reason}")
        query = selection.query | {"limit": str(_MAX_EVENTS)}
        try:
            return list(dig(self._client.once("GET", selection.path, query=query, seconds=2), "items", default=()))
        except KubeError:
            return []
