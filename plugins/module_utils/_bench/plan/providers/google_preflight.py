"""Describes a run's cluster to gke_preflight."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...._google.names import is_zone

if TYPE_CHECKING:
    from ...._google.gke.cluster_spec import ClusterSpec
    from ...._google.gke.pool_spec import PoolSpec
    from ..settings import Settings

_FIELDS = {"machine_type": "machineType", "spot": "spot", "disk_type": "diskType", "disk_size": "diskSizeGb"}


def of_cluster(checked: Mapping[str, Any], load_pool: Mapping[str, Any] | None) -> dict[str, Any]:
    """`checked` are gke_cluster's options. `load_pool` is in gke_preflight's form, without its zone."""
    from ...._google.gke.cluster_spec import cluster_from
    from ...._google.gke.pool_spec import ACCOUNT

    cluster = cluster_from(checked)
    pools = [cluster.default_pool, *cluster.pools]
    accounts = [(pool.initial | pool.wanted).get(ACCOUNT, "default") for pool in pools]
    described = [] if checked["autopilot"] else [_of_pool(pool, cluster) for pool in pools]
    if load_pool:
        described.append({**load_pool, "zones": sorted(described[0]["zones"])[:1]})
    return {"node_service_accounts": list(dict.fromkeys(accounts)), "node_pools": described}


def _of_pool(pool: PoolSpec, cluster: ClusterSpec) -> dict[str, Any]:
    own_zone = [cluster.location] if is_zone(cluster.location) else []
    described = {
        "name": pool.name,
        "nodes": pool.initial_size(cluster.zones) * pool.zones(cluster.zones),
        "max_nodes": pool.most_nodes(cluster.zones),
        "zones": pool.wanted.get("locations") or cluster.wanted.get("locations") or own_zone,
    }
    for option, field in _FIELDS.items():
        if f"config.{field}" in pool.wanted:
            described[option] = pool.wanted[f"config.{field}"]
    for gpus in pool.wanted.get("config.accelerators", ()):
        described["accelerator"] = {"type": gpus["acceleratorType"], "count": int(gpus["acceleratorCount"])}
    return described


def of_workload(variants: Sequence[Settings]) -> dict[str, Any]:
    """The most that any variant asks for. Of the user's manifests nothing is assumed, so the pools' limits count."""
    workloads = [each.built_in for each in variants]
    if not all(each.max_replicas for each in workloads):
        return {}
    count = max(each.max_replicas or 0 for each in workloads)
    cpu = max(each.requested_cores for each in workloads)
    # A run with a URL of its own does not wait for the balancer.
    balanced = any(each.built_in.service_type == "LoadBalancer" and not each.request.url for each in variants)
    return {"pods": {"count": count, "cpu": float(cpu)}, "load_balancers": 1 if balanced else 0}
