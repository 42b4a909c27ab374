"""What a record lacks, or holds twice, because it was damaged or edited after the run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..model.record import Record
from ..model.words import count
from .requests import Requests
from .timeline import Timeline


def incompleteness(timeline: Timeline, requests: Requests) -> list[str]:
    """One sentence for each fault."""
    record = timeline.record
    damage = [f"The record is damaged: {fault}." for fault in (*_load_lines(timeline), *_other_lines(record))]
    unaccounted = requests["sent"] - requests["ok"] - requests["failed"]
    if not damage and _ended_well(record) and unaccounted > 0:
        return [f"Of {count(requests['sent'], 'sent request')}, {unaccounted:,} neither succeeded nor failed."]
    return damage


def _ended_well(record: Record) -> bool:
    return record.end is not None and not record.end["error"]


def _load_lines(timeline: Timeline) -> Iterator[str]:
    seconds = [line["second"] for line in timeline.record.load]
    times = Counter(seconds)
    expected = max(seconds, default=-1) + 1
    if _ended_well(timeline.record):
        expected = max(expected, timeline.whole_seconds)
    missing = [second for second in range(expected) if second not in times]
    repeated = [second for second, number in times.items() if number > 1]
    if missing:
        yield f"it lacks {count(len(missing), 'second')} of the load, from second {missing[0]} on"
    if repeated:
        yield f"it holds {count(len(repeated), 'second')} of the load more than once, from second {repeated[0]} on"
    elif seconds != sorted(seconds):
        yield "the seconds of its load are out of order"


def _other_lines(record: Record) -> Iterator[str]:
    for kind in ("subject", "load_start", "load_end", "end"):
        if _ended_well(record) and not record[kind]:
            yield f"it lacks its {kind} line"
    if len(record["load_start"]) > 1:
        yield "it holds the load of several runs"
    numbers = {stage["number"] for stage in record.stages}
    settings = record.header["settings"]
    follows_the_plan = _ended_well(record) and not settings.get("locustfile")  # That may have a shape of its own.
    planned = len(settings.get("stages") or ()) if follows_the_plan else 0
    if missing := [number for number in range(1, planned + 1) if number not in numbers]:
        yield f"it lacks stage {missing[0]}"
