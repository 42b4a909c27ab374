"""The cluster that a user wants, and the request that creates it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from ipaddress import IPv4Network
from typing import Any

from ..._errors import InputError
from ..names import check_labels, check_name, is_zone, region_of
from .fields import nest
from .options import CLUSTER_SPEC, POOL_SPEC, choice, given, place, version, zones_in
from .pool_spec import ACCOUNT, AUTO_REPAIR, AUTO_UPGRADE, DEFAULT_POOL, SCOPES, PoolSpec, check_management, pool_from

CHANNEL, ALPHA, MONITORING = "releaseChannel.channel", "enableKubernetesAlpha", "monitoringConfig.componentConfig"
LABELS = "config.resourceLabels"
INHERITED = (ACCOUNT, SCOPES, AUTO_UPGRADE, AUTO_REPAIR, "config.metadata")
_ZONES_OF_A_REGION = 3
_WIDEST, _NARROWEST = 9, 19
_AS_GIVEN = {
    "autopilot": "autopilot.enabled",
    "enable_kubernetes_alpha": ALPHA,
    "enable_shielded_nodes": "shieldedNodes.enabled",
    "network": "network",
    "subnetwork": "subnetwork",
}
_RENAMED = {"SYSTEM": "SYSTEM_COMPONENTS", "API_SERVER": "APISERVER"}
_COMPONENTS = (
    *("none", "system", "system_components", "api_server", "apiserver", "scheduler", "controller_manager", "storage"),
    *("hpa", "pod", "daemonset", "deployment", "statefulset", "cadvisor", "kubelet", "dcgm", "jobset"),
)
# What Autopilot always has, and so may be asked for.
_ON_AUTOPILOT = {
    "enable_shielded_nodes": True,
    "enable_autoupgrade": True,
    "enable_autorepair": True,
    "enable_kubernetes_alpha": False,
    "node_pools": [],
}
_FREE_ON_AUTOPILOT = ("labels", "service_account", "scopes", "node_locations")


@dataclass(frozen=True)
class ClusterSpec:
    name: str
    location: str
    wanted: dict[str, Any]
    default_pool: PoolSpec
    pools: list[PoolSpec]
    standard_only: list[str]  # The options set that Autopilot refuses.

    @property
    def zones(self) -> int:
        return len(self.wanted.get("locations", ())) or (1 if is_zone(self.location) else _ZONES_OF_A_REGION)

    @property
    def most_nodes(self) -> int:
        return sum(pool.most_nodes(self.zones) for pool in (self.default_pool, *self.pools))

    def run_by(self, caller: str | None, project: str) -> ClusterSpec:
        pools = [pool.run_by(caller, project) for pool in self.pools]
        return replace(self, default_pool=self.default_pool.run_by(caller, project), pools=pools)

    def check_autopilot(self) -> None:
        if self.standard_only:
            raise InputError(
                f"Autopilot makes and sizes its own nodes and pools, so {self.name} cannot take "
                f"{', '.join(self.standard_only)}. Leave that out and ask for resources in the pods, "
                "or use a Standard cluster."
            )

    def body(self) -> dict[str, Any]:
        """The API's Cluster, with its default pool. The further pools follow in requests of their own."""
        flat = {"name": self.name, **self.wanted}
        if "currentMasterVersion" in flat:
            flat["initialClusterVersion"] = flat.pop("currentMasterVersion")
        pool = self.default_pool.body(self.zones, alpha=flat.get(ALPHA, False))
        if flat.get("autopilot.enabled"):
            pool = {"name": DEFAULT_POOL, "config": pool["config"], "initialNodeCount": 1}
            flat["ipAllocationPolicy"] = {"createSubnetwork": False, "useIpAliases": True}
            if "clusterIpv4Cidr" in flat:
                flat["ipAllocationPolicy"]["clusterIpv4CidrBlock"] = flat.pop("clusterIpv4Cidr")
            flat["nodePoolAutoConfig.nodeKubeletConfig.insecureKubeletReadonlyPortEnabled"] = False
        else:
            flat.pop("autopilot.enabled", None)
            flat.setdefault("clusterIpv4Cidr", f"/{pod_prefix(self.most_nodes)}")
        return nest({**flat, "nodePools": [pool]})


def pod_prefix(nodes: int) -> int:
    """Room for a /24 on each node, and a /20 for Services."""
    return min(_NARROWEST, math.floor(32 - math.log2(256 * nodes + 4096)))


def cluster_from(params: Mapping[str, Any]) -> ClusterSpec:
    """Checks gke_cluster's options, without credentials or any request."""
    name, (location, zones) = check_name("A cluster's name", params["name"]), place(params)
    options = given(params, [*CLUSTER_SPEC, *POOL_SPEC])
    wanted = _cluster_fields(options) | _locations(location, zones, options)
    first = pool_from({**params, "name": DEFAULT_POOL, "labels": None, "node_locations": None}, location)
    if "resourceLabels" in wanted:
        first = replace(first, initial=first.initial | {LABELS: wanted["resourceLabels"]})
    pools = [_further_pool(each, first, location) for each in options.get("node_pools", ())]
    spec = ClusterSpec(name, location, wanted, first, pools, _standard_only(options))
    if options.get("autopilot"):
        spec.check_autopilot()
        if is_zone(location):
            raise InputError(f"An Autopilot cluster is regional. Set location to {region_of(location)}.")
    else:
        _check_standard(spec, options)
    return spec


