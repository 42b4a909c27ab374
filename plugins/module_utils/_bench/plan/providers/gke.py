"""A GKE Standard cluster, with a pool of its own for the pods that send load."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from ...._gpu.demand import demand_of_pool
from ...._values import Range
from ...load.remote.job import LOAD_NODES
from ...model import kinds
from ...model.setting import setting
from ..playbook import Playbook, Result
from . import gke_options
from .base import Cluster, ClusterSpec
from .google import GoogleProvider, cluster_name

if TYPE_CHECKING:
    from ..settings import Settings

_LOAD_MACHINE, _WORKERS_A_LOAD_NODE = "e2-standard-4", 3
_NODES = kinds.whole_number(Range(0))


@dataclass(frozen=True)
class Gke(GoogleProvider):
    name = "gke"
    description = "creates a GKE Standard cluster, which costs money"
    autopilot = False
    default_dns_timeout = 600

    machine_type: str | None = setting(kinds.TEXT, "The machines of GKE's default pool. By default C(n4-standard-2).")
    min_nodes: int | None = setting(
        _NODES, "The fewest nodes of that pool in each zone, which it starts with. By default 3."
    )
    max_nodes: int | None = setting(_NODES, "Its most nodes in each zone. By default 50.")

    def for_benchmark(self, settings: Settings) -> Self:
        pool = {"machine_type": self.machine_type, "min_nodes": self.min_nodes, "max_nodes": self.max_nodes}
        options = gke_options.for_standard(self.gke_options or {}, pool)
        return replace(super().for_benchmark(settings), cluster_options=options)

    def _load_pool_size(self) -> dict[str, Any] | None:
        nodes = math.ceil(self.load_workers / _WORKERS_A_LOAD_NODE)
        return {"name": gke_options.LOAD_POOL, "machine_type": _LOAD_MACHINE, "nodes": nodes} if nodes else None

    def _add_to_cluster(
        self, spec: ClusterSpec, cluster: Cluster, made: Result, labels: dict[str, str], playbook: Playbook
    ) -> None:
        cluster.gpus = [
            demand_of_pool(pool["name"], self.cluster_options) for pool in made["node_pools"] if pool["accelerator"]
        ]
        size = self._load_pool_size()
        if not size:
            return
        inherited = {key: self.cluster_options.get(key) for key in ("service_account", "scopes", "enable_autoupgrade")}
        load_pool = {
            "location": made["location"],
            "cluster": cluster_name(spec),
            "name": size["name"],
            "machine_type": size["machine_type"],
            "num_nodes": size["nodes"],
            "node_locations": sorted(made["node_pools"][0]["locations"])[:1],
            "node_labels": {LOAD_NODES: "true"},
            "node_taints": [f"{LOAD_NODES}=true:NoSchedule"],
            "labels": labels,
        }
        playbook.call("gke_node_pool", spec.account.options | inherited | load_pool)
