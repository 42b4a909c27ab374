"""Records what a pod waits for before it runs: its events tell of scale-ups and image pulls, and NodeClaims of nodes.

Both watches are optional. Without the permission, or without Karpenter, one ends and the run goes on.
"""

from __future__ import annotations

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Self

from ..._kube.client import Client
from ..._kube.resources import EVENTS, Object, Resource, Selection, dig
from ..._kube.stream import Event
from ..._kube.watch import Watch
from ..model.lines import NodeClaimLine, PodEventLine, RecordLine

NODE_CLAIMS = Resource("karpenter.sh/v1", "NodeClaim", "nodeclaims", namespaced=False)
# Long, so that these watches add next to nothing to the run's requests.
_WINDOW_SECONDS = 600
# A pod's event may overtake the pod, which comes over another watch.
_HOLD_SECONDS = 1
# What a watch missed arrives within this time after it has reconnected.
_REPLAY_SECONDS = 1
# The first is the cluster autoscaler's. The scheduler and Karpenter both use the second.
_EXPLANATIONS = ("NotTriggerScaleUp", "FailedScheduling")
_MAX_EXPLANATIONS = 20  # Different messages of one reason.
# One failure is told to every pod that waits.
_SAME_FAILURE_SECONDS = 10


class Provisioning:
    """Use as a context manager."""

    def __init__(self, client: Client, namespace: str) -> None:
        selections = {
            "event": Selection(EVENTS, namespace, fields="involvedObject.kind=Pod", trim=_trimmed_event),
            "claim": Selection(NODE_CLAIMS, trim=_trimmed_claim),
        }
        self._clock = client.task.clock
        self._watch = Watch(client, selections, _WINDOW_SECONDS)
        self._held: deque[Event] = deque()
        self._lines = ProvisioningLines()

    def __enter__(self) -> Self:
        self._watch.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._watch.__exit__(None, None, None)

    def after(self, lines: Iterable[RecordLine]) -> list[RecordLine]:
        """Take the latest lines of the run's own watches, and return those that are due from these."""
        self._lines.notice(lines)
        return self._until(self._clock.now() - _HOLD_SECONDS)

    def rest(self) -> list[RecordLine]:
        return self._until(math.inf)

    def _until(self, moment: float) -> list[RecordLine]:
        events = self._watch.poll(0)
        for source in {event.source for event in events if event.fatal}:
            self._watch.drop(source)
        self._held += events
        lines: list[RecordLine] = []
        while self._held and self._held[0].at <= moment:
            lines += self._lines.of(self._held.popleft())
        return lines


class ProvisioningLines:
    """Chooses the events that are worth a line."""

    def __init__(self) -> None:
        self._pods: set[str] = set()  # The uids of the workload's pods that were seen before they ran.
        self._late_until: dict[str, float] = {}  # By source, from its first connection on.
        self._explanations: dict[str, set[str]] = defaultdict(set)
        self._failed_at: dict[str, float] = {}  # By message.
        self._claims: dict[str, str | None] = {}  # The node of each, by uid.

    def notice(self, lines: Iterable[RecordLine]) -> None:
        self._pods.update(line["uid"] for line in lines if line["type"] == "pod" and not line["started"])

    def of(self, event: Event) -> Iterator[RecordLine]:
        is_first_list = event.source not in self._late_until
        if event.kind == "synced":
            self._late_until[event.source] = -math.inf if is_first_list else event.at + _REPLAY_SECONDS
        if event.kind != "put" or event.obj is None:
            return
        line: PodEventLine | NodeClaimLine | None
        if event.source == "claim":
            line = self._claim_line(event.at, event.obj, is_first_list)
        else:
            line = None if is_first_list else self._event_line(event.at, event.obj)
        if line:
            if event.listed or event.at < self._late_until[event.source]:
                line["late"] = True
            yield line

    def _claim_line(self, at: float, claim: Object, is_first_list: bool) -> NodeClaimLine | None:
        uid, node = claim["metadata"]["uid"], dig(claim, "status", "nodeName")
        is_news = uid not in self._claims or self._claims[uid] != node
        self._claims[uid] = node
        if not is_news or (is_first_list and node):
            return None
        return {"type": "node_claim", "at": round(at, 4), "uid": uid, "name": claim["metadata"]["name"], "node": node}

    def _event_line(self, at: float, event: Object) -> PodEventLine | None:
        pod, reason, message = event["involvedObject"], event.get("reason", ""), event.get("message", "")
        line = PodEventLine(type="pod_event", at=round(at, 4), uid=pod.get("uid", ""), reason=reason, message=message)
        if reason == "TriggeredScaleUp":  # Also for another pod of the namespace, such as a spare one.
            return line
        if line["uid"] not in self._pods:
            return None
        if reason in ("Pulling", "Pulled"):
            line["container"] = pod.get("fieldPath", "")
            return line
        if reason == "FailedScaleUp" and at - self._failed_at.get(message, -math.inf) > _SAME_FAILURE_SECONDS:
            self._failed_at[message] = at
            return line
        known = self._explanations[reason]
        if reason in _EXPLANATIONS and message not in known and len(known) < _MAX_EXPLANATIONS:
            known.add(message)
            return line
        return None


def _identity(obj: Object) -> Object:
    return {key: obj["metadata"][key] for key in ("name", "uid", "resourceVersion")}


def _trimmed_event(event: Object) -> Object:
    return {"metadata": _identity(event)} | {
        key: event[key] for key in ("involvedObject", "reason", "message") if key in event
    }


def _trimmed_claim(claim: Object) -> Object:
    return {"metadata": _identity(claim), "status": {"nodeName": dig(claim, "status", "nodeName")}}
