"""For each option: where the API keeps it, when two values are the same, and the request that changes it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .cluster_spec import ALPHA, CHANNEL, MONITORING
from .fields import Field, equal, nest, same_but_for, same_set, same_version, same_word
from .pool_spec import ACCOUNT, AUTO_REPAIR, AUTO_UPGRADE, SCOPES

Json = dict[str, Any]

_GOOGLES_LABELS = "goog-"
_GKES_NODE_LABELS = ("sandbox.gke.io/", "cloud.google.com/gke-")
_GKES_TAINTS = ("nvidia.com/gpu", "google.com/tpu", "sandbox.gke.io/runtime", "kubernetes.io/arch")
_COUNTS = {"minNodeCount": "maxNodeCount", "totalMinNodeCount": "totalMaxNodeCount"}


def _put(path: str) -> Callable[[Any, Any], Json]:
    return lambda wanted, found: nest({path: wanted})


def _over(key: str) -> Callable[[Any, Any], Json]:
    """The request replaces the whole section, so it repeats what the user did not set."""
    return lambda wanted, found: {key: (found or {}) | wanted}


def _same_name(wanted: str, found: str | None) -> bool:
    return wanted.rpartition("/")[2] == (found or "").rpartition("/")[2]


def _same_section(wanted: Json, found: Json | None) -> bool:
    def same(key: str, value: Any, there: Any) -> bool:
        if isinstance(value, dict) and key != "sysctls":
            return _same_section(value, there)
        return bool(value == there) if key == "cpuCfsQuota" else equal(value, there)  # Left out, that one is true.

    return all(same(key, value, (found or {}).get(key)) for key, value in wanted.items())


def _same_taints(wanted: list[Json], found: list[Json] | None) -> bool:
    def keyed(taints: list[Json]) -> set[tuple[str, str, str]]:
        return {(each["key"], each.get("value", ""), each["effect"]) for each in taints}

    return keyed(wanted) == {
        each for each in keyed(found or []) if each in keyed(wanted) or each[0] not in _GKES_TAINTS
    }


def _same_accelerators(wanted: list[Json], found: list[Json] | None) -> bool:
    return len(wanted) == len(found or ()) and all(map(_same_section, wanted, found or ()))


def _accelerators(wanted: list[Json], found: list[Json] | None) -> Json:
    """The request replaces all settings, so it repeats what the user did not set. A partition fits one model only."""
    [gpus] = wanted
    kept = dict(found[0]) if found else {}
    if kept.get("acceleratorType") != gpus["acceleratorType"]:
        kept.pop("gpuPartitionSize", None)
    return {"accelerators": [kept | gpus]}


def _autoscaling(wanted: Json, found: Json | None) -> Json:
    kept = ["locationPolicy", "autoprovisioned", *(least for least, most in _COUNTS.items() if most in wanted)]
    there = {key: value for key, value in (found or {}).items() if key in kept and wanted["enabled"]}
    limits = there | wanted
    for least, most in _COUNTS.items():
        if least in limits:
            limits[least] = min(limits[least], limits[most])
    return {"desiredNodePoolAutoscaling": limits}


def _cluster_labels(wanted: Json, found: Json | None) -> Json:
    googles = {key: value for key, value in (found or {}).items() if key.startswith(_GOOGLES_LABELS)}
    return {"resourceLabels": googles | wanted}


VERSION = Field("cluster_version", "currentMasterVersion", same_version, _put("desiredMasterVersion"))
CLUSTER_FIELDS = (
    Field("autopilot", "autopilot.enabled"),
    Field("enable_kubernetes_alpha", ALPHA),
    Field("network", "network", _same_name),
    Field("subnetwork", "subnetwork", _same_name),
    Field(
        "cluster_ipv4_cidr",
        "clusterIpv4Cidr",
        lambda wanted, found: wanted in (found, "/" + (found or "").partition("/")[2]),
    ),
    Field("labels", "resourceLabels", same_but_for(_GOOGLES_LABELS), _cluster_labels),
    Field(
        "release_channel",
        CHANNEL,
        lambda wanted, found: wanted == (found or "UNSPECIFIED"),
        _put("desiredReleaseChannel.channel"),
    ),
    VERSION,
    Field("node_locations", "locations", same_set, _put("desiredLocations")),
    Field(
        "monitoring",
        f"{MONITORING}.enableComponents",
        same_set,
        _put("desiredMonitoringConfig.componentConfig.enableComponents"),
    ),
    Field("enable_shielded_nodes", "shieldedNodes.enabled", update=_put("desiredShieldedNodes.enabled")),
    Field("hpa_profile", "podAutoscaling.hpaProfile", update=_put("desiredPodAutoscaling.hpaProfile")),
    Field(
        "autoscaling_profile",
        "autoscaling.autoscalingProfile",
        lambda wanted, found: wanted == (found or "BALANCED"),
        _put("desiredClusterAutoscaling.autoscalingProfile"),
    ),
)
AUTOPILOT_IDENTITY = (
    Field("service_account", ACCOUNT, lambda wanted, found: wanted == (found or "default")),
    Field("scopes", SCOPES, same_set),
)
POOL_FIELDS = (
    *AUTOPILOT_IDENTITY,
    Field("min_cpu_platform", "config.minCpuPlatform", same_word),
    Field("threads_per_core", "config.advancedMachineFeatures.threadsPerCore"),
    Field("spot", "config.spot"),
    Field("local_ssd_count", "config.localSsdCount"),
    Field("local_nvme_ssd_block", "config.localNvmeSsdBlockConfig.localSsdCount"),
    Field("ephemeral_storage_local_ssd", "config.ephemeralStorageLocalSsdConfig.localSsdCount"),
    Field("sandbox", "config.sandboxConfig.type"),
    Field("metadata", "config.metadata", same_but_for("disable-legacy-endpoints")),
    Field("enable_autoupgrade", AUTO_UPGRADE, update=_put("autoUpgrade"), request="management"),
    Field("enable_autorepair", AUTO_REPAIR, update=_put("autoRepair"), request="management"),
    Field("autoscaling", "autoscaling", _same_section, _autoscaling),
    Field("node_locations", "locations", same_set, _put("locations")),
    Field("node_version", "version", same_version, _put("nodeVersion")),
    Field("machine_type", "config.machineType", update=_put("machineType"), request="machine"),
    Field("disk_type", "config.diskType", update=_put("diskType"), request="machine"),
    Field("disk_size", "config.diskSizeGb", update=lambda gb, found: {"diskSizeGb": str(gb)}, request="machine"),
    # After the machine type, which decides what GPUs a node can have. gcloud sends the two apart as well.
    Field("accelerator", "config.accelerators", _same_accelerators, _accelerators),
    Field("image_type", "config.imageType", same_word, _put("imageType")),
    Field("labels", "config.resourceLabels", same_but_for(_GOOGLES_LABELS), _put("resourceLabels.labels")),
    Field("node_labels", "config.labels", same_but_for(*_GKES_NODE_LABELS), _put("labels.labels")),
    Field("tags", "config.tags", same_set, _put("tags.tags")),
    Field("node_taints", "config.taints", _same_taints, _put("taints.taints")),
    Field("enable_gvnic", "config.gvnic.enabled", update=_put("gvnic.enabled")),
    Field("enable_fast_socket", "config.fastSocket.enabled", update=_put("fastSocket.enabled")),
    Field("kubeletConfig", "config.kubeletConfig", _same_section, _over("kubeletConfig")),
    Field("linuxConfig", "config.linuxNodeConfig", _same_section, _over("linuxNodeConfig")),
)
