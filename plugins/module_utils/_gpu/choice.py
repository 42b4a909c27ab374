"""What a cluster needs for its GPUs to be usable, as a pure function of a survey."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from .._errors import InputError
from .._kube.resources import Object, dig, title
from .allocators import is_nvidia_dra_driver, is_nvidia_plugin, is_plugin, may_run_on
from .daemonsets import CLOCKS, GKE_ACCELERATOR, GKE_DRIVER, NO_DRIVER, PLUGIN_SINCE, TEMPLATES, pod_spec_of
from .dra import devices_by_node
from .nodes import allocatable
from .selectors import Requirement, labels_of, unmet
from .survey import Survey, is_ours

_GKE_INSTALLERS = ("gke_cos", "gke_ubuntu")
_PLUGIN = re.compile(r"nvidia.*device-plugin|device-plugin.*nvidia")
_INSTALLER = re.compile(r"nvidia-(driver-)?installer|cos-gpu-installer")
_NO_LATEST = (
    "GKE has a latest driver only for Container-Optimized OS, so Ubuntu nodes get the default one. "
    "For a newer one, set url to the daemonset-preloaded-R*.yaml that suits your GKE version, from "
    "GoogleCloudPlatform/container-engine-accelerators."
)


@dataclass(frozen=True)
class Choice:
    installers: tuple[str, ...]
    reason: str
    managed_by: str | None = None
    warnings: tuple[str, ...] = ()


def choose(
    survey: Survey, installer: str, resource: str, nodes: list[Requirement], driver_version: str | None = None
) -> Choice:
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
    if driver_version == "latest" and "gke_ubuntu" in choice.installers:
        return replace(choice, warnings=(*choice.warnings, _NO_LATEST))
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
        nothing = Choice((), f"There is no installer for {resource}. Give a manifest.")
        return _published(survey, matching) or _offered(matching, resource) or nothing
    if survey.gke:
        return _on_gke(survey, matching, nodes)
    return _allocator(survey, matching, resource)


def _allocator(survey: Survey, matching: list[Object], resource: str) -> Choice:
    """Two allocators would each give the same GPU to a pod, so ours is only for nodes that have none."""
    ours = survey.ours(TEMPLATES["device_plugin"].name)
    if dra := _published(survey, matching) or _dra_driver(survey, matching):
        if ours and any(may_run_on(ours, node) for node in matching):
            return replace(dra, warnings=(f"{title(ours)} hands out the same GPUs. Remove it with state=absent.",))
        return dra
    if ours:
        return Choice(("device_plugin",), "NVIDIA's device plugin was installed by an earlier run.")
    for each in survey.daemon_sets:
        if is_nvidia_plugin(each):
            return Choice((), f"{title(each)} is already installed.", "other")
    reason = f"Nothing offers {resource} yet, and NVIDIA's device plugin suits Kubernetes {survey.version}."
    return _offered(matching, resource) or Choice(("device_plugin",), reason)


def _published(survey: Survey, matching: list[Object]) -> Choice | None:
    devices = devices_by_node(survey.slices)
    for name in (node["metadata"]["name"] for node in matching):
        if name in devices:
            return Choice(
                (), f"The DRA driver {survey.slices[0]['spec']['driver']} hands out the GPUs of {name}.", "dra"
            )
    return None


def _dra_driver(survey: Survey, matching: list[Object]) -> Choice | None:
    """A driver with no slice for these nodes: it is starting, the pool is at zero, or we may not list slices."""
    for each in filter(is_nvidia_dra_driver, survey.daemon_sets):
        serves_other_nodes = survey.slices and matching and not any(may_run_on(each, node) for node in matching)
        if not serves_other_nodes:
            return Choice((), f"{title(each)} hands out the GPUs through DRA.", "dra")
    return None


def _on_gke(survey: Survey, matching: list[Object], nodes: list[Requirement]) -> Choice:
    """GKE runs its own device plugin, or the user a DRA driver in its place. So only the GPU driver can be missing."""
    with_gpus = [node for node in matching if GKE_ACCELERATOR in labels_of(node)]
    bare = [node for node in with_gpus if labels_of(node).get(GKE_DRIVER) in (None, *NO_DRIVER)]
    asks_for_managed = any(map(_selects_a_driver, nodes))
    if asks_for_managed or (with_gpus and not bare):
        return Choice((), "GKE installs the driver on these nodes.", "gke")
    # GKE's plugin has an installer of its own inside, which leaves the bare nodes alone.
    if found := _other_installer(survey):
        return found
    if not with_gpus:
        return Choice(
            _GKE_INSTALLERS, "GKE has no such GPU node yet. The installers will run on any that comes without a driver."
        )
    served = {name: [node for node in bare if TEMPLATES[name].suits(node)] for name in _GKE_INSTALLERS}
    left = [node["metadata"]["name"] for node in bare if not any(node in each for each in served.values())]
    warning = f"No installer suits {', '.join(left[:5])}: confidential, or neither COS nor Ubuntu. Give a manifest."
    return Choice(
        tuple(name for name in served if served[name]),
        f"GKE installs no driver on {len(bare)} of {len(with_gpus)} GPU nodes.",
        warnings=(warning,) if left else (),
    )


def _selects_a_driver(each: Requirement) -> bool:
    return each["key"] == GKE_DRIVER and each["operator"] == "In" and not set(each["values"]) & set(NO_DRIVER)


def _other_installer(survey: Survey) -> Choice | None:
    for each in survey.daemon_sets:
        spec = pod_spec_of(each)
        containers = (*spec.get("initContainers", ()), *spec.get("containers", ()))
        names = [each["metadata"]["name"], *(container.get("image", "") for container in containers)]
        hands_out_devices = is_plugin(each) or any(map(_PLUGIN.search, names))
        if not is_ours(each) and not hands_out_devices and any(map(_INSTALLER.search, names)):
            return Choice((), f"{title(each)} is already installed.", "other")
    return None


def _offered(nodes: list[Object], resource: str) -> Choice | None:
    """Some node images run the plugin as a service of the host."""
    name = next((node["metadata"]["name"] for node in nodes if allocatable(node, resource)), None)
    return Choice((), f"The node {name} already offers {resource}.", "other") if name else None
