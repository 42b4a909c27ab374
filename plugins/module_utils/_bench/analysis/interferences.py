"""What acted on the workload under load, other than the load, the autoscaler and the stages' disruptions."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal, TypedDict

from ..model import words
from ..model.lines import PodLine
from ..model.reasons import Code
from .autoscaler import Autoscaler
from .missing import MissingError
from .moves import Move
from .pods import Life
from .rollouts import find_rollouts
from .timeline import ORDER_SECONDS, Timeline, is_finished

Kind = Literal[
    "scaled_by_other",
    "rollout",
    "hpa_edited",
    "triggers_failed",
    "pods_removed",
    "oom_killed",
    "pods_pending",
    "nodes_refused",
    "pods_refused",
]

# These move pods, or the rules for moving them, so what follows is not the answer to a change of load alone.
# The others only make that answer worse. Each has a clause for a missing figure's reason.
_CONFOUNDING: dict[Kind, str] = {
    "scaled_by_other": "something other than the HPA set the replicas",
    "rollout": "a rollout began",
    "hpa_edited": "the HPA was edited",
    "pods_removed": "something else removed a pod",
}
_LEFT_PENDING_SECONDS = 10
# A pod may leave this long after the move that made it surplus, even if the replicas have risen again since.
_REMOVAL_SECONDS = 2
_MAX_MESSAGE_LENGTH = 300


class InterferenceSummary(TypedDict):
    kind: Kind
    at_s: float
    end_s: float | None  # None for a moment.
    text: str


@dataclass(frozen=True)
class Interference:
    kind: Kind
    at: float
    text: str
    end: float | None = None  # None for a moment. Infinite if it outlasted the record.
    lasting: bool = False  # Whether it leaves the HPA with other rules than those that the analysis knows.

    @property
    def clause(self) -> str:
        return _CONFOUNDING[self.kind]


class Interferences:
    def __init__(
        self, timeline: Timeline, autoscaler: Autoscaler, moves: Sequence[Move], lives: Sequence[Life]
    ) -> None:
        self._timeline, self._max_lag = timeline, autoscaler.max_lag
        self.all: list[Interference] = []
        if timeline.has_load:
            rollouts = list(_rollouts(timeline))
            self.all += [
                *_scalings_by_others(timeline, moves),
                *rollouts,
                *_hpa_edits(timeline),
                *_scaled_object_changes(timeline),
                *_removals(timeline, rollouts),
                *_oom_kills(timeline),
                *_pending(timeline, lives),
                *_refused_nodes(timeline),
                *_refused_pods(timeline),
            ]
        self.all.sort(key=lambda each: each.at)
        self._confounding = [each for each in self.all if each.kind in _CONFOUNDING]

    def summary(self) -> list[InterferenceSummary]:
        timeline = self._timeline
        return [
            {
                "kind": each.kind,
                "at_s": _offset(timeline, each.at),
                "end_s": None if each.end is None else _offset(timeline, each.end),
                "text": each.text,
            }
            for each in self.all
        ]

    def in_brief(self) -> list[Interference]:
        """The first of each kind. Its text counts the others."""
        by_kind: dict[Kind, list[Interference]] = {}
        for each in self.all:
            by_kind.setdefault(each.kind, []).append(each)
        return [
            replace(first, text=f"{first.text} {len(more)} more of this kind followed.") if more else first
            for first, *more in by_kind.values()
        ]

    def first_within(self, start: float, end: float) -> Interference | None:
        """The first in that time whose effects would be taken for those of the load."""
        return next((each for each in self._confounding if start < each.at < end), None)

    def rule_out_for_decision(self, start: float, end: float) -> None:
        """Give up a figure if the HPA may have answered one of these at any moment from `start` to `end`."""
        for each in reversed(self._confounding):  # The latest is the likeliest cause.
            felt_until = math.inf if each.lasting else (each.end or each.at) + self._max_lag
            if each.at <= end and start < felt_until:
                raise self.ambiguous(each)

    def rule_out_other_rules(self, moment: float) -> None:
        """Give up a figure if the HPA's spec at that moment was not the recorded one."""
        for each in self._confounding:
            if each.lasting and each.at <= moment:
                raise self.ambiguous(each)

    def rule_out_for_pods(self, start: float, end: float) -> None:
        """Give up a figure if pods were being replaced in that time. Those look like added or surplus ones."""
        for each in self._confounding:
            if each.kind in ("rollout", "pods_removed") and each.at <= end and start <= (each.end or each.at):
                raise self.ambiguous(each)

    def ambiguous(self, cause: Interference) -> MissingError:
        return MissingError(Code.AMBIGUOUS_CAUSE, f"{cause.clause} at {_when(self._timeline, cause.at)}")


