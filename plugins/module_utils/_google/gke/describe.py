"""What the modules return about a cluster and its pools."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..client import Json
from ..errors import GoogleError
from .api import Cluster, Operation
from .fields import dig
from .node_config import accelerator
from .plan import is_autopilot
from .pool_spec import DEFAULT_POOL
from .reconcile import broken

_STORAGE_CLASS = "premium-rwo"
_LOCAL_SSD = {
    "localSsdCount": "SCSI",
    "localNvmeSsdBlockConfig.localSsdCount": "NVME",
    "ephemeralStorageLocalSsdConfig.localSsdCount": "NVME",
}


def describe_pool(cluster: Cluster, pool: Json) -> Json:
    try:
        sizes = cluster.sizes(pool)
    except GoogleError as error:
        if error.kind not in ("permission", "api_disabled", "billing"):  # GKE's own roles cannot read instance groups.
            raise
        sizes = []
    config, zones = pool.get("config", {}), pool.get("locations", [])
    size = sum(sizes) if sizes else None
    limits = pool["autoscaling"] if dig(pool, "autoscaling.enabled") else {}
    least, most = (limits.get(key, 0) if "maxNodeCount" in limits else None for key in ("minNodeCount", "maxNodeCount"))
    totals = (size, size)
    if limits:
        totals = (
            limits.get("totalMinNodeCount", (least or 0) * len(zones)),
            limits.get("totalMaxNodeCount", (most or 0) * len(zones)),
        )
    return {
        "name": pool["name"],
        "status": pool["status"],
        "version": pool.get("version"),
        "machine_type": config.get("machineType"),
        "accelerator": _gpus(config),
        "image_type": config.get("imageType"),
        "spot": config.get("spot", False),
        "locations": zones,
        "size": size,
        "autoscaling": bool(limits),
        "min_nodes": least,
        "max_nodes": most,
        "total_min_nodes": totals[0],
        "total_max_nodes": totals[1],
        "instance_groups": [url.rpartition("/")[2] for url in pool.get("instanceGroupUrls", ())],
    }


def describe_operation(operation: Operation) -> Json:
    return {
        "name": operation.name,
        "type": operation.kind,
        "node_pool": operation.pool,
        "start_time": operation.raw.get("startTime"),
        "end_time": operation.raw.get("endTime"),
    }


def _gpus(config: Json) -> Json | None:
    for gpu in config.get("accelerators", ()):
        driver = dig(gpu, "gpuDriverInstallationConfig.gpuDriverVersion", "").rpartition("_")[2].lower()
        return {
            "type": gpu["acceleratorType"],
            "count": int(gpu["acceleratorCount"]),
            "gpu_driver_version": None if driver in ("", "unspecified") else driver,
        }
    return None


def summarise(project: str, found: Json) -> Json:
    """What needs no further request."""
    problem = broken(found)
    return {
        "name": found["name"],
        "location": found["location"],
        "project": project,
        "status": found["status"],
        "healthy": problem is None and found["status"] in ("RUNNING", "RECONCILING"),
        "problem": str(problem) if problem else None,
        "autopilot": is_autopilot(found),
        "version": found.get("currentMasterVersion"),
        "endpoint": found.get("endpoint"),
        "labels": found.get("resourceLabels", {}),
        "create_time": found.get("createTime"),
    }


def describe(cluster: Cluster, found: Json) -> Json:
    pools = [] if is_autopilot(found) else [describe_pool(cluster, each) for each in found.get("nodePools", ())]
    return {
        **summarise(cluster.client.project, found),
        "node_pools": pools,
        "instance_groups": [name for pool in pools for name in pool["instance_groups"]],
        "default_storage_class": _STORAGE_CLASS,
        "sample_metadata": sample_metadata(cluster.client.project, found, pools),
    }


def sample_metadata(project: str, found: Json, pools: list[Json]) -> Json:
    """Under PerfKitBenchmarker's names. What is said of machines is the default pool's."""
    facts = {
        "cloud": "GCP",
        "cluster_type": "Autopilot" if is_autopilot(found) else "Kubernetes",
        "name": found["name"],
        "zone": found["location"],
        "project": project,
        "version": found.get("currentMasterVersion"),
        "release_channel": dig(found, "releaseChannel.channel", "").lower() or None,
        "gke_shielded_nodes": bool(dig(found, "shieldedNodes.enabled")),
        "gke_hpa_profile": dig(found, "podAutoscaling.hpaProfile", "").lower() or None,
        "gke_autoscaling_profile": dig(found, "autoscaling.autoscalingProfile", "").lower().replace("_", "-") or None,
    }
    if is_autopilot(found):
        facts |= dict.fromkeys(("machine_type", "size", "nodepools"), "Autopilot")
    elif pools:
        configs = {each["name"]: each.get("config", {}) for each in found["nodePools"]}
        first = next((each for each in pools if each["name"] == DEFAULT_POOL), pools[0])
        config = configs[first["name"]]
        gpus: Json = first["accelerator"] or next((each["accelerator"] for each in pools if each["accelerator"]), {})
        facts |= {
            "machine_type": first["machine_type"],
            "size": first["size"],
            "min_size": first["total_min_nodes"],
            "max_size": first["total_max_nodes"],
            "nodepools": ",".join(configs),
            "num_nodepools": len(pools),
            "boot_disk_type": config.get("diskType"),
            "boot_disk_size": config.get("diskSizeGb"),
            "image_type": first["image_type"],
            "gke_nccl_fast_socket": any(dig(each, "fastSocket.enabled") for each in configs.values()),
            "gke_gvnic": bool(dig(config, "gvnic.enabled")),
            "gpu_type": gpus.get("type"),
            "num_gpus": gpus.get("count"),
        }
        for path, interface in _LOCAL_SSD.items():
            if count := dig(config, path):
                facts |= {"gce_local_ssd_count": count, "gce_local_ssd_interface": interface}
    return {"project": project, **{f"container_cluster_{k}": value for k, value in facts.items() if value is not None}}


def creation_seconds(operations: list[Operation], pool: str | None) -> float | None:
    """How long the latest creation took, if it ended well and GKE still lists it."""
    for each in reversed(operations):
        if each.verb == "create" and each.pool in (pool, None):  # An older one was of an earlier cluster of this name.
            return each.seconds if each.pool == pool and not each.failed else None
    return None


def gpu_node_selectors(gpu: Mapping[str, Any], *, autopilot: bool) -> dict[str, str]:
    """What a pod selects to get these GPUs. On Autopilot that also makes the node."""
    selectors = {"cloud.google.com/gke-accelerator": accelerator(gpu)["acceleratorType"]}
    if autopilot:
        selectors["cloud.google.com/gke-accelerator-count"] = str(gpu["count"])
        selectors["cloud.google.com/gke-gpu-driver-version"] = (gpu.get("gpu_driver_version") or "default").lower()
        selectors["cloud.google.com/compute-class"] = "Accelerator"
    return selectors
