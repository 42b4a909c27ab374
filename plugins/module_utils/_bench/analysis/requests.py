"""Sums over the seconds of the load."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from ..load.engine.tally import TIMEOUT
from ..model.latency import Histogram, slowest
from ..model.lines import LoadLine


class Requests(TypedDict):
    sent: int
    late: int
    unsent: int
    ok: int
    failed: int
    failures: dict[str, int]  # By cause, the most frequent first.


def count_requests(seconds: Sequence[LoadLine]) -> Requests:
    failures: Counter[str] = Counter()
    for second in seconds:
        failures.update(second["failed"])
    return {
        "sent": sum(second["sent"] for second in seconds),
        "late": sum(second["late"] for second in seconds),
        "unsent": sum(second["unsent"] for second in seconds),
        "ok": sum(second["ok"] for second in seconds),
        "failed": failures.total(),
        "failures": dict(failures.most_common()),
    }


def failed_in(second: LoadLine) -> int:
    return sum(second["failed"].values())


def offered_in(second: LoadLine) -> int:
    """The requests that were due, whether or not they left."""
    return second["sent"] + second["unsent"]


def timed_out_in(second: LoadLine) -> Histogram:
    """The part of the second's latencies that are only lower bounds. An older record's are its slowest."""
    if "due_earlier" in second:
        return second.get("timed_out", {})
    return slowest(second["latency"], second["failed"].get(TIMEOUT, 0))
