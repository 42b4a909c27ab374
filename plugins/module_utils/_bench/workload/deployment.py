"""Creates a run's namespace with the workload in it. Touches nothing that the run did not create."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from ..._errors import ScalebenchError
from ..._kube.apply import Applier
from ..._kube.changes import Change
from ..._kube.manifest import outcome
from ..._kube.resources import NAMESPACES, Object, dig, title
from . import hooks
from .namespace import RUN_LABEL, create_namespace, refuse_foreign, run_of

_KINDS_TO_WAIT_FOR = ("Deployment", "StatefulSet", "ReplicaSet")


def deploy(applier: Applier, objects: list[Object], run_id: str, owner: str, *, wait: bool = False) -> dict[str, Any]:
    task = applier.client.task
    changes = _plan(applier, objects, run_id)
    if not task.check_mode:
        task.stop_if_cancelled()  # A teardown may be on its way.
        try:
            _apply(applier, changes, run_id, owner)
            if wait:
                applier.wait_ready([change for change in changes if change.wanted["kind"] in _KINDS_TO_WAIT_FOR])
        except ScalebenchError as error:
            error.details["changed"] = True  # Some of the objects may have been applied.
            raise
    result = result_of(changes, diff=task.diff)
    if applier.passed_over:
        result["warnings"] = applier.passed_over
    return result


def result_of(changes: list[Change], *, diff: bool) -> dict[str, Any]:
    """The task's result, with the objects' names in place of their content."""
    result = outcome(changes, diff=diff)
    result["objects"] = [title(change.wanted) for change in changes]
    del result["resources"]
    return result


def _plan(applier: Applier, objects: list[Object], run_id: str) -> list[Change]:
    if not any(obj["kind"] == "Namespace" for obj in objects):
        objects = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": applier.namespace}}, *objects]
    for obj in objects:
        obj["metadata"]["labels"] = dig(obj, "metadata", "labels", default={}) | {RUN_LABEL: run_id}
    found = [change for change in applier.find(objects) if not _is_installed_definition(change)]
    objects = [change.wanted for change in found]
    for change in found:
        is_cluster_wide = not change.wanted["metadata"].get("namespace")
        if is_cluster_wide and change.before is not None:
            refuse_foreign(change.before, run_id)
    if existing := _namespace_among(found).before:
        _tie_to_namespace(found, existing)  # As the first call did, so that a second one finds no change.
        objects = [_without_scaled_replicas(change) for change in found]
    return applier.plan(objects)


def _is_installed_definition(change: Change) -> bool:
    """A CRD that the cluster has of its own is used as it is, as Helm does. So it is never changed or deleted."""
    is_definition = change.wanted["kind"] == "CustomResourceDefinition"
    return is_definition and change.before is not None and run_of(change.before) is None


def _without_scaled_replicas(change: Change) -> Object:
    """The object to apply. Once the autoscaler has set the replicas, a second call leaves them to it."""
    managers = dig(change.before, "metadata", "managedFields", default=())
    if "spec" not in change.wanted or not any(each.get("subresource") == "scale" for each in managers):
        return change.wanted
    return change.wanted | {"spec": {key: value for key, value in change.wanted["spec"].items() if key != "replicas"}}


def _apply(applier: Applier, changes: list[Change], run_id: str, owner: str) -> None:
    namespace = _namespace_among(changes)
    namespace.after = namespace.before or create_namespace(
        applier.client, namespace.wanted, run_id, owner, applier.deadline
    )
    _tie_to_namespace(changes, namespace.after)
    others = sorted((change for change in changes if change is not namespace), key=_phase)
    for _, members in groupby(others, _phase):
        together = list(members)
        applier.apply(together)
        if jobs := [change for change in together if hooks.runs_to_completion(change.wanted)]:
            applier.wait_ready(jobs)


def _phase(change: Change) -> tuple[int, int, bool]:
    return hooks.phase(change.wanted)


def _namespace_among(changes: list[Change]) -> Change:
    return next(change for change in changes if change.resource == NAMESPACES)


def _tie_to_namespace(changes: list[Change], namespace: Object) -> None:
    """Make the namespace the owner of the cluster-wide objects. They then go with it, whoever deletes it."""
    reference = {
        "apiVersion": "v1",
        "kind": "Namespace",
        "blockOwnerDeletion": True,
        "name": namespace["metadata"]["name"],
        "uid": namespace["metadata"]["uid"],
    }
    for change in changes:
        if change.resource and not change.resource.namespaced and change.resource != NAMESPACES:
            change.wanted["metadata"]["ownerReferences"] = [dict(reference)]
