"""What one pod can serve, and from that how many pods the load demands."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

from ..._kube.resources import dig
from ..model.quantity import amount
from ..model.record import Line
from .figures import UnknownError
from .pods import Life
from .steps import level
from .timeline import Timeline

# The metrics API gives whole seconds, by the cluster's clock.
_SLACK_SECONDS = 1.5
_LEAST_ANSWERS = 20
_MAX_FAILED = 0.01
_ADVICE = "so give a pod's capacity"


def measured_capacity(timeline: Timeline, lives: list[Life]) -> float:
    """Requests a second at which a pod uses the CPU that it requests, whatever the HPA's target.

    It is taken at the highest load with usable readings, since a pod's idle CPU counts for least there.
    """
    record = timeline.record
    if record.header["settings"].get("locustfile"):
        raise UnknownError(f"a locustfile's users set their own pace, {_ADVICE} in users")
    subject = record.last("subject")
    if any(dig(metric, "resource", "name") != "cpu" for metric in dig(subject, "hpa", "metrics", default=())):
        raise UnknownError(f"the HPA does not scale by CPU alone, {_ADVICE}")
    requests = {
        each["name"]: dig(each, "resources", "requests", "cpu") or dig(each, "resources", "limits", "cpu")
        for each in subject.get("containers", ())
    }
    if not requests or not all(requests.values()):
        raise UnknownError(f"the pods' CPU request is not known, {_ADVICE}")
    answers: dict[float, float] = defaultdict(float)
    cpu_seconds: dict[float, float] = defaultdict(float)
    for load, answered, reading in _steady_readings(timeline, lives):
        answers[load] += answered
        cpu_seconds[load] += sum(reading["cpu"].get(name, 0) for name in requests) * reading["window_s"]
    usable = [load for load in answers if answers[load] >= _LEAST_ANSWERS and cpu_seconds[load]]
    peak = max(map(level, record["stage"]), default=0)
    if max(usable, default=0) < peak / 10 or not usable:
        raise UnknownError(f"no CPU reading lies wholly within a stage of high load without failures, {_ADVICE}")
    return answers[max(usable)] / cpu_seconds[max(usable)] * sum(map(amount, requests.values()))


def _steady_readings(timeline: Timeline, lives: list[Life]) -> Iterator[tuple[float, float, Line]]:
    """The load, the pod's answers and its reading, for each window that lies in one stage and after the pod's start."""
    record = timeline.record
    by_name = {life.name: life for life in lives}
    named = any("served" in life.marks for life in lives)
    readings = {(each["pod"], each["until"]): each for line in record["usage"] for each in line["pods"]}
    for (name, end), reading in readings.items():
        start = end - reading["window_s"]
        stages = [stage for stage in record["stage"] if stage["at"] < end + _SLACK_SECONDS]
        marks = by_name[name].marks if name in by_name else {}
        since = max(stages[-1]["at"] if stages else math.inf, marks.get("ready", math.inf))
        if start < since + _SLACK_SECONDS or end > min(marks.get("leaving", math.inf), timeline.end):
            continue
        first = int(start - timeline.start)
        seconds = record["load"][first : first + math.ceil(reading["window_s"]) + 1]
        if sum(sum(each["failed"].values()) for each in seconds) > sum(each["ok"] for each in seconds) * _MAX_FAILED:
            continue  # Failed requests cost CPU too.
        answered = 0.0
        for second in seconds:
            overlap = max(min(second["at"], end) - max(second["at"] - 1, start), 0)
            share = second["pods"].get(name, 0) if named else second["ok"] / max(timeline.ready.at(second["at"]), 1)
            answered += overlap * share
        yield level(stages[-1]), answered, reading


def demand(timeline: Timeline, capacity: float) -> list[tuple[float, int]]:
    """From when, and how many pods. A built-in user wants a request a second, from when it is started."""
    stages = timeline.record["stage"]
    points: list[tuple[float, int]] = []
    users = 0.0
    for stage, end in zip(stages, [*(each["at"] for each in stages[1:]), timeline.end], strict=False):
        goal, pace = stage.get("users", 0), stage.get("spawn_rate", math.inf)
        for second in range(max(math.ceil(end - stage["at"] - 1e-3), 1)):
            users = min(max(goal, users - pace), users + pace)
            pods = math.ceil(stage.get("rate", users) / capacity - 1e-9)
            if not second or pods != points[-1][1]:
                points.append((stage["at"] + second, pods))
            if users == goal:
                break
    return points
