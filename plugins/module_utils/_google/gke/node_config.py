"""What a pool's machines are: from the options to the fields of the API's NodeConfig."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..._errors import InputError
from ..._kube import labels as kube_labels
from ..._names import nearest
from ..names import check_labels, check_name, text_map
from ..options import scope_url
from .options import choice
from .system_config import read_system_config

_AS_GIVEN = {
    "machine_type": "machineType",
    "min_cpu_platform": "minCpuPlatform",
    "spot": "spot",
    "image_type": "imageType",
    "disk_type": "diskType",
    "disk_size": "diskSizeGb",
    "local_ssd_count": "localSsdCount",
    "enable_gvnic": "gvnic.enabled",
    "enable_fast_socket": "fastSocket.enabled",
    "service_account": "serviceAccount",
}
_NVME = {
    "local_nvme_ssd_block": "localNvmeSsdBlockConfig.localSsdCount",
    "ephemeral_storage_local_ssd": "ephemeralStorageLocalSsdConfig.localSsdCount",
}
_EFFECTS = {"NoSchedule": "NO_SCHEDULE", "PreferNoSchedule": "PREFER_NO_SCHEDULE", "NoExecute": "NO_EXECUTE"}
_GKE_DEFAULT = "devstorage.read_only logging.write monitoring service.management.readonly servicecontrol trace.append"
_SCOPE_ALIASES = {
    "cloud-platform": "cloud-platform",
    "compute-ro": "compute.readonly",
    "compute-rw": "compute",
    "default": _GKE_DEFAULT.replace("monitoring", "monitoring.write pubsub"),
    "gke-default": _GKE_DEFAULT,
    "logging-write": "logging.write",
    "monitoring-read": "monitoring.read",
    "monitoring-write": "monitoring.write",
    "service-control": "servicecontrol",
    "service-management": "service.management.readonly",
    "sql-admin": "sqlservice.admin",
    "storage-full": "devstorage.full_control",
    "storage-ro": "devstorage.read_only",
    "storage-rw": "devstorage.read_write",
    "trace": "trace.append",
    "userinfo-email": "userinfo.email",
}


def node_config(options: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that the options set, by their dotted paths."""
    _check_hardware(options)
    _check_other_options(options)
    config = {path: options[name] for name, path in _AS_GIVEN.items() if name in options}
    config |= {path: options[name]["count"] for name, path in _NVME.items() if name in options}
    converted = {
        "cpus": ("machineType", lambda cpus: _custom_machine(cpus, options["memory"])),
        "accelerator": ("accelerators", lambda gpu: [accelerator(gpu)]),
        "threads_per_core": ("advancedMachineFeatures.threadsPerCore", str),
        "sandbox": ("sandboxConfig.type", lambda sandbox: sandbox["type"].upper()),
        "scopes": ("oauthScopes", scopes),
        "labels": ("resourceLabels", lambda labels: check_labels("labels", labels)),
        "metadata": ("metadata", lambda values: text_map("metadata", values)),
        "tags": ("tags", lambda tags: [check_name("A tag", tag, 63) for tag in tags]),
        "node_labels": ("labels", _node_labels),
        "node_taints": ("taints", lambda taints: [_taint(each) for each in taints]),
    }
    config |= {path: convert(options[name]) for name, (path, convert) in converted.items() if name in options}
    if "system_config_from_file" in options:
        config |= read_system_config(options["system_config_from_file"])
    return config


