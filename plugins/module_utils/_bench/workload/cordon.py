"""Cordons a node for a run. A label says for which namespace, so that a teardown can undo a killed run's cordon."""

from __future__ import annotations

from ..._kube.client import Client
from ..._kube.errors import ApiError
from ..._kube.resources import NODES, Object, Selection
from ..._task import Deadline

LABEL = "scalebench.io/cordoned-for"


def cordon(client: Client, node: str, namespace: str, deadline: Deadline) -> None:
    _patch(client, node, {"metadata": {"labels": {LABEL: namespace}}, "spec": {"unschedulable": True}}, deadline)


def uncordon(client: Client, node: str, deadline: Deadline) -> None:
    _patch(client, node, {"metadata": {"labels": {LABEL: None}}, "spec": {"unschedulable": None}}, deadline)


def uncordon_all(client: Client, namespace: str, deadline: Deadline) -> None:
    """Uncordon the nodes that were cordoned for that namespace."""
    try:
        nodes, _ = client.list(Selection(NODES, labels=f"{LABEL}={namespace}"), deadline)
    except ApiError as error:
        if error.code != 403:  # Whoever cannot list nodes has cordoned none.
            raise
        return
    for node in nodes:
        uncordon(client, node["metadata"]["name"], deadline)


def _patch(client: Client, node: str, patch: Object, deadline: Deadline) -> None:
    path = NODES.path(name=node)
    try:
        client.request("PATCH", path, deadline, body=patch, content_type="application/merge-patch+json")
    except ApiError as error:
        if error.code != 404:  # The cluster's autoscaler may remove a drained node.
            raise
