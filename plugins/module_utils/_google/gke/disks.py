"""The Compute Engine disks behind a cluster's volumes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..client import Client, Json
from ..errors import ApiError, GoogleError, failure
from ..names import check_labels

_API = "compute"
_PATH = r"projects/([\w.:-]+)/(zones|regions)/([\w-]+)/disks/([a-z0-9-]+)"
_ZONE_LABELS = ("topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone")


@dataclass(frozen=True)
class Disk:
    project: str
    scope: str  # zones or regions
    location: str
    name: str

    @classmethod
    def behind(cls, volume: Mapping[str, Any], project: str) -> Disk | None:
        """The disk of a PersistentVolume, if it has one. Those from before CSI name no project."""
        spec, labels = volume["spec"], volume["metadata"].get("labels") or {}
        if spec.get("csi", {}).get("driver") == "pd.csi.storage.gke.io":
            path = spec["csi"]["volumeHandle"].replace("projects/UNSPECIFIED/", f"projects/{project}/")
        elif "gcePersistentDisk" in spec:
            zones = next((labels[key] for key in _ZONE_LABELS if key in labels), "").split("__")
            place = f"zones/{zones[0]}" if len(zones) == 1 else f"regions/{zones[0].rpartition('-')[0]}"
            path = f"projects/{project}/{place}/disks/{spec['gcePersistentDisk']['pdName']}"
        else:
            return None
        found = re.fullmatch(_PATH, path)
        return cls(*found.groups()) if found and "UNSPECIFIED" not in path else None

    @property
    def _place(self) -> str:
        return f"compute/v1/projects/{self.project}/{self.scope}/{self.location}"

    @property
    def _path(self) -> str:
        return f"{self._place}/disks/{self.name}"

    def add_labels(self, client: Client, labels: Mapping[str, str]) -> tuple[Json, Json] | None:
        """The labels before and after; None if the disk is gone. Whoever else labels it meanwhile loses nothing."""
        seen: list[Json] = []

        def attempt() -> str | None:
            if (disk := client.get(_API, self._path)) is None:
                seen.clear()
                return None
            now = disk.get("labels", {})
            seen.extend((now, check_labels(f"The disk {self.name}", now | labels)))
            if seen[-1] != now and not client.task.check_mode:
                body = {"labelFingerprint": disk["labelFingerprint"], "labels": seen[-1]}
                try:
                    self._finish(client, client.request(_API, "POST", f"{self._path}/setLabels", body=body))
                except GoogleError as error:
                    if error.kind != "conflict":
                        raise
                    return "its labels were changed by someone else"
            return None

        client.until(f"the labels of the disk {self.name}", attempt)
        return (seen[0], seen[-1]) if seen else None

    def delete(self, client: Client) -> None:
        try:
            self._finish(client, client.request(_API, "DELETE", self._path))
        except ApiError as error:
            if "not ready" in error.text:  # The cluster's own driver is deleting it, or a reply was lost.
                client.until(f"{self.name} to go", lambda: "it is there" if client.get(_API, self._path) else None)
            elif error.code != 404:
                raise

    def _finish(self, client: Client, operation: Json) -> None:
        def running() -> str | None:
            if operation["status"] != "DONE":
                operation.update(client.request(_API, "GET", f"{self._place}/operations/{operation['name']}"))
            return None if operation["status"] == "DONE" else f"the operation is {operation['status'].lower()}"

        client.until(f"the disk {self.name}", running)
        if errors := operation.get("error", {}).get("errors"):
            kind = "conflict" if operation.get("httpErrorStatusCode") == 412 else "failed"
            raise failure(f"The disk {self.name} was not changed", {"conditions": errors}, kind)


def labelled(client: Client, key: str) -> Iterator[tuple[Disk, Json]]:
    """The project's disks that have the label."""
    query = {"filter": f"labels.{key}:*"}
    for page in client.pages(_API, f"compute/v1/projects/{client.project}/aggregated/disks", query):
        for place, listing in page.get("items", {}).items():
            scope, _, location = place.partition("/")
            for disk in listing.get("disks", ()):
                yield Disk(client.project, scope, location, disk["name"]), disk
