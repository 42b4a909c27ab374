"""When each new node was asked for.

A NodeClaim names its node. The cluster autoscaler's event says only by how much a group grows, and the scheduler may
give the pods that caused it to any node. So nodes are matched to those requests in the order of their arrival:

    asked       1->3 ............ 3->4
    registered            a   b           c        a and b answer the first event, and c the second
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..model.lines import PodEventLine
from ..model.record import Record

Source = Literal["event", "node_claim"]

# As in: pod triggered scale-up: [{default-pool 1->3 (max: 10)}]
_GROWTH = re.compile(r"\{(\S+) (\d{1,6})->(\d{1,6}) ")
# The pods of one scale-up get their events one after another, at a limited rate.
_SAME_SCALE_UP_SECONDS = 5
_MAX_NODES = 15_000


@dataclass
class NodeRequest:
    source: Source
    at: float
    late: bool  # It was made at some unknown time before `at`.
    pods: set[str] = field(default_factory=set)  # The uids of those that caused it, where that is known.
    last_event_at: float = 0


def find_requests(
    record: Record, registered: Mapping[str, float], uids: Mapping[str, str], used: Sequence[str], start: float
) -> dict[str, NodeRequest]:
    """By the node's uid.

    `registered` has the time of every new node, and `uids` their uids by name. `used` have taken a waiting pod.
    The load began at `start`.
    """
    claimed = {uids[name]: request for name, request in _of_claims(record).items() if name in uids}
    others = {uid: at for uid, at in registered.items() if uid not in claimed}
    # The workload's first pods may have called for nodes too. Those have answered their requests before the load.
    earlier = {line["uid"]: line["at"] for line in reversed(record.nodes) if line["at"] < start}

    def matched(nodes: Mapping[str, float]) -> dict[str, NodeRequest]:
        return {uid: each for uid, each in _of_events(record.pod_events, {**earlier, **nodes}).items() if uid in nodes}

    found = matched(others)
    if len(found) < len(others):  # Some came for other workloads, whose events are not in the record.
        found = matched({uid: others[uid] for uid in used if uid in others})
    return found | claimed


def _of_claims(record: Record) -> dict[str, NodeRequest]:
    by_uid: dict[str, NodeRequest] = {}
    by_node = {}
    for line in record.node_claims:
        request = by_uid.setdefault(line["uid"], NodeRequest("node_claim", line["at"], line.get("late", False)))
        if line["node"]:
            by_node[line["node"]] = request
    return by_node


def _of_events(events: Sequence[PodEventLine], registered: Mapping[str, float]) -> dict[str, NodeRequest]:
    queue, found, position = _OpenRequests(), {}, 0
    for uid, at in sorted(registered.items(), key=lambda each: each[1]):
        while position < len(events) and events[position]["at"] <= at:
            queue.note(events[position])
            position += 1
        if request := queue.take():
            found[uid] = request
    return found


class _OpenRequests:
    """One place for each node that was asked for and has not come, the oldest first."""

    def __init__(self) -> None:
        self._places: dict[tuple[str, int], NodeRequest] = {}  # By group, and the size that it gives the group.
        self._by_message: dict[str, NodeRequest] = {}

    def note(self, event: PodEventLine) -> None:
        if event["reason"] == "FailedScaleUp":
            self._places = {key: each for key, each in self._places.items() if event["uid"] not in each.pods}
        if event["reason"] != "TriggeredScaleUp":
            return
        request = self._by_message.get(event["message"])
        if not request or event["at"] - request.last_event_at > _SAME_SCALE_UP_SECONDS:
            request = self._by_message[event["message"]] = NodeRequest("event", event["at"], event.get("late", False))
            self._open(event["message"], request)
        request.pods.add(event["uid"])
        request.last_event_at = event["at"]

    def _open(self, message: str, request: NodeRequest) -> None:
        """A place that is asked for again was not filled the first time."""
        for group, before, after in _GROWTH.findall(message):
            for size in range(int(before), min(int(after), _MAX_NODES)):
                self._places.pop((group, size), None)
                self._places[group, size] = request

    def take(self) -> NodeRequest | None:
        return self._places.pop(next(iter(self._places))) if self._places else None
