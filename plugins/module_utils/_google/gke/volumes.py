"""Labels the disks behind a cluster's claims."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._kube.client import Client as Kube
from ..._kube.resources import Resource, Selection, dig
from ..client import Client as Google
from .disks import Disk

VOLUMES = Resource("v1", "PersistentVolume", "persistentvolumes", namespaced=False)
_CLAIMS = Resource("v1", "PersistentVolumeClaim", "persistentvolumeclaims", namespaced=True)


def label_disks(
    google: Google, kube: Kube, labels: Mapping[str, str], namespace: str | None, selector: str, result: dict[str, Any]
) -> None:
    """Fills `result` as it goes, so that an error leaves an account of what was done."""
    claims = kube.list(Selection(_CLAIMS, namespace, labels=selector), google.deadline)[0]
    volumes = {each["metadata"]["name"]: each for each in kube.list(Selection(VOLUMES), google.deadline)[0]}
    for claim in claims:
        name = f"{claim['metadata']['namespace']}/{claim['metadata']['name']}"
        volume = volumes.get(dig(claim, "spec", "volumeName"))
        # A claim can name a volume that belongs to another.
        if not volume or dig(volume, "spec", "claimRef", "uid") != claim["metadata"]["uid"]:
            result["passed_over"].append({"claim": name, "reason": "unbound"})
        elif not (disk := Disk.behind(volume, google.project)):
            result["passed_over"].append({"claim": name, "reason": "no_disk"})
        elif not (change := disk.add_labels(google, labels)):
            result["passed_over"].append({"claim": name, "reason": "disk_gone"})
        else:
            before, after = change
            changed = before != after
            found = {"claim": name, "name": disk.name, "location": disk.location, "labels": after, "changed": changed}
            result["disks"].append(found)
            result["changed"] |= changed
            if changed and google.task.diff:
                headers = {"before_header": disk.name, "after_header": disk.name}
                result.setdefault("diff", []).append({"before": before, "after": after} | headers)
