"""What one pod can serve, and from that how many pods the load demands."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..._kube.resources import dig
from ..model.lines import LoadLine, PodUsage, StageLine
from ..model.quantity import amount
from ..model.reasons import Code
from .context import Context
from .missing import MissingError
from .pods import Life
from .requests import failed_in
from .steps import level
from .timeline import ROUNDING_SECONDS, Timeline

# The metrics API gives whole seconds, by the cluster's clock.
_SLACK_SECONDS = 1.5
_MIN_ANSWERS = 20
_MAX_FAILED = 0.01
# The least load that is high enough to measure at, as a share of the run's peak.
_MIN_LOAD = 0.1


class _Window(NamedTuple):
    """One pod's CPU reading under a steady load."""

    load: float
    answers: float
    usage: PodUsage


def _unknown(cause: str, unit: str = "") -> MissingError:
    return MissingError(Code.CAPACITY_UNKNOWN, f"{cause}, so give a pod's capacity {unit}".rstrip())


def measured_capacity(context: Context) -> float:
    """Requests a second at which a pod uses the CPU that it requests, whatever the autoscaler's target.

    It is taken at the highest load with usable readings, since a pod's idle CPU counts for least there.
    """
    if context.record.header["settings"].get("locustfile"):
        raise _unknown("a locustfile's users set their own pace", "in users")
    if not context.autoscaler.scales_by_cpu_alone:
        raise _unknown("the HPA does not scale by CPU alone")
    requested = _requested_cores(context)

    answers: dict[float, float] = defaultdict(float)  # Both by load.
    cpu_seconds: dict[float, float] = defaultdict(float)
    for window in _steady_windows(context):
        cores = sum(window.usage["cpu"].get(container, 0) for container in requested)
        answers[window.load] += window.answers
        cpu_seconds[window.load] += cores * window.usage["window_s"]

    usable = [load for load in answers if answers[load] >= _MIN_ANSWERS and cpu_seconds[load]]
    peak = max(map(level, context.record.stages), default=0)
    if not usable or max(usable) < peak * _MIN_LOAD:
        raise _unknown("no CPU reading lies wholly within a stage of high load without failures")
    load = max(usable)
    return answers[load] / cpu_seconds[load] * sum(map(amount, requested.values()))


def _requested_cores(context: Context) -> dict[str, str]:
    """The quantity of CPU that each container requests. One that has only a limit requests that."""
    subject = context.record.subject
    containers = subject.get("containers", []) if subject else []
    requested = {
        each["name"]: dig(each, "resources", "requests", "cpu") or dig(each, "resources", "limits", "cpu")
        for each in containers
    }
    if not requested or not all(requested.values()):
        raise _unknown("the pods' CPU request is not known")
    return requested


def _steady_windows(context: Context) -> Iterator[_Window]:
    """The readings whose window lies within one stage, while the pod was Ready and hardly any request failed."""
    timeline, record = context.timeline, context.record
    lives = {life.name: life for life in context.lives}
    answers_name_pods = any("served" in life.marks for life in context.lives)
    # Two lines may hold the same reading.
    readings = {(usage["pod"], usage["until"]): usage for line in record.usage for usage in line["pods"]}
    for (name, end), usage in readings.items():
        start = end - usage["window_s"]
        stage = _steady_stage(timeline, lives[name], start, end) if name in lives else None
        if stage is None:
            continue
        first = int(start - timeline.start)
        seconds = record.load[first : first + math.ceil(usage["window_s"]) + 1]
        if _too_many_failed(seconds):
            continue
        answers = 0.0
        for second in seconds:
            overlap = max(min(second["at"], end) - max(second["at"] - 1, start), 0)
            by_pod = second["pods"].get(name, 0) if answers_name_pods else even_share(timeline, second)
            answers += overlap * by_pod
        yield _Window(level(stage), answers, usage)


def _steady_stage(timeline: Timeline, life: Life, start: float, end: float) -> StageLine | None:
    """The stage that the pod served for all of that time, if there is one."""
    begun = (stage for stage in reversed(timeline.record.stages) if stage["at"] < end + _SLACK_SECONDS)
    stage = next(begun, None)
    if stage is None:
        return None
    steady_from = max(stage["at"], life.at("ready")) + _SLACK_SECONDS
    steady_until = min(life.at("leaving"), timeline.end)
    return stage if steady_from <= start and end <= steady_until else None


def _too_many_failed(seconds: list[LoadLine]) -> bool:
    """Whether failures spoil a reading. They cost CPU too."""
    return sum(map(failed_in, seconds)) > sum(second["ok"] for second in seconds) * _MAX_FAILED


def even_share(timeline: Timeline, second: LoadLine) -> float:
    """The answers that each Ready pod gave in that second, if the load was spread evenly."""
    return second["ok"] / max(timeline.ready.at(second["at"]), 1)


def demand(timeline: Timeline, capacity: float) -> list[tuple[float, int]]:
    """From when the load needs how many pods. A built-in user wants a request a second, from when it is started."""
    points: list[tuple[float, int]] = []
    users = 0.0
    for stage, end in timeline.stages():
        goal, spawn_rate = stage.get("users", 0), stage.get("spawn_rate", math.inf)
        seconds = max(math.ceil(end - stage["at"] - ROUNDING_SECONDS), 1)
        for second in range(seconds):
            users = min(max(goal, users - spawn_rate), users + spawn_rate)
            pods = math.ceil(stage.get("rate", users) / capacity - 1e-9)
            if second == 0 or pods != points[-1][1]:
                points.append((stage["at"] + second, pods))
            if users == goal:
                break
    return points
