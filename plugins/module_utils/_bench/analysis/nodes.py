"""The nodes that were added under load: where the wait for each went, and how long the surplus stayed.

a pod is        a node is        it registers    it is Ready    the first waiting
unschedulable   asked for                                       pod is bound to it
    |---------------|-----------------|---------------|--------------|
       node_asking   node_provisioning   node_joining   node_binding
"""

from __future__ import annotations

import math
import statistics
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypedDict

from ..model import figures, words
from ..model.lines import NodeLine
from ..model.reasons import Code, Explained, Reason
from .context import Context
from .cost import Usage
from .image_pulls import ImagePulls
from .missing import MissingError, Reasons
from .node_requests import NodeRequest, Source, find_requests
from .pods import Life
from .timeline import ORDER_SECONDS, Timeline, count

PHASES = ("node_asking_s", "node_provisioning_s", "node_joining_s", "node_binding_s")


class NodePhases(TypedDict):
    node_asking_s: float | None
    node_provisioning_s: float | None
    node_joining_s: float | None
    node_binding_s: float | None
    image_pull_s: float | None


class NodeSummary(NodePhases, Explained):
    """The times that end in `_at_s` are seconds into the load."""

    name: str
    machine_type: str | None
    pool: str | None
    request_source: Source | None  # What tells when it was asked for.
    first_pod: str | None
    scheduler_message: str | None  # Why its pods were unschedulable.
    unschedulable_at_s: float | None
    registered_at_s: float
    gone_at_s: float | None


class NodeScaling(NodePhases):
    """Of the whole run. A phase is the median over the new nodes, and the pull is the longest of any new pod."""

    surplus_nodes_gone_s: float | None


@dataclass
class _Node:
    line: NodeLine  # Its latest, since labels may come after it has registered.
    registered: float
    ready: float | None = None
    gone: float | None = None
    pods: list[Life] = field(default_factory=list)  # The workload's, in the order in which they were bound.
    request: NodeRequest | None = None

    @property
    def waiting_pods(self) -> list[Life]:
        """Those of its pods that were unschedulable before it was Ready."""
        return [life for life in self.pods if life.at("unschedulable") < (self.ready or math.inf)]


def _new_nodes(timeline: Timeline, lives: list[Life]) -> dict[str, _Node]:
    """By uid. A name may be used again, once its node is gone."""
    nodes: dict[str, _Node] = {}
    for line in timeline.record.nodes:
        node = nodes.setdefault(line["uid"], _Node(line, line["at"]))
        node.line = line
        if line["ready"] == "True" and node.ready is None:
            node.ready = line["at"]
        if line.get("gone"):
            node.gone = line["at"]
    nodes = {uid: node for uid, node in nodes.items() if timeline.has_load and timeline.during_load(node.registered)}
    by_node = defaultdict(list)
    for life in sorted(lives, key=lambda life: life.at("scheduled")):
        by_node[life.node].append(life)
    for node in nodes.values():
        since, until = node.registered - ORDER_SECONDS, node.gone or math.inf
        node.pods = [life for life in by_node[node.line["name"]] if since <= life.at("scheduled") < until]
    return nodes


