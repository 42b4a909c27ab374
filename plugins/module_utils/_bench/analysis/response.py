"""How the HPA's metric answered the load in this run, and from that at what load it asks for how many pods.

A reading is counted in pods: at 1.5 times its target over 4 Ready pods, it is worth 6. That worth is taken to be
what it was before the load, plus a part that grows with the answers a second:

    worth, in pods
      6 |                .  .
    4.4 |- - - - - .  *  .          To find the load that is worth 4.4 pods, draw a line from the worth
        |      .  .   :             before the load through the samples that are nearest to 4.4.
      1 *             :
        +-------------+-------> answers a second

Answers count, and not the requests that were offered, so that pods at their CPU limit do not bend the line.
"""

from __future__ import annotations

import statistics
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..model.lines import PodUsage
from .context import Context
from .curve import Curve

_NEAREST_SAMPLES = 5
# A sample with less worth than this above that before the load is mostly noise.
_MIN_WORTH = 0.1


class _Sample(NamedTuple):
    worth: float
    answers_a_second: float


class Response:
    def __init__(self, context: Context) -> None:
        self._context, self._timeline = context, context.timeline
        self._lines: dict[str, tuple[float, list[_Sample]]] = {}  # By metric: the worth without load, and the samples.

    @cached_property
    def reach(self) -> float:
        """How far back the load goes that a reading may show: the time until it shows in full, and its window."""
        autoscaler = self._context.autoscaler
        windows = [pod["window_s"] for line in self._context.record.usage for pod in line["pods"]]
        return autoscaler.full_lag + statistics.median(windows or [autoscaler.resolution])

    def load_worth(self, pods: float, metric: str) -> float | None:
        """The load at which the metric is worth that many pods. None if the run does not tell."""
        if metric.startswith("memory"):  # It follows the pods' age and number more than their load.
            return None
        if metric not in self._lines:
            self._lines[metric] = self._fit(metric)
        base, samples = self._lines[metric]
        if not samples:
            return None
        index = bisect_left(samples, (pods,))
        around = samples[max(index - _NEAREST_SAMPLES, 0) : index + _NEAREST_SAMPLES]
        nearest = sorted(around, key=lambda sample: abs(sample.worth - pods))[:_NEAREST_SAMPLES]
        answers_a_pod = statistics.median(each.answers_a_second / (each.worth - base) for each in nearest)
        return (pods - base) * answers_a_pod / self._answers_per_load

    def cpu_load_worth(self, pods: float) -> float | None:
        """The same for CPU, and only if the pods' own readings tell."""
        return self.load_worth(pods, self._context.cpu.name) if self._usage_samples else None

    @cached_property
    def _usage_samples(self) -> list[_Sample]:
        return list(self._of_usage()) if self._context.cpu.target else []

    def _fit(self, metric: str) -> tuple[float, list[_Sample]]:
        """The pods' own CPU readings are better than the HPA's, since they say which seconds they are of."""
        timeline, cpu = self._timeline, self._context.cpu
        ratios = ((line["at"], self._context.autoscaler.ratios(line).get(metric)) for line in timeline.record.hpas)
        worths = [(at, ratio * timeline.ready.at(at)) for at, ratio in ratios if ratio is not None]
        samples = self._usage_samples if metric == cpu.name else []
        samples = samples or list(self._of_readings(worths))

        base = next((worth for at, worth in reversed(worths) if at <= timeline.start), 0)
        base = min([base, *(sample.worth for sample in samples)])
        # Several lines may hold the same readings, and an odd one must not outvote the others.
        return base, sorted({each for each in samples if each.answers_a_second and each.worth > base + _MIN_WORTH})

    def _of_usage(self) -> Iterator[_Sample]:
        timeline, cpu = self._timeline, self._context.cpu
        lives = {life.name: life for life in self._context.lives}

        def served_throughout(usage: PodUsage) -> bool:
            life, start, end = lives.get(usage["pod"]), usage["until"] - usage["window_s"], usage["until"]
            if life is None or not cpu.is_whole(usage) or not timeline.start <= start < end <= timeline.end:
                return False
            return life.at("ready") < start and end < life.at("leaving")

        for line in timeline.record.usage:
            worths, rates = [], []
            for usage in filter(served_throughout, line["pods"]):
                # `until` is rounded down to a whole second.
                end = min(usage["until"] + 0.5, timeline.end)
                start = end - usage["window_s"]
                worths.append(cpu.used(usage) / cpu.target * self._sharing_pods(start, end))
                rates.append(self._answers.mean(start, end))
            if worths:
                yield _Sample(statistics.fmean(worths), statistics.fmean(rates))

    def _sharing_pods(self, start: float, end: float) -> float:
        """All the answers of that time, over those of one pod. That is fewer than the mean of the Ready pods.

        Example: with 1 pod for half of the time and then 3, the first gave 2/3 of the answers, and not 1/2.
        """
        ready, answers = self._timeline.ready, self._answers
        of_one = sum(answers.area(each.start, each.end) / max(each.value, 1) for each in ready.pieces(start, end))
        return answers.area(start, end) / of_one if of_one else ready.mean(start, end)

    def _of_readings(self, worths: list[tuple[float, float]]) -> Iterator[_Sample]:
        timeline = self._timeline
        for at, worth in worths:
            pods_changed = timeline.ready.changes(max(at - self._context.autoscaler.max_lag, timeline.start), at)
            if timeline.during_load(at) and not pods_changed:
                yield _Sample(worth, self._answers.mean(at - self.reach, at))

    @cached_property
    def _answers(self) -> Curve:
        return Curve((second["at"] - 1, second["ok"]) for second in self._context.record.load)

    @cached_property
    def _answers_per_load(self) -> float:
        """The requests that a locustfile's user or task makes while the workload keeps up. Else it is one."""
        context, timeline = self._context, self._timeline
        if not context.record.header["settings"].get("locustfile"):
            return 1

        def within_objective(curve: Curve) -> float:
            outside = sum(curve.area(span.start, span.end) for span in context.breaches.spans)
            return curve.area(timeline.start, timeline.end) - outside

        answers, load = within_objective(self._answers), within_objective(context.load)
        return answers / load if min(answers, load) >= 1 else 1
