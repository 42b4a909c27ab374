"""Deletes the pods that are stranded on a dead node. They never finish terminating, and would keep their namespace."""

from __future__ import annotations

import contextlib

from ..._kube.client import Client
from ..._kube.errors import KubeError
from ..._kube.resources import NODES, PODS, Object, Selection, condition, dig


def delete_stranded_pods(client: Client, namespace: str) -> list[str]:
    """Force-delete the terminating pods on nodes that no longer report, if we have permission. Returns warnings."""
    warnings = []
    with contextlib.suppress(KubeError):
        nodes, _ = client.list(Selection(NODES, trim=_name_and_silence))
        silent = {node["name"] for node in nodes if node["silent"]}
        if not silent:
            return []
        pods, _ = client.list(Selection(PODS, namespace))
        for pod in pods:
            metadata, node = pod["metadata"], dig(pod, "spec", "nodeName")
            if node in silent and "deletionTimestamp" in metadata and not metadata.get("finalizers"):
                body = {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}}
                client.send("DELETE", PODS.path(namespace, metadata["name"]), body=body)
                warnings.append(f"The node {node} does not report, so its pods of the run were deleted by force.")
    return warnings


def _name_and_silence(node: Object) -> Object:
    return {"name": node["metadata"]["name"], "silent": condition(node, "Ready").get("status") == "Unknown"}
