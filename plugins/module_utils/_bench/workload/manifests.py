"""Finds the autoscaler, its target and the Service among a workload's objects. Needs no cluster."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

from ..._errors import InputError
from ..._gpu.demand import demand_of
from ..._kube.documents import objects_in
from ..._kube.resources import Object, dig, title
from ..._kube.spelling import near_miss
from ..._yaml import read_bytes


@dataclass(frozen=True)
class Workload:
    """What `hpa_measure` needs to know."""

    namespace: str
    hpa: str
    service: str | None
    port: str | None


def gather(definition: Any, files: list[str]) -> list[Object]:
    objects = objects_in(definition, "the templates' output") if definition else []
    objects += (obj for path in files for obj in objects_in(read_bytes(path), path))
    for obj, key in product(objects, ("labels", "annotations")):
        if not isinstance(dig(obj, "metadata", key, default={}), dict):
            raise InputError(f"The {key} of {title(obj)} must be a dictionary, such as {{app: web}}.")
    return objects


def describe(
    objects: list[Object],
    *,
    namespace: str | None,
    scale_target: str | None,
    service: str | None,
    port: str | None,
    needs_service: bool,
) -> Workload:
    hpa = _hpa(objects, scale_target)
    _check_target(objects, hpa)
    name = None
    if needs_service:
        found = _service(objects, service)
        service_port(found, port)
        name = found["metadata"]["name"]
    return Workload(_namespace(objects, namespace), hpa["metadata"]["name"], name, port)


def check_job(definition: Any, file: str | None, namespace: str) -> None:
    """It must lie in the run's namespace, to be the run's own."""
    origin = file or "the job's template"
    jobs = objects_in(read_bytes(file) if file else definition, origin, generate_name=True)
    if len(jobs) != 1:
        raise InputError(f"{origin} must hold one job, and holds {len(jobs)} objects.")
    if (named := dig(jobs[0], "metadata", "namespace", default=namespace)) != namespace:
        raise InputError(f"{origin} names the namespace {named}, and the run's is {namespace}. Leave it out.")


def gpus_of(objects: list[Object], scale_target: str | None) -> dict[str, Any] | None:
    """What a pod of the scale target asks of GPUs, if anything."""
    demand = demand_of(dig(_target(objects, _hpa(objects, scale_target)), "spec", "template", "spec", default={}))
    return asdict(demand) if demand else None


def service_port(service: Object, port: str | None) -> dict[str, Any]:
    """The port with that name or number, or the only one."""
    ports: list[dict[str, Any]] = dig(service, "spec", "ports", default=[])
    if not isinstance(ports, list) or not all(isinstance(each, dict) for each in ports):
        raise InputError(f"The ports of {title(service)} must be a list such as [{{port: 80}}].")
    chosen = [each for each in ports if port in (None, each.get("name"), str(each.get("port")))]
    if not ports:
        raise InputError(f"{title(service)} has no ports.{near_miss(service, 'spec', 'ports')}")
    if len(chosen) != 1:
        known = ", ".join(str(each.get("port")) for each in ports) or "none"
        raise InputError(f"Set hpa_bench_port to one of the ports of {title(service)}: {known}.")
    return chosen[0]


def _of_kind(objects: list[Object], kind: str) -> list[Object]:
    return [obj for obj in objects if obj["kind"] == kind]


def _target_of(hpa: Object) -> str:
    return "/".join(str(dig(hpa, "spec", "scaleTargetRef", key)) for key in ("kind", "name"))


def _hpa(objects: list[Object], scale_target: str | None) -> Object:
    hpas = _of_kind(objects, "HorizontalPodAutoscaler")
    if not hpas:
        raise InputError("The manifests hold no HorizontalPodAutoscaler, so there is nothing to measure.")
    for hpa, key in product(hpas, ("kind", "name")):
        if not dig(hpa, *(path := ("spec", "scaleTargetRef", key))):
            raise InputError(f"{title(hpa)} has no {'.'.join(path)}.{near_miss(hpa, *path)}")
    wanted = (scale_target or "").lower().replace("deploy/", "deployment/").replace("sts/", "statefulset/")
    chosen = [hpa for hpa in hpas if wanted in ("", _target_of(hpa).lower(), _target_of(hpa).partition("/")[2])]
    if len(chosen) != 1:
        targets = ", ".join(map(_target_of, hpas))
        raise InputError(f"Set hpa_bench_scale_target to the target of exactly one of the manifests' HPAs: {targets}.")
    return chosen[0]


def _target(objects: list[Object], hpa: Object) -> Object:
    kind, _, name = _target_of(hpa).partition("/")
    targets = [obj for obj in _of_kind(objects, kind) if obj["metadata"]["name"] == name]
    if not targets:
        held = ", ".join(f"{obj['kind']}/{obj['metadata']['name']}" for obj in objects if dig(obj, "spec", "template"))
        hint = held and f" They hold {held}."
        raise InputError(f"{title(hpa)} scales {kind}/{name}, which is not among the manifests.{hint}")
    return targets[0]


def _check_target(objects: list[Object], hpa: Object) -> None:
    target = _target(objects, hpa)
    if dig(hpa, "spec", "minReplicas", default=1) == dig(hpa, "spec", "maxReplicas"):
        raise InputError(f"{title(hpa)} has the same minReplicas and maxReplicas, so there is nothing to scale.")
    pod = dig(target, "spec", "template", "spec", default={})
    if not isinstance(dig(pod, "containers", default=[]), list):
        raise InputError(f"The containers of {title(target)} must be a list: begin each with a dash.")
    if _of_kind(objects, "LimitRange") or dig(pod, "resources"):
        return  # The requests come from elsewhere.
    metrics = dig(hpa, "spec", "metrics") or [{"resource": {"name": "cpu", "target": {"type": "Utilization"}}}]
    for metric in metrics:
        if dig(metric, "resource", "target", "type") != "Utilization":
            continue
        resource = dig(metric, "resource", "name")
        for container in dig(pod, "containers", default=()):
            if not any(dig(container, "resources", side, resource) for side in ("requests", "limits")):
                raise InputError(
                    f"The container {dig(container, 'name')} of {_target_of(hpa)} requests no {resource}, "
                    "so the HPA cannot work out a utilization."
                    + near_miss(container, "resources", "requests", resource)
                )


def _service(objects: list[Object], name: str | None) -> Object:
    reachable = [
        obj for obj in _of_kind(objects, "Service") if dig(obj, "spec", "type") in ("LoadBalancer", "NodePort")
    ]
    if not reachable:
        hints = (near_miss(obj, "spec", "type") for obj in _of_kind(objects, "Service"))
        hint = next(filter(None, hints), "").replace("It has", "A Service has")
        raise InputError(
            f"The manifests hold no LoadBalancer or NodePort Service. Add one, or set hpa_bench_url.{hint}"
        )
    chosen = [obj for obj in reachable if name in (None, obj["metadata"]["name"])]
    if len(chosen) != 1:
        names = ", ".join(obj["metadata"]["name"] for obj in reachable)
        raise InputError(f"Set hpa_bench_service to one of the LoadBalancer or NodePort Services: {names}.")
    return chosen[0]


def _namespace(objects: list[Object], given: str | None) -> str:
    named = {dig(obj, "metadata", "name" if obj["kind"] == "Namespace" else "namespace") for obj in objects}
    names = sorted(filter(None, named | {given}))
    if len(names) > 1:
        raise InputError(
            f"A run has one namespace, and the manifests and hpa_bench_namespace name several: {', '.join(names)}."
        )
    if names and (names[0] == "default" or names[0].startswith("kube-")):
        raise InputError(f"A run creates and deletes its own namespace, so it cannot be {names[0]}. Name another.")
    return str(names[0]) if names else "fib"
