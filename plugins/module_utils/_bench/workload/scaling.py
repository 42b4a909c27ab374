"""Chooses the HPA or ScaledObject among a workload's objects, and its target, and checks that they can scale."""

from __future__ import annotations

from collections.abc import Iterator

from ..._errors import InputError
from ..._kube.readiness import is_paused
from ..._kube.resources import HPAS, Object, dig, title
from ..._kube.spelling import near_miss
from ..model import scaled_object
from ..model.hpa_change import HpaChange, changed_hpa
from ..model.scaled_object import SCALED_OBJECTS

AUTOSCALER_KINDS = (HPAS.kind, SCALED_OBJECTS.kind)
# What an HPA without metrics gets.
_DEFAULT_METRICS = [{"resource": {"name": "cpu", "target": {"type": "Utilization"}}}]


def choose_hpa(objects: list[Object], scale_target: str | None) -> Object:
    """The HPA of that target, such as `Deployment/web`, `deploy/web` or `web`. Without one, the only HPA.

    A ScaledObject counts as an HPA, but unless its target is named, a plain HPA goes before it.
    """
    hpas = [obj for obj in objects if obj["kind"] in AUTOSCALER_KINDS]
    if not hpas:
        raise InputError(
            "The manifests hold no HorizontalPodAutoscaler or ScaledObject, so there is nothing to measure."
        )
    targets = [_reference(hpa) for hpa in hpas]
    wanted = (scale_target or "").lower().replace("deploy/", "deployment/").replace("sts/", "statefulset/")
    chosen = [
        hpa for hpa, (kind, name) in zip(hpas, targets, strict=True) if wanted in ("", f"{kind}/{name}".lower(), name)
    ]
    if not wanted:
        chosen = [hpa for hpa in chosen if hpa["kind"] == HPAS.kind] or chosen
    if len(chosen) != 1:
        known = ", ".join(f"{kind}/{name}" for kind, name in targets)
        raise InputError(f"Set hpa_bench_scale_target to the target of exactly one of the manifests' HPAs: {known}.")
    return chosen[0]


def with_changed_hpa(objects: list[Object], scale_target: str | None, change: HpaChange) -> list[Object]:
    """The objects, with the change made to the HPA that is measured."""
    if not change:
        return objects
    hpa = choose_hpa(objects, scale_target)
    if hpa["kind"] == SCALED_OBJECTS.kind:
        changed = hpa | {"spec": scaled_object.changed(hpa["spec"], change)}
    else:
        changed = changed_hpa(hpa, change)
    return [changed if obj is hpa else obj for obj in objects]


def target_of(hpa: Object, objects: list[Object]) -> Object:
    kind, name = _reference(hpa)
    for obj in objects:
        if (obj["kind"], obj["metadata"]["name"]) == (kind, name):
            return obj
    message = f"{title(hpa)} scales {kind}/{name}, which is not among the manifests."
    if candidates := [_kind_and_name(obj) for obj in objects if dig(obj, "spec", "template")]:
        message += f" They hold {', '.join(candidates)}."
    raise InputError(message)


def check_can_scale(hpa: Object, objects: list[Object]) -> None:
    target = target_of(hpa, objects)
    if hpa["kind"] == SCALED_OBJECTS.kind:
        scaled_object.check_can_scale(hpa, title(hpa))
        if "Deployment/keda-operator" in map(_kind_and_name, objects):
            raise InputError(
                "The manifests install KEDA itself. Its operator would go with the run's namespace, and leave that "
                "stuck on the ScaledObject's finalizer. Install KEDA beforehand, in a namespace of its own."
            )
    elif dig(hpa, "spec", "minReplicas", default=1) == dig(hpa, "spec", "maxReplicas"):
        raise InputError(f"{title(hpa)} has the same minReplicas and maxReplicas, so there is nothing to scale.")
    if is_paused(target):
        raise InputError(f"{title(target)} is paused, so it would never get a pod. Remove spec.paused.")
    pod = dig(target, "spec", "template", "spec", default={})
    if not isinstance(dig(pod, "containers", default=[]), list):
        raise InputError(f"The containers of {title(target)} must be a list: begin each with a dash.")
    if dig(pod, "resources") or any(obj["kind"] == "LimitRange" for obj in objects):
        return  # The containers need no requests of their own.
    for resource, container in _utilizations(hpa):
        _check_requests(target, resource, container)


def _utilizations(hpa: Object) -> Iterator[tuple[str, str | None]]:
    """Each resource whose target is a share of the request, with its container if it is only that one's."""
    if hpa["kind"] == SCALED_OBJECTS.kind:
        for trigger in hpa["spec"]["triggers"]:
            if scaled_object.is_utilization(trigger):
                yield dig(trigger, "type"), dig(trigger, "metadata", "containerName")
        return
    for metric in dig(hpa, "spec", "metrics") or _DEFAULT_METRICS:
        source = dig(metric, "resource") or dig(metric, "containerResource")
        if dig(source, "target", "type") == "Utilization":
            yield dig(source, "name"), dig(source, "container")


def _check_requests(target: Object, resource: str, only: str | None) -> None:
    """A limit is enough, since the request defaults to it."""
    for container in dig(target, "spec", "template", "spec", "containers", default=()):
        if only not in (None, dig(container, "name")):
            continue
        if not any(dig(container, "resources", side, resource) for side in ("requests", "limits")):
            hint = near_miss(container, "resources", "requests", resource)
            raise InputError(
                f"The container {dig(container, 'name')} of {_kind_and_name(target)} requests no {resource}, "
                f"so the HPA cannot work out a utilization.{hint}"
            )


def _reference(hpa: Object) -> tuple[str, str]:
    """The kind and the name of its scale target."""
    has_default_kind = hpa["kind"] == SCALED_OBJECTS.kind
    for key in ("name",) if has_default_kind else ("kind", "name"):
        path = ("spec", "scaleTargetRef", key)
        if not dig(hpa, *path):
            raise InputError(f"{title(hpa)} has no {'.'.join(path)}.{near_miss(hpa, *path)}")
    reference = hpa["spec"]["scaleTargetRef"]
    return str(reference.get("kind") or "Deployment"), str(reference["name"])


def _kind_and_name(obj: Object) -> str:
    return f"{obj['kind']}/{obj['metadata']['name']}"
