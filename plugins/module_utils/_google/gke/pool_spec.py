"""The node pool that a user wants, and the request that creates it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..._errors import InputError
from ..names import check_name
from .fields import dig, nest
from .node_config import node_config, scopes
from .options import POOL_SPEC, given, version, zones_in

DEFAULT_POOL = "default-pool"
ACCOUNT, SCOPES = "config.serviceAccount", "config.oauthScopes"
AUTO_UPGRADE, AUTO_REPAIR = "management.autoUpgrade", "management.autoRepair"
_DEFAULT_SIZE = 3
_LIMITS = {
    "min_nodes": "minNodeCount",
    "max_nodes": "maxNodeCount",
    "total_min_nodes": "totalMinNodeCount",
    "total_max_nodes": "totalMaxNodeCount",
}


@dataclass(frozen=True)
class PoolSpec:
    name: str
    wanted: dict[str, Any]  # What the user set, and so what is compared.
    num_nodes: int | None = None  # In each zone.
    initial: dict[str, Any] = field(default_factory=dict)  # What counts at creation only.

    @property
    def autoscaling(self) -> dict[str, Any]:
        """The limits, if the user turns autoscaling on."""
        limits: dict[str, Any] = self.wanted.get("autoscaling", {})
        return limits if limits.get("enabled") else {}

    def initial_size(self, zones: int) -> int:
        if self.num_nodes is not None:
            return self.num_nodes
        if not self.autoscaling:
            return _DEFAULT_SIZE
        least = self.autoscaling.get("minNodeCount") or self.autoscaling.get("totalMinNodeCount", 0) / self.zones(zones)
        return max(math.ceil(least), 1 if self.name == DEFAULT_POOL else 0)

    def zones(self, of_the_cluster: int) -> int:
        return len(self.wanted.get("locations", ())) or of_the_cluster

    def most_nodes(self, zones: int) -> int:
        per_zone = max(self.initial_size(zones), self.autoscaling.get("maxNodeCount", 0))
        return int(max(per_zone * self.zones(zones), self.autoscaling.get("totalMaxNodeCount", 0)))

    def run_by(self, caller: str | None, project: str) -> PoolSpec:
        """Settle `service_account: auto`: the caller's if it is the project's or Google's own, else the default."""
        if self.initial.get(ACCOUNT) != "auto":
            return self
        own = ".".join(reversed(project.split(":")))
        domain = (caller or "").partition("@")[2]
        usable = domain == f"{own}.iam.gserviceaccount.com" or (
            domain.endswith(".gserviceaccount.com") and not domain.endswith(".iam.gserviceaccount.com")
        )
        identity = {ACCOUNT: caller} if usable else {ACCOUNT: "default", SCOPES: scopes(["cloud-platform"])}
        return replace(self, initial=identity | self.initial | {ACCOUNT: identity[ACCOUNT]})

    def body(self, zones: int, *, alpha: bool = False, identity: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The API's NodePool, with gcloud's defaults. `identity` is the account and scopes to use unless one is set."""
        chosen = self.initial | self.wanted
        flat = {
            "name": self.name,
            "initialNodeCount": self.initial_size(zones),
            "upgradeSettings.maxSurge": 1,
            AUTO_UPGRADE: not alpha,
            AUTO_REPAIR: not alpha,
            **(identity or {} if ACCOUNT not in chosen else {}),
            **chosen,
        }
        if flat.get(ACCOUNT) == "default":
            del flat[ACCOUNT]
        flat.setdefault(SCOPES, scopes(["cloud-platform", "userinfo-email"] if ACCOUNT in flat else ["gke-default"]))
        if not self.autoscaling:
            flat.pop("autoscaling", None)
        gpus = flat.get("config.accelerators", [{}])[0]
        if flat.get("config.machineType", "").startswith("a2-") and not dig(gpus, "gpuDriverInstallationConfig"):
            flat.pop("config.accelerators", None)  # They come with the machine.
        return nest(flat)


def pool_from(params: Mapping[str, Any], location: str) -> PoolSpec:
    """Checks the options of POOL_SPEC and `name`, without any request."""
    options = given(params, POOL_SPEC)
    wanted = {f"config.{path}": value for path, value in node_config(options).items()}
    if wanted.get("config.fastSocket.enabled"):
        wanted["config.gvnic.enabled"] = True
    for name, path in {"enable_autoupgrade": AUTO_UPGRADE, "enable_autorepair": AUTO_REPAIR}.items():
        if name in options:
            wanted[path] = options[name]
    if "node_locations" in options:
        wanted["locations"] = zones_in(location, "node_locations", options["node_locations"])
    if "node_version" in options:
        wanted["version"] = version("node_version", options["node_version"])
    if autoscaling := _autoscaling(options):
        wanted["autoscaling"] = autoscaling
    initial = {ACCOUNT: wanted.pop(ACCOUNT)} if wanted.get(ACCOUNT) == "auto" else {}
    return PoolSpec(check_name("A pool's name", params["name"]), wanted, options.get("num_nodes"), initial)


def _autoscaling(options: Mapping[str, Any]) -> dict[str, Any] | None:
    limits = {name: options[name] for name in _LIMITS if name in options}
    enabled, size = options.get("enable_autoscaling"), options.get("num_nodes")
    if negative := [name for name in ("num_nodes", *limits) if options.get(name, 0) < 0]:
        raise InputError(f"{negative[0]} cannot be negative.")
    if enabled is False and limits:
        raise InputError(f"{next(iter(limits))} needs autoscaling, but enable_autoscaling is false.")
    if not (enabled or limits):
        return None if enabled is None else {"enabled": False}
    total = "total_" if any(name.startswith("total_") for name in limits) else ""
    if total and limits.keys() & {"min_nodes", "max_nodes"}:
        raise InputError("Give min_nodes and max_nodes, which count in each zone, or their total_ forms, not both.")
    least, most = limits.get(f"{total}min_nodes", 0), limits.get(f"{total}max_nodes")
    if enabled is None and limits == {"min_nodes": size, "max_nodes": size}:
        return {"enabled": False}
    if not most:
        raise InputError(f"Autoscaling needs {total}max_nodes of at least 1.")
    if least > most:
        raise InputError(f"{total}min_nodes ({least}) is above {total}max_nodes ({most}).")
    if size is not None and not (0 if total else least) <= size <= most:
        raise InputError(f"num_nodes ({size}) is outside {total}min_nodes to {total}max_nodes ({least} to {most}).")
    return {"enabled": True, **{_LIMITS[name]: count for name, count in limits.items()}}


def check_management(pool: PoolSpec, *, channel: str | None, alpha: bool) -> None:
    chosen = pool.initial | pool.wanted
    if alpha and (chosen.get(AUTO_UPGRADE) or chosen.get(AUTO_REPAIR)):
        raise InputError(f"An alpha cluster allows neither enable_autoupgrade nor enable_autorepair ({pool.name}).")
    if channel not in (None, "UNSPECIFIED") and chosen.get(AUTO_UPGRADE) is False:
        raise InputError(
            f"In the release channel {str(channel).lower()}, enable_autoupgrade must stay on ({pool.name}). "
            "Leave it out, or set the cluster's release_channel to none."
        )
