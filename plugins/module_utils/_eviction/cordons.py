"""Cordons, and who may lift them.

`spec.unschedulable` is one flag that everybody shares. So whoever means to undo a cordon, such as a benchmark's stage,
is listed on the node as a holder, and the last holder to leave lifts it. A cordon without holders is meant to stay:
only an explicit `uncordon` lifts it.

    the node is            hold(B)          cordon()         release(A)
    schedulable            held by B        stays cordoned   no change
    held by A              held by A, B     stays cordoned   schedulable
    held by A, C           held by A, B, C  stays cordoned   held by C
    cordoned, no holders   no change        no change        no change
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from .._kube.client import Client
from .._kube.errors import ApiError
from .._kube.resources import NODES, Object, dig
from .._task import Deadline

HOLDERS = "scalebench.io/cordon-holders"
# The namespace of a benchmark run that holds the cordon. Older versions wrote only this label.
RUN_LABEL = "scalebench.io/cordoned-for"
_RUN = "run/"
_FIELD_MANAGER = "scalebench-cordon"


def run_holder(namespace: str) -> str:
    return _RUN + namespace


@dataclass(frozen=True)
class Cordon:
    unschedulable: bool
    holders: frozenset[str] = frozenset()

    @classmethod
    def of(cls, node: Object) -> Cordon:
        """Holders count only for the cordon that they made, not for one that kubectl has made since."""
        if not dig(node, "spec", "unschedulable"):
            return cls(unschedulable=False)
        managers = _managers(node)
        if dig(node, "metadata", "annotations", HOLDERS):
            valid = _FIELD_MANAGER in managers or not managers
        else:
            valid = not any(manager.startswith("kubectl") for manager in managers)
        return cls(unschedulable=True, holders=listed_holders(node) if valid else frozenset())

    def held_by(self, holder: str) -> Cordon:
        if self.unschedulable and not self.holders:
            return self
        return Cordon(unschedulable=True, holders=self.holders | {holder})

    def released_by(self, holder: str) -> Cordon:
        if holder not in self.holders:
            return self
        others = self.holders - {holder}
        return Cordon(unschedulable=bool(others), holders=others)


def listed_holders(node: Object) -> frozenset[str]:
    """The holders that the node names, even if their cordon has been lifted."""
    if listed := dig(node, "metadata", "annotations", HOLDERS):
        return frozenset(listed.split(","))
    namespace = dig(node, "metadata", "labels", RUN_LABEL)
    return frozenset([run_holder(namespace)] if namespace else [])


def hold(client: Client, name: str, holder: str, deadline: Deadline) -> Cordon | None:
    """Keep the node cordoned until `release`. Returns its cordon, or None if the node is gone."""
    return _update(client, name, lambda cordon: cordon.held_by(holder), deadline)


def release(client: Client, name: str, holder: str, deadline: Deadline) -> Cordon | None:
    """Uncordon the node, unless someone else wants it cordoned. Returns its cordon, or None if the node is gone."""
    return _update(client, name, lambda cordon: cordon.released_by(holder), deadline)


def write(client: Client, name: str, cordon: Cordon, deadline: Deadline, version: str | None = None) -> None:
    """Set the cordon, whoever holds it. With `version`, the server answers 409 if the node has changed since."""
    holders = sorted(cordon.holders)
    runs = (holder.removeprefix(_RUN) for holder in holders if holder.startswith(_RUN))
    metadata: Object = {"annotations": {HOLDERS: ",".join(holders) or None}, "labels": {RUN_LABEL: next(runs, None)}}
    if version:
        metadata["resourceVersion"] = version
    query = {"fieldManager": _FIELD_MANAGER}
    if client.task.check_mode:
        query["dryRun"] = "All"
    body = {"metadata": metadata, "spec": {"unschedulable": cordon.unschedulable or None}}
    path = NODES.path(name=name)
    try:
        client.request("PATCH", path, deadline, query=query, body=body, content_type="application/merge-patch+json")
    except ApiError as error:
        if error.code != 404:  # An autoscaler may remove a node at any time.
            raise


def _update(client: Client, name: str, change: Callable[[Cordon], Cordon], deadline: Deadline) -> Cordon | None:
    while node := client.get(NODES.path(name=name), deadline):
        found = Cordon.of(node)
        wanted = change(found)
        if wanted == found and wanted.holders == listed_holders(node):
            return wanted
        try:
            write(client, name, wanted, deadline, node["metadata"]["resourceVersion"])
        except ApiError as error:
            if error.code != 409:
                raise
            if deadline.passed:
                raise deadline.error(f"a change to the cordon of {name}", error.reason) from error
        else:
            return wanted
    return None


def _managers(node: Object) -> list[str]:
    """Who set `spec.unschedulable`, by the server's own record."""
    entries = dig(node, "metadata", "managedFields", default=())
    return [
        each.get("manager", "") for each in entries if "f:unschedulable" in dig(each, "fieldsV1", "f:spec", default={})
    ]
