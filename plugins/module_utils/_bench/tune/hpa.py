"""The settings that are simulated: an HPA's spec, and the pods' CPU request."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..._errors import InputError
from ..._kube.resources import dig
from ..model import hpa_spec, words
from ..model.hpa_change import HpaChange, changed_spec
from ..model.hpa_spec import Metric, Spec
from ..model.quantity import amount
from ..model.search import MAX_REPLICAS
from .service import Service

# The keys of an HpaChange that are set, and perhaps `cpu_request`.
Change = Mapping[str, Any]


def is_cpu(metric: Metric) -> bool:
    return metric["type"] in ("Resource", "ContainerResource") and hpa_spec.details(metric).get("name") == "cpu"


def is_utilization(metric: Metric) -> bool:
    return hpa_spec.value_field(metric) == "averageUtilization"


def target_of(metric: Metric) -> Any:
    """As it is written: a percentage, or a quantity."""
    return hpa_spec.details(metric)["target"][hpa_spec.value_field(metric)]


def millicores(cores: float) -> str:
    return f"{round(cores * 1000)}m"


@dataclass(frozen=True)
class Hpa:
    spec: Spec
    cpu_request: float  # Cores.

    def changed(self, change: Change, service: Service) -> Hpa:
        of_spec = HpaChange(**{key: value for key, value in change.items() if key != "cpu_request"})
        changed = Hpa(changed_spec(self.spec, of_spec), amount(change.get("cpu_request", self.cpu_request)))
        if "cpu_request" in change and changed.cpu_request > (service.cpu_limit or changed.cpu_request):
            raise InputError(
                f"cpu_request is {change['cpu_request']}, above the pods' CPU limit of "
                f"{millicores(service.cpu_limit or 0)}. Another limit changes a pod's capacity, and needs a new run."
            )
        if changed.spec["maxReplicas"] > MAX_REPLICAS:
            raise InputError(f"At most {MAX_REPLICAS:,} replicas can be simulated. Set max_replicas to that or less.")
        return changed

    @property
    def metrics(self) -> list[Metric]:
        return hpa_spec.metrics(self.spec)

    def cpu_target(self) -> float | None:
        """The cores that each pod is to use."""
        metric = next(filter(is_cpu, self.metrics), None)
        if metric is None:
            return None
        return amount(target_of(metric)) * (self.cpu_request / 100 if is_utilization(metric) else 1)

    def differences(self, other: Hpa) -> list[str]:
        """From these settings to the other, such as "CPU target: 70% to 85%"."""
        before, after = dict(self._described()), dict(other._described())
        return [f"{title}: {before[title]} to {after[title]}" for title in before if before[title] != after[title]]

    def _described(self) -> Iterator[tuple[str, str]]:
        for metric in self.metrics:
            title = "CPU target" if is_cpu(metric) else f"Target of {hpa_spec.metric_name(metric)}"
            yield title, f"{target_of(metric)}%" if is_utilization(metric) else str(target_of(metric))
        least, most = hpa_spec.bounds(self.spec)
        yield "Minimum replicas", str(least)
        yield "Maximum replicas", str(most)
        for up, title, key in ((True, "Scale-up", "scaleUp"), (False, "Scale-down", "scaleDown")):
            yield f"{title} window", f"{hpa_spec.stabilization_window(self.spec, up=up):g} s"
            yield f"{title} pace", _pace(dig(self.spec, "behavior", key, default={}))
        yield "CPU request", millicores(self.cpu_request)


def _pace(rules: Mapping[str, Any]) -> str:
    if rules.get("selectPolicy") == "Disabled":
        return "disabled"
    policies = [
        f"{each['value']}%" if each["type"] == "Percent" else words.count(each["value"], "pod")
        for each in rules.get("policies") or ()
    ]
    periods = [each["periodSeconds"] for each in rules.get("policies") or ()]
    paces = [f"{policy} in {period} s" for policy, period in zip(policies, periods, strict=True)]
    if len(paces) < 2:
        return paces[0] if paces else "the default"
    return f"the {'smaller' if rules.get('selectPolicy') == 'Min' else 'larger'} of {' and '.join(paces)}"
