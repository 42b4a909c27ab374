"""Finding nodes, and cordoning them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass

from .._errors import InputError
from .._kube.client import Client
from .._kube.errors import ApiError
from .._kube.resources import NODES, Object, Selection, condition, dig
from .._names import nearest
from .._task import Deadline
from .cordons import Cordon, hold, listed_holders, write
from .report import NodeReport
from .targets import checked


@dataclass
class Node:
    name: str
    uid: str
    ready: bool | None
    was_unschedulable: bool
    unschedulable: bool
    held: bool = False  # Whether it names holders of a cordon.

    @classmethod
    def of(cls, obj: Object) -> Node:
        cordoned, ready = dig(obj, "spec", "unschedulable", default=False), condition(obj, "Ready")
        is_ready = ready["status"] == "True" if ready else None
        return cls(
            obj["metadata"]["name"], obj["metadata"]["uid"], is_ready, cordoned, cordoned, bool(listed_holders(obj))
        )

    @property
    def changed(self) -> bool:
        return self.unschedulable != self.was_unschedulable

    def report(self, *, drained: bool = False) -> NodeReport:
        return NodeReport(self.name, self.was_unschedulable, self.unschedulable, self.ready, drained)


def named(client: Client, names: Iterable[str], deadline: Deadline) -> list[Node]:
    nodes = []
    for name in dict.fromkeys(checked("node", _without_kind(each)) for each in names):
        if (obj := client.get(NODES.path(name=name), deadline)) is None:
            known = [node.name for node in _all(client, deadline) or ()]
            hint = nearest(name, known) if 0 < len(known) <= 12 else "Use the name that `kubectl get nodes` shows."
            raise InputError(f"The cluster has no node {name}. {hint}")
        nodes.append(Node.of(obj))
    return nodes


def selected(client: Client, labels: str, deadline: Deadline) -> list[Node]:
    if not labels:
        raise InputError("node_selectors is empty, which would select every node. Give a selector.")
    if not (nodes := _list(client, labels, deadline)):
        raise InputError(f"No node matches {labels}. Check node_selectors.")
    return nodes


def none_left(client: Client, nodes: list[Node], deadline: Deadline) -> bool:
    """Whether it is known that no other node takes pods."""
    known, leaving = _all(client, deadline), {node.name for node in nodes}
    return known is not None and all(node.unschedulable or node.name in leaving for node in known)


def mark(client: Client, node: Node, deadline: Deadline, *, unschedulable: bool) -> None:
    """Cordon or uncordon the node for good, so that no holder of a cordon undoes it."""
    if node.unschedulable != unschedulable or node.held:
        write(client, node.name, Cordon(unschedulable), deadline)
    node.unschedulable, node.held = unschedulable, False


def mark_held(client: Client, node: Node, holder: str, deadline: Deadline) -> None:
    """Cordon the node in a way that `holder` can undo."""
    cordon = hold(client, node.name, holder, deadline)
    node.unschedulable, node.held = True, bool(cordon and cordon.holders)


def refresh(client: Client, node: Node, deadline: Deadline) -> None:
    """Read the node's cordon again. A node that is gone takes no pods, and stays as it was last seen."""
    if obj := client.get(NODES.path(name=node.name), deadline):
        found = Node.of(obj)
        node.unschedulable, node.held = found.unschedulable, found.held


def _without_kind(name: str) -> str:
    """`kubectl get nodes -o name` prints node/NAME."""
    kind, slash, rest = str(name).strip().partition("/")
    return rest if slash and kind in ("node", "nodes", "no") else name


def _list(client: Client, labels: str | None, deadline: Deadline) -> list[Node]:
    selection = Selection(NODES, labels=labels, trim=lambda obj: {"node": Node.of(obj)})
    return [each["node"] for each in client.list(selection, deadline)[0]]


def _all(client: Client, deadline: Deadline) -> list[Node] | None:
    """None without the permission to list them."""
    with contextlib.suppress(ApiError):
        return _list(client, None, deadline)
    return None
