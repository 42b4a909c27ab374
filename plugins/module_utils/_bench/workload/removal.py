"""Removes a run's namespace with all that is in it. Touches nothing that no run created."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..._errors import DeadlineError, InputError, ScalebenchError
from ..._kube.apply import Applier
from ..._kube.changes import Change
from ..._kube.errors import KubeError
from ..._kube.resources import NAMESPACES, Object, Selection, title
from .cordon import uncordon_all
from .deployment import result_of
from .namespace import RUN_LABEL, created_by_a_run, owner_of, run_of
from .stranded import delete_stranded_pods

_STRANDED_CHECK_SECONDS = 10


def remove(applier: Applier, run_id: str | None, owner: str) -> dict[str, Any]:
    """Delete the namespace of that run. Without a run id, the applier's namespace if a run of the owner's made it."""
    if not (run_id or applier.namespace):
        raise InputError("Set namespace, run_id or both, to say which run's namespace to remove.")
    try:
        return _remove(applier, run_id, owner)
    except (KubeError, DeadlineError) as error:
        which = applier.namespace or f"of the run {run_id}"
        raise ScalebenchError(
            f"The namespace {which} may be left, with all that is in it. "
            f"Fix the cause, then run teardown.yml to remove it. The cause: {error}",
            **error.details,
        ) from error


def _remove(applier: Applier, run_id: str | None, owner: str) -> dict[str, Any]:
    client = applier.client
    selection = Selection(NAMESPACES, labels=f"{RUN_LABEL}={run_id}" if run_id else RUN_LABEL)
    listed, _ = client.list(selection, applier.deadline)
    ours = [namespace for namespace in listed if created_by_a_run(namespace)]
    chosen = [namespace for namespace in ours if applier.namespace in (None, namespace["metadata"]["name"])]
    if not run_id:
        for namespace in chosen:
            _refuse_another_owners(namespace, owner)
    changes = [Change(namespace, NAMESPACES, before=namespace) for namespace in chosen]
    warnings = []
    if not client.task.check_mode:
        for namespace in chosen:
            uncordon_all(client, namespace["metadata"]["name"], applier.deadline)
        applier.delete(changes)
        warnings += _wait_until_gone(applier, changes)
    others = [f"{each['metadata']['name']} (run {run_of(each)})" for each in ours if each not in chosen]
    if others:
        warnings.append(f"Other runs' namespaces are left: {', '.join(others)}. Name one in hpa_bench_namespace.")
    return result_of(changes, diff=client.task.diff) | {"warnings": warnings}


def _refuse_another_owners(namespace: Object, owner: str) -> None:
    if owner_of(namespace) != owner:
        raise InputError(
            f"{title(namespace)} belongs to a run of {owner_of(namespace) or 'someone else'}, which may still be "
            f"going. To remove it all the same, set hpa_bench_run_id={run_of(namespace)}."
        )


def _wait_until_gone(applier: Applier, namespaces: list[Change]) -> list[str]:
    """Wait, and delete stranded pods every few seconds. Returns warnings about those.

    Once would not be enough, since a node that has just died still counts as Ready.
    """
    warnings: list[str] = []
    while applier.deadline.remaining > 2 * _STRANDED_CHECK_SECONDS:
        if _gone_within(applier, namespaces, _STRANDED_CHECK_SECONDS):
            break
        for each in namespaces:
            warnings += delete_stranded_pods(applier.client, each.wanted["metadata"]["name"])
    else:
        applier.wait_gone(namespaces)
    return list(dict.fromkeys(warnings))


def _gone_within(applier: Applier, namespaces: list[Change], seconds: float) -> bool:
    try:
        replace(applier, deadline=applier.client.task.deadline(seconds)).wait_gone(namespaces)
    except DeadlineError:
        return False
    return True
