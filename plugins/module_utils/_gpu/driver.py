"""The steps of the `gpu_driver` module. It changes and removes only what it installed."""

from __future__ import annotations

import contextlib
import json
from dataclasses import dataclass, field
from typing import Any

from .._errors import DeadlineError, InputError
from .._kube.admission import NamespaceLimits
from .._kube.apply import Applier
from .._kube.changes import Change
from .._kube.client import Client
from .._kube.manifest import outcome
from .._kube.resources import NODES, PODS, Object, Selection, dig, title
from .._kube.watch import Watch
from .._task import Deadline
from .allocators import is_plugin
from .choice import Choice, choose
from .daemonsets import CLOCKS, GKE_ACCELERATOR, NAMESPACE, TEMPLATES, Settings, fit
from .demand import DEFAULT_RESOURCE
from .nodes import offers, trimmed
from .selectors import Requirement, requirement
from .survey import DAEMON_SETS, MANAGER, Survey, is_ours, look

# Lists the objects that came from manifests, so that removal needs no manifest.
_INVENTORY = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": MANAGER, "namespace": NAMESPACE}}
_MARK = {"scalebench.io/installed-by": "gpu_driver"}
# Deleting one of these would take along what others have put in it.
_CONTAINERS = ("Namespace", "CustomResourceDefinition")
# A kubelet reports a change of its devices within 10 s.
_REPORT_SECONDS = 25


@dataclass(frozen=True)
class Request:
    installer: str = "auto"
    manifest: list[Object] | None = None
    resource: str = DEFAULT_RESOURCE
    nodes: list[Requirement] = field(default_factory=list)
    settings: Settings = field(default_factory=dict)
    clocks: bool | None = None  # None leaves it as it is.


def install(client: Client, request: Request, deadline: Deadline) -> dict[str, Any]:
    applier = Applier(client, deadline, field_manager=MANAGER, force_conflicts=True)
    survey = look(client, request.resource, deadline)
    limits = NamespaceLimits.read(client, NAMESPACE, deadline)
    if request.manifest:
        choice, objects = _from_manifest(applier, survey, request.manifest)
    else:
        choice = choose(
            survey, request.installer, request.resource, request.nodes, request.settings.get("driver_version")
        )
        # A MIG name is offered under no other strategy.
        mig = {"mig_strategy": "mixed"} if request.resource.startswith("nvidia.com/mig-") else {}
        settings = mig | {key: value for key, value in request.settings.items() if value}
        templates = [TEMPLATES[name] for name in choice.installers]
        objects = [fit(each.render(settings, request.nodes, survey.ours(each.name)), limits) for each in templates]
    clocks = survey.ours(CLOCKS.name)
    if request.clocks:
        if survey.autopilot:
            raise InputError("unrestricted_clocks needs a privileged pod, which Autopilot does not allow.")
        with_gpus = [requirement(GKE_ACCELERATOR, "Exists")] if survey.gke else []
        objects.append(fit(CLOCKS.render(request.settings, with_gpus + request.nodes, clocks), limits))
    changes = applier.plan(objects)
    for change in changes:
        if change.before and not is_ours(change.before):
            raise InputError(f"{title(change.before)} exists, and gpu_driver did not make it. Rename or delete it.")
    unwanted = [Change(clocks, DAEMON_SETS, before=clocks)] if clocks and request.clocks is False else []
    client.task.say(choice.reason)
    if not client.task.check_mode:
        applier.apply(changes)
        applier.delete(unwanted)
        applier.wait_gone(unwanted)
    return _result(client, changes + unwanted) | {
        "installers": list(choice.installers),
        "managed_by": choice.managed_by,
        "reason": choice.reason,
        "warnings": list(choice.warnings),
    }


