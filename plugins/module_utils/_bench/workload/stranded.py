"""A pod on a dead node never finishes terminating, and would keep a run's namespace for ever."""

from __future__ import annotations

import contextlib

from ..._kube.client import Client
from ..._kube.errors import KubeError
from ..._kube.resources import NODES, PODS, Object, Selection, condition, dig


def free_stranded(client: Client, namespace: str) -> list[str]:
    """Delete the namespace's terminating pods on nodes that have gone silent, where we may. Returns warnings."""
    warnings = []
    with contextlib.suppress(KubeError):
        silent = {node["name"] for node in client.list(Selection(NODES, trim=_node))[0] if node["silent"]}
        for pod in client.list(Selection(PODS, namespace))[0] if silent else ():
            metadata, node = pod["metadata"], dig(pod, "spec", "nodeName")
            if node in silent and "deletionTimestamp" in metadata and not metadata.get("finalizers"):
                body = {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}}
                client.send("DELETE", PODS.path(namespace, metadata["name"]), body=body)
                warnings.append(f"The node {node} does not report, so its pods of the run were deleted by force.")
    return warnings


def _node(node: Object) -> Object:
    return {"name": node["metadata"]["name"], "silent": condition(node, "Ready").get("status") == "Unknown"}
