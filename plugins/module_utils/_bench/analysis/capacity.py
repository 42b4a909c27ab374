"""What one pod can serve, and from that how many pods the load demands."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..model.lines import LoadLine, PodUsage
from ..model.rates import varies
from ..model.reasons import Code
from .context import Context
from .due import Due
from .missing import MissingError
from .offered import levels_by_stage
from .pods import Life
from .requests import failed_in
from .timeline import Timeline

# The metrics API gives whole seconds, by the cluster's clock.
_SLACK_SECONDS = 1.5
_MIN_ANSWERS = 20
_MAX_FAILED = 0.01
# The least load that is high enough to measure at, as a share of the run's peak.
_MIN_LOAD = 0.1
# Under a changing load, the readings are pooled down to this share of the highest load that has any.
_POOLED_LOAD = 0.5


class _Window(NamedTuple):
    """One pod's CPU reading, and what it served meanwhile."""

    load: float
    steady: bool  # Whether it lies within one stage of constant load.
    answers: float
    cpu_seconds: float


def _unknown(cause: str, unit: str = "") -> MissingError:
    return MissingError(Code.CAPACITY_UNKNOWN, f"{cause}, so give a pod's capacity {unit}".rstrip())


def measured_capacity(context: Context) -> float:
    """Requests a second at which a pod uses the CPU that it requests, whatever the autoscaler's target.

    It is taken at the highest load with usable readings, since a pod's idle CPU counts for least there.
    """
    if context.record.header["settings"].get("locustfile"):
        raise _unknown("a locustfile's users set their own pace", "in users")
    if not context.cpu.is_a_metric:
        raise _unknown("the HPA does not scale by CPU")
    if not context.cpu.requested:
        raise _unknown("the pods' CPU request is not known")

    least_load = context.load.peak(context.timeline.start, context.timeline.end) * _MIN_LOAD
    windows = [window for window in _windows(context) if window.load >= least_load]
    chosen = _at_highest_steady_load(windows)
    if context.load_shape == "curve":
        highest = max((window.load for window in windows), default=0)
        chosen = [window for window in windows if window.load >= highest * _POOLED_LOAD]
    if not _suffice(chosen):
        raise _unknown("no CPU reading lies wholly within a time of high load without failures")
    return sum(each.answers for each in chosen) / sum(each.cpu_seconds for each in chosen) * context.cpu.requested


def _suffice(windows: list[_Window]) -> bool:
    return sum(each.answers for each in windows) >= _MIN_ANSWERS and sum(each.cpu_seconds for each in windows) > 0


def _at_highest_steady_load(windows: list[_Window]) -> list[_Window]:
    by_load: dict[float, list[_Window]] = defaultdict(list)
    for window in windows:
        if window.steady:
            by_load[round(window.load, 6)].append(window)
    return next((by_load[load] for load in sorted(by_load, reverse=True) if _suffice(by_load[load])), [])


def _windows(context: Context) -> Iterator[_Window]:
    """The readings whose window lies within the load, while the pod was Ready and hardly any request failed."""
    timeline, record, cpu = context.timeline, context.record, context.cpu
    lives = {life.name: life for life in context.lives}
    answers_name_pods = any("served" in life.marks for life in context.lives)
    # Two lines may hold the same reading.
    readings = {(usage["pod"], usage["until"]): usage for line in record.usage for usage in line["pods"]}
    for (name, end), usage in readings.items():
        start = end - usage["window_s"]
        if name not in lives or not cpu.is_whole(usage) or not _served_throughout(timeline, lives[name], usage):
            continue
        first = int(start - timeline.start)
        within = slice(first, first + math.ceil(usage["window_s"]) + 1)
        seconds = record.load[within]
        if _too_many_failed(seconds, context.breaches.due[within]):
            continue
        answers = 0.0
        for second in seconds:
            overlap = max(min(second["at"], end) - max(second["at"] - 1, start), 0)
            by_pod = second["pods"].get(name, 0) if answers_name_pods else even_share(timeline, second)
            answers += overlap * by_pod
        cores = cpu.used(usage) - cpu.background / max(timeline.ready.mean(start, end), 1)
        steady = _within_constant_stage(timeline, start, end)
        yield _Window(context.load.mean(start, end), steady, answers, cores * usage["window_s"])


def _served_throughout(timeline: Timeline, life: Life, usage: PodUsage) -> bool:
    serving_from = max(timeline.start, life.at("ready")) + _SLACK_SECONDS
    serving_until = min(life.at("leaving"), timeline.end)
    return serving_from <= usage["until"] - usage["window_s"] and usage["until"] <= serving_until


def _within_constant_stage(timeline: Timeline, start: float, end: float) -> bool:
    begun = (stage for stage in reversed(timeline.record.stages) if stage["at"] < end + _SLACK_SECONDS)
    stage = next(begun, None)
    return stage is not None and not varies(stage) and stage["at"] + _SLACK_SECONDS <= start


def _too_many_failed(seconds: list[LoadLine], due: list[Due]) -> bool:
    """Whether failures spoil a reading. They cost CPU too, and a timeout does so long before it ends."""
    failed = max(sum(map(failed_in, seconds)), sum(second.failed for second in due))
    return failed > sum(second["ok"] for second in seconds) * _MAX_FAILED


def even_share(timeline: Timeline, second: LoadLine) -> float:
    """The answers that each Ready pod gave in that second, if the load was spread evenly."""
    return second["ok"] / max(timeline.ready.at(second["at"]), 1)


def demand(timeline: Timeline, capacity: float, background_pods: float = 0) -> list[tuple[float, int]]:
    """From when the load needs how many pods. A built-in user wants a request a second, from when it is started.

    `background_pods` are those that other traffic takes.
    """
    points: list[tuple[float, int]] = []
    for levels in levels_by_stage(timeline):
        for index, (at, load) in enumerate(levels):
            pods = math.ceil(load / capacity + background_pods - 1e-9)
            if index == 0 or pods != points[-1][1]:
                points.append((at, pods))
    return points
