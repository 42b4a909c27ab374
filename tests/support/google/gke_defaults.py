"""What GKE adds to a cluster or pool that it is given, what it refuses, and what it leaves out of its answers."""

import copy
import re
import secrets

from .errors import Refusal

VERSIONS = ["1.34.1-gke.1200", "1.33.5-gke.1100", "1.32.9-gke.1000"]
DEFAULT_VERSION = VERSIONS[1]
PROJECT_NUMBER = "123456789"
KEPT_WHEN_EMPTY = ("cpuCfsQuota", "insecureKubeletReadonlyPortEnabled", "labels", "resourceLabels", "metadata")
MONITORED = "SYSTEM_COMPONENTS STORAGE HPA POD DAEMONSET DEPLOYMENT STATEFULSET CADVISOR KUBELET DCGM JOBSET"
NODE_SCOPES = "devstorage.read_only logging.write monitoring service.management.readonly servicecontrol trace.append"


def version(wanted):
    wanted = {None: DEFAULT_VERSION, "-": DEFAULT_VERSION, "latest": VERSIONS[0]}.get(wanted, wanted)
    for each in VERSIONS:
        if re.match(rf"{re.escape(wanted)}([.-]|$)", each):
            return each
    raise Refusal(400, f'Master version "{wanted}" is unsupported.')


