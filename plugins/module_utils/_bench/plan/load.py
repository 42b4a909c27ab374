"""The role's variables about where the load comes from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..._errors import InputError
from ..._names import nearest
from ..load.remote.job import LOAD_NODES
from ..load.remote.origin import check

_PREFIX = "hpa_bench_"


def resolve(plan: Mapping[str, Any], groups: Mapping[str, Sequence[str]]) -> tuple[dict[str, Any], int]:
    """The settings with their defaults, and for how many workers the provider is to add nodes."""
    on_google = plan["provider"] in ("gke", "autopilot")
    kind = plan["load_from"] or ("hosts" if plan["load_hosts"] else "pods" if on_google else "controller")
    found: dict[str, Any] = {
        "load_from": kind,
        "load_workers": 1 if plan["load_workers"] is None else plan["load_workers"],
        "load_hosts": _hosts(plan["load_hosts"] or (), groups),
    }
    check({**plan, **found}, _PREFIX)
    if kind == "pods" and on_google and not plan["load_node_selectors"]:
        return found | {"load_node_selectors": {LOAD_NODES: "true"}}, found["load_workers"]
    if kind == "pods" and plan["provider"] == "local":
        if plan["local_nodes"] == 1:
            raise InputError(f"Load from pods needs a node of its own, so {_PREFIX}local_nodes must be 2 or more.")
        if not (plan["local_route_out"] or plan["local_images"]):
            raise InputError(
                f"Load from pods needs Locust's image. Let the cluster pull it with {_PREFIX}local_route_out=true, "
                f"or give its archive in {_PREFIX}local_images."
            )
        found["local_nodes"] = plan["local_nodes"] or 2
    return found, 0


def _hosts(names: Sequence[str], groups: Mapping[str, Sequence[str]]) -> list[str]:
    known = {host: [host] for host in ("localhost", *groups.get("all", ()))} | {**groups}
    hosts: list[str] = []
    for name in filter(None, map(str.strip, names)):
        if name not in known:
            raise InputError(
                f"{_PREFIX}load_hosts names {name}, which is no host or group of the inventory. {nearest(name, known)}"
            )
        if not known[name]:
            raise InputError(f"{_PREFIX}load_hosts names the group {name}, which has no hosts.")
        hosts += known[name]
    return list(dict.fromkeys(hosts))
