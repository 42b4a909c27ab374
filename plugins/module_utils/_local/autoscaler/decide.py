"""Which pods need a new node, and which nodes are idle. Pure functions.

Pods are packed by their requests, their node selectors and the number of pods that a node takes. Affinities, spread
constraints, tolerations and host ports are not considered.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from ..._eviction.pods import DO_NOT_DISRUPT
from ..._kube.resources import Object, condition, dig, is_true

_SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"
# As in the cluster autoscaler: a pod below this priority gets no node of its own, and keeps none.
_LOWEST_PRIORITY = -10
_PLATFORM_LABELS = ("kubernetes.io/os", "kubernetes.io/arch")

# Thousandths of each resource, such as cpu, memory and pods.
Amounts = Counter[str]


def _amounts(quantities: Mapping[str, str]) -> Amounts:
    from kubernetes.utils import parse_quantity  # The import takes a second.

    return Counter({name: int(Decimal(parse_quantity(each)) * 1000) for name, each in quantities.items()})


def requests_of(spec: Object) -> Amounts:
    """As the scheduler counts them: an init container runs alone, but beside the sidecars that started before it."""
    running: Amounts = Counter()
    at_the_start: Amounts = Counter()
    for container in spec.get("initContainers") or ():
        asked = _amounts(dig(container, "resources", "requests", default={}))
        if container.get("restartPolicy") == "Always":
            running += asked
        else:
            at_the_start |= running + asked
    for container in spec["containers"]:
        running += _amounts(dig(container, "resources", "requests", default={}))
    of_the_pod = _amounts(dig(spec, "resources", "requests", default={}))
    return (running | at_the_start | of_the_pod) + _amounts(spec.get("overhead") or {}) + _amounts({"pods": "1"})


@dataclass(frozen=True)
class Pod:
    namespace: str
    name: str
    uid: str
    requests: Amounts
    node: str | None = None  # The one that it is bound to, or on which it waits for preempted pods to leave.
    unschedulable: bool = False
    selector: Mapping[str, str] = field(default_factory=dict)
    daemon: bool = False
    expendable: bool = False
    evictable: bool = True

    @classmethod
    def of(cls, obj: Object) -> Pod:
        metadata, spec = obj["metadata"], obj["spec"]
        annotations = metadata.get("annotations") or {}
        owner = next((each for each in metadata.get("ownerReferences") or () if each.get("controller")), None)
        protected = annotations.get(_SAFE_TO_EVICT) == "false" or DO_NOT_DISRUPT in annotations
        return cls(
            metadata["namespace"],
            metadata["name"],
            metadata["uid"],
            requests_of(spec),
            node=spec.get("nodeName") or dig(obj, "status", "nominatedNodeName"),
            unschedulable=condition(obj, "PodScheduled").get("reason") == "Unschedulable",
            selector=spec.get("nodeSelector") or {},
            daemon=dig(owner, "kind") == "DaemonSet",
            expendable=spec.get("priority", 0) < _LOWEST_PRIORITY,
            evictable=owner is not None and not protected,
        )


@dataclass(frozen=True)
class Node:
    name: str
    allocatable: Amounts
    labels: Mapping[str, str] = field(default_factory=dict)
    takes_pods: bool = True

    @classmethod
    def of(cls, obj: Object) -> Node:
        tainted = any(taint["effect"] != "PreferNoSchedule" for taint in dig(obj, "spec", "taints", default=()))
        return cls(
            obj["metadata"]["name"],
            _amounts(dig(obj, "status", "allocatable", default={})),
            dig(obj, "metadata", "labels", default={}),
            takes_pods=is_true(obj, "Ready") and not tainted and not dig(obj, "spec", "unschedulable"),
        )


def new_node_like(node: Node, pods: Iterable[Pod]) -> Node:
    """What a new node would offer: the same size less the DaemonSets' pods, and none of the user's labels."""
    daemons: Amounts = sum((pod.requests for pod in pods if pod.daemon and pod.node == node.name), Counter())
    labels = {key: node.labels[key] for key in _PLATFORM_LABELS if key in node.labels}
    return Node("", node.allocatable - daemons, labels)


class _Room:
    """What is left of a node."""

    def __init__(self, node: Node, pods: Iterable[Pod] = ()) -> None:
        self._labels = node.labels
        self._free = node.allocatable - sum((pod.requests for pod in pods if pod.node == node.name), Counter[str]())

    def take(self, pod: Pod) -> bool:
        """Place the pod here, if it fits."""
        fits = pod.requests <= self._free and pod.selector.items() <= self._labels.items()
        if fits:
            self._free -= pod.requests
        return fits


def _place(pod: Pod, rooms: Iterable[_Room]) -> bool:
    return any(room.take(pod) for room in rooms)


def _largest_first(pods: Iterable[Pod]) -> list[Pod]:
    return sorted(pods, key=lambda pod: (-pod.requests["cpu"], -pod.requests["memory"]))


def _rooms(nodes: Iterable[Node], pods: Sequence[Pod]) -> list[_Room]:
    return [_Room(node, pods) for node in nodes if node.takes_pods]


def waiting(pods: Iterable[Pod]) -> list[Pod]:
    return [pod for pod in pods if pod.unschedulable and not (pod.node or pod.daemon or pod.expendable)]


@dataclass
class ScaleUp:
    nodes: int = 0
    pods: list[Pod] = field(default_factory=list)  # Those that the new nodes are for.
    unfit: list[Pod] = field(default_factory=list)  # No new node would take them.
    over_the_limit: list[Pod] = field(default_factory=list)


def scale_up(nodes: Sequence[Node], pods: Sequence[Pod], new_node: Node, most: int) -> ScaleUp:
    """`nodes` include those that are on their way. `most` is how many more there may be."""
    rooms, plan = _rooms(nodes, pods), ScaleUp()
    new_rooms: list[_Room] = []
    for pod in _largest_first(waiting(pods)):
        if _place(pod, rooms):
            continue
        if _place(pod, new_rooms):
            plan.pods.append(pod)
        elif not (room := _Room(new_node)).take(pod):
            plan.unfit.append(pod)
        elif plan.nodes >= most:
            plan.over_the_limit.append(pod)
        else:
            new_rooms.append(room)
            plan.nodes += 1
            plan.pods.append(pod)
    return plan


def idle_nodes(nodes: Sequence[Node], pods: Sequence[Pod], candidates: Collection[str]) -> list[str]:
    """The candidates that can all go at once, since their pods fit on the other nodes. The emptiest come first."""
    held = {name: [pod for pod in pods if pod.node == name and not pod.daemon] for name in candidates}
    # A waiting pod that fits on a node is about to be bound there.
    arriving = [pod for pod in waiting(pods) if _place(pod, _rooms(nodes, pods))]
    idle: list[str] = []
    for name in sorted(candidates, key=lambda name: (len(held[name]), name)):
        if not all(pod.evictable for pod in held[name]):
            continue
        leaving = [*idle, name]
        moving = [pod for each in leaving for pod in held[each] if not pod.expendable]
        rooms = _rooms((node for node in nodes if node.name not in leaving), pods)
        if all(_place(pod, rooms) for pod in _largest_first([*moving, *arriving])):
            idle.append(name)
    return idle
