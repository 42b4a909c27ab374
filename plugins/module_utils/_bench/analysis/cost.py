"""What a run cost, and what a month of its load would.

The pods that a load called for outlast it, by the scale-down window at least. That tail counts:

    pods          ______________________
             ____|                      |___
         ___|                               |________________________
        |--------- the load ---------|-tail-|---- steady state ------|
        |------------- the run's cost ------|
        |------------------ one period of the month -----------------|

Runs end at different times, and differ in their steady state. So it is the month by which they can be ranked.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypedDict

from ..model.lines import Source
from ..model.prices import HOUR_SECONDS, PodSize, Prices, per_month
from ..model.reasons import Code
from .curve import Curve
from .missing import MissingError, Reasons
from .timeline import Timeline, count, is_finished

_SIGNIFICANT_DIGITS = 6


class Cost(TypedDict):
    core_hours: float | None
    gib_hours: float | None
    node_hours: float | None
    money: float | None
    core_hours_per_month: float | None
    money_per_month: float | None
    tail_s: float | None
    prices: dict[str, Any] | None  # As they were given.
    assumptions: list[str]


def pods_on_nodes(timeline: Timeline) -> Curve:
    """The pods that hold resources, also while they start or terminate."""
    return count(timeline.record.pods, lambda pod: bool(pod.get("node")) and not is_finished(pod))


@dataclass(frozen=True)
class Usage:
    """A count of pods or nodes from the load's start until it was back at the number of that moment."""

    curve: Curve
    start: float
    until: float
    is_back: bool  # If not, `until` is when it was last seen.

    @classmethod
    def of(cls, timeline: Timeline, under_load: Curve, key: Literal["wanted", "pods", "nodes"]) -> Usage:
        tail = timeline.record.tail
        handover, last_seen = (tail[0]["at"], tail[-1]["at"]) if tail else (timeline.end, timeline.end)
        before = [(piece.start, piece.value) for piece in under_load.pieces(timeline.start, handover)]
        curve = Curve([*before, *((line["at"], line[key]) for line in tail)])
        steady = curve.at(timeline.start)
        above = [piece.end for piece in curve.pieces(timeline.end, last_seen) if piece.value > steady]
        return cls(curve, timeline.start, max(above, default=timeline.end), curve.at(last_seen) <= steady)

    @property
    def seconds(self) -> float:
        return self.curve.area(self.start, self.until)

    def seconds_per_month(self, period: float) -> float:
        """The next load cuts a tail short, and the steady state fills the time until it comes."""
        next_load = self.start + period
        until = min(self.until, next_load)
        at_rest = (next_load - until) * self.curve.at(self.start)
        return per_month(self.curve.area(self.start, until) + at_rest, period)


class Costs:
    """`require_watch` raises the reason if a figure over the whole load cannot rely on that watch."""

    def __init__(self, timeline: Timeline, prices: Prices | None, require_watch: Callable[[Source], None]) -> None:
        self._timeline = timeline
        self._prices = prices
        self._require_watch = require_watch
        self._period = (prices or Prices()).period(timeline.end - timeline.start)
        self._pods = Usage.of(timeline, pods_on_nodes(timeline), "pods")
        self._wanted = Usage.of(timeline, timeline.wanted, "wanted")
        self._nodes = Usage.of(timeline, count(timeline.record.nodes, lambda node: True), "nodes")

    def summary(self, reasons: Reasons) -> Cost:
        def figure(key: str, compute: Callable[[], float]) -> float | None:
            try:
                return float(f"{compute():.{_SIGNIFICANT_DIGITS}g}")
            except MissingError as missing:
                reasons.add(key, missing.reason)
                return None

        def of_the_run(usage: Usage) -> float:
            return usage.seconds

        def of_a_month(usage: Usage) -> float:
            return usage.seconds_per_month(self._period)

        return {
            "core_hours": figure("core_hours", lambda: self._requested(of_the_run, self._size.cores, "CPU")),
            "gib_hours": figure("gib_hours", lambda: self._requested(of_the_run, self._size.gib, "memory")),
            "node_hours": figure("node_hours", self._node_hours),
            "money": figure("money", lambda: self._money(of_the_run)),
            "core_hours_per_month": figure(
                "core_hours_per_month", lambda: self._requested(of_a_month, self._size.cores, "CPU")
            ),
            "money_per_month": figure("money_per_month", lambda: self._money(of_a_month)),
            "tail_s": reasons.figure("tail_s", self._tail),
            "prices": self._prices.as_given() if self._prices else None,
            "assumptions": self._assumptions() if self._timeline.has_load else [],
        }

    def lower_bounds(self, cost: Cost) -> list[str]:
        """The keys of the figures that lack a part of the tail."""
        month_is_seen = min(self._pods.until, self._nodes.until) >= self._timeline.start + self._period
        paid_is_back = self._nodes.is_back if self._pays_for_nodes else self._replicas_are_back
        is_whole = {
            "core_hours": self._replicas_are_back,
            "gib_hours": self._replicas_are_back,
            "node_hours": self._nodes.is_back,
            "money": paid_is_back,
            "core_hours_per_month": self._replicas_are_back or month_is_seen,
            "money_per_month": paid_is_back or month_is_seen,
        }
        values = dict(cost)
        return [key for key, whole in is_whole.items() if not whole and values[key] is not None]

    @cached_property
    def _size(self) -> PodSize:
        subject = self._timeline.record.subject
        return PodSize.of(subject) if subject else PodSize(0, 0)

    @property
    def _replicas_are_back(self) -> bool:
        return self._pods.is_back and self._wanted.is_back

    @property
    def _pays_for_nodes(self) -> bool:
        return bool(self._prices and self._prices.node_hour)

    def _requested(self, seconds_of: Callable[[Usage], float], request: float, resource: str) -> float:
        self._require_watch("pod")
        if not request:
            raise MissingError(Code.NOT_APPLICABLE, f"the pods request no {resource}")
        return seconds_of(self._pods) * request / HOUR_SECONDS

    def _node_hours(self) -> float:
        self._require_watch("node")
        return self._nodes.seconds / HOUR_SECONDS

    def _money(self, seconds_of: Callable[[Usage], float]) -> float:
        if self._prices is None:
            raise MissingError(Code.NOT_APPLICABLE, "no prices were given")
        if self._pays_for_nodes:
            self._require_watch("node")
            return self._prices.of_nodes(seconds_of(self._nodes))
        self._require_watch("pod")
        if not self._prices.of_pods(HOUR_SECONDS, self._size):
            raise MissingError(Code.NOT_APPLICABLE, "the pods request nothing that has a price")
        return self._prices.of_pods(seconds_of(self._pods), self._size)

    def _tail(self) -> float:
        self._require_watch("pod")
        if not self._replicas_are_back:
            raise MissingError(Code.SCALE_DOWN_UNFINISHED, "the replicas were not back when the run stopped watching")
        return max(self._pods.until, self._wanted.until) - self._timeline.end

    def _assumptions(self) -> list[str]:
        size = self._size
        sentences = [
            f"A pod counts while it has a node, with its requests: {size.cores:.3g} cores and {size.gib:.3g} GiB."
        ]
        sentences += (self._prices or Prices()).assumptions(self._timeline.end - self._timeline.start)
        if not (self._replicas_are_back and self._nodes.is_back):
            what = "nodes" if self._replicas_are_back else "replicas"
            advice = "Raise" if self._timeline.record.tail else "Set"
            sentences.append(
                f"The {what} were not back at their first number when the run stopped watching, so their cost is a "
                f"lower bound. {advice} tail_timeout to count the rest."
            )
        return sentences
