"""What gke_cluster, gke_node_pool and gke_cluster_info do, from their options to their results."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ..._errors import InputError, ScalebenchError
from ..._task import Task
from ..client import Client, Json
from ..errors import GoogleError
from ..names import check_labels, check_name, discreet
from . import plan, reconcile
from .api import Cluster, list_clusters
from .cluster_spec import cluster_from
from .describe import creation_seconds, describe, describe_operation, describe_pool, gpu_node_selectors, summarise
from .kubeconfig import Kubeconfig, context_name
from .node_config import accelerator
from .options import given, place
from .pool_spec import ACCOUNT, PoolSpec, pool_from
from .reconcile import Outcome

Params = Mapping[str, Any]


def manage_cluster(params: Params, task: Task) -> Json:
    spec = cluster_from(params) if params["state"] == "present" else None
    cluster = _cluster(params, "name", task)
    client, file = cluster.client, _kubeconfig(params, cluster)
    if spec is None:
        outcome = reconcile.remove(cluster, wait=params["wait"])
        forgotten = bool(file and file.remove())
        return _result(outcome, task) | {
            "changed": outcome.changed or forgotten,
            "delete_seconds": outcome.delete_seconds,
        }
    wanted = spec.run_by(_caller(client, [spec.default_pool, *spec.pools]), client.project)
    further = [pool.name for pool in wanted.pools]
    outcome = reconcile.ensure(
        cluster,
        lambda found, new: plan.for_cluster(wanted, cluster.path, found, cluster.sizes, new),
        [wanted.default_pool.name, *further] if not wanted.wanted.get("autopilot.enabled") else [],
        wait=params["wait"],
    )
    result: Json = _result(outcome, task) | {
        "name": cluster.name,
        "location": cluster.location,
        "project": client.project,
    }
    if not (found := outcome.found):
        return result | _where(file)
    try:
        result |= describe(cluster, found)
        _add(file, client, found, result)
    except ScalebenchError as error:
        error.details |= {"changed": result["changed"], "created": outcome.created}
        raise
    absent = [name for name in further if not plan.pool_of(found, name)]
    if absent and not task.check_mode:
        result["warnings"].append(f"Run the task again to create {', '.join(absent)}: wait is false.")
    seconds = creation_seconds(outcome.operations, None)
    pools = sum(creation_seconds(outcome.operations, name) or 0 for name in further)
    return result | {"create_seconds": seconds, "ready_seconds": None if seconds is None else round(seconds + pools, 2)}


def manage_pool(params: Params, task: Task) -> Json:
    name = check_name("A pool's name", params["name"])
    spec = pool_from(params, place(params)[0]) if params["state"] == "present" else None
    cluster = _cluster(params, "cluster", task)
    if spec is None:
        outcome = reconcile.remove(cluster, pool=name, wait=params["wait"])
        return _result(outcome, task) | {"delete_seconds": outcome.delete_seconds}
    wanted = spec.run_by(_caller(cluster.client, [spec]), cluster.client.project)
    warnings = []

    def changes(found: Json | None, new: Collection[str | None]) -> list[plan.Change]:
        if found is None or found["status"] == "STOPPING":
            absence = f"There is no cluster {cluster.name} in {cluster.location} of {cluster.client.project}"
            if not task.check_mode:
                raise GoogleError(f"{absence}. Create it first, with gke_cluster", "not_found")
            warnings.append(f"{absence}. The task will work only if an earlier one creates it.")
            found = {}
        return plan.for_pool(wanted, cluster.path, found, cluster.sizes, new)

    outcome = reconcile.ensure(cluster, changes, (), pool=name, wait=params["wait"])
    outcome.warnings += warnings
    found = plan.pool_of(outcome.found, name)
    return _result(outcome, task) | {
        "node_pool": describe_pool(cluster, found) if found else None,
        "create_seconds": creation_seconds(outcome.operations, name) if found else None,
    }


def look_up(params: Params, task: Task) -> Json:
    options = given(params, ("name", "location", "labels", "kubeconfig", "accelerator"))
    if "name" not in options:
        if needless := [name for name in ("accelerator", "kubeconfig", "operations") if params[name]]:
            raise InputError(f"{needless[0]} needs the name of a cluster.")
        labels = check_labels("labels", options.get("labels", {}))
        location = place(params)[0] if "location" in options else "-"
        client = Client.from_params(params, task)
        clusters = [summarise(client.project, each) for each in list_clusters(client, labels, location)]
        return {"changed": False, "exists": bool(clusters), "clusters": clusters}
    if "labels" in options:
        raise InputError("Give name to look at one cluster, or labels to list clusters, not both.")
    if "accelerator" in options:
        accelerator(options["accelerator"])
    cluster = _cluster(params, "name", task)
    file = _kubeconfig(params, cluster)
    if not (found := cluster.get()):
        return {"changed": False, "exists": False, "healthy": False}
    result = {"changed": False, "exists": True, "warnings": [], **describe(cluster, found)}
    if params["operations"]:
        result["operations"] = [describe_operation(each) for each in cluster.operations()]
    if "accelerator" in options:
        result["gpu_node_selectors"] = gpu_node_selectors(options["accelerator"], autopilot=result["autopilot"])
    _add(file, cluster.client, found, result)
    return result


def _cluster(params: Params, option: str, task: Task) -> Cluster:
    name, location = check_name("A cluster's name", params[option]), place(params)[0]
    return Cluster(Client.from_params(params, task), location, name)


def _caller(client: Client, pools: Iterable[PoolSpec]) -> str | None:
    if any(pool.initial.get(ACCOUNT) == "auto" for pool in pools):
        client.token()
    return client.credentials.email


def _kubeconfig(params: Params, cluster: Cluster) -> Kubeconfig | None:
    if not params.get("kubeconfig"):
        return None
    context = context_name(cluster.client.project, cluster.location, cluster.name)
    return Kubeconfig(params["kubeconfig"], context, check_mode=cluster.client.task.check_mode)


def _where(file: Kubeconfig | None) -> Json:
    return {"kubeconfig": str(file.path), "context": file.context} if file else {}


def _add(file: Kubeconfig | None, client: Client, found: Json, result: Json) -> None:
    if file and found.get("endpoint") and found["status"] != "PROVISIONING":
        result["changed"] |= file.add(client, found)
        result |= _where(file)
        if client.credentials.login.token:
            result["warnings"].append(f"{file.path} holds access_token, and works only until that expires.")


def _result(outcome: Outcome, task: Task) -> Json:
    result = {
        "changed": outcome.changed,
        "created": outcome.created,
        "changes": list(outcome.changes),
        "phases": outcome.phases,
        "warnings": outcome.warnings,
    }
    return result | {"diff": _diff(outcome.changes.values())} if task.diff else result


def _diff(changes: Iterable[plan.Change]) -> Json:
    before: Json = {}
    after: Json = {}
    for change in changes:
        name = plan.subject(change.pool).removeprefix("the ")
        if change.verb == "delete":
            before[name], after[name] = "present", "absent"
        elif change.verb == "create":
            before[name], after[name] = (
                "absent",
                discreet((change.body or {})["nodePool" if change.pool else "cluster"]),
            )
        for each in change.differences:
            before.setdefault(name, {})[each.field.option] = each.before
            after.setdefault(name, {})[each.field.option] = each.wanted
    return {"before": before, "after": after}
