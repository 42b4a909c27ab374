"""Reads and changes the spec of KEDA's ScaledObject, with KEDA's defaults for what it leaves out."""

from __future__ import annotations

import copy
import re
from collections.abc import Mapping
from typing import Any

from ..._errors import InputError
from ..._kube.resources import Object, Resource, dig
from ..._values import as_text
from .hpa_change import HpaChange, changed_spec
from .hpa_spec import Spec
from .lines import ScaledObjectFacts
from .secrets import fingerprint, might_be_secret

SCALED_OBJECTS = Resource("keda.sh/v1alpha1", "ScaledObject", "scaledobjects", namespaced=True)

_PAUSED = "autoscaling.keda.sh/paused"
_PAUSED_REPLICAS = "autoscaling.keda.sh/paused-replicas"
_PAUSED_SCALE_OUT = "autoscaling.keda.sh/paused-scale-out"
_PAUSED_SCALE_IN = "autoscaling.keda.sh/paused-scale-in"
# These triggers need a running pod, so KEDA takes them as always active.
_RESOURCE_TRIGGERS = ("cpu", "memory")
_NUMBER = re.compile(r"\d{1,9}(\.\d+)?")


def bounds(spec: Spec) -> tuple[int, int]:
    """Those of its HPA, which never goes below one replica."""
    return spec.get("minReplicaCount") or 1, dig(spec, "maxReplicaCount", default=100)


def scales_to_zero(spec: Spec) -> bool:
    idles = not spec.get("minReplicaCount") or spec.get("idleReplicaCount") == 0
    return idles and any(trigger.get("type") not in _RESOURCE_TRIGGERS for trigger in _triggers(spec))


def polling_interval(spec: Spec) -> int:
    seconds: int = dig(spec, "pollingInterval", default=30)
    return seconds


def cooldown_period(spec: Spec) -> int:
    seconds: int = dig(spec, "cooldownPeriod", default=300)
    return seconds


def pausing_annotation(obj: Object) -> str | None:
    """The one that keeps KEDA from adding pods."""
    if _PAUSED_REPLICAS in dig(obj, "metadata", "annotations", default={}):
        return _PAUSED_REPLICAS
    return next((name for name in (_PAUSED, _PAUSED_SCALE_OUT) if _is_on(obj, name)), None)


def keeps_its_pods(obj: Object) -> bool:
    return _is_on(obj, _PAUSED_SCALE_IN)


def _is_on(obj: Object, annotation: str) -> bool:
    """KEDA takes any text that is no boolean as true."""
    return as_text(dig(obj, "metadata", "annotations", annotation, default="false")).lower() not in ("false", "f", "0")


def is_utilization(trigger: Mapping[str, Any]) -> bool:
    """Before version 2.18, KEDA also took the metric's type from the metadata."""
    return bool((dig(trigger, "metricType") or dig(trigger, "metadata", "type")) == "Utilization")


def check_can_scale(obj: Object, what: str) -> None:
    spec = obj["spec"]
    if annotation := pausing_annotation(obj):
        raise InputError(f"{what} is paused by the annotation {annotation}. Remove that first.")
    if not _triggers(spec):
        raise InputError(f"{what} has no triggers. Give them as a list under spec.triggers.")
    for key in ("minReplicaCount", "maxReplicaCount", "idleReplicaCount"):
        if not isinstance(dig(spec, key, default=0), int):
            raise InputError(f"{what} has the {key} {spec[key]!r}. It must be a whole number, without quotes.")
    least, most = bounds(spec)
    if least > most:  # KEDA's webhook lets this pass, and its operator then fails on it.
        raise InputError(f"{what} has a minimum of {least} replicas, which is above its maximum of {most}.")
    if spec.get("idleReplicaCount"):
        raise InputError(f"{what} has an idleReplicaCount above 0, which its HPA undoes.")
    if least == most and not scales_to_zero(spec):
        raise InputError(f"{what} is fixed at {most} replicas, so there is nothing to scale.")


