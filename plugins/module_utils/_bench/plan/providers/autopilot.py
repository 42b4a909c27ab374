"""A GKE Autopilot cluster."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from ..playbook import ModuleFailedError, Playbook
from . import gke_options
from .base import Cluster
from .google import GoogleProvider

if TYPE_CHECKING:
    from ..settings import Settings


@dataclass(frozen=True)
class Autopilot(GoogleProvider):
    name = "autopilot"
    description = "creates an Autopilot cluster, which costs money"
    autopilot = True
    default_dns_timeout = 120

    def for_benchmark(self, settings: Settings) -> Self:
        return replace(
            super().for_benchmark(settings),
            cluster_options=gke_options.for_autopilot(self.gke_options or {}),
            dns_timeout=min(settings.workload.ready_timeout, self.default_dns_timeout),
        )

    def _wait_for_dns(self, cluster: Cluster, playbook: Playbook) -> float | None:
        """Without a workload it may have no node for DNS to run on. The wait for the steady state then covers it."""
        try:
            return super()._wait_for_dns(cluster, playbook)
        except ModuleFailedError:
            return None

    def not_in_identity(self) -> list[str]:
        """Autopilot chooses machines anew each time."""
        return [*super().not_in_identity(), "machine_types"]
