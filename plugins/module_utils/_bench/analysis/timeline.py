"""A record in time: when the load ran, where the watches have gaps, and the cluster's state at each moment."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TypeVar

from ..model.lines import ObjectLine, PodLine, Source, StageLine
from ..model.reasons import Code
from ..model.record import Record
from .curve import Curve
from .gaps import Gap, find_gaps
from .missing import MissingError

Object = TypeVar("Object", bound=ObjectLine)

WATCHED: dict[Source, str] = {
    "target": "the scale target",
    "hpa": "the HPA",
    "pod": "the pods",
    "node": "the nodes",
    "scaled_object": "the ScaledObject",
}
# A decision and its pods come over separate watches, so a pod may arrive first by this much.
ORDER_SECONDS = 0.25
# Stamps in the record are rounded, so moments that are closer than this are the same.
ROUNDING_SECONDS = 1e-3


class Timeline:
    """`start` and `end` are those of the load. They are equal if there was none."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.start = record.load_start["at"] if record.load_start else record.header["at"]
        self.end = self._end()
        under_keda = "scaled_object" in (record.subject or {})
        sources = [source for source in WATCHED if source != "scaled_object" or under_keda]
        self.gaps = [gap for source in sources for gap in find_gaps(record, source) if gap.end > self.start]
        # A long run behind a proxy has thousands of gaps that changed nothing.
        self._telling_gaps = [gap for gap in self.gaps if gap.delayed or not gap.resumed]

    def _end(self) -> float:
        if self.record.load_end:
            return self.record.load_end["at"]
        return self.record.load[-1]["at"] if self.record.load else self.start

    @property
    def has_load(self) -> bool:
        return self.end > self.start

    @property
    def whole_seconds(self) -> int:
        return int(self.end - self.start + ROUNDING_SECONDS)

    def offset(self, moment: float) -> float:
        """Seconds into the load."""
        return round(moment - self.start, 3)

    def during_load(self, moment: float) -> bool:
        return self.start <= moment < self.end

    def stages(self) -> list[tuple[StageLine, float]]:
        """Each stage, with its end."""
        stages = self.record.stages
        ends = [*(stage["at"] for stage in stages[1:]), self.end]
        return list(zip(stages, ends, strict=False))

    @property
    def coverage(self) -> float | None:
        """The share of the load's time in which all watches were connected."""
        return 1 - self._share_of(self.gaps) if self.has_load else None

    @property
    def outage_share(self) -> float:
        """The share of the load's time in which a watch was disconnected, other than for a brief pause."""
        return self._share_of(gap for gap in self.gaps if not gap.is_brief_pause)

    def gap_share(self, *sources: Source) -> float:
        """The share of the load's time in which any of these watches may have missed a change, or got it much later."""
        return self._share_of(gap for gap in self._telling_gaps if gap.source in sources and not gap.is_brief_pause)

    def _share_of(self, gaps: Iterable[Gap]) -> float:
        seconds, counted_until = 0.0, self.start
        for gap in sorted(gaps, key=lambda gap: gap.start):
            end = min(gap.end, self.end)
            seconds += max(end - max(gap.start, counted_until), 0)
            counted_until = max(counted_until, end)
        return seconds / (self.end - self.start)

    def has_gap(self, source: Source, start: float, end: float) -> bool:
        """Whether the watch may have missed a change from `start` to `end`, or delayed one at either moment."""
        return any(gap.source == source and gap.spoils(start, end) for gap in self._telling_gaps)

    def require_watch(self, source: Source, start: float, end: float) -> None:
        """Give up a figure if the watch that it relies on has a gap from `start` to `end`."""
        if self.has_gap(source, start, end):
            raise MissingError(Code.WATCH_GAP, f"the watch of {WATCHED[source]} was disconnected")

    @cached_property
    def wanted(self) -> Curve:
        """The scale target's spec.replicas."""
        return Curve((line["at"], line["desired"]) for line in self.record.targets)

    @cached_property
    def ready(self) -> Curve:
        """The pods that take traffic."""
        return count(self.record.pods, lambda pod: pod["ready"] and not pod["terminating"])

    @cached_property
    def existing(self) -> Curve:
        """The pods that have not finished, including those that are pending or terminating."""
        return count(self.record.pods, lambda pod: not is_finished(pod))

    @cached_property
    def active(self) -> Curve:
        """The pods that count as replicas: those that have neither finished nor been told to end."""
        return count(self.record.pods, lambda pod: not (is_finished(pod) or pod["terminating"]))

    @cached_property
    def pending(self) -> Curve:
        """The pods that do not run yet."""
        return count(self.record.pods, lambda pod: pod["phase"] == "Pending" and not pod["terminating"])

    def each_second(self, source: Source, lines: Iterable[Object]) -> Iterator[tuple[float, Iterable[Object]]]:
        """The objects at each whole second of the load, from the lines of `source`. Seconds in a gap are left out."""
        if not self.has_load:
            return
        objects: dict[str, Object] = {}
        remaining = iter(lines)
        line = next(remaining, None)
        for second in range(self.whole_seconds + 1):
            at = self.start + second
            while line and line["at"] <= at:
                objects[line["uid"]] = line
                if line.get("gone"):
                    del objects[line["uid"]]
                line = next(remaining, None)
            if not self.has_gap(source, at, at):
                yield at, objects.values()


def count(lines: Iterable[Object], condition: Callable[[Object], bool]) -> Curve:
    """How many of the objects met the condition, at each moment."""
    members: set[str] = set()
    points = []
    for line in lines:
        if condition(line) and not line.get("gone"):
            members.add(line["uid"])
        else:
            members.discard(line["uid"])
        points.append((line["at"], len(members)))
    return Curve(points)


def is_finished(pod: PodLine) -> bool:
    return pod["phase"] in ("Succeeded", "Failed")
