"""The requests by the second in which they were due. A record lists them by the second in which they ended."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..model.latency import Histogram, merged, slowest
from ..model.lines import Ended, LoadLine, Timings
from ..model.record import Record
from .requests import failed_in


@dataclass(frozen=True)
class Due:
    """What became of the requests that were due in one second."""

    ok: int = 0
    failed: int = 0
    latency: Histogram = field(default_factory=dict)
    first_chunk: Histogram = field(default_factory=dict)
    unfinished: int = 0  # They were still open when the record ended.


def by_due_second(record: Record) -> list[Due]:
    """One entry for each second of the load, from 0."""
    seconds = max((line["second"] + 1 for line in record.load), default=0)
    parts: list[list[Ended]] = [[] for _ in range(seconds)]
    still_open = [0] * seconds
    # A locustfile's requests count as sent only when they end.
    sent_when_due = not record.header["settings"].get("locustfile")

    for line in record.load:
        still_open[line["second"]] += line["sent"]
        if "due_earlier" in line:
            earlier = {int(second): part for second, part in line["due_earlier"].items()}
        else:
            earlier = _estimate_due_earlier(line, still_open if sent_when_due else None)
        for second, part in (earlier | {line["second"]: _rest(line, list(earlier.values()))}).items():
            parts[second].append(part)
            still_open[second] -= part["ok"] + part["failed"]

    return [_sum(each, unfinished) for each, unfinished in zip(parts, _unfinished(still_open), strict=True)]


def _first_chunk(timings: Timings) -> Histogram:
    return timings.get("first_chunk", timings["latency"])


def _rest(line: LoadLine, earlier: Sequence[Ended]) -> Ended:
    """The line's requests that were due in its own second."""

    def without(whole: Histogram, parts: Sequence[Histogram]) -> dict[str, int]:
        return Counter(whole) - Counter(merged(parts))

    rest: Ended = {
        "ok": line["ok"] - sum(part["ok"] for part in earlier),
        "failed": failed_in(line) - sum(part["failed"] for part in earlier),
        "latency": without(line["latency"], [part["latency"] for part in earlier]) if earlier else line["latency"],
    }
    if "first_chunk" in line:
        rest["first_chunk"] = without(line["first_chunk"], [_first_chunk(part) for part in earlier])
    return rest


def _sum(parts: Sequence[Ended], unfinished: int) -> Due:
    latency = parts[0]["latency"] if len(parts) == 1 else merged(part["latency"] for part in parts)
    streamed = any("first_chunk" in part for part in parts)
    return Due(
        ok=sum(part["ok"] for part in parts),
        failed=sum(part["failed"] for part in parts),
        latency=latency,
        first_chunk=merged(map(_first_chunk, parts)) if streamed else latency,
        unfinished=unfinished,
    )


def _unfinished(still_open: Sequence[int]) -> list[int]:
    """By second. Only their total is sure, so where the seconds claim more than that, the latest are believed."""
    left = sum(still_open)
    found = []
    for count in reversed(still_open):
        found.append(max(min(count, left), 0))
        left -= found[-1]
    return found[::-1]


# --- Records whose lines lack `due_earlier`


def _estimate_due_earlier(line: LoadLine, still_open: Sequence[int] | None) -> dict[int, Ended]:
    """Go back from the middle of the line's second by each latency, which is right to within a second.

    No second gets more requests than it has `still_open`. Example: a request of 0.7 s that ended in second 10 was
    probably due in second 9. If all of that second's requests have ended, it was due in second 10.
    """
    ended_in = line["second"]
    earlier: dict[int, Ended] = defaultdict(lambda: Ended(ok=0, failed=0, latency=Counter()))
    for key, count, failed in _slow_requests(line):
        for second in _likely_seconds(ended_in, float(key) / 1000):
            taken = count
            if still_open is not None:
                claimed = earlier[second]["ok"] + earlier[second]["failed"]
                taken = max(min(count, still_open[second] - claimed), 0)
            if taken:
                earlier[second]["failed" if failed else "ok"] += taken
                earlier[second]["latency"][key] += taken
                count -= taken
            if not count:
                break
    return {second: part for second, part in earlier.items() if part["latency"]}


def _slow_requests(line: LoadLine) -> Iterator[tuple[str, int, bool]]:
    """Those of half a second or more, the slowest first: their latency, their number, and whether they failed.

    The histogram does not say which of its requests failed. They are taken to be the slowest, as timeouts are.
    """
    failures = slowest(line["latency"], sum(line["latency"].values()) - line["ok"])
    for key in sorted((key for key in line["latency"] if float(key) >= 500), key=float, reverse=True):
        failed = failures.get(key, 0)
        if failed:
            yield key, failed, True
        if line["latency"][key] > failed:
            yield key, line["latency"][key] - failed, False


def _likely_seconds(ended_in: int, latency_s: float) -> list[int]:
    """The earlier seconds in which such a request may have been due, the most likely first."""
    nearest = math.floor(ended_in + 0.5 - latency_s)
    seconds = dict.fromkeys([nearest, *range(math.floor(ended_in - latency_s), ended_in)])
    return [second for second in seconds if 0 <= second < ended_in]