class NewNodes:
    def __init__(self, context: Context) -> None:
        self._timeline = timeline = context.timeline
        self._new_lives = context.new_lives
        self._lives = {life.uid: life for life in context.lives}
        self._pulls = ImagePulls(timeline.record)
        self._nodes = _new_nodes(timeline, context.lives)
        registered = {uid: node.registered for uid, node in self._nodes.items()}
        names = {node.line["name"]: uid for uid, node in self._nodes.items()}
        used = [uid for uid, node in self._nodes.items() if node.waiting_pods]
        for uid, request in find_requests(timeline.record, registered, names, used, timeline.start).items():
            self._nodes[uid].request = request
        self.each = [self._summary(node) for node in self._nodes.values()]
        self.reasons = Reasons()
        self.overall = self._overall()

    def _summary(self, node: _Node) -> NodeSummary:
        reasons, offset = Reasons(), self._timeline.offset
        cause, first = self._cause(node), next(iter(node.waiting_pods or node.pods), None)

        def figure(key: str, compute: Callable[[_Node], float]) -> float | None:
            return reasons.figure(key, partial(compute, node))

        return {
            "name": node.line["name"],
            "machine_type": node.line["machine_type"],
            "pool": node.line["pool"],
            "request_source": node.request.source if node.request else None,
            "first_pod": first.name if first else None,
            "scheduler_message": cause.scheduler_message if cause else None,
            "unschedulable_at_s": offset(cause.at("unschedulable")) if cause else None,
            "registered_at_s": offset(node.registered),
            "gone_at_s": None if node.gone is None else offset(node.gone),
            "node_asking_s": figure("node_asking_s", self._asking),
            "node_provisioning_s": figure("node_provisioning_s", self._provisioning),
            "node_joining_s": figure("node_joining_s", self._joining),
            "node_binding_s": figure("node_binding_s", self._binding),
            "image_pull_s": figure("image_pull_s", self._first_pull),
            **reasons.explained(),
        }

    def _cause(self, node: _Node) -> Life | None:
        """The pod that had waited longest when the node was asked for, of those that it is known to be for."""
        request = node.request
        if request and request.pods:
            lives = [self._lives[uid] for uid in request.pods if uid in self._lives]
        else:
            lives = node.waiting_pods
        asked = request.at if request else node.registered
        earlier = [life for life in lives if life.at("unschedulable") <= asked + ORDER_SECONDS]
        return min(earlier, key=lambda life: life.at("unschedulable"), default=None)

    def _asked(self, node: _Node) -> float:
        if not node.request:
            raise MissingError(Code.NO_EVENT, "no event or NodeClaim tells when the node was asked for")
        if node.request.late:
            raise MissingError(Code.WATCH_GAP, "the node was asked for while no watch saw it")
        return node.request.at

    def _asking(self, node: _Node) -> float:
        asked, cause = self._asked(node), self._cause(node)
        if not cause:
            raise MissingError(Code.NOT_APPLICABLE, "the node was not asked for by a pod of the workload")
        since = cause.at("unschedulable")
        self._timeline.require_watch("pod", since, since)
        return max(asked - since, 0)

    def _provisioning(self, node: _Node) -> float:
        asked = self._asked(node)
        self._timeline.require_watch("node", asked, node.registered)
        return max(node.registered - asked, 0)

    def _ready(self, node: _Node) -> float:
        if node.ready is None:
            raise MissingError(Code.NODE_NOT_READY, "the node never became Ready")
        self._timeline.require_watch("node", node.registered, node.ready)
        return node.ready

    def _joining(self, node: _Node) -> float:
        return self._ready(node) - node.registered

    def _binding(self, node: _Node) -> float:
        ready = self._ready(node)
        if not node.waiting_pods:
            raise MissingError(Code.NOT_APPLICABLE, "no waiting pod of the workload was bound to the node")
        bound = node.waiting_pods[0].at("scheduled")
        self._timeline.require_watch("pod", ready, bound)
        if bound < ready - ORDER_SECONDS:
            raise MissingError(Code.OUT_OF_ORDER, "the pod was bound before the node was Ready")
        return max(bound - ready, 0)

    def _first_pull(self, node: _Node) -> float:
        if not node.pods:
            raise MissingError(Code.NOT_APPLICABLE, "no pod of the workload was bound to the node")
        return self._pulls.seconds((node.waiting_pods or node.pods)[0])

    def _overall(self) -> NodeScaling:
        def median(key: str) -> float | None:
            return self.reasons.figure(key, partial(self._median, key))

        return {
            "node_asking_s": median("node_asking_s"),
            "node_provisioning_s": median("node_provisioning_s"),
            "node_joining_s": median("node_joining_s"),
            "node_binding_s": median("node_binding_s"),
            "image_pull_s": self.reasons.figure("image_pull_s", self._longest_pull),
            "surplus_nodes_gone_s": self.reasons.figure("surplus_nodes_gone_s", self._surplus_gone),
        }

    def _require_new_nodes(self) -> None:
        if not self.each:
            self._timeline.require_watch("node", self._timeline.start, self._timeline.end)
            raise MissingError(Code.NOT_APPLICABLE, "no node was added")

    def _median(self, key: str) -> float:
        """Over the nodes that the workload caused or used. On a shared cluster, others come too."""
        self._require_new_nodes()
        figure = figures.find(figures.NODE, key)
        ours = [node for node in self.each if node["request_source"] == "event" or node["first_pod"]]
        if values := [value for node in ours if (value := figure.value_in(node)) is not None]:
            return statistics.median(values)
        reason = figure.reason_in(ours[0]) if ours else None
        reason = reason or Reason(Code.NOT_APPLICABLE, "no new node got a pod of the workload")
        raise MissingError(reason.code, reason.text)

    def _longest_pull(self) -> float:
        pulled = [life for life in self._new_lives if self._pulls.has_pulled(life)]
        if not pulled:
            raise MissingError(Code.NOT_APPLICABLE, "no new pod was seen to pull an image")
        return max(map(self._pulls.seconds, [life for life in pulled if "started" in life.marks] or pulled))

    def _surplus_gone(self) -> float:
        """From the first scale-down after the replicas' peak, until the nodes are back at their number to stay."""
        self._require_new_nodes()
        timeline = self._timeline
        nodes = Usage.of(timeline, count(timeline.record.nodes, lambda node: True), "nodes")
        steady = nodes.curve.at(timeline.start)
        above = [piece.end for piece in nodes.curve.pieces(timeline.start, nodes.until) if piece.value > steady]
        if not above:
            raise MissingError(Code.NOT_APPLICABLE, "the new nodes only replaced others")
        if not nodes.is_back:
            left = words.count(nodes.curve.at(math.inf) - steady, "surplus node")
            raise MissingError(Code.SCALE_DOWN_UNFINISHED, f"the run ended with {left}; tail_timeout watches longer")
        wanted = list(Usage.of(timeline, timeline.wanted, "wanted").curve.pieces(timeline.start, above[-1]))
        peak = max(reversed(wanted), key=lambda piece: piece.value)
        if peak is wanted[-1]:
            raise MissingError(Code.AMBIGUOUS_CAUSE, "the nodes went before the workload had scaled down")
        timeline.require_watch("target", peak.end, peak.end)
        timeline.require_watch("node", above[-1], above[-1])
        return above[-1] - peak.end
