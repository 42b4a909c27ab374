"""A cluster of the user's, which is never changed or deleted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...model import kinds
from ...model.setting import setting, wholly
from ..playbook import Playbook
from .base import Cluster, ClusterSpec, Provider


@dataclass(frozen=True)
class Existing(Provider):
    name = "existing"
    description = "uses yours"
    manages_clusters = False

    kubeconfig: str | dict[str, Any] | None = setting(
        kinds.RAW,
        "For an existing cluster, a kubeconfig's path or content. By default C(K8S_AUTH_*), E(KUBECONFIG) or "
        "C(~/.kube/config).",
        hide=wholly,
        identity=False,
    )
    context: str | None = setting(kinds.TEXT, "For an existing cluster, the kubeconfig's context.")

    def present(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> None:
        context = self.context or ""
        cluster.connection = {"kubeconfig": self.kubeconfig or "", "context": context, "use_environment": True}
        cluster.metadata = {"container_cluster_cloud": self.name, "container_cluster_name": spec.name or context}

    def absent(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> bool:
        return False
