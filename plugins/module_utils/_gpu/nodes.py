"""What a node offers, and what keeps it from taking a GPU pod. Pure functions of the Node object."""

from __future__ import annotations

from typing import Any

from .._kube.readiness import explain
from .._kube.resources import Object, condition, dig, is_true
from .daemonsets import GKE_ACCELERATOR
from .demand import is_gpu, whole
from .selectors import labels_of

# Taints by which Kubernetes or an autoscaler says that a node is unfit. Others reserve it for pods that tolerate them.
_UNFIT = (
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "ToBeDeletedByClusterAutoscaler",
    "karpenter.sh/disrupted",
    "karpenter.sh/unregistered",
)
# A key that we add to a node whose devices come from DRA.
ALLOCATOR = "allocator"
_GPU_LABELS = (GKE_ACCELERATOR, "nvidia.com/gpu.present", "feature.node.kubernetes.io/pci-10de.present")


def trimmed(node: Object) -> Object:
    metadata = {key: value for key, value in node["metadata"].items() if key not in ("managedFields", "annotations")}
    status = {key: dig(node, "status", key) for key in ("allocatable", "capacity", "conditions")}
    return node | {"metadata": metadata, "status": status}


def allocatable(node: Object, resource: str) -> int:
    return whole(dig(node, "status", "allocatable", resource, default=0))


def capacity(node: Object, resource: str) -> int:
    return whole(dig(node, "status", "capacity", resource, default=0))


def offers(node: Object) -> dict[str, int]:
    """The healthy GPUs under each of their names."""
    names = filter(is_gpu, dig(node, "status", "allocatable", default={}))
    return {name: count for name in names if (count := allocatable(node, name))}


def shows_gpus(node: Object, resource: str) -> bool:
    return bool(capacity(node, resource) or offers(node) or labels_of(node).keys() & set(_GPU_LABELS))


def _taints(node: Object) -> list[Object]:
    return [each for each in dig(node, "spec", "taints", default=()) if each["effect"] != "PreferNoSchedule"]


def missing(node: Object, resource: str, count: int) -> list[str]:
    """Empty if the node is Ready and schedulable, and has that many healthy devices."""
    found = []
    if not is_true(node, "Ready"):
        why = explain(condition(node, "Ready"))
        found.append(f"it is not Ready ({why})" if why else "it is not Ready")
    if dig(node, "metadata", "deletionTimestamp"):
        found.append("it is being deleted")
    if dig(node, "spec", "unschedulable"):
        found.append("it is cordoned")
    found = found or [f"it has the taint {each['key']}" for each in _taints(node) if each["key"].startswith(_UNFIT)]
    healthy, total = allocatable(node, resource), capacity(node, resource)
    if healthy >= count:
        return found
    if healthy < total:
        return [*found, f"only {healthy} of its {total} {resource} are healthy, and {count} must be"]
    if healthy:
        return [*found, f"it has only {healthy} of the {count} {resource} needed"]
    others = ", ".join(f"{number} {name}" for name, number in offers(node).items())
    return [*found, f"it offers no {resource}" + (f", but {others}" if others else "")]


def summary(node: Object, resource: str) -> dict[str, Any]:
    labels = labels_of(node)
    return {
        "name": node["metadata"]["name"],
        "allocatable": allocatable(node, resource),
        "capacity": capacity(node, resource),
        "allocator": node.get(ALLOCATOR, "device_plugin") if capacity(node, resource) else None,
        "product": labels.get(GKE_ACCELERATOR) or labels.get("nvidia.com/gpu.product"),
        "taints": _taints(node),
    }
