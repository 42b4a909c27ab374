"""Whether a namespace exists. The server lists the pods of a misspelt one as none, which would pass for success."""

from __future__ import annotations

from .._errors import InputError
from .._kube.client import Client
from .._kube.errors import ApiError
from .._kube.resources import PODS, dig
from .._task import Deadline

_NO_POD = "scalebench-namespace-check"


def exists(client: Client, namespace: str, deadline: Deadline) -> bool | None:
    """None if the user's permissions cannot tell."""
    try:
        return client.get(f"/api/v1/namespaces/{namespace}", deadline) is not None
    except ApiError as error:
        if error.code != 403:
            raise
    return _exists_by_dry_run(client, namespace, deadline)


def require(client: Client, namespace: str, deadline: Deadline) -> None:
    if exists(client, namespace, deadline) is False:
        raise InputError(
            f"The cluster has no namespace {namespace}, so nothing was changed. "
            "Use a name that `kubectl get namespaces` shows."
        )


def _exists_by_dry_run(client: Client, namespace: str, deadline: Deadline) -> bool | None:
    """Ask with no permission but to evict: the 404 for a pod that does not exist says if its namespace is missing."""
    body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": _NO_POD, "namespace": namespace}}
    try:
        client.request(
            "POST", f"{PODS.path(namespace, _NO_POD)}/eviction", deadline, query={"dryRun": "All"}, body=body
        )
    except ApiError as error:
        if error.code != 404:
            return None
        return bool(dig(error.status, "details", "kind") != "namespaces")
    return True
