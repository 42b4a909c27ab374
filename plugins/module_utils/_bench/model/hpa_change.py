"""A change of an HPA's target, bounds or behavior, as a sweep makes it to an HPA of the user's."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ..._errors import InputError
from ..._values import PERCENT, Range, as_text, whole_number
from . import hpa_spec
from .hpa_spec import Metric, Spec
from .quantity import amount

UTILIZATION = Range(1, 10_000)
# As an option of a module.
OPTION = {
    "type": "dict",
    "options": {
        "target_cpu": {"type": "int"},
        "metric_targets": {"type": "dict"},
        "min_replicas": {"type": "int"},
        "max_replicas": {"type": "int"},
        "behavior": {"type": "dict"},
    },
}


@dataclass(frozen=True)
class HpaChange:
    """What is None stays as it is."""

    target_cpu: int | None = None
    metric_targets: dict[str, Any] | None = None  # By the metric's name.
    min_replicas: int | None = None
    max_replicas: int | None = None
    behavior: dict[str, Any] | None = None

    def __bool__(self) -> bool:
        return bool(self.as_data())

    def as_data(self) -> dict[str, Any]:
        """Only what is set."""
        return {name: value for name, value in asdict(self).items() if value not in (None, {})}


def changed_spec(spec: Spec, change: HpaChange) -> dict[str, Any]:
    """A copy of an autoscaling/v2 spec with the change. In `behavior`, each key that is given replaces the spec's."""
    if change.min_replicas == 0:
        raise InputError("hpa_bench_min_replicas must be at least 1. Only a KEDA ScaledObject scales to zero.")
    changed = copy.deepcopy(dict(spec))
    if change.min_replicas is not None:
        changed["minReplicas"] = change.min_replicas
    if change.max_replicas is not None:
        changed["maxReplicas"] = change.max_replicas
    _check_bounds(changed)
    if change.target_cpu is not None or change.metric_targets:
        changed["metrics"] = _changed_metrics(spec, change)
    for direction, rules in (change.behavior or {}).items():
        if rules:
            behavior = changed["behavior"] = changed.get("behavior") or {}
            behavior[direction] = (behavior.get(direction) or {}) | rules
    return changed


def _check_bounds(spec: Spec) -> None:
    least, most = spec.get("minReplicas") or 1, spec.get("maxReplicas")
    if isinstance(least, int) and isinstance(most, int) and least >= most:
        raise InputError(
            f"The HPA would have minReplicas {least} and maxReplicas {most}, so there would be nothing to scale. "
            "Change hpa_bench_min_replicas or hpa_bench_max_replicas."
        )


def _changed_metrics(spec: Spec, change: HpaChange) -> list[Metric]:
    metrics = copy.deepcopy(hpa_spec.metrics(spec))
    targets = dict(change.metric_targets or {})
    if change.target_cpu is not None:
        name = _cpu_metric(metrics)
        if name in targets:
            raise InputError(f"hpa_bench_target_cpu and hpa_bench_metric_targets both set {name}. Set only one.")
        targets[name] = change.target_cpu
    for name, value in targets.items():
        metric = _named(metrics, name)
        field = hpa_spec.value_field(metric)
        hpa_spec.details(metric).setdefault("target", {})[field] = _target_value(value, field, name)
    return metrics


def _cpu_metric(metrics: list[Metric]) -> str:
    """The name of the one metric that is a utilization of CPU, be it the pod's or a container's."""
    of_cpu = [each for each in metrics if hpa_spec.details(each).get("name") == "cpu"]
    found = [each for each in of_cpu if hpa_spec.value_field(each) == "averageUtilization"]
    if len(found) != 1:
        raise InputError(
            f"hpa_bench_target_cpu needs an HPA with one target in percent of the CPU request, and this one has "
            f"{len(found)}. Use hpa_bench_metric_targets, with one of its metrics: {_names(metrics)}."
        )
    return hpa_spec.metric_name(found[0])


def _named(metrics: list[Metric], name: str) -> Metric:
    found = [each for each in metrics if hpa_spec.metric_name(each) == name]
    if len(found) != 1:
        raise InputError(
            f"hpa_bench_metric_targets names {name}, which must be exactly one of the HPA's metrics: {_names(metrics)}."
        )
    return found[0]


def _names(metrics: list[Metric]) -> str:
    return ", ".join(map(hpa_spec.metric_name, metrics))


def _target_value(value: Any, field: str, name: str) -> int | str:
    what = f"{name} in hpa_bench_metric_targets"
    if field == "averageUtilization":
        return whole_number(value, what, UTILIZATION, PERCENT)
    text = as_text(value).strip()
    try:
        is_quantity = amount(text) > 0
    except ValueError:
        is_quantity = False
    if not is_quantity:
        raise InputError(f"The HPA's target is an amount, so {what} must be one such as 100 or 500m, not {text!r}.")
    return text


def changed_hpa(hpa: Mapping[str, Any], change: HpaChange) -> dict[str, Any]:
    """A manifest's HPA with the change. One of autoscaling/v1 becomes v2, since only that has a behavior."""
    spec = dict(hpa["spec"])
    if hpa["apiVersion"] != "autoscaling/v1":
        return {**hpa, "spec": changed_spec(spec, change)}
    percent = spec.pop("targetCPUUtilizationPercentage", None)
    if percent is not None:
        spec["metrics"] = _changed_metrics({}, HpaChange(target_cpu=percent))
    return {**hpa, "apiVersion": "autoscaling/v2", "spec": changed_spec(spec, change)}
