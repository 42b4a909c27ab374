"""Reads a GKE cluster, its operations and the sizes of its pools."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from ..client import Client, Json
from ..errors import GoogleError


@dataclass(frozen=True)
class Operation:
    raw: Json

    @property
    def name(self) -> str:
        return str(self.raw["name"])

    @property
    def kind(self) -> str:
        return str(self.raw.get("operationType", "an operation"))

    @property
    def verb(self) -> str:
        verb = self.kind.partition("_")[0].lower()
        return verb if verb in ("create", "delete") else "update"

    def _target(self, collection: str) -> str | None:
        parts = self.raw.get("targetLink", "").partition("/projects/")[2].split("/")
        return dict(zip(parts[1::2], parts[2::2], strict=False)).get(collection)

    @property
    def cluster(self) -> str | None:
        return self._target("clusters")

    @property
    def pool(self) -> str | None:
        return self._target("nodePools")

    @property
    def done(self) -> bool:
        return self.raw.get("status") == "DONE"

    @property
    def failed(self) -> bool:
        return bool(self.raw.get("error") or self.raw.get("statusMessage"))

    @property
    def seconds(self) -> float | None:
        """How long it took, by Google's clock, so it is right however late or seldom we looked."""
        if not (self.raw.get("startTime") and self.raw.get("endTime")):
            return None
        start, end = (datetime.fromisoformat(self.raw[key]) for key in ("startTime", "endTime"))
        return round((end - start).total_seconds(), 2)

    def __str__(self) -> str:
        detail = f": {self.raw['detail']}" if self.raw.get("detail") else ""
        return f"{self.kind} {self.name} is {self.raw.get('status', 'PENDING').lower()}{detail}"


@dataclass(frozen=True)
class Cluster:
    client: Client
    location: str
    name: str
    _ended: dict[str, Operation] = field(default_factory=dict)  # The list of operations can lag behind.

    @property
    def parent(self) -> str:
        return f"projects/{self.client.project}/locations/{self.location}"

    @property
    def path(self) -> str:
        return f"{self.parent}/clusters/{self.name}"

    def get(self) -> Json | None:
        return self.client.get("container", f"v1/{self.path}")

    def operations(self) -> list[Operation]:
        """Those on this cluster and its pools that GKE still lists, oldest first."""
        listed = self.client.request("container", "GET", f"v1/{self.parent}/operations").get("operations", ())
        operations = map(Operation, sorted(listed, key=lambda raw: raw.get("startTime", "")))
        return [self._ended.get(each.name, each) for each in operations if each.cluster == self.name]

    def finish(self, operation: Operation, what: str) -> Operation:
        """Wait until the operation has ended, well or not."""

        def obstacle() -> str | None:
            nonlocal operation
            if not operation.done:
                path = f"v1/{self.parent}/operations/{operation.name}"
                operation = Operation(self.client.request("container", "GET", path))
            return None if operation.done else str(operation)

        self.client.until(what, obstacle)
        self._ended[operation.name] = operation
        return operation

    def sizes(self, pool: Json) -> list[int]:
        """The nodes in each zone. Only Compute knows: initialNodeCount stays as it was at creation."""
        zones: dict[str, int] = {}
        for url in pool.get("instanceGroupUrls", ()):
            path = url[url.index("/projects/") :]
            if group := self.client.get("compute", f"compute/v1{path}"):
                zone = path.split("/")[4]
                zones[zone] = zones.get(zone, 0) + group.get("targetSize", 0)
        return list(zones.values())


def list_clusters(client: Client, labels: Mapping[str, str], location: str = "-") -> list[Json]:
    """The project's clusters that have all the labels. Raises rather than give a list that may be incomplete."""

    def ask() -> Json:
        answer = client.once("container", "GET", f"v1/projects/{client.project}/locations/{location}/clusters")
        if missing := answer.get("missingZones"):
            raise GoogleError(f"GKE cannot list the clusters in {', '.join(missing)}", "unavailable")
        return answer

    clusters = client.retrying("container", "the list of clusters", ask).get("clusters", ())
    return [each for each in clusters if labels.items() <= each.get("resourceLabels", {}).items()]
