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
from .report import NodeReport
from .targets import checked


@dataclass
class Node:
    name: str
    uid: str
    ready: bool | None
    was_unschedulable: bool
    unschedulable: bool

    @classmethod
    def of(cls, obj: Object) -> Node:
        cordoned, ready = dig(obj, "spec", "unschedulable", default=False), condition(obj, "Ready")
        is_ready = ready["status"] == "True" if ready else None
        return cls(obj["metadata"]["name"], obj["metadata"]["uid"], is_ready, cordoned, cordoned)

    @property
    def changed(self) -> bool:
        return self.unschedulable != self.was_unschedulable

    def report(self, *, drained: bool = False) -> NodeReport:
        return NodeReport(self.name, self.was_unschedulable, self.unschedulable, self.ready, drained)


def named(client: Client, names: Iterable[str], deadline: Deadline) -> list[Node]:
    nodes = []
    for name in dict.fromkeys(checked("node", each) for each in names):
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
    if node.unschedulable == unschedulable:
        return
    try:
        client.request(
            "PATCH",
            NODES.path(name=node.name),
            deadline,
            query={"dryRun": "All"} if client.task.check_mode else None,
            body={"spec": {"unschedulable": unschedulable or None}},
            content_type="application/merge-patch+json",
        )
    except ApiError as error:
        if error.code != 404:  # An autoscaler may remove a node at any time.
            raise
    node.unschedulable = unschedulable


def _list(client: Client, labels: str | None, deadline: Deadline) -> list[Node]:
    selection = Selection(NODES, labels=labels, trim=lambda obj: {"node": Node.of(obj)})
    return [each["node"] for each in client.list(selection, deadline)[0]]


def _all(client: Client, deadline: Deadline) -> list[Node] | None:
    """None without the permission to list them."""
    with contextlib.suppress(ApiError):
        return _list(client, None, deadline)
    return None
