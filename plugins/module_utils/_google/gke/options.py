"""The options of clusters and pools, and the checks that single values need. Standard library only."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import Any

from ..._errors import InputError
from ..._names import nearest
from ..._options import DURATION
from ..names import is_zone, region_of

LOCATION: dict[str, Any] = {"type": "list", "elements": "str", "aliases": ["zone", "region"]}
ACCELERATOR: dict[str, Any] = {
    "type": "dict",
    "options": {
        "type": {"type": "str", "required": True},
        "count": {"type": "int", "default": 1},
        "gpu_driver_version": {"type": "str"},
    },
}
LIFECYCLE_SPEC: dict[str, dict[str, Any]] = {
    "name": {"type": "str", "required": True},
    "location": {**LOCATION, "required": True},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "wait": {"type": "bool", "default": True},
    "timeout": {**DURATION, "default": 3600},
}
POOL_SPEC: dict[str, dict[str, Any]] = {
    "num_nodes": {"type": "int"},
    "enable_autoscaling": {"type": "bool"},
    "min_nodes": {"type": "int"},
    "max_nodes": {"type": "int"},
    "total_min_nodes": {"type": "int"},
    "total_max_nodes": {"type": "int"},
    "node_locations": {"type": "list", "elements": "str"},
    "node_version": {"type": "str"},
    "enable_autoupgrade": {"type": "bool"},
    "enable_autorepair": {"type": "bool"},
    "machine_type": {"type": "str"},
    "cpus": {"type": "int"},
    "memory": {"type": "str"},
    "accelerator": ACCELERATOR,
    "min_cpu_platform": {"type": "str"},
    "threads_per_core": {"type": "int", "choices": [1, 2]},
    "spot": {"type": "bool"},
    "image_type": {"type": "str"},
    "disk_type": {"type": "str"},
    "disk_size": {"type": "int"},
    "local_ssd_count": {"type": "int"},
    "local_nvme_ssd_block": {"type": "dict", "options": {"count": {"type": "int", "required": True}}},
    "ephemeral_storage_local_ssd": {"type": "dict", "options": {"count": {"type": "int", "required": True}}},
    "enable_gvnic": {"type": "bool"},
    "enable_fast_socket": {"type": "bool"},
    "sandbox": {"type": "dict", "options": {"type": {"type": "str", "choices": ["gvisor"], "required": True}}},
    "system_config_from_file": {"type": "path"},
    "service_account": {"type": "str"},
    "scopes": {"type": "list", "elements": "str"},
    "labels": {"type": "dict"},
    "metadata": {"type": "dict"},
    "tags": {"type": "list", "elements": "str"},
    "node_labels": {"type": "dict"},
    "node_taints": {"type": "list", "elements": "str"},
}
CLUSTER_SPEC: dict[str, dict[str, Any]] = {
    "autopilot": {"type": "bool"},
    "cluster_version": {"type": "str"},
    "release_channel": {"type": "str"},
    "enable_kubernetes_alpha": {"type": "bool"},
    "monitoring": {"type": "list", "elements": "str"},
    "network": {"type": "str"},
    "subnetwork": {"type": "str"},
    "cluster_ipv4_cidr": {"type": "str"},
    "enable_shielded_nodes": {"type": "bool"},
    "hpa_profile": {"type": "str"},
    "autoscaling_profile": {"type": "str"},
    "node_pools": {
        "type": "list",
        "elements": "dict",
        "options": {"name": {"type": "str", "required": True}, **POOL_SPEC},
    },
}


def given(params: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """Those of the options that the user set. An empty string means unset, and an empty list "none"."""
    options = {}
    for name in names:
        value = params.get(name)
        if isinstance(value, str):
            value = value.strip()
        if value not in (None, "", [""]):
            texts = isinstance(value, list) and all(isinstance(each, str) for each in value)
            options[name] = list(dict.fromkeys(each.strip() for each in value if each.strip())) if texts else value
    return options


def choice(option: str, value: str, known: Collection[str]) -> str:
    """One of gcloud's words, written in any case, as the API spells it."""
    word = value.lower().replace("-", "_")
    if word not in known:
        raise InputError(f"{option} cannot be {value!r}. {nearest(word, known)}")
    return word.upper()


def version(option: str, value: str) -> str:
    if re.fullmatch(r"1\.\d", value):
        raise InputError(
            f'{option} is {value}, which is how YAML reads {value}0. Put the version in quotes: "{value}0".'
        )
    if not re.fullmatch(r"latest|-|v?\d+\.\d+(\.\d+(-[\w.+-]+)?)?", value):
        raise InputError(f"{option} must be like 1.33, 1.33.4, 1.33.4-gke.1000 or latest, not {value!r}.")
    return value.removeprefix("v")


def place(params: Mapping[str, Any]) -> tuple[str, list[str]]:
    """The cluster's own location, and the zones if several were given, which make it regional."""
    places = given(params, ["location"]).get("location")
    if not places:
        raise InputError("location is missing. Give a zone, several zones or a region.")
    region = region_of(places[0])
    return (places[0], []) if len(places) == 1 else (region, zones_in(region, "location", places))


def zones_in(location: str, option: str, zones: list[str]) -> list[str]:
    region = region_of(location)
    if not zones:
        raise InputError(f"{option} is empty. Name a zone, or leave it out.")
    if strays := [zone for zone in zones if not is_zone(zone) or region_of(zone) != region]:
        raise InputError(f"{option} must be zones of one region, here {region}; {strays[0]} is not one.")
    return zones
