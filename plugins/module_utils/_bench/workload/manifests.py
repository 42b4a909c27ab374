"""Reads a workload's manifests, and says what in them is to be measured. Needs no cluster."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

from ..._errors import InputError
from ..._gpu.demand import demand_of
from ..._kube.documents import objects_in
from ..._kube.resources import Object, dig, title
from ..._yaml import read_bytes
from .discovery import find_port
from .relocation import named_namespaces
from .scaling import check_can_scale, choose_hpa, target_of
from .services import choose_port, choose_service, ports_of

DEFAULT_NAMESPACE = "fib"


@dataclass(frozen=True)
class Workload:
    """What `hpa_measure` needs to know."""

    namespace: str
    hpa: str
    service: str | None
    port: str | None


def gather(definition: Any, files: list[str]) -> list[Object]:
    objects = objects_in(definition, "the templates' output") if definition else []
    for path in files:
        objects += objects_in(read_bytes(path), path)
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
    hpa = choose_hpa(objects, scale_target)
    check_can_scale(hpa, objects)
    service_name = None
    if needs_service:
        pod_labels = dig(target_of(hpa, objects), "spec", "template", "metadata", "labels", default={})
        chosen = choose_service(objects, service, pod_labels)
        if port is None and len(ports_of(chosen)) > 1:
            port = find_port(chosen, None)
        choose_port(chosen, port)  # A wrong port is refused now, and not once the cluster exists.
        service_name = chosen["metadata"]["name"]
    return Workload(_namespace(objects, namespace), hpa["metadata"]["name"], service_name, port)


def check_job(definition: Any, file: str | None, namespace: str) -> None:
    """Check that there is one job, and that it lies in the run's namespace. Only then is it removed with the run."""
    origin = file or "the job's template"
    jobs = objects_in(read_bytes(file) if file else definition, origin, generate_name=True)
    if len(jobs) != 1:
        raise InputError(f"{origin} must hold one job, and holds {len(jobs)} objects.")
    named = dig(jobs[0], "metadata", "namespace", default=namespace)
    if named != namespace:
        raise InputError(f"{origin} names the namespace {named}, and the run's is {namespace}. Leave it out.")


def gpus_of(objects: list[Object], scale_target: str | None) -> dict[str, Any] | None:
    """What a pod of the scale target asks of GPUs, if anything."""
    target = target_of(choose_hpa(objects, scale_target), objects)
    demand = demand_of(dig(target, "spec", "template", "spec", default={}))
    return asdict(demand) if demand else None


def _namespace(objects: list[Object], given: str | None) -> str:
    names = sorted(filter(None, {*named_namespaces(objects), given}))
    if len(names) > 1:
        raise InputError(
            f"A run has one namespace, and the manifests and hpa_bench_namespace name several: {', '.join(names)}."
        )
    name = str(names[0]) if names else DEFAULT_NAMESPACE
    if name == "default" or name.startswith("kube-"):
        raise InputError(
            f"A run creates and deletes its own namespace, so it cannot be {name}. Set hpa_bench_namespace to another."
        )
    return name
