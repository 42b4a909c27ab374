"""The DaemonSets that we install: GKE's driver installers, NVIDIA's device plugin, and the one that frees clocks."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from .._kube.admission import NamespaceLimits
from .._kube.resources import Object, dig
from .clocks import SCRIPT
from .selectors import Requirement, affinity, requirement, terms_of, unmet, widened

NAMESPACE = "kube-system"
PLUGIN_DIRECTORY = "/var/lib/kubelet/device-plugins"
GKE_ACCELERATOR = "cloud.google.com/gke-accelerator"
GKE_DRIVER = "cloud.google.com/gke-gpu-driver-version"
# The values of that label by which GKE says that it installs no driver.
NO_DRIVER = ("autoinstall-disabled", "disabled")
GKE_IMAGE = "cloud.google.com/gke-os-distribution"
GKE_CONFIDENTIAL = "cloud.google.com/gke-confidential-nodes-instance-type"

# Every v0 release speaks the device-plugin API v1beta1, which kubelets have served since 1.10.
PLUGIN_IMAGE = "nvcr.io/nvidia/k8s-device-plugin:v0.20.0"
PLUGIN_SINCE = (1, 10)
_PARTITIONER = (
    "gcr.io/gke-release/nvidia-partition-gpu@sha256:de12f85ebfb4fb6c1893cd30c23aab662a72fa0448f97ef74fccb82d7522ef17"
)
_GKE_PAUSE = "gke.gcr.io/pause:3.8@sha256:880e63f94b145e46f1b1082bb71b85e21f16b99b180b9996407d61240ceb9830"
_SHELL_IMAGE = "docker.io/library/busybox:1.37.0"
_GKE_DRIVER_DIRECTORY = "/home/kubernetes/bin/nvidia"
_SETTINGS = "scalebench.io/gpu-settings"
# Stated only if the namespace demands it. An installer may have to compile the driver.
_INSTALLER_SIZE = {"cpu": ("150m", "2"), "memory": ("128Mi", "4Gi")}
_AGENT_SIZE = {"cpu": ("10m", "500m"), "memory": ("32Mi", "512Mi")}

Settings = Mapping[str, str]
Terms = list[list[Requirement]]


def pod_spec_of(daemon_set: Object | None) -> Object:
    return dict(dig(daemon_set, "spec", "template", "spec", default={}))


def _volumes(paths: Mapping[str, str]) -> list[Object]:
    return [{"name": name, "hostPath": {"path": path}} for name, path in paths.items()]


def _privileged(name: str, image: str, mounts: Mapping[str, str], env: Mapping[str, str], cpu: str = "150m") -> Object:
    return {
        "name": name,
        "image": image,
        "securityContext": {"privileged": True},
        "resources": {"requests": {"cpu": cpu}},
        "volumeMounts": [{"name": volume, "mountPath": path} for volume, path in mounts.items()],
        "env": [{"name": key, "value": value} for key, value in env.items()],
    }


def _cos(settings: Settings, terms: Terms) -> Object:
    """GKE preloads the installer that fits the node's kernel, under a tag that never changes."""
    host = {
        "root": "/",
        "dev": "/dev",
        "driver": _GKE_DRIVER_DIRECTORY,
        "vulkan": f"{_GKE_DRIVER_DIRECTORY}/vulkan/icd.d",
        "tools": "/var/lib/cos-tools",
        "partitions": "/etc/nvidia",
    }
    inside = {
        "root": "/root",
        "dev": "/dev",
        "driver": "/usr/local/nvidia",
        "vulkan": "/etc/vulkan/icd.d",
        "tools": "/build/cos-tools",
    }
    env = {"ROOT_MOUNT_DIR": inside["root"]}
    for prefix, volume in {"NVIDIA_INSTALL": "driver", "VULKAN_ICD": "vulkan", "COS_TOOLS": "tools"}.items():
        env |= {f"{prefix}_DIR_HOST": host[volume], f"{prefix}_DIR_CONTAINER": inside[volume]}
    install = "/cos-gpu-installer install"
    if settings["driver_version"] == "latest":
        install += f" --version=latest && chmod 755 {inside['driver']}"
    script = f"if grep '^nvidia' /proc/modules; then echo 'A driver is loaded, and stays.'; else {install}; fi"
    installer = _privileged("installer", "cos-nvidia-installer:fixed", inside, env)
    # The partitioner makes the MIG instances that the node pool asks for, if any.
    mounts = {"dev": "/dev", "driver": inside["driver"], "partitions": host["partitions"]}
    return {
        "hostNetwork": True,
        "hostPID": True,
        "volumes": _volumes(host),
        "initContainers": [
            installer | {"imagePullPolicy": "Never", "command": ["bash", "-c", script]},
            _privileged("partitioner", _PARTITIONER, mounts, {"LD_LIBRARY_PATH": f"{inside['driver']}/lib64"}),
        ],
        "containers": [{"name": "pause", "image": _GKE_PAUSE}],
    }


def _ubuntu(settings: Settings, terms: Terms) -> Object:
    host = {"root": "/", "dev": "/dev", "boot": "/boot"}
    return {
        "volumes": _volumes(host),
        "initContainers": [_privileged("installer", "gke-nvidia-installer:fixed", host | {"root": "/root"}, {})],
        "containers": [{"name": "pause", "image": _GKE_PAUSE}],
    }


