"""All that the analysis knows about the HPA: its spec, its timing, its readings and its conditions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..._kube.resources import dig
from ..model import hpa_spec, words
from ..model.lines import HpaLine, SubjectLine
from ..model.quantity import amount
from ..model.resolution import SYNC_PERIOD_SECONDS
from .curve import Curve
from .resolution import find_resolution
from .timeline import Timeline

# The conditions with which the HPA explains that it does not scale, the gravest first.
_OBSTACLES = (("ScalingActive", "False"), ("AbleToScale", "False"), ("ScalingLimited", "True"))
# The reason that the HPA gives while its target has no replicas. That is no fault of its metrics.
_AT_ZERO = "ScalingDisabled"


class Reading(NamedTuple):
    at: float
    ratio: float  # To the target: at 2 the autoscaler wants twice the pods.


@dataclass(frozen=True)
class Limitation:
    """A state in which the HPA could not follow the load, and the condition that shows it."""

    kind: str  # Of the finding.
    text: str
    condition: str
    status: str
    reason: str | None = None

    def holds(self, line: HpaLine) -> bool:
        found = line["conditions"].get(self.condition)
        if found is None or found["reason"] == _AT_ZERO:
            return False
        if self.condition == "ScalingLimited" and dig(line["conditions"], "ScalingActive", "status") == "False":
            return False  # At zero or without metrics the HPA proposes nothing, and leaves this condition as it was.
        return found["status"] == self.status and self.reason in (None, found["reason"])


_LIMITATIONS = (
    Limitation("at_max_replicas", "The HPA was held at maxReplicas", "ScalingLimited", "True", "TooManyReplicas"),
    Limitation(
        "scale_up_limited", "The HPA was held back by its scale-up policy", "ScalingLimited", "True", "ScaleUpLimit"
    ),
    Limitation("no_metrics", "The HPA had no usable metrics", "ScalingActive", "False"),
    Limitation("unable_to_scale", "The HPA was unable to scale", "AbleToScale", "False"),
)


class Autoscaler:
    # The HPA writes its status after it has scaled, so the reading behind a move may arrive this much later.
    status_delay = 2

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._lines = timeline.record.hpas
        subject = timeline.record.subject
        self._spec: Mapping[str, Any] = subject.get("hpa", {}) if subject else {}
        self._metrics: list[Mapping[str, Any]] = dig(self._spec, "metrics", default=[])

        settings = timeline.record.header["settings"]
        self.sync_period: float = settings.get("local_sync_period") or SYNC_PERIOD_SECONDS
        only_pod_resources = all(metric["type"] in ("Resource", "ContainerResource") for metric in self._metrics)
        self.resolution = find_resolution(timeline.record, self.sync_period, only_pod_resources=only_pod_resources)
        # The longest that a change of load or of replicas takes to reach a decision: a scrape, a sync, and a second.
        self.max_lag = self.resolution + self.sync_period + 1
        # A reading is a mean over one resolution, so the first after a change shows only a part of it.
        self.full_lag = 2 * self.resolution + self.sync_period

    # --- Its spec

    @property
    def min_replicas(self) -> int:
        return hpa_spec.min_replicas(self._spec)

    def tolerance(self, *, up: bool) -> float:
        return hpa_spec.tolerance(self._spec, up=up)

    def stabilization_window(self, *, up: bool) -> float:
        """0 if the record has no spec."""
        return hpa_spec.stabilization_window(self._spec, up=up) if self._spec else 0

    @property
    def scales_by_cpu_alone(self) -> bool:
        return all(_is_cpu(metric) for metric in self._metrics)

    @property
    def cpu_target(self) -> int | None:
        """The target in percent of the CPU request, if that is its only metric."""
        if len(self._metrics) != 1 or not self.scales_by_cpu_alone:
            return None
        percent: int | None = dig(self._metrics[0], "resource", "target", "averageUtilization")
        return percent

    def describe(self) -> dict[str, str]:
        """Its spec in words, by title. What is not set is empty."""
        max_replicas = self._spec.get("maxReplicas")
        return {
            "KEDA": _describe_keda(self._timeline.record.subject),
            "replicas": f"{self.min_replicas} to {max_replicas}" if max_replicas else "",
            "scales by": "; ".join(map(_describe_metric, self._metrics)),
            "scale up": _describe_behavior(hpa_spec.behavior(self._spec, up=True)),
            "scale down": _describe_behavior(hpa_spec.behavior(self._spec, up=False)),
        }

    # --- Its readings

    @cached_property
    def readings(self) -> list[Reading]:
        """In order of time. Of several metrics the highest counts, as it does for the HPA."""
        found = []
        for line in self._lines:
            if ratios := self.ratios(line):
                found.append(Reading(line["at"], max(ratios.values())))
        return found

    def ratios(self, line: HpaLine) -> dict[str, float]:
        """Each metric's reading over its target, by the metric's name. Of several with one name, the highest."""
        found: dict[str, float] = {}
        for metric, status in zip(self._metrics, line["metrics"], strict=False):
            (_, target), current = _target(metric), hpa_spec.current_value(metric, status)
            if current is not None and target is not None:
                name, ratio = _name(metric), current / amount(target)
                found[name] = max(ratio, found.get(name, ratio))
        return found

    @staticmethod
    def cpu_utilization(line: HpaLine) -> float | None:
        """The line's reading of CPU, in percent of the request."""
        for metric in line["metrics"]:
            if _is_cpu(metric):
                percent: float | None = dig(metric, "resource", "current", "averageUtilization")
                return percent
        return None

    # --- Its conditions

    def limitations(self) -> Iterator[tuple[Limitation, float]]:
        """Each limitation, with the seconds of the load in which it was seen to hold."""
        start, end = self._timeline.start, self._timeline.end
        gaps = [gap for gap in self._timeline.gaps if gap.source == "hpa" and gap.start < end]
        for limitation in _LIMITATIONS:
            held = Curve((line["at"], limitation.holds(line)) for line in self._lines)
            unseen = sum(held.area(max(gap.start, start), min(gap.end, end)) for gap in gaps)
            yield limitation, held.area(start, end) - unseen

    def obstacle(self, moment: float) -> str | None:
        """What the HPA itself gave, just before that moment, as the cause of not scaling."""
        line = next((line for line in reversed(self._lines) if line["at"] < moment), None)
        if line is None:
            return None
        for name, status in _OBSTACLES:
            condition = line["conditions"].get(name)
            if condition and condition["status"] == status:
                return f"{condition['reason']}: {condition['message']}"
        return None