def _check_hardware(options: Mapping[str, Any]) -> None:
    """Refuse a machine, local SSDs and GPUs that do not go together."""
    machine = options.get("machine_type", "")
    if machine and ("cpus" in options or "memory" in options):
        raise InputError("Give machine_type, or cpus and memory, not both.")
    if ("cpus" in options) != ("memory" in options):
        raise InputError("cpus and memory go together.")
    ssds = {name: options[name]["count"] for name in _NVME if name in options}
    ssds |= {"local_ssd_count": options["local_ssd_count"]} if options.get("local_ssd_count") else {}
    if len(ssds) > 1:
        raise InputError(f"A pool has one kind of local SSD, so {' and '.join(ssds)} exclude each other.")
    if min(ssds.values(), default=0) < 0:
        raise InputError(f"{next(iter(ssds))} cannot be negative.")
    not_on_e2 = [*ssds, *(name for name in ("accelerator", "min_cpu_platform") if name in options)]
    if machine.startswith("e2-") and not_on_e2:
        raise InputError(f"{not_on_e2[0]} is not available on E2 machines such as {machine}.")
    built_in, gpu = re.fullmatch(r"a2-\w+-(\d+)g", machine), options.get("accelerator")
    if built_in and gpu and ("a100" not in gpu["type"] or gpu["count"] != int(built_in[1])):
        raise InputError(f"{machine} comes with {built_in[1]} A100 and takes no other accelerator.")


def _check_other_options(options: Mapping[str, Any]) -> None:
    if not 10 <= options.get("disk_size", 10) <= 65536:
        raise InputError("disk_size must be from 10 to 65536 GB.")
    if options.get("enable_fast_socket") and options.get("enable_gvnic") is False:
        raise InputError("enable_fast_socket needs enable_gvnic.")
    if "sandbox" in options and options.get("image_type", "cos_containerd").lower() != "cos_containerd":
        raise InputError("sandbox needs the image_type cos_containerd.")
    if not re.fullmatch(r"auto|default|[^@\s]+@[^@\s]+", options.get("service_account", "auto")):
        raise InputError("service_account must be the address of the nodes' account, default or auto.")


def _custom_machine(cpus: int, memory: str) -> str:
    amount = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([MG])(?:iB?|B)?)?", memory, re.IGNORECASE)
    mib = float(amount[1]) * (1024 if amount[2] in ("G", "g") else 1) if amount else 0
    if not mib or mib % 256:
        raise InputError(f"memory must be a multiple of 256 MiB, such as 8192 or 7.5GiB, not {memory!r}.")
    if cpus < 1 or (cpus > 1 and cpus % 2):
        raise InputError(f"cpus must be 1 or an even number, not {cpus}.")
    return f"custom-{cpus}-{mib:.0f}"


def accelerator(gpu: Mapping[str, Any]) -> dict[str, Any]:
    if gpu["count"] < 1 or not gpu["type"]:
        raise InputError("accelerator needs a type, such as nvidia-l4, and a count of at least 1.")
    fields = {"acceleratorType": gpu["type"], "acceleratorCount": str(gpu["count"])}
    if gpu.get("gpu_driver_version"):
        driver = choice("gpu_driver_version", gpu["gpu_driver_version"], ("default", "latest", "disabled"))
        fields["gpuDriverInstallationConfig"] = {
            "gpuDriverVersion": driver.replace("DISABLED", "INSTALLATION_DISABLED")
        }
    return fields


def scopes(names: list[str]) -> list[str]:
    for name in names:
        if "-" in name and "://" not in name and name not in _SCOPE_ALIASES:
            raise InputError(
                f"scopes has no alias {name!r}; a scope's URL always works. {nearest(name, _SCOPE_ALIASES)}"
            )
    return sorted({scope_url(scope) for name in names for scope in _SCOPE_ALIASES.get(name, name).split()})


def _node_labels(values: Mapping[str, Any]) -> dict[str, str]:
    return kube_labels.check_labels(text_map("node_labels", values), "node_labels")


def _taint(text: str) -> dict[str, str]:
    parts = re.fullmatch(rf"({kube_labels.LABEL_KEY})(?:=({kube_labels.LABEL_VALUE}))?:({'|'.join(_EFFECTS)})", text)
    if not parts:
        raise InputError(f"node_taints: {text!r} is not key=value:effect, with one of {', '.join(_EFFECTS)}.")
    return {"key": parts[1], "value": parts[2] or "", "effect": _EFFECTS[parts[3]]}
