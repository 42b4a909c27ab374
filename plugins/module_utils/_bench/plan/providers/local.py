"""A cluster on this machine, by the module local_cluster."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from ...._errors import InputError
from ...._local import node_size
from ...._local.host import check_can_start
from ...._values import SECONDS, Range
from ...model import kinds
from ...model.quantity import amount
from ...model.secrets import file_digest
from ...model.setting import Kind, setting
from ..playbook import Playbook
from .base import Cluster, ClusterSpec, Provider

if TYPE_CHECKING:
    from ..settings import Settings

_DEFAULT_NAME = "scalebench"
_DEFAULT_PERIOD_SECONDS = 15
_DEFAULT_IDLE_SECONDS = 30
_PERIOD = kinds.whole_number(Range(1, 3600), SECONDS)


@dataclass(frozen=True)
class Local(Provider):
    name = "local"
    description = "starts a cluster on this machine"

    local_nodes: int | None = setting(kinds.whole_number(Range(1, 8)), "The local cluster's nodes. By default 1.")
    local_max_nodes: int | None = setting(
        kinds.whole_number(Range(1, 8)),
        "Let a small node autoscaler of this collection's own grow the local cluster to this many nodes. "
        "By default there is none.",
    )
    local_node_cpu: str | None = setting(
        Kind({"type": "raw"}, node_size.read_cpu),
        "The CPU that each local node offers to pods' requests, such as V(500m). By default all of the machine's.",
    )
    local_node_memory: str | None = setting(
        Kind({"type": "raw"}, node_size.read_memory),
        "The memory that each local node offers, such as V(1Gi). By default all of the machine's.",
    )
    local_node_boot_delay: float | None = setting(
        kinds.number(Range(0, 3600), SECONDS),
        "The time from the node autoscaler's asking for a node until its kubelet starts. By default 0.",
    )
    local_node_idle_time: int | None = setting(
        _PERIOD, "How long a node must be idle before the node autoscaler removes it. By default 30 s."
    )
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
        settled._check_autoscaler(load_from_pods)
        settled._check_fit(settings)
        return settled

    def _check_autoscaler(self, load_from_pods: bool) -> None:
        if self.local_max_nodes is None:
            for name in ("local_node_boot_delay", "local_node_idle_time"):
                if getattr(self, name) is not None:
                    raise InputError(f"hpa_bench_{name} is for the node autoscaler. Set hpa_bench_local_max_nodes too.")
        elif self.local_max_nodes < (self.local_nodes or 1):
            raise InputError(
                f"hpa_bench_local_max_nodes ({self.local_max_nodes}) is below hpa_bench_local_nodes "
                f"({self.local_nodes})."
            )
        elif load_from_pods:
            raise InputError(
                "The local node autoscaler does not know that pods which send load keep a node to themselves. "
                "Leave out hpa_bench_local_max_nodes, or hpa_bench_load_from."
            )

    def _check_fit(self, settings: Settings) -> None:
        """Refuse a built-in workload whose first pods could not be scheduled."""
        if settings.workload.is_users:
            return
        workload, nodes = settings.built_in, self.local_max_nodes or self.local_nodes or 1
        millicores, memory = node_size.offered(*self._node_size)
        offers = (
            ("cpu", "CPU", workload.cpu_request, millicores, f"{millicores / 1000:g} cores"),
            ("memory", "memory", workload.memory_request, memory * 1000, f"{memory >> 20}Mi"),
        )
        for resource, word, request, thousandths, size in offers:
            if (workload.min_replicas or 1) > thousandths // round(amount(request or 1) * 1000) * nodes:
                raise InputError(
                    f"{workload.min_replicas} pods of {request} {word} do not fit on the local cluster, "
                    f"whose nodes have {size}. Lower hpa_bench_min_replicas or hpa_bench_{resource}_request."
                )

    @property
    def _node_size(self) -> tuple[str, str]:
        return self.local_node_cpu or node_size.ALL, self.local_node_memory or node_size.ALL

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
        # A cluster that was kept gets the defaults back, since a run's settings must describe its cluster.
        # Its number of nodes is in the metadata, and can stay.
        cpu, memory = self._node_size
        options = {
            "name": _name(spec),
            "nodes": self.local_nodes,
            "max_nodes": self.local_max_nodes or 0,
            "node_cpu": cpu,
            "node_memory": memory,
            "node_boot_delay": self.local_node_boot_delay or 0,
            "node_idle_time": self.local_node_idle_time or _DEFAULT_IDLE_SECONDS,
            "images": self.local_images or None,
            "route_out": bool(self.local_route_out),
            "cache_dir": self.local_cache_dir,
            "hpa_sync_period": self.local_sync_period or _DEFAULT_PERIOD_SECONDS,
            "metrics_resolution": self.local_metrics_resolution or _DEFAULT_PERIOD_SECONDS,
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
            "container_cluster_max_size": self.local_max_nodes or len(started["nodes"]),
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
