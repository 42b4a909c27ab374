"""What a measurement asks of an autoscaler. Each kind is a file in this folder, and an entry in registry.py."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from ...._kube.client import Client
from ...._task import Deadline
from ...model.hpa_change import HpaChange
from ...model.lines import ScaledObjectFacts
from ..observer import Watched
from ..steady_state import Missing
from ..view import View


@dataclass(frozen=True)
class ScaleTarget:
    """The object that is scaled. It lies in the autoscaler's namespace, and has a `/scale`."""

    api_version: str
    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind}/{self.name}"


@dataclass(frozen=True)
class Reading:
    """What an autoscaler last read of its metrics."""

    values: object  # It differs from one reading to the next, unless they read the same.
    replicas: int  # Those that it calls for, within the bounds and before any stabilization window.


class Autoscaler(ABC):
    """One autoscaler in the cluster. Only `find` and `connect` call the API server. The rest goes by what was seen.

    The measurement itself watches the scale target, its pods and the nodes, and probes the workload.
    """

    KIND: ClassVar[str]

    @classmethod
    @abstractmethod
    def find(cls, client: Client, namespace: str, name: str, deadline: Deadline) -> Self | None:
        """None if the cluster has none of this kind by that name, or does not serve the kind."""

    def connect(self, client: Client, deadline: Deadline) -> None:  # noqa: B027 - most have nothing to wait for
        """Wait for the objects that it makes for itself. Only `path` and `public` may be used before."""

    @property
    @abstractmethod
    def path(self) -> str:
        """Of the object that the user wrote. A sweep changes that object's spec."""

    @abstractmethod
    def changed(self, spec: dict[str, Any], change: HpaChange) -> dict[str, Any]:
        """A spec of that object, with the change."""

    def public(self, spec: dict[str, Any]) -> dict[str, Any]:
        """A spec of that object, without what may be secret."""
        return spec

    @abstractmethod
    def check_can_scale(self, replicas: int, change: HpaChange) -> None:
        """Refuse a deployed autoscaler that, with the change, could never move a target that has these replicas."""

    @property
    @abstractmethod
    def target(self) -> ScaleTarget: ...

    @property
    @abstractmethod
    def hpa_spec(self) -> dict[str, Any]:
        """The spec of the HPA that it is or owns. The analysis takes the bounds, targets and windows from it."""

    @property
    def scaled_object(self) -> ScaledObjectFacts | None:
        """What the record's subject holds beside the HPA's spec."""
        return None

    @property
    @abstractmethod
    def watched(self) -> list[Watched]:
        """Its own objects, one for each source, and how their readings and decisions become lines of the record.

        The run fails if one of them is deleted.
        """

    @abstractmethod
    def current_spec(self, view: View) -> dict[str, Any]:
        """The `public` spec of the object at `path`."""

    @abstractmethod
    def obstacle(self, view: View) -> Missing | None:
        """What keeps it from giving the target any pods. Asked before all else."""

    @abstractmethod
    def missing_metrics(self, view: View) -> Missing | None:
        """None if it reads its metrics."""

    @abstractmethod
    def reading(self, view: View) -> Reading: ...

    @abstractmethod
    def steady_replicas(self, view: View) -> int:
        """The replicas of a new workload's steady state. That many pods must be Ready before the workload is probed.

        It may be 0. The steady state of a deployed service follows from `reading` instead: see found_state.py.
        """

    @abstractmethod
    def waits_for(self, view: View) -> Missing | None:
        """None if it is at rest: able to scale, and with no change under way. Asked once the workload answers."""

    @abstractmethod
    def progress(self, view: View) -> str:
        """Its part of the progress line."""

    @abstractmethod
    def metric_texts(self, view: View) -> dict[str, str]:
        """Its last readings for the progress line, by the metric's name."""
