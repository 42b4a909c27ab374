"""What a provider of clusters is. A provider is a dataclass of its own settings, with these methods."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypedDict

from ...model.setting import read, settings_of
from ..account import GoogleAccount
from ..playbook import Playbook

if TYPE_CHECKING:
    from ..settings import Settings

STOCK_PYTHON_IMAGE = "docker.io/library/python:3.12-slim"
# The fields of a Cluster that a play sees, as `cluster_connection` and so on.
FACTS = ("connection", "created", "python_image", "metadata", "lifecycle", "gpus")


@dataclass(frozen=True)
class ClusterSpec:
    """Which cluster is meant, and whose it is."""

    name: str | None
    run_id: str | None
    owner: str
    account: GoogleAccount


class Duration(TypedDict):
    """An entry of hpa_report's `lifecycle`."""

    resource: str
    phase: str
    seconds: float


@dataclass
class Cluster:
    """Filled in as the cluster comes up, so that the cleanup after a failure knows how far it came."""

    created: bool = False  # Set before the attempt, if one that fails can leave something.
    connection: dict[str, Any] = field(default_factory=dict, repr=False)  # Options for the Kubernetes modules.
    python_image: str = STOCK_PYTHON_IMAGE
    metadata: dict[str, Any] = field(default_factory=dict)
    lifecycle: list[Duration] = field(default_factory=list)
    gpus: list[dict[str, Any]] = field(default_factory=list)  # A resource and node selectors for each pool with GPUs.
    built_image: str = ""
    created_repository: bool = False
    reservation: dict[str, Any] = field(default_factory=dict)  # What the provider's `reserve` tells its `present`.

    def as_brief_data(self) -> dict[str, Any]:
        """Only the fields that are filled in."""
        empty = asdict(Cluster())
        return {name: value for name, value in asdict(self).items() if value != empty[name]}

    def note_duration(self, phase: Literal["create", "ready", "delete"], seconds: float | None) -> None:
        if seconds is not None:
            self.lifecycle.append({"resource": "ContainerCluster", "phase": phase, "seconds": seconds})


@dataclass(frozen=True)
class Provider(ABC):
    name: ClassVar[str]
    description: ClassVar[str]  # Follows the name in the documentation.
    # Whether it makes and deletes clusters. From any other, a run removes only its namespace.
    manages_clusters: ClassVar[bool] = True
    uses_google_account: ClassVar[bool] = False
    default_size: ClassVar[str] = "small"
    default_load_from: ClassVar[str] = "controller"
    # Whether it can add nodes for the pods that send load.
    adds_load_nodes: ClassVar[bool] = False

    @classmethod
    def for_cluster_role(cls, variables: Mapping[str, Any]) -> Self:
        """From the variables of the role `cluster`, without their prefix."""
        return read(cls, variables, "cluster_")

    def for_benchmark(self, settings: Settings) -> Self:
        """Refuse a benchmark that the cluster could not run, and fill in what follows from its other settings."""
        return self

    def check(self, spec: ClusterSpec, playbook: Playbook, *, teardown: bool) -> None:  # noqa: B027
        """Refuse what would fail on this machine, before anything is started."""

    def sized_for(self, variants: Sequence[Settings]) -> Self:
        """The provider, knowing the most that the benchmark's variants ask of the cluster."""
        return self

    def reserve(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> None:  # noqa: B027
        """Refuse a cluster that cannot be had, and note in `cluster` what `present` is going to create.

        It changes nothing. Being a task of its own, it tells the cleanup what to delete even if `present` is cut off.
        """

    @abstractmethod
    def present(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> None:
        """Make the cluster ready for a workload, and fill in `cluster`."""

    @abstractmethod
    def absent(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> bool:
        """Delete the cluster. Returns whether there was one."""

    def remove_extras(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> None:  # noqa: B027
        """Delete what `present` made beside the cluster. That goes even if the cluster is kept."""

    def remove_leftovers(self, spec: ClusterSpec, playbook: Playbook) -> None:
        """Delete what killed runs left. The spec may have no run id."""
        self.absent(spec, Cluster(), playbook)

    def operations(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> list[dict[str, Any]]:
        """What the cloud itself did to the cluster, each with `name`, `type`, `start_time` and `end_time`."""
        return []

    def kept_notice(self, spec: ClusterSpec, cluster: Cluster) -> str | None:
        """What to tell a user whose cluster outlives the run."""
        return None

    def locks(self, spec: ClusterSpec) -> dict[str, str]:
        """What two runs on this machine must not share, each with advice for the second."""
        return {}

    def not_in_identity(self) -> list[str]:
        """The settings and facts that differ between clusters that are alike."""
        return ["cluster_name", "metadata.container_cluster_name"] if self.manages_clusters else []

    def plan_facts(self, spec: ClusterSpec, *, teardown: bool) -> dict[str, Any]:
        """More keys for the result of hpa_plan."""
        return {}

    @property
    def has_secret_connection(self) -> bool:
        return any(each.is_secret and getattr(self, name) for name, each in settings_of(self).items())

    @property
    def builds_image(self) -> bool:
        return False

    @property
    def longest_period(self) -> float | None:
        """The longer of the HPA's sync period and the metrics' resolution, if the provider sets them."""
        return None
