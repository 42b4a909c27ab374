"""A pod's CPU as the HPA counts it: of which containers, against what request, and how much is other traffic's."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ..._kube.resources import dig
from ..model.lines import HpaLine, PodUsage
from ..model.prices import PodSize
from ..model.quantity import amount
from .timeline import Timeline

# The HPA's status has whole percents and millicores. From this many of each on, their quotient is right within a tenth.
_MIN_DIGITS = 20
_ROUNDING = 0.1
# CPU that is in use before the load is other traffic from this share of each pod's request, and this many pods' worth.
# Less is what idle pods use.
_MIN_BACKGROUND_SHARE = 0.15
_MIN_BACKGROUND_PODS = 0.25


def _source(metric: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """The details of a metric of CPU, in the HPA's spec or its status. None for another metric."""
    source: Mapping[str, Any] = metric.get("resource") or metric.get("containerResource") or {}
    return source if source.get("name") == "cpu" else None


class Cpu:
    """It follows the HPA's first metric of CPU, which is of whole pods or of one container."""

    def __init__(self, timeline: Timeline, max_lag: float) -> None:
        self._timeline, self._subject, self._max_lag = timeline, timeline.record.subject, max_lag
        metrics = dig(self._subject, "hpa", "metrics", default=())
        self._metric = next(filter(None, map(_source, metrics)), {})
        self._container: str | None = self._metric.get("container")
        self.is_a_metric = bool(self._metric) or not metrics

    @property
    def name(self) -> str:
        """As among the autoscaler's ratios."""
        return f"cpu of {self._container}" if self._container else "cpu"

    def is_whole(self, usage: PodUsage) -> bool:
        """The metrics API can leave a container out."""
        return usage["cpu"].keys() >= ({self._container} if self._container else self._containers.keys())

    def used(self, usage: PodUsage) -> float:
        return usage["cpu"].get(self._container, 0) if self._container else sum(usage["cpu"].values())

    @cached_property
    def requested(self) -> float:
        """Cores, or 0 if that is not known.

        Admission can add sidecars and requests that the template lacks. The HPA's readings then show another request.
        """
        stated, implied = self._stated_request(), self._implied_request()
        return implied if implied and abs(implied - stated) > implied * _ROUNDING else stated

    @property
    def target(self) -> float:
        """The cores that the HPA wants each pod to use, or 0 if that is not known."""
        target = self._metric.get("target", {})
        if "averageValue" in target:
            return amount(target["averageValue"])
        return amount(target.get("averageUtilization", 0)) / 100 * self.requested

    def _stated_request(self) -> float:
        if self._subject is None:
            return 0
        return PodSize.of(self._subject).cores if self._container is None else self._container_request()

    @cached_property
    def _containers(self) -> dict[str, Any]:
        """The template's containers that run for a pod's whole life, by name."""
        initial = dig(self._subject, "pod_template", "initContainers", default={})
        sidecars = {name: each for name, each in initial.items() if each.get("restartPolicy") == "Always"}
        return sidecars | {each["name"]: each for each in dig(self._subject, "containers", default=())}

    def _container_request(self) -> float:
        """One that has only a limit requests that."""
        resources = dig(self._containers, self._container or "", "resources")
        return amount(dig(resources, "requests", "cpu") or dig(resources, "limits", "cpu", default=0))

    def _implied_request(self) -> float:
        """From the highest reading that is both in cores and in percent of the request."""
        readings = map(self._current, self._timeline.record.hpas)
        highest = max(readings, key=lambda each: each.get("averageUtilization", 0), default={})
        percent, cores = highest.get("averageUtilization", 0), amount(highest.get("averageValue", 0))
        if min(percent, cores * 1000) < _MIN_DIGITS:
            return 0
        return float(cores * 100 / (percent + 0.5))  # The percent is rounded down.

    def _current(self, line: HpaLine) -> Mapping[str, Any]:
        sources = filter(None, map(_source, line["metrics"]))
        return next((each.get("current", {}) for each in sources if each.get("container") == self._container), {})

    @cached_property
    def background(self) -> float:
        """The cores that other traffic takes, in all pods together. It is taken to stay as it was before the load."""
        timeline, settings = self._timeline, self._timeline.record.header["settings"]
        is_fresh_copy = "provider" in settings and not settings.get("deployed")
        if is_fresh_copy or not self.requested:
            return 0
        totals = [(line["at"], self._total(line)) for line in timeline.record.hpas if self._current(line)]
        cores = next((total for at, total in reversed(totals) if at <= timeline.start), 0)
        # A reading that falls to half under load was the rest of a warm-up, or of an earlier run.
        settled = (total for at, total in totals if at > timeline.start and self._pods_settled(at))
        lowest = min(settled, default=cores)
        if lowest < cores / 2:
            cores = lowest
        least = max(_MIN_BACKGROUND_SHARE * timeline.ready.at(timeline.start), _MIN_BACKGROUND_PODS)
        return cores if cores >= least * self.requested else 0

    @property
    def background_pods(self) -> float:
        """The same, in pods that use what they request."""
        return self.background / self.requested if self.background else 0

    def _total(self, line: HpaLine) -> float:
        current = self._current(line)
        mean = amount(current.get("averageValue") or current.get("averageUtilization", 0) / 100 * self.requested)
        return mean * self._timeline.ready.at(line["at"])

    def _pods_settled(self, moment: float) -> bool:
        return not self._timeline.ready.changes(moment - self._max_lag, moment)
