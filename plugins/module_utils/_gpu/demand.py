"""What is asked of a cluster's GPUs, by a task's options or by a pod."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kubernetes.utils.quantity import parse_quantity

from .._errors import InputError
from .._kube.labels import LABEL_NAME, LABEL_PREFIX
from .._kube.resources import Object, dig
from . import selectors

DEFAULT_RESOURCE = "nvidia.com/gpu"
_GPU = re.compile(r"nvidia\.com/(gpu|mig-).*|amd\.com/gpu|gpu\.intel\.com/(i915|xe)")


@dataclass(frozen=True)
class Demand:
    """`count` devices of `resource` on one node."""

    resource: str
    count: int
    node_selectors: list[str]
    tolerations: list[Object] = field(default_factory=list)


def is_gpu(resource: str) -> bool:
    return bool(_GPU.fullmatch(resource))


def resource_named(text: str | None) -> str:
    resource = (text or "").strip() or DEFAULT_RESOURCE
    if not re.fullmatch(LABEL_PREFIX + LABEL_NAME, resource):
        raise InputError(f"resource must be a full name, as nvidia.com/gpu or nvidia.com/mig-1g.5gb, not {resource!r}.")
    return resource


def whole(quantity: Any) -> int:
    """A quantity as a number. The server writes 1000 shared devices as 1k."""
    try:
        number = parse_quantity(quantity)
        if number == int(number) >= 0:
            return int(number)
    except (ValueError, TypeError, ArithmeticError):
        pass
    raise InputError(f"A number of GPUs must be a whole number, not {quantity!r}.")


def demand_of(pod_spec: Mapping[str, Any]) -> Demand | None:
    """The first kind of GPU that a pod asks for, counted as the scheduler does. None if it asks for none."""
    main, init = (
        [(each, _gpus(each)) for each in dig(pod_spec, key, default=())] for key in ("containers", "initContainers")
    )
    resource = next((name for _, gpus in main + init for name in gpus), None)
    if resource is None:
        return None
    sidecars = peak = 0
    for container, gpus in init:
        peak = max(peak, sidecars + gpus.get(resource, 0))
        if container.get("restartPolicy") == "Always":
            sidecars += gpus.get(resource, 0)
    count = max(peak, sidecars + sum(gpus.get(resource, 0) for _, gpus in main))
    return Demand(resource, count, _node_selectors(pod_spec), list(dig(pod_spec, "tolerations", default=())))


def demand_of_pool(name: str, cluster_options: Mapping[str, Any]) -> dict[str, Any]:
    """What brings up a node of a GKE pool. The top level of gke_cluster's options describes the first pool."""
    pools = cluster_options.get("node_pools") or ()
    options = next((pool for pool in pools if pool.get("name") == name), cluster_options)
    taints = options.get("node_taints") or []
    if isinstance(taints, str):  # Ansible takes a list as text with commas too.
        taints = taints.split(",")
    demand: dict[str, Any] = {"resource": DEFAULT_RESOURCE, "node_selectors": {"cloud.google.com/gke-nodepool": name}}
    if taints:
        keys = (re.split("[=:]", taint.strip())[0] for taint in taints)
        demand["tolerations"] = [{"key": key, "operator": "Exists"} for key in keys]
    return demand


def _gpus(container: Object) -> dict[str, int]:
    asked = dig(container, "resources", "requests", default={}) | dig(container, "resources", "limits", default={})
    return {name: count for name, quantity in asked.items() if is_gpu(name) and (count := whole(quantity))}


def _node_selectors(pod_spec: Mapping[str, Any]) -> list[str]:
    """Selectors have no "or", so of several affinity terms they keep what all of them ask of a label."""
    requirements = selectors.parse(pod_spec.get("nodeSelector"))
    first, *others = selectors.terms_of(pod_spec) or [[]]
    for each in first:
        alike = [next((o for o in term if _topic(o) == _topic(each)), None) for term in others]
        if each.get("operator") == "In" and all(alike):
            values = (str(value) for one in (each, *alike) for value in dig(one, "values", default=()))
            requirements.append(selectors.requirement(each["key"], "In", *values))
        elif each.get("operator") in ("NotIn", "Exists", "DoesNotExist") and all(each in term for term in others):
            requirements.append(each)
    return [selectors.written(each) for each in requirements]


def _topic(each: selectors.Requirement) -> tuple[Any, Any]:
    return each.get("key"), each.get("operator")