def pruned(value):
    """Protocol buffers leave out false, zero and empty fields."""
    if isinstance(value, list):
        return [pruned(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: each if key in (*KEPT_WHEN_EMPTY, "swapConfig") else pruned(each)
        for key, each in value.items()
        if each or (each == {}) != (key in KEPT_WHEN_EMPTY)
    }


def channel(cluster):
    return cluster.get("releaseChannel", {}).get("channel", "UNSPECIFIED")


def check_management(cluster, management):
    if channel(cluster) != "UNSPECIFIED" and not management.get("autoUpgrade"):
        raise Refusal(400, f"Auto_upgrade must be true when release_channel {channel(cluster)} is set.")
    if cluster.get("enableKubernetesAlpha") and any(management.values()):
        raise Refusal(400, "Auto_upgrade and auto_repair cannot be enabled for clusters with alpha features.")


def new_cluster(given, project, location):
    cluster = copy.deepcopy(given)
    zonal = location.count("-") == 2
    autopilot = cluster.get("autopilot", {}).get("enabled")
    pools = cluster.pop("nodePools")
    if autopilot and zonal:
        raise Refusal(400, "Autopilot clusters must be regional clusters.")
    if all(pool.get("management", {}).get("autoUpgrade", True) for pool in pools):
        cluster.setdefault("releaseChannel", {"channel": "REGULAR"})
    if channel(cluster) == "UNSPECIFIED":
        cluster["releaseChannel"] = {}
    block = cluster.get("clusterIpv4Cidr") or cluster.get("ipAllocationPolicy", {}).get("clusterIpv4CidrBlock", "/14")
    provisioning = {
        "imageType": "COS_CONTAINERD",
        "management": {"autoRepair": True, "autoUpgrade": True},
        "oauthScopes": [f"https://www.googleapis.com/auth/{scope}" for scope in NODE_SCOPES.split()],
        "serviceAccount": "default",
    }
    autoscaling = {"autoscalingProfile": "BALANCED", "autoprovisioningNodePoolDefaults": provisioning}
    cluster = {
        "locations": [location] if zonal else [f"{location}-{letter}" for letter in "bac"],  # GKE does not sort them.
        "subnetwork": "default",
        "shieldedNodes": {"enabled": True},
        "podAutoscaling": {"hpaProfile": "PERFORMANCE"},
        "autopilot": {},
        "monitoringConfig": {"componentConfig": {"enableComponents": MONITORED.split()}},
        **cluster,
        "autoscaling": autoscaling | cluster.get("autoscaling", {}),
        "network": cluster.get("network", "default").rpartition("/")[2],
        "clusterIpv4Cidr": f"10.8.0.0{block}" if block.startswith("/") else block,
        "currentMasterVersion": version(cluster.get("initialClusterVersion")),
        "labelFingerprint": secrets.token_hex(4),
        "location": location,
        "zone": location,
        "selfLink": f"https://container.googleapis.com/v1/projects/{project}/"
        f"{'zones' if zonal else 'locations'}/{location}/clusters/{cluster['name']}",
        "status": "PROVISIONING",
    }
    check_zones(cluster, cluster["locations"])
    if autopilot:
        config = pools[0]["config"]
        identity = {"serviceAccount": config.get("serviceAccount", "default"), "oauthScopes": config["oauthScopes"]}
        provisioning |= identity
        cluster["autoscaling"] |= {"enableNodeAutoprovisioning": True, "autoscalingProfile": "OPTIMIZE_UTILIZATION"}
    elif any("sandboxConfig" in pool["config"] or "fastSocket" in pool["config"] for pool in pools[:1]):
        raise Refusal(400, "The first node pool must be an ordinary one.")
    cluster["nodePools"] = [new_pool(pool, cluster) for pool in pools]
    return cluster


def check_zones(cluster, zones):
    region = "-".join(cluster["location"].split("-")[:2])
    for zone in zones:
        if not re.fullmatch(rf"{region}-[a-z]", zone):
            raise Refusal(400, f'Specified location "{zone}" is not a valid zone in the region "{region}".')


def new_pool(given, cluster):
    pool = {
        "locations": list(cluster["locations"]),
        "management": {"autoRepair": True, "autoUpgrade": True},
        **copy.deepcopy(given),
        "version": version(given.get("version", cluster["currentMasterVersion"])),
        "status": "PROVISIONING",
    }
    check_zones(cluster, pool["locations"])
    check_management(cluster, pool["management"])
    defaults = {"machineType": "e2-medium", "diskSizeGb": 100, "diskType": "pd-balanced", "serviceAccount": "default"}
    pool["config"] = defaults | pool["config"]
    if built_in := re.fullmatch(r"a2-highgpu-(\d+)g", pool["config"]["machineType"]):
        gpus = {"acceleratorType": "nvidia-tesla-a100", "acceleratorCount": built_in[1]}
        pool["config"].setdefault("accelerators", [gpus])
    refuse_managed(pool["config"])
    complete(pool)
    return pool


def refuse_managed(config):
    if "sandbox.gke.io/runtime" in [*config.get("labels", {}), *(each["key"] for each in config.get("taints", ()))]:
        raise Refusal(400, 'The key "sandbox.gke.io/runtime" is managed by GKE and must not be manually specified.')


def complete(pool):
    """After a create, and again after each update."""
    config = pool["config"]
    config["imageType"] = config.get("imageType", "COS_CONTAINERD").upper()
    config.setdefault("metadata", {}).setdefault("disable-legacy-endpoints", "true")
    config.setdefault("kubeletConfig", {}).setdefault("maxParallelImagePulls", 2)
    config["kubeletConfig"].setdefault("insecureKubeletReadonlyPortEnabled", False)
    labels = config.setdefault("resourceLabels", {})
    labels["goog-gke-node-pool-provisioning-model"] = "spot" if config.get("spot") else "on-demand"
    taints = {}
    for gpus in config.get("accelerators", ()):
        gpus.setdefault("gpuDriverInstallationConfig", {"gpuDriverVersion": "DEFAULT"})
        labels["goog-gke-accelerator-type"] = gpus["acceleratorType"]
        taints["nvidia.com/gpu"] = "present"
    if "sandboxConfig" in config:
        config.setdefault("labels", {})["sandbox.gke.io/runtime"] = taints["sandbox.gke.io/runtime"] = "gvisor"
    for key, value in taints.items():
        if (taint := {"key": key, "value": value, "effect": "NO_SCHEDULE"}) not in config.setdefault("taints", []):
            config["taints"].append(taint)
    if pool.get("autoscaling", {}).get("enabled"):
        pool["autoscaling"].setdefault("locationPolicy", "BALANCED")
