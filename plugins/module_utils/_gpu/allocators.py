"""Recognises the DaemonSets that hand out NVIDIA's GPUs, by how they register with the kubelet and what they run."""

from __future__ import annotations

import re

from .._kube.resources import Object, dig
from .daemonsets import pod_spec_of
from .selectors import parse, terms_of, unmet

_GPUS = re.compile(r"nvidia|gpu", re.IGNORECASE)
# NVIDIA also ships the plugins for its network cards.
_OTHER_HARDWARE = re.compile(r"sriov|rdma|mellanox|rocm|amdgpu|amd-gpu|intel[-/]", re.IGNORECASE)
# Its sibling compute-domain-kubelet-plugin hands out no GPUs, and is meant to run beside a device plugin.
_DRA_PROGRAM = re.compile(r"gpu-kubelet-plugin|nvidia-dra-plugin")


def is_plugin(daemon_set: Object) -> bool:
    """Whether it is a device plugin, for any hardware. The kubelet's folder differs between distributions."""
    return _mounts(daemon_set, "device-plugins")


def is_nvidia_plugin(daemon_set: Object) -> bool:
    containers = pod_spec_of(daemon_set).get("containers", ())
    identity = " ".join([daemon_set["metadata"]["name"], *(each.get("image", "") for each in containers)])
    if not is_plugin(daemon_set) or _OTHER_HARDWARE.search(identity):
        return False
    variables = [variable["name"] for each in containers for variable in each.get("env") or ()]
    return any(map(_GPUS.search, [identity, _commands(daemon_set), *variables]))


def is_nvidia_dra_driver(daemon_set: Object) -> bool:
    return _mounts(daemon_set, "plugins_registry") and bool(_DRA_PROGRAM.search(_commands(daemon_set)))


def may_run_on(daemon_set: Object, node: Object) -> bool:
    spec = pod_spec_of(daemon_set)
    selector = parse(spec.get("nodeSelector"))
    return any(not unmet([*selector, *term], node) for term in terms_of(spec) or [[]])


def _mounts(daemon_set: Object, folder: str) -> bool:
    paths = (dig(each, "hostPath", "path", default="") for each in pod_spec_of(daemon_set).get("volumes") or ())
    return any(path.rstrip("/").endswith(f"/{folder}") for path in paths)


def _commands(daemon_set: Object) -> str:
    containers = pod_spec_of(daemon_set).get("containers", ())
    return " ".join(word for each in containers for key in ("command", "args") for word in each.get(key) or ())