def _offset(timeline: Timeline, moment: float) -> float:
    return timeline.offset(min(max(moment, timeline.start), timeline.end))


def _when(timeline: Timeline, moment: float) -> str:
    return f"{_offset(timeline, moment):.0f} s"


def _quoted(message: str) -> str:
    text = " ".join(message.split()).rstrip(".")
    return text if len(text) <= _MAX_MESSAGE_LENGTH else text[: _MAX_MESSAGE_LENGTH - 1] + "…"


# --- Somebody else's changes


def _scalings_by_others(timeline: Timeline, moves: Sequence[Move]) -> Iterator[Interference]:
    for move in moves:
        if move.cause == "other":
            who = f"{move.by}, not the HPA," if move.by else "something other than the HPA"
            text = f"At {_when(timeline, move.at)} {who} set the replicas from {move.before} to {move.after}."
            yield Interference("scaled_by_other", move.at, text)


def _rollouts(timeline: Timeline) -> Iterator[Interference]:
    for start, end in find_rollouts(timeline):
        until = f"to {_when(timeline, end)}" if end <= timeline.end else "until the load ended"
        yield Interference("rollout", start, f"A rollout replaced pods from {_when(timeline, start)} {until}.", end)


def _hpa_edits(timeline: Timeline) -> Iterator[Interference]:
    """An edit during the wait for the steady state counts too, since the record's subject is from before it."""
    subject = timeline.record.subject
    original = before = subject.get("hpa", {}) if subject else {}
    for line in timeline.record.hpas:
        after = line.get("spec", original)
        fields = sorted(name for name in before | after if before.get(name) != after.get(name))
        if fields and line["at"] < timeline.end:
            changes = (_describe_edit(name, before.get(name), after.get(name)) for name in fields)
            text = f"At {_when(timeline, line['at'])} the HPA was edited: {', '.join(changes)}."
            yield Interference("hpa_edited", line["at"], text, lasting=fields != ["maxReplicas"])
        before = after


def _scaled_object_changes(timeline: Timeline) -> Iterator[Interference]:
    for before, after in pairwise(timeline.record.scaled_objects):
        at, when = after["at"], _when(timeline, after["at"])
        if at < timeline.end and (before["generation"], before["paused"]) != (after["generation"], after["paused"]):
            text = f"At {when} the ScaledObject was {'paused' if after['paused'] else 'edited'}."
            yield Interference("hpa_edited", at, text, lasting=True)
        failed_before, fails = (each["fallback"] or not each["ready"] for each in (before, after))
        if timeline.during_load(at) and fails and not failed_before:
            yield Interference("triggers_failed", at, f"At {when} KEDA could not read the ScaledObject's triggers.")


def _describe_edit(name: str, before: object, after: object) -> str:
    return f"{name} from {before} to {after}" if isinstance(before, int) and isinstance(after, int) else f"its {name}"


def _removals(timeline: Timeline, rollouts: Sequence[Interference]) -> Iterator[Interference]:
    """Pods that were deleted, evicted or preempted while they were wanted. Those of the same second count as one."""
    planned = [(each.at, each.end or math.inf) for each in rollouts] + list(disruption_times(timeline))
    removed = (
        line
        for line in _departures(timeline)
        if _was_wanted(timeline, line["at"]) and not any(start <= line["at"] <= end for start, end in planned)
    )
    for _, together in groupby(removed, key=lambda line: int(line["at"])):
        first, *others = together
        pods = f"{len(others) + 1} pods were" if others else f"the pod {first['name']} was"
        text = f"At {_when(timeline, first['at'])} {pods} lost, though the replicas had not been lowered."
        yield Interference("pods_removed", first["at"], text)


