"""The settings of the providers `gke` and `autopilot`."""

from __future__ import annotations

from typing import Any

from ...._errors import InputError
from ...._google import run_labels
from ...._google.names import check_labels, check_name, check_project, region_of_any

PROVIDERS = ("gke", "autopilot")
_SIZES = ("machine_type", "min_nodes", "max_nodes")
SETTINGS = ("project", "location", *_SIZES, "gke_options", "google_credentials", "build_image", "build_context")

# PerfKitBenchmarker's.
_MACHINE_TYPE, _MIN_NODES, _MAX_NODES = "n4-standard-2", 3, 50
_MONITORING = ["SYSTEM", "API_SERVER", "SCHEDULER", "CONTROLLER_MANAGER"]

_CREDENTIALS = (
    *("auth_kind", "auth_scopes", "access_token"),
    *("service_account_file", "service_account_contents", "service_account_email"),
)
# Options of gke_cluster that the run's other tasks must share, and where to set them.
_TAKEN = {
    "name": "Set hpa_bench_cluster_name.",
    "project": "Set hpa_bench_project.",
    **dict.fromkeys(("location", "zone", "region"), "Set hpa_bench_location."),
    "autopilot": "Set hpa_bench_provider.",
    "api_endpoints": "Set CLOUDSDK_API_ENDPOINT_OVERRIDES_<API>.",
    **dict.fromkeys(_CREDENTIALS, "Put it into hpa_bench_google_credentials."),
    **dict.fromkeys(("state", "wait", "kubeconfig"), "The run decides that."),
}


def resolve(plan: dict[str, Any], *, teardown: bool) -> dict[str, Any]:
    """The cluster's name, place, labels and options, and what to build. The run's id must be settled."""
    if not plan["location"]:
        raise InputError(
            f"hpa_bench_provider={plan['provider']} needs hpa_bench_location: a zone such as us-central1-a, "
            "or a region such as us-central1."
        )
    if plan["project"]:
        check_project(plan["project"].strip())
    region = region_of_any(plan["location"])
    if teardown:
        return {"region": region}
    name = check_name("hpa_bench_cluster_name", plan["cluster_name"] or run_labels.resource_name(plan["run_id"]))
    autopilot = plan["provider"] == "autopilot"
    return {
        "name": name,
        "region": region,
        "location": region if autopilot else plan["location"],
        "autopilot": autopilot,
        "labels": run_labels.of(plan["run_id"], plan["owner"], name),
        "options": _options(plan),
        "build": _build(plan),
    }


def _options(plan: dict[str, Any]) -> dict[str, Any]:
    options = {key: value for key, value in (plan["gke_options"] or {}).items() if value not in (None, "")}
    for key in sorted(options.keys() & _TAKEN.keys()):
        raise InputError(f"hpa_bench_gke_options cannot hold {key}. {_TAKEN[key]}")
    for key in ("labels", "node_labels"):
        if not isinstance(options.get(key, {}), dict):
            raise InputError(f"{key} in hpa_bench_gke_options must be a dictionary.")
    for key in check_labels("labels", options.get("labels", {})):
        if key.startswith("scalebench-"):
            raise InputError(f"hpa_bench_gke_options cannot set the label {key}: a teardown goes by such labels.")
    for key in _SIZES:
        if plan[key] is not None:
            if plan["provider"] == "autopilot":
                raise InputError(f"hpa_bench_{key} is for hpa_bench_provider=gke. Autopilot picks its own nodes.")
            if key in options:
                raise InputError(f"hpa_bench_{key} is set, and so is {key} in hpa_bench_gke_options. Set only one.")
            options[key] = plan[key]
    defaults: dict[str, Any] = {} if "scopes" in options else {"service_account": "auto"}
    if plan["provider"] == "autopilot":
        return defaults | options
    defaults["monitoring"] = _MONITORING
    if not options.keys() & {"cpus", "memory"}:
        defaults["machine_type"] = _MACHINE_TYPE
    options = _named(_sized(defaults | options), "default")
    if isinstance(pools := options.get("node_pools"), list):
        if any(isinstance(pool, dict) and pool.get("name") == "load" for pool in pools):
            raise InputError("The pool's name load is kept for the nodes that send the load. Choose another.")
        options["node_pools"] = [_named(pool, pool.get("name")) if isinstance(pool, dict) else pool for pool in pools]
    return options


def _sized(options: dict[str, Any]) -> dict[str, Any]:
    """A default gives way to any size that the user set. Equal bounds mean a pool of fixed size."""
    if options.keys() & {"total_min_nodes", "total_max_nodes"}:
        return {"enable_autoscaling": True, "num_nodes": 1} | options
    if str(options.get("enable_autoscaling")).lower() in ("false", "no", "off", "0"):
        return {"num_nodes": _MIN_NODES} | options
    given = {key: _count(key, options[key]) for key in ("min_nodes", "num_nodes", "max_nodes") if key in options}
    low = given.get("min_nodes", min([_MIN_NODES, *given.values()]))
    high = given.get("max_nodes", max([_MAX_NODES, *given.values()]))
    start = given.get("num_nodes", max(low, 1))
    if low == high == start and "enable_autoscaling" not in options:
        return {key: value for key, value in options.items() if key not in given} | {"num_nodes": start}
    return options | {"enable_autoscaling": True, "min_nodes": low, "num_nodes": start, "max_nodes": high}


def _count(key: str, value: Any) -> int:
    if not str(value).strip().isdecimal():
        raise InputError(f"{key} must be a whole number of nodes, not {value!r}.")
    return int(value)


def _named(pool: dict[str, Any], name: Any) -> dict[str, Any]:
    """Manifests written for PerfKitBenchmarker select a pool by this label."""
    labels = pool.get("node_labels") or {}
    return pool | {"node_labels": {"pkb_nodepool": name} | labels} if isinstance(labels, dict) else pool


def _build(plan: dict[str, Any]) -> dict[str, Any] | None:
    context = plan["build_context"]
    if context and plan["build_image"] is False:
        raise InputError("hpa_bench_build_context is set, and hpa_bench_build_image is false. Set only one.")
    if not (context or plan["build_image"]):
        return None
    if plan["image"]:
        raise InputError("hpa_bench_image names an image, and another is to be built. Ask for only one.")
    if context:
        from ...._google.images.build_context import Context

        Context.of(context)
    elif plan["manifests"]:
        raise InputError("To build an image for hpa_bench_manifests, name its folder in hpa_bench_build_context.")
    return {"context": context, "repository": run_labels.resource_name(plan["run_id"])}
