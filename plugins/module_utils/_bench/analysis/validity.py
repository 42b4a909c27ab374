"""Why a run's figures cannot be trusted."""

from __future__ import annotations

from collections import Counter

from ..load.engine.tally import LATE_SECONDS, OWN_FAULT
from ..model.record import Record
from .timeline import Timeline

MIN_COVERAGE = 0.9
MAX_OFF_SCHEDULE = 0.01


def total(record: Record, field: str) -> float:
    return sum(line[field] for line in record["load"])


def failures(record: Record) -> dict[str, int]:
    causes: Counter[str] = Counter()
    for line in record["load"]:
        causes.update(line["failed"])
    return dict(causes.most_common())


def problems(timeline: Timeline) -> list[str]:
    record = timeline.record
    found = []
    if not record["end"]:
        found.append("The run was stopped before its end.")
    elif error := record.last("end")["error"]:
        found.append(error)
    if (coverage := timeline.coverage) is None:
        return found or ["No load was sent."]
    if coverage < MIN_COVERAGE:
        longest = max(timeline.gaps, key=lambda gap: min(gap.end, timeline.end) - gap.start)
        found.append(
            f"The cluster was in sight for {coverage:.1%} of the load, and {MIN_COVERAGE:.0%} is needed. "
            + longest.reason
        )
    found += _generator_problems(record, timeline.end - timeline.start)
    return found + _worker_problems(record) + _missing_users(timeline)


def _worker_problems(record: Record) -> list[str]:
    """A lost worker ends the run, and is then told of by its error."""
    found = []
    if late := max(record["worker_late"], key=lambda line: line["seconds"], default=None):
        found.append(f"A change of the users reached the load worker {late['worker']} {late['seconds']:.1f} s late.")
    if not record["end"]:
        found += (f"The load worker {line['worker']} was lost. {line['reason']}" for line in record["worker_lost"])
    return found


def _missing_users(timeline: Timeline) -> list[str]:
    """A locustfile's users can stop themselves, and the stage's load is then not offered."""
    stages, seconds = timeline.record["stage"], timeline.record["load"]
    for stage, end in zip(stages, [each["at"] for each in stages[1:]] + [timeline.end], strict=False):
        users, last = stage.get("users"), int(min(end, timeline.end) - timeline.start) - 2
        if users and 0 <= last < len(seconds) and seconds[last]["at"] > stage["at"] + users / stage["spawn_rate"] + 2:
            running = seconds[last]["locust"]["User_Count"]
            if running < users * (1 - MAX_OFF_SCHEDULE):
                return [f"Stage {stage['number']} was to have {users} users, and only {running} were running."]
    return []


def _generator_problems(record: Record, seconds: float) -> list[str]:
    due = total(record, "sent") + total(record, "unsent")
    off, stalled = total(record, "late") + total(record, "unsent"), total(record, "stalled_s")
    advice = "This machine, not the cluster, was too busy: lower the load or free its CPU."
    if record["worker"]:
        worst = max(record["worker_end"], key=lambda w: (w["late"] + w["unsent"], w["stalled_s"]), default=None)
        who = f"The load worker {worst['worker']}" if worst else "A load worker"
        advice = f"{who}, not the cluster, was too busy: lower the load, add workers or free its CPU."
    found = []
    if off > due * MAX_OFF_SCHEDULE:
        found.append(
            f"The load generator could not keep its schedule: {off:.0f} of {due:.0f} requests left more than "
            f"{LATE_SECONDS * 1000:g} ms late or not at all. {advice}"
        )
    elif stalled > seconds * MAX_OFF_SCHEDULE:
        found.append(f"The load generator could not keep its schedule: it stood still for {stalled:.1f} s. {advice}")
    causes = failures(record)
    found += (
        f"The load generator itself failed {count} times: {cause.removeprefix(OWN_FAULT)}."
        for cause, count in causes.items()
        if cause.startswith(OWN_FAULT)
    )
    if not total(record, "ok"):
        found.append("No request succeeded" + (f" (mostly: {next(iter(causes))})." if causes else "."))
    return found
