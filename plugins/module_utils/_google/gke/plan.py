"""Which requests turn the cluster or pool found into the one wanted. No I/O."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..errors import GoogleError
from .cluster_spec import ALPHA, CHANNEL, INHERITED, ClusterSpec
from .compared import AUTOPILOT_IDENTITY, CLUSTER_FIELDS, POOL_FIELDS, VERSION
from .fields import Difference, Field, differences, dig, immutable
from .pool_spec import ACCOUNT, AUTO_UPGRADE, SCOPES, PoolSpec, check_management

Json = dict[str, Any]
Sizes = Callable[[Json], list[int]]  # A pool's number of nodes in each zone.


@dataclass(frozen=True)
class Change:
    verb: str  # create, update or delete
    pool: str | None  # None for the cluster itself
    method: str
    path: str
    body: Json | None = None
    differences: tuple[Difference, ...] = ()

    @property
    def what(self) -> str:
        options = ", ".join(dict.fromkeys(each.field.option for each in self.differences))
        return f"{self.verb} {f'{options} of ' if options else ''}{subject(self.pool)}"


def subject(pool: str | None) -> str:
    return f"node pool {pool}" if pool else "the cluster"


def pool_of(cluster: Mapping[str, Any] | None, name: str) -> Json | None:
    return next((pool for pool in (cluster or {}).get("nodePools", ()) if pool["name"] == name), None)


def is_autopilot(cluster: Mapping[str, Any]) -> bool:
    return bool(dig(cluster, "autopilot.enabled"))


def refuse_autopilot(cluster: Json | None) -> None:
    if cluster and is_autopilot(cluster):
        raise GoogleError(
            f"{cluster['name']} is an Autopilot cluster, which makes and sizes its own nodes and pools. "
            "Ask for resources in the pods, or use a Standard cluster",
            "invalid",
        )


def for_cluster(
    spec: ClusterSpec, path: str, found: Json | None, sizes: Sizes, new: Collection[str | None]
) -> list[Change]:
    """`path` is the cluster's name in the API. What is in `new` has just been made to order, and is not compared."""
    changes = []
    if found is None or found["status"] == "STOPPING":
        parent, found = path.rpartition("/clusters/")[0], spec.body()
        changes.append(Change("create", None, "POST", f"{parent}/clusters", {"parent": parent, "cluster": found}))
    elif found["status"] == "PROVISIONING":
        new = {*new, None}
    elif None not in new:
        changes += _cluster_updates(spec, path, found)
    pools = list(spec.pools)
    first = spec.default_pool
    asked_for = first.num_nodes is not None or first.wanted.keys() - INHERITED or pool_of(found, first.name)
    if "status" in found and None not in new and not is_autopilot(found) and asked_for:
        pools.insert(0, first)
    # The pools are judged by the cluster as it will be.
    coming = found | {"releaseChannel": {"channel": spec.wanted.get(CHANNEL, dig(found, CHANNEL))}}
    coming["locations"] = spec.wanted.get("locations") or found.get("locations") or [spec.location] * spec.zones
    for pool in pools:
        changes += for_pool(pool, path, coming, sizes, new)
    # A cluster can join a channel only when its pools upgrade themselves.
    return sorted(changes, key=lambda change: not any(_turns_auto_upgrade_on(each) for each in change.differences))


def _turns_auto_upgrade_on(difference: Difference) -> bool:
    return difference.field.path == AUTO_UPGRADE and difference.wanted


def _cluster_updates(spec: ClusterSpec, path: str, found: Json) -> list[Change]:
    name, changes = f"the cluster {spec.name}", []
    for each in differences(name, CLUSTER_FIELDS, spec.wanted, found):
        if each.field is VERSION and _minor(each.wanted) < _minor(each.found):
            raise immutable(name, [each])
        if each.field.option == "labels":
            body = {"name": path, "labelFingerprint": found.get("labelFingerprint", ""), **each.update}
            changes.append(Change("update", None, "POST", f"{path}:setResourceLabels", body, (each,)))
            continue
        update = each.update
        if "desiredClusterAutoscaling" in update:  # The request replaces node auto-provisioning's settings too.
            update["desiredClusterAutoscaling"] = found.get("autoscaling", {}) | update["desiredClusterAutoscaling"]
        changes.append(Change("update", None, "PUT", path, {"name": path, "update": update}, (each,)))
    if is_autopilot(found):
        spec.check_autopilot()
        nodes = {"config": dig(found, "autoscaling.autoprovisioningNodePoolDefaults", {})}
        differences(name, AUTOPILOT_IDENTITY, spec.default_pool.wanted, nodes)
    return changes


def _minor(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


def for_pool(spec: PoolSpec, path: str, cluster: Json, sizes: Sizes, new: Collection[str | None]) -> list[Change]:
    refuse_autopilot(cluster)
    alpha = cluster.get(ALPHA, False)
    found = pool_of(cluster, spec.name)
    if found is None or found["status"] == "STOPPING":
        check_management(spec, channel=dig(cluster, CHANNEL), alpha=alpha)
        body = spec.body(len(cluster.get("locations", ())) or 1, alpha=alpha, identity=_identity(cluster))
        return [Change("create", spec.name, "POST", f"{path}/nodePools", {"parent": path, "nodePool": body})]
    if spec.name in new or found["status"] == "PROVISIONING":
        return []
    check_management(replace(spec, initial={}), channel=dig(cluster, CHANNEL), alpha=alpha)
    requests: dict[str, list[Difference]] = {}
    for each in differences(subject(spec.name), POOL_FIELDS, spec.wanted, found):
        requests.setdefault(each.field.request or each.field.option, []).append(each)
    # Where the task turns autoscaling on, the size is the autoscaler's and num_nodes only where it starts.
    if spec.num_nodes is not None and not spec.autoscaling and set(now := sizes(found)) != {spec.num_nodes}:
        requests["size"] = [Difference(_SIZE, spec.num_nodes, now[0] if len(set(now)) == 1 else now)]
    return [_pool_update(request, tuple(differing), path, found) for request, differing in requests.items()]


_SIZE = Field("num_nodes", "", update=lambda wanted, found: {"nodeCount": wanted})


def _identity(cluster: Json) -> Json:
    """A new pool runs as the cluster's first does, and not by surprise as Compute's default account."""
    first: Json = next(iter(cluster.get("nodePools", ())), {})
    if dig(first, ACCOUNT, "default") == "default":
        return {}
    return {path: value for path in (ACCOUNT, SCOPES) if (value := dig(first, path))}


def _pool_update(request: str, differing: tuple[Difference, ...], cluster: str, found: Json) -> Change:
    name = f"{cluster}/nodePools/{found['name']}"
    fields = {key: value for each in differing for key, value in each.update.items()}
    method, path, body = "PUT", name, {"name": name, **fields}
    if request == "size":
        method, path = "POST", f"{name}:setSize"
    elif request == "management":
        kept = {key: dig(found, f"management.{key}", False) for key in ("autoRepair", "autoUpgrade")}
        method, path, body = "POST", f"{name}:setManagement", {"name": name, "management": kept | fields}
    elif request == "autoscaling":
        path, body = cluster, {"name": cluster, "update": {"desiredNodePoolId": found["name"], **fields}}
    return Change("update", found["name"], method, path, body, differing)
