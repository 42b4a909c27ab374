"""How much of each Compute Engine quota a cluster takes, at its start and at its peak. Makes no request."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

# These count against the plain CPUS.
_PLAIN_FAMILIES = ("e2", "n1", "f1", "g1", "custom")
# These have a quota such as N2_CPUS. Newer families are dimensions of CPUS_PER_VM_FAMILY.
_NAMED_FAMILIES = ("n2", "n2d", "t2d", "t2a", "m1", "m2", "m3", "c2", "c2d", "c3")
# These have a quota such as NVIDIA_T4_GPUS. Newer models may go by a quota for their family instead.
_NAMED_GPUS = ("NVIDIA_T4", "NVIDIA_V100", "NVIDIA_P4", "NVIDIA_A100", "NVIDIA_A100_80GB")
# These boot from pd-balanced unless told otherwise. Newer families may take a Hyperdisk.
_PD_FAMILIES = (*_PLAIN_FAMILIES, "n2", "n2d", "t2d", "t2a", "c2", "c2d", "c3", "c3d", "a2", "g2")
_DISK_QUOTAS = {
    "pd-standard": "DISKS_TOTAL_GB",
    "pd-balanced": "SSD_TOTAL_GB",
    "pd-ssd": "SSD_TOTAL_GB",
    "hyperdisk-balanced": "HDB_TOTAL_GB",
}
# About what GKE reserves on a node, and its own pods request.
_SYSTEM_CPUS = 0.5


@dataclass(frozen=True)
class Need:
    metric: str
    start: float
    peak: float
    certain: bool = True  # Whether Google is known to count it in this way.
    of_nodes: bool = True  # Otherwise of the workload, which a cluster that exists does not have yet.


@dataclass(frozen=True)
class Machine:
    cpus: int
    shared: bool = False
    gpus: tuple[str, int] | None = None  # The type and number of those that it comes with.


def of_pool(pool: Mapping[str, Any], machine: Machine, pods: Mapping[str, Any] | None) -> list[Need]:
    start, peak = pool["nodes"], _peak_nodes(pool, machine, pods)
    return [Need(metric, each * start, each * peak, certain) for metric, each, certain in _of_node(pool, machine)]


def of_autopilot(pods: Mapping[str, Any]) -> list[Need]:
    """The least that the pods take. Autopilot chooses the machines."""
    cpus = math.ceil(pods["count"] * pods["cpu"])
    return [Need(metric, 0, cpus) for metric in ("CPUS", "CPUS_ALL_REGIONS")]


def _peak_nodes(pool: Mapping[str, Any], machine: Machine, pods: Mapping[str, Any] | None) -> int:
    most: int = max(pool["max_nodes"] or 0, pool["nodes"])
    if not pods:
        return most
    pods_a_node = max(math.floor((machine.cpus - _SYSTEM_CPUS) / pods["cpu"]), 1)
    return int(min(most, max(pool["nodes"], math.ceil(pods["count"] / pods_a_node))))


def _of_node(pool: Mapping[str, Any], machine: Machine) -> Iterator[tuple[str, int, bool]]:
    """Each quota, how much of it one node takes, and whether that is certain."""
    family = pool["machine_type"].partition("-")[0]
    yield "INSTANCES", 1, True
    yield "IN_USE_ADDRESSES", 1, True

    # Spot machines may have quotas of their own, and a shared core counts in part.
    plain = not (pool["spot"] or machine.shared or machine.gpus)
    if not machine.gpus:  # A machine that comes with GPUs needs no regional quota of CPUs.
        yield _cpu_quota(family), machine.cpus, plain
    yield "CPUS_ALL_REGIONS", machine.cpus, plain

    disk = pool["disk_type"] or ("pd-balanced" if family in _PD_FAMILIES else "hyperdisk-balanced")
    yield _DISK_QUOTAS.get(disk, f"{disk} GB"), pool["disk_size"], True

    attached = pool["accelerator"]
    gpus = (attached["type"], attached["count"]) if attached else machine.gpus
    if gpus:
        model = gpus[0].replace("tesla-", "").replace("-", "_").upper()
        yield f"{model}_GPUS", gpus[1], model in _NAMED_GPUS and not pool["spot"]
        yield "GPUS_ALL_REGIONS", gpus[1], not pool["spot"]


def _cpu_quota(family: str) -> str:
    if family in _PLAIN_FAMILIES:
        return "CPUS"
    if family in _NAMED_FAMILIES:
        return f"{family.upper()}_CPUS"
    return f"CPUS_PER_VM_FAMILY (vm_family {family.upper()})"
