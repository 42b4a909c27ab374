"""GPUs that are handed out by Dynamic Resource Allocation, where a driver lists them in ResourceSlices."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from .._kube.client import Client
from .._kube.errors import ApiError
from .._kube.resources import Object, Resource, Selection, dig
from .._task import Deadline
from .nodes import ALLOCATOR, allocatable

_VERSIONS = ("v1", "v1beta2", "v1beta1")
_MIG = "nvidia.com/mig-"
_DRIVERS = {
    "nvidia.com/gpu": "gpu.nvidia.com",
    "amd.com/gpu": "gpu.amd.com",
    "gpu.intel.com/i915": "gpu.intel.com",
    "gpu.intel.com/xe": "gpu.intel.com",
}
NVIDIA_DRIVER = _DRIVERS["nvidia.com/gpu"]


def driver_of(resource: str) -> str | None:
    """The DRA driver for the hardware that a device plugin offers as `resource`."""
    return NVIDIA_DRIVER if resource.startswith((_MIG, "nvidia.com/gpu")) else _DRIVERS.get(resource)


@dataclass(frozen=True)
class Slices:
    """One driver's slices. There is no selection if the cluster has no DRA, or the account may not list them."""

    selection: Selection | None = None
    items: list[Object] = field(default_factory=list)
    forbidden: bool = False


def list_slices(client: Client, resource: str, deadline: Deadline) -> Slices:
    driver = driver_of(resource)
    if not driver:
        return Slices()
    for version in _VERSIONS:
        kind = Resource(f"resource.k8s.io/{version}", "ResourceSlice", "resourceslices", namespaced=False)
        selection = Selection(kind, fields=f"spec.driver={driver}")
        try:
            return Slices(selection, client.list(selection, deadline)[0])
        except ApiError as error:
            if error.code == 403:
                return Slices(forbidden=True)
            if error.code != 404:
                raise
    return Slices()


def devices_by_node(slices: list[Object]) -> dict[str, list[Object]]:
    """The devices of each pool's newest generation. Slices of older ones are about to be deleted."""
    newest: dict[str, int] = defaultdict(int)
    for each in slices:
        pool = each["spec"]["pool"]
        newest[pool["name"]] = max(newest[pool["name"]], pool.get("generation", 0))
    found = defaultdict(list)
    for each in slices:
        spec = each["spec"]
        if spec["pool"].get("generation", 0) < newest[spec["pool"]["name"]]:
            continue
        for listed in spec.get("devices") or ():
            device = listed.get("basic", listed)  # v1beta1 nests the fields.
            if node := spec.get("nodeName") or device.get("nodeName"):
                found[node].append(device)
    return dict(found)


def with_devices(node: Object, resource: str, devices: list[Object]) -> Object:
    """The node as if it advertised DRA's devices as `resource`. Those of a plugin are the same GPUs, and come first."""
    suitable = [device for device in devices if _is_a(resource, device)]
    if not suitable or allocatable(node, resource):
        return node
    status = dict(node["status"])
    for key, count in {"capacity": len(suitable), "allocatable": sum(map(_is_healthy, suitable))}.items():
        status[key] = dig(status, key, default={}) | {resource: str(count)}
    return node | {"status": status, ALLOCATOR: "dra"}


def _is_a(resource: str, device: Object) -> bool:
    if resource.startswith(_MIG):
        return _attribute(device, "type") == "mig" and _attribute(device, "profile") == resource.removeprefix(_MIG)
    if driver_of(resource) == NVIDIA_DRIVER:
        return resource in _DRIVERS and _attribute(device, "type") in ("gpu", None)
    return True


def _attribute(device: Object, name: str) -> str | None:
    attributes = device.get("attributes") or {}
    value: str | None = dig(attributes.get(name) or attributes.get(f"{NVIDIA_DRIVER}/{name}"), "string")
    return value


def _is_healthy(device: Object) -> bool:
    return not any(taint["effect"] in ("NoSchedule", "NoExecute") for taint in device.get("taints") or ())