def _device_plugin(settings: Settings, terms: Terms) -> Object:
    # Among all nodes, some have no GPU, and the plugin is to idle there. On chosen nodes it is to crash and try again.
    everywhere = terms == _LINUX
    env = {"FAIL_ON_INIT_ERROR": "false" if everywhere else "true", "MIG_STRATEGY": settings["mig_strategy"]}
    security: Object = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    if settings["mig_strategy"] != "none":
        env["NVIDIA_MIG_MONITOR_DEVICES"] = "all"
        security = {"capabilities": {"add": ["SYS_ADMIN"]}}
    container = {
        "name": "plugin",
        "image": settings["image"],
        "env": [{"name": key, "value": value} for key, value in env.items()],
        "securityContext": security,
        "volumeMounts": [{"name": "sockets", "mountPath": PLUGIN_DIRECTORY}],
    }
    runtime = {"runtimeClassName": settings["runtime_class"]} if settings["runtime_class"] else {}
    return {"volumes": _volumes({"sockets": PLUGIN_DIRECTORY}), "containers": [container], **runtime}


def _clocks(settings: Settings, terms: Terms) -> Object:
    """The work is an init container's, so a Ready pod has done it, and does it again after a reboot."""
    image = settings["clocks_image"]
    setter = _privileged("clocks", image, {"root": "/host"}, {}, cpu="10m")
    setter["volumeMounts"][0]["mountPropagation"] = "HostToContainer"  # The GPU Operator mounts its driver late.
    return {
        "hostPID": True,
        "terminationGracePeriodSeconds": 1,
        "volumes": _volumes({"root": "/"}),
        "initContainers": [setter | {"command": ["sh", "-c", SCRIPT, "clocks", "/host", "/dev/termination-log"]}],
        "containers": [{"name": "pause", "image": image, "command": ["sleep", "2147483647"]}],
    }


@dataclass(frozen=True)
class Template:
    name: str
    nodes: Terms
    defaults: Settings
    pod: Callable[[Settings, Terms], Object]

    def suits(self, node: Object) -> bool:
        return any(not unmet(term, node) for term in self.nodes)

    def render(self, options: Settings, nodes: list[Requirement], installed: Object | None) -> Object:
        """What is installed keeps its nodes, and each setting that `options` does not name."""
        earlier = json.loads(dig(installed, "metadata", "annotations", _SETTINGS, default="{}"))
        settings = {key: options.get(key) or earlier.get(key, default) for key, default in self.defaults.items()}
        terms = terms_of(pod_spec_of(installed))
        for term in self.nodes:
            terms = widened(terms, [*term, *(each for each in nodes if each not in term)])
        labels = {"app.kubernetes.io/name": self.name, "app.kubernetes.io/managed-by": "scalebench"}
        spec = self.pod(settings, terms) | {
            "affinity": affinity(terms),
            "tolerations": [{"operator": "Exists"}],
            "priorityClassName": "system-node-critical",
            "automountServiceAccountToken": False,
        }
        annotations = {_SETTINGS: json.dumps(settings)}
        return {
            "apiVersion": "apps/v1",
            "kind": "DaemonSet",
            "metadata": {"name": self.name, "namespace": NAMESPACE, "labels": labels, "annotations": annotations},
            "spec": {
                "selector": {"matchLabels": labels},
                "template": {"metadata": {"labels": labels}, "spec": spec},
            },
        }


def fit(daemon_set: Object, limits: NamespaceLimits) -> Object:
    """One of our DaemonSets, with the requests and limits that its namespace demands."""
    spec = pod_spec_of(daemon_set)
    for container in (*spec.get("initContainers", ()), *spec["containers"]):
        limits.fit(container, _INSTALLER_SIZE if container["name"] == "installer" else _AGENT_SIZE)
    return daemon_set


def _left_to_us(image: str) -> Terms:
    """GKE's GPU nodes with that image, on which it installs no driver."""
    with_gpus = [requirement(GKE_ACCELERATOR, "Exists"), requirement(GKE_IMAGE, "In", image)]
    no_driver = [requirement(GKE_DRIVER, "DoesNotExist"), requirement(GKE_DRIVER, "In", *NO_DRIVER)]
    return [[*with_gpus, each, requirement(GKE_CONFIDENTIAL, "DoesNotExist")] for each in no_driver]


_LINUX = [[requirement("kubernetes.io/os", "NotIn", "windows")]]
TEMPLATES: dict[str, Template] = {
    "gke_cos": Template("scalebench-nvidia-installer-cos", _left_to_us("cos"), {"driver_version": "default"}, _cos),
    "gke_ubuntu": Template("scalebench-nvidia-installer-ubuntu", _left_to_us("ubuntu"), {}, _ubuntu),
    "device_plugin": Template(
        "scalebench-nvidia-device-plugin",
        _LINUX,
        {"image": PLUGIN_IMAGE, "mig_strategy": "none", "runtime_class": ""},
        _device_plugin,
    ),
}
CLOCKS = Template("scalebench-nvidia-clocks", _LINUX, {"clocks_image": _SHELL_IMAGE}, _clocks)
