"""The options of gke_cluster for a benchmark: the user's, over PerfKitBenchmarker's defaults."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...._errors import InputError
from ...._google.names import check_labels
from ...._google.options import GOOGLE_SPEC
from ...._values import Range, as_boolean, whole_number

LOAD_POOL = "load"

# PerfKitBenchmarker's.
_MACHINE_TYPE, _MIN_NODES, _MAX_NODES = "n4-standard-2", 3, 50
_MONITORING = ["SYSTEM", "API_SERVER", "SCHEDULER", "CONTROLLER_MANAGER"]

# Options of gke_cluster that the run's other tasks must share, and where to set them.
_TAKEN = {
    **dict.fromkeys(GOOGLE_SPEC, "Put it into hpa_bench_google_credentials."),
    "project": "Set hpa_bench_project.",
    "api_endpoints": "Set CLOUDSDK_API_ENDPOINT_OVERRIDES_<API>.",
    "name": "Set hpa_bench_cluster_name.",
    **dict.fromkeys(("location", "zone", "region"), "Set hpa_bench_location."),
    "autopilot": "Set hpa_bench_provider.",
    **dict.fromkeys(("state", "wait", "kubeconfig"), "The run decides that."),
}


def for_autopilot(given: Mapping[str, Any]) -> dict[str, Any]:
    return {"monitoring": _MONITORING} | _common(given)


def for_standard(given: Mapping[str, Any], default_pool: Mapping[str, Any]) -> dict[str, Any]:
    """`default_pool` holds the options that are settings of their own as well."""
    options = {"monitoring": _MONITORING} | _common(given)
    for key, value in default_pool.items():
        if value is None:
            continue
        if key in options:
            raise InputError(f"hpa_bench_{key} is set, and so is {key} in hpa_bench_gke_options. Set only one.")
        options[key] = value
    if not options.keys() & {"cpus", "memory"}:
        options.setdefault("machine_type", _MACHINE_TYPE)
    if isinstance(options.get("node_pools"), list):
        options["node_pools"] = [_further_pool(pool) for pool in options["node_pools"]]
    return _labelled(_sized(options), "default")


def _common(given: Mapping[str, Any]) -> dict[str, Any]:
    options = {key: value for key, value in given.items() if value not in (None, "")}
    for key in sorted(options.keys() & _TAKEN.keys()):
        raise InputError(f"hpa_bench_gke_options cannot hold {key}. {_TAKEN[key]}")
    for key in ("labels", "node_labels"):
        if not isinstance(options.get(key, {}), dict):
            raise InputError(f"{key} in hpa_bench_gke_options must be a dictionary.")
    for key in check_labels("labels", options.get("labels", {})):
        if key.startswith("scalebench-"):
            raise InputError(f"hpa_bench_gke_options cannot set the label {key}: a teardown goes by such labels.")
    if "scopes" not in options:
        options.setdefault("service_account", "auto")
    return options


def _sized(options: dict[str, Any]) -> dict[str, Any]:
    """A default gives way to any size that the user set. Equal bounds mean a pool of fixed size."""
    if options.keys() & {"total_min_nodes", "total_max_nodes"}:
        return {"enable_autoscaling": True, "num_nodes": 1} | options
    if as_boolean(options.get("enable_autoscaling")) is False:
        return {"num_nodes": _MIN_NODES} | options
    sizes = ("min_nodes", "num_nodes", "max_nodes")
    given = {key: whole_number(options[key], key, Range(0)) for key in sizes if key in options}
    low = given.get("min_nodes", min([_MIN_NODES, *given.values()]))
    high = given.get("max_nodes", max([_MAX_NODES, *given.values()]))
    start = given.get("num_nodes", max(low, 1))
    if low == high == start and "enable_autoscaling" not in options:
        return {key: value for key, value in options.items() if key not in sizes} | {"num_nodes": start}
    return options | {"enable_autoscaling": True, "min_nodes": low, "num_nodes": start, "max_nodes": high}


def _further_pool(pool: Any) -> Any:
    """One that is no dictionary is left for gke_cluster to refuse."""
    if not isinstance(pool, dict):
        return pool
    if pool.get("name") == LOAD_POOL:
        raise InputError(f"The pool's name {LOAD_POOL} is kept for the nodes that send the load. Choose another.")
    return _labelled(pool, pool.get("name"))


def _labelled(pool: dict[str, Any], name: Any) -> dict[str, Any]:
    """Adds the label by which manifests written for PerfKitBenchmarker select a pool."""
    labels = pool.get("node_labels") or {}
    if not isinstance(labels, dict):
        return pool
    return pool | {"node_labels": {"pkb_nodepool": name} | labels}
