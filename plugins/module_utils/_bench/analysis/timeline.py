"""A record in time: when the load ran, when the cluster was out of sight, and its state at each second."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ..model.record import Line, Record
from .curve import Curve

SOURCES = ("target", "hpa", "pod", "node")
# What a watch missed arrives just after it is back, so a stamp from then is not the time of the change.
_REPLAY_SECONDS = 1
# A decision and its pods come over separate watches, so a pod may arrive first by this much.
ORDER_SECONDS = 0.25
# Between the HPA's decisions, and between the metrics' readings, unless the run set its own.
CYCLE_SECONDS = 15


@dataclass(frozen=True)
class Gap:
    source: str
    start: float
    end: float
    reason: str


class Timeline:
    """`start` and `end` are those of the load. They are equal if there was none."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.start: float = (record.last("load_start") or record.header)["at"]
        last = record["load_end"] or record["load"]
        self.end: float = last[-1]["at"] if last else self.start
        self.gaps = [gap for source in SOURCES for gap in self._gaps(source) if gap.end > self.start]
        settings = record.header["settings"]
        self.sync_period: float = settings.get("local_sync_period") or CYCLE_SECONDS
        # For this long after a change of load or of replicas, the HPA's next move may still belong to that.
        self.carry_over: float = self.sync_period + (settings.get("local_metrics_resolution") or CYCLE_SECONDS) + 1

    def offset(self, moment: float) -> float:
        """Seconds into the load."""
        return round(moment - self.start, 3)

    def _gaps(self, source: str) -> Iterator[Gap]:
        losses, returns = (
            [line for line in self.record[kind] if line["source"] == source] for kind in ("lost", "synced")
        )
        if not returns:
            yield Gap(source, self.record.header["at"], float("inf"), "It was never seen.")
        by_end: dict[float, list[Line]] = {}
        for loss in losses:
            back = next((line["at"] for line in returns if line["at"] > loss["at"]), float("inf"))
            by_end.setdefault(back, []).append(loss)
        for back, causes in by_end.items():
            yield Gap(source, causes[0]["at"], back, " Then: ".join(each["reason"] for each in causes))

    @property
    def coverage(self) -> float | None:
        """The share of the load's time in which everything was in sight."""
        return 1 - self.blind_share(*SOURCES) if self.end > self.start else None

    def blind_share(self, *sources: str) -> float:
        blind, reached = 0.0, self.start
        for gap in sorted((gap for gap in self.gaps if gap.source in sources), key=lambda gap: gap.start):
            end = min(gap.end, self.end)
            blind += max(end - max(gap.start, reached), 0)
            reached = max(reached, end)
        return blind / (self.end - self.start)

    def blind(self, source: str, start: float, end: float) -> bool:
        """Whether any moment from `start` to `end` is in doubt."""
        return any(gap.source == source and gap.start < end and start < gap.end + _REPLAY_SECONDS for gap in self.gaps)

    def count(self, source: str, counts: Callable[[Line], bool]) -> Curve:
        """How many of the objects were so, at each moment."""
        members: set[str] = set()
        points = []
        for line in self.record[source]:
            (members.add if counts(line) and not line.get("gone") else members.discard)(line["uid"])
            points.append((line["at"], len(members)))
        return Curve(points)

    @cached_property
    def wanted(self) -> Curve:
        return Curve((line["at"], line["desired"]) for line in self.record["target"])

    @cached_property
    def ready(self) -> Curve:
        return self.count("pod", _serves)

    @cached_property
    def existing(self) -> Curve:
        return self.count("pod", lambda pod: pod["phase"] not in ("Succeeded", "Failed"))

    def states(self, source: str) -> Iterator[tuple[float, Iterable[Line]]]:
        """The objects at each whole second of the load. Seconds in a gap are left out."""
        if self.end <= self.start:
            return
        lines, state = iter(self.record[source]), {}
        line = next(lines, None)
        for second in range(int(self.end - self.start + 1e-3) + 1):
            at = self.start + second
            while line and line["at"] <= at:
                state[line["uid"]] = line
                if line.get("gone"):
                    del state[line["uid"]]
                line = next(lines, None)
            if not self.blind(source, at, at):
                yield at, state.values()


def _serves(pod: Line) -> bool:
    return bool(pod["ready"] and not pod["terminating"])
