"""Kubernetes' HorizontalPodAutoscaler."""

from __future__ import annotations

import math
from typing import Any, Self

from ...._errors import InputError
from ...._kube.client import Client
from ...._kube.readiness import explain
from ...._kube.resources import HPAS, Object, Selection, condition, dig, is_true
from ...._task import Deadline
from ...model import hpa_spec, words
from ...model.hpa_change import HpaChange, changed_spec
from ...model.hpa_spec import bounds, ratios, tolerance
from ...model.lines import Condition, HpaLine, ObjectLine
from ..observer import Watched
from ..steady_state import Missing
from ..view import View
from .base import Autoscaler, Reading, ScaleTarget

# A new pod has a metric within about a minute. After this long, the metrics API is taken to be broken.
_METRICS_TIMEOUT_SECONDS = 180
# A workload that was just applied may still be scaled up by something else, such as an operator.
_AT_ZERO_TIMEOUT_SECONDS = 5
_UNITS = {"averageUtilization": "%", "averageValue": " a pod", "value": ""}


class Hpa(Autoscaler):
    """At rest when it has metrics, and it, the target and the pods are all at `minReplicas`."""

    KIND = HPAS.kind

    def __init__(self, namespace: str, name: str, spec: dict[str, Any]) -> None:
        self._selection = Selection(HPAS, namespace, name)
        self._spec = spec

    @classmethod
    def find(cls, client: Client, namespace: str, name: str, deadline: Deadline) -> Self | None:
        found = client.get(HPAS.path(namespace, name), deadline)
        if found is None:
            return None
        return cls(namespace, name, found["spec"])

    @property
    def path(self) -> str:
        return HPAS.path(self._selection.namespace, self._selection.name)

    def changed(self, spec: dict[str, Any], change: HpaChange) -> dict[str, Any]:
        return changed_spec(spec, change)

    def check_can_scale(self, replicas: int, change: HpaChange) -> None:
        least, most = bounds(self._spec)
        if not replicas and least:
            raise InputError(f"{self.target} is scaled to zero, which switches its HPA off. Scale it up first.")
        if least == most and not change:  # A change checks the bounds that it leads to.
            raise InputError(f"The HPA of {self.target} is fixed at {most} replicas, so there is nothing to scale.")

    @property
    def target(self) -> ScaleTarget:
        reference = self._spec["scaleTargetRef"]
        return ScaleTarget(reference.get("apiVersion") or "apps/v1", reference["kind"], reference["name"])

    @property
    def hpa_spec(self) -> dict[str, Any]:
        return self._spec

    @property
    def watched(self) -> list[Watched]:
        return [Watched("hpa", self._selection, self._line)]

    def _line(self, hpa: Object, common: ObjectLine) -> HpaLine:
        line = _hpa_line(hpa, common)
        if hpa.get("spec", self._spec) != self._spec:
            line["spec"] = hpa["spec"]
        return line

    def current_spec(self, view: View) -> dict[str, Any]:
        spec: dict[str, Any] = view.only("hpa")["spec"]
        return spec

    def obstacle(self, view: View) -> Missing | None:
        if view.wanted_replicas or not self.steady_replicas(view):
            return None
        text = f"{self.target} is scaled to zero, which switches its HPA off"
        return Missing("zero", text, _AT_ZERO_TIMEOUT_SECONDS, "Give it a replica, or scale it by a KEDA ScaledObject.")

    def missing_metrics(self, view: View) -> Missing | None:
        hpa = view.only("hpa")
        if is_true(hpa, "ScalingActive") and dig(hpa, "status", "currentMetrics"):
            return None
        why = explain(condition(hpa, "ScalingActive") or condition(hpa, "AbleToScale")) or "it has no status yet"
        return Missing("metrics", f"the HPA has no metrics ({why})", timeout=_METRICS_TIMEOUT_SECONDS)

    def reading(self, view: View) -> Reading:
        """From the metrics, since `desiredReplicas` is stabilized, and lags a change of the spec by a sync period."""
        spec, replicas = self.current_spec(view), view.wanted_replicas
        current = dig(view.only("hpa"), "status", "currentMetrics", default=[])
        ratio = max(ratios(spec, current), default=1.0)
        if abs(ratio - 1) > tolerance(spec, up=ratio > 1) + 1e-9:
            replicas = math.ceil(ratio * replicas - 1e-9)
        least, most = bounds(spec)
        return Reading(current, min(max(replicas, least), most))

    def steady_replicas(self, view: View) -> int:
        minimum: int = dig(view.only("hpa"), "spec", "minReplicas", default=1)
        return minimum

    def waits_for(self, view: View) -> Missing | None:
        if missing := self.missing_metrics(view):
            return missing
        hpa = view.only("hpa")
        steady = self.steady_replicas(view)
        counts = {
            "wanted": view.wanted_replicas,
            "recommended": dig(hpa, "status", "desiredReplicas"),
            "pods": len(view.live_pods),
        }
        if all(count == steady for count in counts.values()):
            return None
        seen = ", ".join(f"{count} {name}" for name, count in counts.items())
        return Missing("replicas", f"the replicas have not settled at {steady} ({seen})")

    def progress(self, view: View) -> str:
        wanted = view.shown("target", view.wanted_replicas)
        ready = view.shown("pod", view.ready_pod_count)
        return f"replicas {wanted} wanted, {ready} ready"

    def metric_texts(self, view: View) -> dict[str, str]:
        texts = {}
        current = dig(view.only("hpa"), "status", "currentMetrics", default=[])
        for metric, status in zip(hpa_spec.metrics(self._spec), current, strict=False):
            value = hpa_spec.current_value(metric, status)
            if value is not None:
                unit = _UNITS[hpa_spec.value_field(metric)]
                texts[hpa_spec.metric_name(metric)] = view.shown("hpa", f"{words.number(value)}{unit}")
        return texts


def _hpa_line(hpa: Object, common: ObjectLine) -> HpaLine:
    conditions = {
        each["type"]: Condition(status=each.get("status"), reason=each.get("reason"), message=each.get("message"))
        for each in dig(hpa, "status", "conditions", default=())
    }
    return {
        "type": "hpa",
        **common,
        "desired": dig(hpa, "status", "desiredReplicas"),
        "metrics": dig(hpa, "status", "currentMetrics", default=[]),
        "conditions": conditions,
    }
