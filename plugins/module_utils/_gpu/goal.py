"""What a wait is for, and how a pod gets to such a node."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._errors import InputError
from .._kube.resources import Object
from .demand import DEFAULT_RESOURCE
from .selectors import Requirement, affinity, requirement


@dataclass(frozen=True)
class Goal:
    resource: str = DEFAULT_RESOURCE
    nodes: list[Requirement] = field(default_factory=list)
    min_nodes: int = 1
    min_gpus: int = 1
    tolerations: list[Object] = field(default_factory=list)

    def __post_init__(self) -> None:
        for name, value in {"min_nodes": self.min_nodes, "min_gpus": self.min_gpus}.items():
            if value < 1:
                raise InputError(f"{name} must be 1 or more, not {value}.")

    def __str__(self) -> str:
        return f"{self.min_nodes} {'node' if self.min_nodes == 1 else 'nodes'} with {self.min_gpus} {self.resource}"

    @property
    def placement(self) -> Object:
        """Fields of a pod's spec. Autopilot and node auto-provisioning read the kind of GPU from the nodeSelector."""
        exact = {e["key"]: e["values"][0] for e in self.nodes if e["operator"] == "In" and len(e["values"]) == 1}
        covered = [requirement(key, "In", value) for key, value in exact.items()]
        rest = [each for each in self.nodes if each not in covered]
        keys = sorted({DEFAULT_RESOURCE, self.resource})
        return {
            "nodeSelector": exact,
            "affinity": affinity([rest]) if rest else {},
            "tolerations": [{"key": key, "operator": "Exists", "effect": "NoSchedule"} for key in keys]
            + self.tolerations,
        }