def _from_manifest(applier: Applier, survey: Survey, manifest: list[Object]) -> tuple[Choice, list[Object]]:
    """The inventory comes first, so that it also covers a run that is cut short."""
    for obj in manifest:
        obj["metadata"]["namespace"] = obj["metadata"].get("namespace") or NAMESPACE
        # The server records no manager for an object that is only a name, such as most service accounts.
        if not isinstance(annotations := obj["metadata"].get("annotations") or {}, dict):
            raise InputError(f"The annotations of {title(obj)} must be a dictionary.")
        obj["metadata"]["annotations"] = annotations | _MARK
    found = applier.find(manifest)
    theirs = [change for change in found if change.before and not is_ours(change.before)]
    objects = [change.wanted for change in found if change not in theirs]
    warnings = [
        f"{title(change.wanted)} was installed by someone else, and is left as it is."
        for change in theirs
        if change.wanted["kind"] not in _CONTAINERS
    ]
    if not objects:
        return Choice((), "All that the manifest holds is already installed.", "other", tuple(warnings)), []
    if (plugin := survey.ours(TEMPLATES["device_plugin"].name)) and any(map(is_plugin, objects)):
        warnings.append(f"{title(plugin)} still runs too. To have one plugin, run state=absent first.")
    listed = {json.dumps(_reference(obj)) for obj in _inventory(applier) + objects}
    inventory = _INVENTORY | {"data": {"objects": "\n".join(sorted(listed))}}
    return Choice(("manifest",), "The task gives a manifest.", warnings=tuple(warnings)), [inventory, *objects]


def _reference(obj: Object) -> Object:
    metadata = {key: obj["metadata"][key] for key in ("name", "namespace") if key in obj["metadata"]}
    return {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "metadata": metadata}


def _inventory(applier: Applier) -> list[Object]:
    found = applier.find([_INVENTORY])[0].before
    lines = dig(found, "data", "objects", default="").splitlines() if found and is_ours(found) else ()
    return [json.loads(line) for line in lines]


def remove(client: Client, deadline: Deadline) -> dict[str, Any]:
    applier = Applier(client, deadline)
    templates = [each.render({}, [], None) for each in (*TEMPLATES.values(), CLOCKS)]
    # One object may be listed under two versions of its API.
    known = {(obj["apiVersion"].rpartition("/")[0], title(obj)): obj for obj in templates + _inventory(applier)}
    ours = [change for change in applier.find([*known.values(), _INVENTORY]) if is_ours(change.before or {})]
    kept = [title(change.wanted) for change in ours if change.wanted["kind"] in _CONTAINERS]
    changes = [change for change in ours if change.wanted["kind"] not in _CONTAINERS]
    if not client.task.check_mode:
        served = _nodes_served(client, [c.before for c in changes if c.before and is_plugin(c.before)], deadline)
        applier.delete(changes)
        applier.wait_gone(changes)
        _await_withdrawal(client, served, deadline)
    warnings = [f"{name} is left, since it may hold objects of others." for name in kept]
    return _result(client, changes) | {"warnings": warnings}


def _nodes_served(client: Client, plugins: list[Object], deadline: Deadline) -> set[str]:
    served = set()
    for plugin in plugins:
        labels = ",".join(map("=".join, dig(plugin, "spec", "selector", "matchLabels", default={}).items()))
        for pod in client.list(Selection(PODS, plugin["metadata"]["namespace"], labels=labels), deadline)[0]:
            served.add(dig(pod, "spec", "nodeName"))
    return served - {None}


def _await_withdrawal(client: Client, names: set[str], deadline: Deadline) -> None:
    """Until the kubelets report it, the devices would pass for usable, also with the next call of this module."""

    def pending() -> str | None:
        left = [node for node in watch.objects("nodes") if node["metadata"]["name"] in names and offers(node)]
        return f"{len(left)} still offer GPUs" if left else None

    if names and not deadline.passed:
        limit = client.task.deadline(min(_REPORT_SECONDS, deadline.remaining + 0.1))
        # They may go on offering them, through a plugin of someone else's.
        with Watch(client, {"nodes": Selection(NODES, trim=trimmed)}) as watch, contextlib.suppress(DeadlineError):
            watch.until("the nodes to withdraw the devices", pending, limit)


def _result(client: Client, changes: list[Change]) -> dict[str, Any]:
    result = outcome(changes, diff=client.task.diff)
    for resource in result["resources"]:
        del resource["object"]
    return result
