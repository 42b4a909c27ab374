"""What a cluster needs for its GPUs to be usable, as a pure function of a survey."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .._errors import InputError
from .._kube.resources import Object, dig, title
from .daemonsets import CLOCKS, GKE_ACCELERATOR, GKE_DRIVER, PLUGIN_SINCE, TEMPLATES, pod_spec_of
from .nodes import allocatable
from .selectors import Requirement, labels_of, unmet
from .survey import Survey, is_ours

_GKE_INSTALLERS = ("gke_cos", "gke_ubuntu")
_PLUGIN = re.compile(r"nvidia.*device-plugin|device-plugin.*nvidia")
_INSTALLER = re.compile(r"nvidia-(driver-)?installer|cos-gpu-installer")


@dataclass(frozen=True)
class Choice:
    installers: tuple[str, ...]
    reason: str
    managed_by: str | None = None
    warnings: tuple[str, ...] = ()


def choose(survey: Survey, installer: str, resource: str, nodes: list[Requirement]) -> Choice:
    """`installer` is auto, none, or the name of a template."""
    if installer == "none":
        return Choice((), "The task asks for no installer.")
    choice = _automatic(survey, resource, nodes)
    if installer != "auto":
        if survey.autopilot:
            raise InputError(f"Autopilot installs drivers itself, and allows no {installer}. Leave installer at auto.")
        clash = (f"Installing {installer} as asked, although: {choice.reason}",) if choice.managed_by else ()
        choice = Choice((installer,), f"The task asks for {installer}.", warnings=clash)
    if "device_plugin" in choice.installers and survey.release < PLUGIN_SINCE:
        raise InputError(f"NVIDIA's device plugin needs Kubernetes 1.10 or newer, and this is {survey.version}.")
    return choice


def _automatic(survey: Survey, resource: str, nodes: list[Requirement]) -> Choice:
    if survey.autopilot:
        return Choice((), "Autopilot installs the driver on each GPU node that it makes.", "autopilot")
    for policy in survey.operator_policies:
        if dig(policy, "spec", "devicePlugin", "enabled") is not False:
            return Choice((), f"The GPU Operator manages the GPUs, by {title(policy)}.", "gpu_operator")
    templates = {template.name for template in (*TEMPLATES.values(), CLOCKS)}
    for each in survey.daemon_sets:
        if is_ours(each) and each["metadata"]["name"] not in templates:
            return Choice((), f"{title(each)} was installed from a manifest.", "other")
    matching = [node for node in survey.nodes if not unmet(nodes, node)]
    if not resource.startswith("nvidia.com/"):
        return _offered(matching, resource) or Choice((), f"There is no installer for {resource}. Give a manifest.")
    if survey.gke:
        return _on_gke(survey, matching, nodes)
    if survey.ours(TEMPLATES["device_plugin"].name):
        return Choice(("device_plugin",), "NVIDIA's device plugin was installed by an earlier run.")
    reason = f"Nothing offers {resource} yet, and NVIDIA's device plugin suits Kubernetes {survey.version}."
    return _others(survey, _PLUGIN) or _offered(matching, resource) or Choice(("device_plugin",), reason)


def _on_gke(survey: Survey, matching: list[Object], nodes: list[Requirement]) -> Choice:
    """GKE always runs its own device plugin, so only the driver can be missing."""
    with_gpus = [node for node in matching if GKE_ACCELERATOR in labels_of(node)]
    bare = [node for node in with_gpus if GKE_DRIVER not in labels_of(node)]
    asks_for_managed = any(each["key"] == GKE_DRIVER and each["operator"] in ("In", "Exists") for each in nodes)
    if asks_for_managed or (with_gpus and not bare):
        return Choice((), "GKE installs the driver on these nodes.", "gke")
    # GKE's plugin has an installer of its own inside, which leaves the bare nodes alone.
    if found := _others(survey, _INSTALLER, but=_PLUGIN):
        return found
    if not with_gpus:
        return Choice(
            _GKE_INSTALLERS, "GKE has no such GPU node yet. The installers will run on any that comes without a driver."
        )
    served = {name: [node for node in bare if not unmet(TEMPLATES[name].nodes, node)] for name in _GKE_INSTALLERS}
    left = [node["metadata"]["name"] for node in bare if not any(node in each for each in served.values())]
    warning = f"No installer suits {', '.join(left[:5])}: confidential, or neither COS nor Ubuntu. Give a manifest."
    return Choice(
        tuple(name for name in served if served[name]),
        f"GKE installs no driver on {len(bare)} of {len(with_gpus)} GPU nodes.",
        warnings=(warning,) if left else (),
    )


def _others(survey: Survey, pattern: re.Pattern[str], but: re.Pattern[str] | None = None) -> Choice | None:
    for each in survey.daemon_sets:
        spec = pod_spec_of(each)
        containers = (*spec.get("initContainers", ()), *spec.get("containers", ()))
        names = [each["metadata"]["name"], *(container.get("image", "") for container in containers)]
        if not is_ours(each) and any(map(pattern.search, names)) and not (but and any(map(but.search, names))):
            return Choice((), f"{title(each)} is already installed.", "other")
    return None


def _offered(nodes: list[Object], resource: str) -> Choice | None:
    """Some node images run the plugin as a service of the host."""
    name = next((node["metadata"]["name"] for node in nodes if allocatable(node, resource)), None)
    return Choice((), f"The node {name} already offers {resource}.", "other") if name else None
