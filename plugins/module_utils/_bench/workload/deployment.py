"""Creates a run's namespace with the workload in it, and removes it. Touches nothing that it did not create."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from typing import Any

from ..._errors import DeadlineError, InputError, ScalebenchError
from ..._kube.apply import Applier
from ..._kube.changes import Change
from ..._kube.errors import ApiError, KubeError
from ..._kube.manifest import outcome
from ..._kube.resources import NAMESPACES, Object, Selection, dig, title
from .cordon import release
from .stranded import free_stranded

RUN_LABEL = "scalebench.io/run"
_OWNER = "scalebench.io/owner"
_RUN_PODS = ("Deployment", "StatefulSet", "ReplicaSet")
_LOOK_SECONDS = 10


def run_of(obj: Object | None) -> str | None:
    run: str | None = dig(obj, "metadata", "labels", RUN_LABEL)
    return run


def deploy(applier: Applier, objects: list[Object], run_id: str, owner: str, *, wait: bool = False) -> dict[str, Any]:
    task = applier.client.task
    if not any(obj["kind"] == "Namespace" for obj in objects):
        objects = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": applier.namespace}}, *objects]
    for obj in objects:
        obj["metadata"]["labels"] = dig(obj, "metadata", "labels", default={}) | {RUN_LABEL: run_id}
    found = applier.find(objects)
    for change in found:
        if not change.wanted["metadata"].get("namespace"):
            _refuse_foreign(change.before, run_id)
    if existing := next(change.before for change in found if change.resource == NAMESPACES):
        objects = [(change if change.resource == NAMESPACES else _owned(change, existing)).wanted for change in found]
    changes = applier.plan(objects)
    if not task.check_mode:
        task.stop_if_cancelled()  # A teardown may be on its way.
        namespace = next(change for change in changes if change.resource == NAMESPACES)
        try:
            namespace.after = namespace.before or _create(applier, namespace.wanted, run_id, owner)
            applier.apply([_owned(change, namespace.after) for change in changes if change is not namespace])
            if wait:
                applier.wait_ready([change for change in changes if change.wanted["kind"] in _RUN_PODS])
        except ScalebenchError as error:
            error.details["changed"] = True  # Perhaps.
            raise
    return _brief(changes, diff=task.diff)


def _owned(change: Change, namespace: Object) -> Change:
    """What lies outside the namespace is to go with it, also when a later teardown deletes it."""
    if change.resource and not change.resource.namespaced:
        owner = {key: namespace["metadata"][key] for key in ("name", "uid")}
        change.wanted["metadata"]["ownerReferences"] = [
            {"apiVersion": "v1", "kind": "Namespace", "blockOwnerDeletion": True, **owner}
        ]
    return change


def remove(applier: Applier, run_id: str | None, owner: str) -> dict[str, Any]:
    """Delete the namespace of that run. Without a run id, the applier's namespace if a run of the owner's made it."""
    if not (run_id or applier.namespace):
        raise InputError("Say what to remove: a namespace, a run_id, or both.")
    try:
        return _remove(applier, run_id, owner)
    except (KubeError, DeadlineError) as error:
        left = f"The namespace {applier.namespace or f'of the run {run_id}'} may be left, with all that is in it."
        error.args = (f"{str(error).rstrip('.')}. {left} Once the cause is mended, teardown.yml removes it.",)
        raise


def _remove(applier: Applier, run_id: str | None, owner: str) -> dict[str, Any]:
    client = applier.client
    selection = Selection(NAMESPACES, labels=f"{RUN_LABEL}={run_id}" if run_id else RUN_LABEL)
    ours = [obj for obj in client.list(selection, applier.deadline)[0] if _created_by_a_run(obj)]
    chosen = [obj for obj in ours if applier.namespace in (None, obj["metadata"]["name"])]
    for obj in chosen:
        if not run_id and (theirs := dig(obj, "metadata", "annotations", _OWNER)) != owner:
            raise InputError(
                f"{title(obj)} belongs to a run of {theirs or 'someone else'}, which may still be going. "
                f"To remove it all the same, set hpa_bench_run_id={run_of(obj)}."
            )
    changes = [Change(obj, NAMESPACES, before=obj) for obj in chosen]
    warnings = []
    if not client.task.check_mode:
        for obj in chosen:
            release(client, obj["metadata"]["name"], applier.deadline)
        applier.delete(changes)
        warnings += _wait_gone(applier, changes)
    others = [f"{obj['metadata']['name']} (run {run_of(obj)})" for obj in ours if obj not in chosen]
    if others:
        warnings.append(f"Other runs' namespaces are left: {', '.join(others)}. Name one in hpa_bench_namespace.")
    return _brief(changes, diff=client.task.diff) | {"warnings": warnings}


def _wait_gone(applier: Applier, namespaces: list[Change]) -> list[str]:
    """Returns warnings. A node that has just died still counts as Ready, so it looks again and again."""
    warnings: list[str] = []
    while applier.deadline.remaining > 2 * _LOOK_SECONDS:
        with contextlib.suppress(DeadlineError):
            replace(applier, deadline=applier.client.task.deadline(_LOOK_SECONDS)).wait_gone(namespaces)
            break
        for each in namespaces:
            warnings += free_stranded(applier.client, each.wanted["metadata"]["name"])
    else:
        applier.wait_gone(namespaces)
    return list(dict.fromkeys(warnings))


def _created_by_a_run(namespace: Object) -> bool:
    """Labels get copied along with a manifest, so the annotation holds the name that the run gave."""
    return bool(dig(namespace, "metadata", "annotations", RUN_LABEL) == namespace["metadata"]["name"])


def _create(applier: Applier, namespace: Object, run_id: str, owner: str) -> Object:
    """By POST, which fails if someone else got there first, where an apply would adopt theirs."""
    metadata = namespace["metadata"]
    metadata["annotations"] = dig(metadata, "annotations", default={}) | {RUN_LABEL: metadata["name"], _OWNER: owner}
    try:
        return applier.client.request("POST", NAMESPACES.path(), applier.deadline, body=namespace)
    except ApiError as error:
        found = error.code == 409 and applier.client.get(NAMESPACES.path(name=metadata["name"]), applier.deadline)
        if not found:
            raise
    _refuse_foreign(found, run_id)
    return found  # Our own, whose answer was lost.


def _refuse_foreign(found: Object | None, run_id: str) -> None:
    if found is None or run_of(found) == run_id:
        return
    way_out = "choose another hpa_bench_namespace" if found["kind"] == "Namespace" else "take it out of the manifests"
    if run_of(found):
        raise InputError(
            f"{title(found)} belongs to the run {run_of(found)}. If that has ended, run teardown.yml; else {way_out}."
        )
    raise InputError(f"{title(found)} already exists, and a run uses only what it created. Please {way_out}.")


def _brief(changes: list[Change], *, diff: bool) -> dict[str, Any]:
    result = outcome(changes, diff=diff)
    result["objects"] = [title(change.wanted) for change in changes]
    del result["resources"]
    return result