def disruption_times(timeline: Timeline) -> Iterator[tuple[float, float]]:
    """When the stages evicted pods. The last second is for the watch to deliver the last eviction."""
    ends = {line["stage"]: line["at"] + 1 for line in timeline.record.disruption_ends}
    for line in timeline.record.disruptions:
        yield line["at"] - ORDER_SECONDS, ends.get(line["stage"], math.inf)


def _departures(timeline: Timeline) -> Iterator[PodLine]:
    """For each pod that stopped counting as a replica under load, the line that first shows it."""
    active: set[str] = set()
    for line in timeline.record.pods:
        if not (line["terminating"] or line.get("gone") or is_finished(line)):
            active.add(line["uid"])
        elif line["uid"] in active:
            active.remove(line["uid"])
            if timeline.during_load(line["at"]):
                yield line


def _was_wanted(timeline: Timeline, left: float) -> bool:
    """Whether too few pods remained after one left. In a watch gap the order of changes is not known."""
    start, end = left - _REMOVAL_SECONDS, left + _REMOVAL_SECONDS
    if timeline.has_gap("pod", left, left) or timeline.has_gap("target", start, end):
        return False
    return all(timeline.active.at(left) < piece.value for piece in timeline.wanted.pieces(start, end))


# --- What the cluster would not give


def _oom_kills(timeline: Timeline) -> Iterator[Interference]:
    """One for each container's name, from its first kill to its last."""
    known: dict[tuple[str, str], str] = {}  # The time of the last kill, by uid and container.
    kills: dict[str, list[float]] = {}
    for line in timeline.record.pods:
        for container, killed_at in line.get("oom_killed", {}).items():
            if known.get((line["uid"], container)) != killed_at and timeline.during_load(line["at"]):
                kills.setdefault(container, []).append(line["at"])
            known[line["uid"], container] = killed_at
    for container, (first, *later) in kills.items():
        times = f"{len(later) + 1} times, first at" if later else "at"
        text = f"The container {container} ran out of memory and was OOMKilled {times} {_when(timeline, first)}."
        yield Interference("oom_killed", first, text, max(later, default=None))


def _pending(timeline: Timeline, lives: Sequence[Life]) -> Iterator[Interference]:
    """Pods that never got a node. A wait that ends with a node is a phase of the scaling."""

    def gave_up(life: Life) -> float:
        return min(life.at("leaving"), timeline.end)

    new = [life for life in lives if timeline.during_load(life.at("created"))]
    pending = [
        life
        for life in new
        if "scheduled" not in life.marks
        and gave_up(life) - life.at("created") >= _LEFT_PENDING_SECONDS
        and not timeline.has_gap("pod", gave_up(life), gave_up(life))
    ]
    if not pending:
        return
    start = pending[0].at("created")
    text = f"{len(pending)} of {words.count(len(new), 'new pod')} stayed pending, from {_when(timeline, start)} on"
    messages = {line["reason"]: line["message"] for line in timeline.record.pod_events}
    if why := messages.get("NotTriggerScaleUp") or messages.get("FailedScheduling"):
        text += f": {_quoted(why)}"
    yield Interference("pods_pending", start, f"{text}.", max(map(gave_up, pending)))


def _refused_nodes(timeline: Timeline) -> Iterator[Interference]:
    refusal = next((line for line in timeline.record.pod_events if line["reason"] == "FailedScaleUp"), None)
    if refusal:
        text = f"The cluster autoscaler was refused nodes: {_quoted(refusal['message'])}."
        yield Interference("nodes_refused", refusal["at"], text)


def _refused_pods(timeline: Timeline) -> Iterator[Interference]:
    """From the first time that a quota or an admission rule refused a pod, to the end of the last."""
    lines = timeline.record.targets
    failing = [index for index, line in enumerate(lines) if "failure" in line and timeline.during_load(line["at"])]
    if failing:
        first, following = lines[failing[0]], lines[failing[-1] + 1 :]
        text = f"From {_when(timeline, first['at'])} on, new pods were refused: {_quoted(first['failure'])}."
        yield Interference("pods_refused", first["at"], text, following[0]["at"] if following else math.inf)
