"""A cluster on this machine, by the module local_cluster."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from ...._errors import InputError
from ...._local.host import check_can_start
from ...._values import SECONDS, Range
from ...model import kinds
from ...model.secrets import file_digest
from ...model.setting import setting
from ..playbook import Playbook
from .base import Cluster, ClusterSpec, Provider

if TYPE_CHECKING:
    from ..settings import Settings

_DEFAULT_NAME = "scalebench"
_DEFAULT_PERIOD_SECONDS = 15
_PERIOD = kinds.whole_number(Range(1, 3600), SECONDS)


@dataclass(frozen=True)
class Local(Provider):
    name = "local"
    description = "starts a cluster on this machine"

    local_nodes: int | None = setting(kinds.whole_number(Range(1, 8)), "The local cluster's nodes. By default 1.")
    local_images: list[str] = setting(
        kinds.list_of(kinds.FILE),
        "Image archives to import into the local cluster.",
        default=[],
        identity=lambda paths: [file_digest(path) for path in paths],
    )
    local_route_out: bool | None = setting(
        kinds.BOOLEAN, "Let the local cluster reach the outside, to pull images. By default it cannot."
    )
    local_sync_period: int | None = setting(
        _PERIOD, "The time between the local HPA controller's decisions. By default 15 s, as in Kubernetes."
    )
    local_metrics_resolution: int | None = setting(
        _PERIOD, "The time between the local metrics API's readings. By default 15 s, as in metrics-server."
    )
    local_cache_dir: str | None = setting(
        kinds.PATH,
        "Where the local cluster keeps its programs between runs. By default C(/var/cache/scalebench).",
        identity=False,
    )

    def for_benchmark(self, settings: Settings) -> Self:
        load_from_pods = settings.load.load_from == "pods"
        settled = self._with_a_node_for_load() if load_from_pods else self
        nodes = settled.local_nodes or 1
        needed = 3 if load_from_pods else 2
        if settings.load.drains and nodes < needed:
            raise InputError(
                f"A stage drains a node, and its pods need another. Set hpa_bench_local_nodes to {needed} or more."
            )
        _check_fit(settings, nodes)
        return settled

    def _with_a_node_for_load(self) -> Self:
        if self.local_nodes == 1:
            raise InputError("Load from pods needs a node of its own, so hpa_bench_local_nodes must be 2 or more.")
        if not (self.local_route_out or self.local_images):
            raise InputError(
                "Load from pods needs Locust's image. Let the cluster pull it with hpa_bench_local_route_out=true, "
                "or give its archive in hpa_bench_local_images."
            )
        return replace(self, local_nodes=self.local_nodes or 2)

    def check(self, spec: ClusterSpec, playbook: Playbook, *, teardown: bool) -> None:
        check_can_start(become_possible=playbook.has_become_password)

    def present(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> None:
        options = {
            "name": _name(spec),
            "nodes": self.local_nodes,
            "images": self.local_images or None,
            "route_out": self.local_route_out,
            "cache_dir": self.local_cache_dir,
            "hpa_sync_period": self.local_sync_period,
            "metrics_resolution": self.local_metrics_resolution,
        }
        started = playbook.call("local_cluster", options, as_root=True)
        if playbook.check_mode:
            return
        cluster.created = started["created"]
        cluster.connection = {"kubeconfig": started["kubeconfig"], "context": "", "use_environment": False}
        cluster.python_image = started["workload_image"]
        cluster.metadata = {
            "container_cluster_cloud": self.name,
            "container_cluster_name": _name(spec),
            "container_cluster_min_size": len(started["nodes"]),
            "container_cluster_max_size": len(started["nodes"]),
        }
        if cluster.created:
            cluster.note_duration("create", started["create_seconds"])
            cluster.note_duration("ready", started["ready_seconds"])

    def absent(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> bool:
        removed = playbook.call("local_cluster", {"name": _name(spec), "state": "absent"}, as_root=True)
        if removed["changed"]:
            cluster.note_duration("delete", removed.get("delete_seconds"))
        return bool(removed["changed"])

    def kept_notice(self, spec: ClusterSpec, cluster: Cluster) -> str:
        kubeconfig = cluster.connection["kubeconfig"]
        return f"The local cluster is still up, with the kubeconfig {kubeconfig}. teardown.yml removes it."

    def locks(self, spec: ClusterSpec) -> dict[str, str]:
        advice = "choose another hpa_bench_cluster_name, if the two may share this machine's cores"
        return {f"the local cluster {_name(spec)}": advice}

    @property
    def longest_period(self) -> float:
        periods = (self.local_sync_period, self.local_metrics_resolution)
        return max(period or _DEFAULT_PERIOD_SECONDS for period in periods)


def _name(spec: ClusterSpec) -> str:
    return spec.name or _DEFAULT_NAME


def _check_fit(settings: Settings, nodes: int) -> None:
    """Refuse a built-in workload whose first pods could not be scheduled. Each node offers all the cores."""
    if settings.workload.is_users:
        return
    workload, cores = settings.built_in, os.cpu_count() or 1
    if (workload.min_replicas or 1) > cores // workload.requested_cores * nodes:
        raise InputError(
            f"{workload.min_replicas} pods of {workload.cpu_request} CPU do not fit on the local cluster, "
            f"whose nodes have {cores} cores. Lower hpa_bench_min_replicas or hpa_bench_cpu_request."
        )
