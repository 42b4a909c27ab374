"""Reads the spec of an autoscaling/v2 HPA, with Kubernetes' defaults for what it leaves out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..._errors import InputError
from ..._kube.resources import dig
from .quantity import amount

Spec = Mapping[str, Any]
Metric = Mapping[str, Any]

# Just after a start from zero, the controller averages a total over no pods. The infinity becomes one of these.
_OVER_NO_PODS = (f"{-(2**63)}m", f"{2**63 - 1}m")
_TOLERANCE = 0.1
_SCALE_DOWN_WINDOW_SECONDS = 300
_DEFAULT_METRIC = {
    "type": "Resource",
    "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}},
}
_VALUE_FIELDS = ("averageValue", "averageUtilization", "value")


def bounds(spec: Spec) -> tuple[int, int]:
    return min_replicas(spec), spec["maxReplicas"]


def min_replicas(spec: Spec) -> int:
    least: int = dig(spec, "minReplicas", default=1)
    return least


def behavior(spec: Spec, *, up: bool) -> Mapping[str, Any]:
    """The rules for that direction, as far as the spec states them."""
    rules: Mapping[str, Any] = dig(spec, "behavior", "scaleUp" if up else "scaleDown", default={})
    return rules


def tolerance(spec: Spec, *, up: bool) -> float:
    """By what share of the target a reading may differ from it without causing a move."""
    return amount(dig(behavior(spec, up=up), "tolerance", default=_TOLERANCE))


def stabilization_window(spec: Spec, *, up: bool) -> float:
    default = 0 if up else _SCALE_DOWN_WINDOW_SECONDS
    return amount(dig(behavior(spec, up=up), "stabilizationWindowSeconds", default=default))


def metrics(spec: Spec) -> list[Metric]:
    return list(spec.get("metrics") or [_DEFAULT_METRIC])


def details_key(metric: Metric) -> str:
    """A metric of the type ContainerResource has its details under containerResource, in the spec and the status."""
    kind = str(metric.get("type") or "")
    return kind[:1].lower() + kind[1:]


def details(metric: Metric) -> Any:
    return metric.get(details_key(metric)) or {}


def metric_name(metric: Metric) -> str:
    """Such as `cpu`, `requests_per_second`, or `app/cpu` for that of one container."""
    source = details(metric)
    name = source.get("name") or dig(source, "metric", "name", default="")
    return f"{source['container']}/{name}" if "container" in source else str(name)


def value_field(metric: Metric) -> str:
    """The field of its target that the controller goes by.

    That is the one which is set, whatever the target's `type` says. Only an Object's type chooses between two.
    """
    target = dig(details(metric), "target", default={})
    stated = [name for name in _VALUE_FIELDS if dig(target, name) is not None]
    if metric.get("type") == "Object" and "value" in stated and target.get("type") == "Value":
        return "value"
    return stated[0] if stated else "value"


def ratios(spec: Spec, current: Sequence[Metric]) -> Iterator[float]:
    """Each reading of `status.currentMetrics` over its target. At 2 the HPA wants twice the pods."""
    for metric, status in zip(metrics(spec), current, strict=False):
        if (value := current_value(metric, status)) is not None:
            yield value / amount(details(metric)["target"][value_field(metric)])


def totals(spec: Spec) -> dict[str, Metric]:
    """By name, the metrics that are of no pod, such as a queue's length. Any two with one name are left out."""
    names = [metric_name(each) for each in metrics(spec)]
    named = zip(names, metrics(spec), strict=True)
    return {name: each for name, each in named if each["type"] in ("External", "Object") and names.count(name) == 1}


def judged_metric(spec: Spec, name: str | None) -> Metric:
    """The metric that an objective limits: the one with that name, or else the only total, or else the only one."""
    every = metrics(spec)
    found = [each for each in every if metric_name(each) == name] if name else list(totals(spec).values()) or every
    if len(found) != 1:
        names = ", ".join(map(metric_name, every))
        raise InputError(f"Set objective_metric to the name of exactly one of the HPA's metrics: {names}.")
    return found[0]


def current_value(metric: Metric, status: Metric) -> float | None:
    """A reading of `status.currentMetrics`, in the unit of the metric's target."""
    reading = dig(status, details_key(metric), "current", value_field(metric))
    return None if reading is None or reading in _OVER_NO_PODS else amount(reading)