def _cluster_fields(options: Mapping[str, Any]) -> dict[str, Any]:
    wanted = {path: options[name] for name, path in _AS_GIVEN.items() if name in options}
    words = {
        "release_channel": (CHANNEL, ("rapid", "regular", "stable", "extended", "none")),
        "hpa_profile": ("podAutoscaling.hpaProfile", ("none", "performance")),
        "autoscaling_profile": ("autoscaling.autoscalingProfile", ("balanced", "optimize_utilization")),
    }
    wanted |= {path: choice(name, options[name], known) for name, (path, known) in words.items() if name in options}
    if wanted.get(CHANNEL) == "NONE":
        wanted[CHANNEL] = "UNSPECIFIED"
    if "cluster_version" in options:
        wanted["currentMasterVersion"] = version("cluster_version", options["cluster_version"])
    if "labels" in options:
        wanted["resourceLabels"] = check_labels("labels", options["labels"])
    if "monitoring" in options:
        wanted[f"{MONITORING}.enableComponents"] = _monitoring(options["monitoring"])
    if "cluster_ipv4_cidr" in options:
        wanted["clusterIpv4Cidr"] = _pod_range(options["cluster_ipv4_cidr"])
    return wanted


def _monitoring(names: list[str]) -> list[str]:
    words = [choice("monitoring", name, _COMPONENTS) for name in names]
    components = list(dict.fromkeys(_RENAMED.get(word, word) for word in words))
    if components in ([], ["NONE"]):
        return []
    if "NONE" in components or "SYSTEM_COMPONENTS" not in components:
        raise InputError("monitoring must include SYSTEM, or be NONE alone.")
    return components


def _pod_range(text: str) -> str:
    address, _, prefix = text.rpartition("/")
    try:
        IPv4Network(f"{address or '0.0.0.0'}/{int(prefix)}")
    except ValueError:
        raise InputError(f"cluster_ipv4_cidr must be like /19 or 10.96.0.0/14, not {text!r}.") from None
    return f"{address}/{int(prefix)}"


def _locations(location: str, zones: list[str], options: Mapping[str, Any]) -> dict[str, Any]:
    if "node_locations" in options:
        if zones and set(zones) != set(options["node_locations"]):
            raise InputError("Give the zones in location or in node_locations, not different ones in each.")
        zones = zones_in(location, "node_locations", options["node_locations"])
        if is_zone(location) and location not in zones:
            raise InputError(f"node_locations of a zonal cluster must include its own zone, {location}.")
    return {"locations": zones} if zones else {}


def _further_pool(params: Mapping[str, Any], first: PoolSpec, location: str) -> PoolSpec:
    try:
        pool = pool_from(params, location)
    except InputError as error:
        raise InputError(f"node_pools, {params['name']}: {error}") from None
    inherited = {path: value for path, value in (first.initial | first.wanted).items() if path in (*INHERITED, LABELS)}
    merged = {
        path: inherited.get(path, {}) | pool.wanted[path] for path in (LABELS, "config.metadata") if path in pool.wanted
    }
    return replace(pool, wanted=pool.wanted | merged, initial=inherited | pool.initial)


def _standard_only(options: Mapping[str, Any]) -> list[str]:
    suspects = (*POOL_SPEC, "node_pools", "autoscaling_profile", "enable_shielded_nodes", "enable_kubernetes_alpha")
    names = [
        name
        for name in suspects
        if name in options and name not in _FREE_ON_AUTOPILOT and options[name] != _ON_AUTOPILOT.get(name)
    ]
    if options.get("release_channel", "").lower() == "none":
        names.append("release_channel none")
    if "monitoring" in options and not _monitoring(options["monitoring"]):
        names.append("monitoring NONE")
    return names


def _check_standard(spec: ClusterSpec, options: Mapping[str, Any]) -> None:
    channel, alpha = spec.wanted.get(CHANNEL), spec.wanted.get(ALPHA, False)
    if alpha and channel not in (None, "UNSPECIFIED"):
        raise InputError("enable_kubernetes_alpha excludes a release_channel.")
    for name in ("enable_fast_socket", "sandbox"):
        if options.get(name):
            raise InputError(f"{name} is not for the default pool. Set it on a pool in node_pools.")
    names = [DEFAULT_POOL]
    for pool in spec.pools:
        if pool.name in names:
            hint = " Its options stand beside the cluster's." if pool.name == DEFAULT_POOL else ""
            raise InputError(f"The pool {pool.name} is given twice.{hint}")
        names.append(pool.name)
    for pool in (spec.default_pool, *spec.pools):
        check_management(pool, channel=channel, alpha=alpha)
    if pod_prefix(spec.most_nodes) < _WIDEST:
        raise InputError(f"The pools can grow to {spec.most_nodes} nodes, more than any pod range holds.")
    prefix = int(spec.wanted.get("clusterIpv4Cidr", "/0").rpartition("/")[2])
    if "clusterIpv4Cidr" in spec.wanted and 2 ** (24 - prefix) < spec.most_nodes:
        raise InputError(
            f"cluster_ipv4_cidr /{prefix} has room for {int(2 ** (24 - prefix))} nodes, but the pools can grow to "
            f"{spec.most_nodes}. Use /{pod_prefix(spec.most_nodes)}, or leave it out."
        )