def _triggers(spec: Spec) -> list[dict[str, Any]]:
    triggers = spec.get("triggers")
    return [each for each in triggers if isinstance(each, dict)] if isinstance(triggers, list) else []


def public(spec: Spec) -> dict[str, Any]:
    """With digests for the triggers' texts, since those may hold a connection string with its password."""

    def shown(key: str, value: Any) -> Any:
        is_harmless = _NUMBER.fullmatch(as_text(value)) and not might_be_secret(key)
        return value if is_harmless else fingerprint(key, value)

    triggers = [
        trigger | {"metadata": {key: shown(key, value) for key, value in dig(trigger, "metadata", default={}).items()}}
        for trigger in _triggers(spec)
    ]
    return {**spec, "triggers": triggers}


def facts(name: str, spec: Spec) -> ScaledObjectFacts:
    return {
        "name": name,
        "scales_to_zero": scales_to_zero(spec),
        "polling_interval_s": polling_interval(spec),
        "cooldown_period_s": cooldown_period(spec),
        "triggers": public(spec)["triggers"],
    }


def changed(spec: Spec, change: HpaChange) -> dict[str, Any]:
    """A copy of the spec with the change. `metric_targets` sets numbers in the triggers' metadata."""
    result = copy.deepcopy(dict(spec))
    if change.min_replicas is not None:
        result["minReplicaCount"] = change.min_replicas
    if change.max_replicas is not None:
        result["maxReplicaCount"] = change.max_replicas
    check_can_scale({"spec": result}, "With the change, the ScaledObject")
    if change.behavior:
        advanced = result["advanced"] = result.get("advanced") or {}
        config = advanced.get("horizontalPodAutoscalerConfig") or {}
        advanced["horizontalPodAutoscalerConfig"] = changed_spec(config, HpaChange(behavior=change.behavior))
    targets: dict[str, Any] = dict(change.metric_targets or {})
    if change.target_cpu is not None:
        if not any(each.get("type") == "cpu" and is_utilization(each) for each in _triggers(result)):
            raise InputError(
                "hpa_bench_target_cpu needs a trigger of the type cpu with the metricType Utilization. For any other, "
                "use hpa_bench_metric_targets."
            )
        targets["cpu.value"] = change.target_cpu
    for name, value in targets.items():
        _set_target(_with_targets(result), name, as_text(value).strip())
    return result


def _with_targets(spec: Spec) -> list[dict[str, Any]]:
    """The triggers whose numbers the HPA goes by. A formula's target replaces those of all but cpu and memory."""
    modifiers = dig(spec, "advanced", "scalingModifiers", default={})
    if not modifiers.get("formula"):
        return _triggers(spec)
    of_resources = [each for each in _triggers(spec) if each.get("type") in _RESOURCE_TRIGGERS]
    return [*of_resources, {"name": "scalingModifiers", "metadata": modifiers}]


def _set_target(triggers: list[dict[str, Any]], name: str, value: str) -> None:
    """`name` is KEY, or TRIGGER.KEY with a trigger's name or type."""
    which, _, key = name.rpartition(".")
    found = [each for each in triggers if key in _numbers(each) and which in ("", each.get("name"), each.get("type"))]
    if len(found) != 1:
        known = ", ".join(
            f"{each.get('name') or each.get('type')}.{key}" for each in triggers for key in _numbers(each)
        )
        raise InputError(
            f"hpa_bench_metric_targets names {name}, which must be exactly one of the numbers that the ScaledObject's "
            f"triggers set: {known or 'they set none'}."
        )
    if not _NUMBER.fullmatch(value):
        raise InputError(f"{name} in hpa_bench_metric_targets must be a number, not {value!r}.")
    found[0]["metadata"][key] = value


def _numbers(trigger: Mapping[str, Any]) -> list[str]:
    return [key for key, value in dig(trigger, "metadata", default={}).items() if _NUMBER.fullmatch(as_text(value))]