def _is_cpu(metric: Mapping[str, Any]) -> bool:
    return bool(dig(metric, "resource", "name") == "cpu")


def _target(metric: Mapping[str, Any]) -> tuple[str, str | float | None]:
    """The field that the controller takes the metric's target from, and its value."""
    field = hpa_spec.value_field(metric)
    return field, dig(hpa_spec.details(metric), "target", field)


def _name(metric: Mapping[str, Any]) -> str:
    """Such as "cpu", "cpu of app" or "queue_length"."""
    source = hpa_spec.details(metric)
    name = str(source.get("name") or dig(source, "metric", "name"))
    return f"{name} of {source['container']}" if "container" in source else name


def _describe_keda(subject: SubjectLine | None) -> str:
    facts = subject.get("scaled_object") if subject else None
    if facts is None:
        return ""
    triggers = ", ".join(str(each.get("type")) for each in facts["triggers"])
    text = f"{triggers}, polled every {facts['polling_interval_s']} s"
    return f"{text}; to zero after {facts['cooldown_period_s']} s without work" if facts["scales_to_zero"] else text


def _describe_metric(metric: Mapping[str, Any]) -> str:
    field, target = _target(metric)
    unit = "%" if field == "averageUtilization" else ""
    return f"{_name(metric)} at {words.setting(target)}{unit}"


def _describe_behavior(rules: Mapping[str, Any]) -> str:
    parts = [_describe_policies(rules)]
    if rules.get("stabilizationWindowSeconds") is not None:
        parts.append(f"window {rules['stabilizationWindowSeconds']} s")
    if "tolerance" in rules:
        parts.append(f"tolerance {rules['tolerance']}")
    return ", ".join(filter(None, parts))


def _describe_policies(rules: Mapping[str, Any]) -> str:
    choice = rules.get("selectPolicy")
    if choice == "Disabled":
        return "disabled"
    policies = []
    for policy in rules.get("policies", ()):
        unit = "%" if policy["type"] == "Percent" else " pods"
        policies.append(f"{policy['value']}{unit} in {policy['periodSeconds']} s")
    text = " or ".join(policies)
    return f"{text} ({choice})" if choice and len(policies) > 1 else text
