"""The marks by which a run knows its own namespace, and the namespace's creation."""

from __future__ import annotations

from ..._errors import InputError
from ..._kube.client import Client
from ..._kube.errors import ApiError
from ..._kube.resources import NAMESPACES, Object, dig, title
from ..._task import Deadline

RUN_LABEL = "scalebench.io/run"
_OWNER_ANNOTATION = "scalebench.io/owner"


def run_of(obj: Object) -> str | None:
    run: str | None = dig(obj, "metadata", "labels", RUN_LABEL)
    return run


def owner_of(namespace: Object) -> str | None:
    owner: str | None = dig(namespace, "metadata", "annotations", _OWNER_ANNOTATION)
    return owner


def created_by_a_run(namespace: Object) -> bool:
    """Whether its annotation holds its own name. The label is no proof, since it gets copied along with a manifest."""
    return bool(dig(namespace, "metadata", "annotations", RUN_LABEL) == namespace["metadata"]["name"])


def create_namespace(client: Client, namespace: Object, run_id: str, owner: str, deadline: Deadline) -> Object:
    """Create it by POST, which fails if someone else got there first. An apply would adopt theirs."""
    metadata = namespace["metadata"]
    marks = {RUN_LABEL: metadata["name"], _OWNER_ANNOTATION: owner}
    metadata["annotations"] = dig(metadata, "annotations", default={}) | marks
    try:
        return client.request("POST", NAMESPACES.path(), deadline, body=namespace)
    except ApiError as error:
        if error.code != 409:
            raise
        found = client.get(NAMESPACES.path(name=metadata["name"]), deadline)
        if found is None:
            raise
    refuse_foreign(found, run_id)
    return found  # Our own, whose answer was lost.


def refuse_foreign(found: Object, run_id: str) -> None:
    """Fail unless that run created this namespace or other cluster-wide object."""
    run = run_of(found)
    if run == run_id:
        return
    advice = "choose another hpa_bench_namespace" if found["kind"] == "Namespace" else "take it out of the manifests"
    if run:
        raise InputError(
            f"{title(found)} belongs to the run {run}. If that has ended, run teardown.yml; else {advice}."
        )
    raise InputError(f"{title(found)} already exists, and a run uses only what it created. Please {advice}.")
