"""Cordons a node for a run. The node names the run's namespace, so that a teardown can undo a killed run's cordon."""

from __future__ import annotations

from ..._eviction.cordons import RUN_LABEL, hold, listed_holders, release, run_holder
from ..._kube.client import Client
from ..._kube.errors import ApiError
from ..._kube.resources import NODES, Selection
from ..._task import Deadline


def cordon(client: Client, node: str, namespace: str, deadline: Deadline) -> None:
    hold(client, node, run_holder(namespace), deadline)


def uncordon(client: Client, node: str, namespace: str, deadline: Deadline) -> None:
    """Uncordon the node, unless a drain, another run or a person also wants it cordoned."""
    release(client, node, run_holder(namespace), deadline)


def uncordon_all(client: Client, namespace: str, deadline: Deadline) -> None:
    """Uncordon the nodes that were cordoned for that namespace."""
    try:
        # With any value: where several runs hold a cordon, the label names only one.
        nodes, _ = client.list(Selection(NODES, labels=RUN_LABEL), deadline)
    except ApiError as error:
        if error.code != 403:  # Whoever cannot list nodes has cordoned none.
            raise
        return
    for node in nodes:
        if run_holder(namespace) in listed_holders(node):
            uncordon(client, node["metadata"]["name"], namespace, deadline)
