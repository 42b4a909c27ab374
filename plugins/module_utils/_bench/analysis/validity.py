"""Why a run's figures cannot be trusted."""

from __future__ import annotations

from collections.abc import Iterator

from ..load.engine.tally import LATE_SECONDS, OWN_FAULT
from ..model.record import Record
from ..model.words import count
from .completeness import incompleteness
from .requests import Requests
from .timeline import Timeline

MIN_COVERAGE = 0.9
MAX_OFF_SCHEDULE = 0.01
# Locust's count of users lags, so it is read this long before a stage's end and after the last user's start.
_USERS_SLACK_SECONDS = 2


def invalid_reasons(timeline: Timeline, requests: Requests) -> list[str]:
    """One sentence for each fault of the measurement. A valid run has none."""
    ending = list(_bad_ending(timeline.record))
    if not timeline.has_load:
        return ending or ["No load was sent."]
    return [
        *ending,
        *incompleteness(timeline, requests),
        *_low_coverage(timeline),
        *_missed_schedule(timeline, requests),
        *_failed_requests(requests),
        *_worker_faults(timeline.record),
        *_missing_users(timeline),
    ]


def _bad_ending(record: Record) -> Iterator[str]:
    if record.end is None:
        yield "The run was stopped before its end."
    elif record.end["error"]:
        yield record.end["error"]


def _low_coverage(timeline: Timeline) -> Iterator[str]:
    """Brief pauses lose nothing, however often a proxy forces one."""
    coverage = timeline.coverage
    if coverage is not None and 1 - timeline.outage_share < MIN_COVERAGE:
        longest = max(timeline.gaps, key=lambda gap: min(gap.end, timeline.end) - gap.start)
        yield (
            f"The watches were connected for {coverage:.1%} of the load, and {MIN_COVERAGE:.0%} is needed. "
            f"{longest.reason}"
        )


def _missed_schedule(timeline: Timeline, requests: Requests) -> Iterator[str]:
    due = requests["sent"] + requests["unsent"]
    off_schedule = requests["late"] + requests["unsent"]
    stalled = sum(second["stalled_s"] for second in timeline.record.load)
    if off_schedule > due * MAX_OFF_SCHEDULE:
        fault = f"{off_schedule} of {due} requests left more than {LATE_SECONDS * 1000:g} ms late or not at all"
    elif stalled > (timeline.end - timeline.start) * MAX_OFF_SCHEDULE:
        fault = f"it stood still for {stalled:.1f} s"
    else:
        return
    yield f"The load generator could not keep its schedule: {fault}. {_who_was_busy(timeline.record)}"


def _who_was_busy(record: Record) -> str:
    if not record.workers:
        return "This machine, not the cluster, was too busy: lower the load or free its CPU."
    who = "A load worker"
    if record.worker_ends:
        worst = max(record.worker_ends, key=lambda totals: (totals["late"] + totals["unsent"], totals["stalled_s"]))
        who = f"The load worker {worst['worker']}"
    return f"{who}, not the cluster, was too busy: lower the load, add workers or free its CPU."


def _failed_requests(requests: Requests) -> Iterator[str]:
    """Failures of the generator's own, and a run without any success. Other failures are a result."""
    failures = requests["failures"]
    for cause, number in failures.items():
        if cause.startswith(OWN_FAULT):
            yield f"The load generator itself failed {count(number, 'time')}: {cause.removeprefix(OWN_FAULT)}."
    if not requests["ok"]:
        mostly = f" (mostly: {next(iter(failures))})" if failures else ""
        yield f"No request succeeded{mostly}."


def _worker_faults(record: Record) -> Iterator[str]:
    if record.late_workers:
        late = max(record.late_workers, key=lambda line: line["seconds"])
        yield f"A change of the users reached the load worker {late['worker']} {late['seconds']:.1f} s late."
    if record.end is None:  # Otherwise the run's error already names the lost worker.
        for lost in record.lost_workers:
            yield f"The load worker {lost['worker']} was lost. {lost['reason']}"


def _missing_users(timeline: Timeline) -> Iterator[str]:
    """The first stage that ended with too few users. A locustfile's users can stop themselves."""
    seconds = timeline.record.load
    for stage, end in timeline.stages():
        users = stage.get("users")
        index = int(min(end, timeline.end) - timeline.start) - _USERS_SLACK_SECONDS
        if not users or not 0 <= index < len(seconds):
            continue
        all_started = stage["at"] + users / stage["spawn_rate"] + _USERS_SLACK_SECONDS
        running = seconds[index]["locust"]["User_Count"]
        if seconds[index]["at"] > all_started and running < users * (1 - MAX_OFF_SCHEDULE):
            yield f"Stage {stage['number']} was to have {users} users, and only {running} were running."
            return
