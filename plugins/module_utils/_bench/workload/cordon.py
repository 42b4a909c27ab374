"""Cordons a node for a run. A label says for which namespace, so that a teardown can undo a killed run's cordon."""

from __future__ import annotations

from ..._kube.client import Client
from ..._kube.errors import ApiError
from ..._kube.resources import NODES, Selection
from ..._task import Deadline

LABEL = "scalebench.io/cordoned-for"


def cordon(client: Client, node: str, namespace: str | None, deadline: Deadline) -> None:
    """With no namespace, uncordon."""
    patch = {"metadata": {"labels": {LABEL: namespace}}, "spec": {"unschedulable": True if namespace else None}}
    try:
        client.request(
            "PATCH", NODES.path(name=node), deadline, body=patch, content_type="application/merge-patch+json"
        )
    except ApiError as error:
        if error.code != 404:  # The cluster's autoscaler may remove a drained node.
            raise


def release(client: Client, namespace: str, deadline: Deadline) -> None:
    """Uncordon the nodes that were cordoned for that namespace."""
    try:
        nodes = client.list(Selection(NODES, labels=f"{LABEL}={namespace}"), deadline)[0]
    except ApiError as error:
        if error.code != 403:  # Whoever cannot list nodes has cordoned none.
            raise
        return
    for node in nodes:
        cordon(client, node["metadata"]["name"], None, deadline)
