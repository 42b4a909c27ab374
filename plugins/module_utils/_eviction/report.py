"""What became of each pod and node, as data and in words."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from .answers import Kind
from .entry import Entry
from .pods import DO_NOT_DISRUPT, Pod
from .queue import Queue

Outcome = Literal["evicted", "deleted", "gone", "skipped", "terminating", "blocked", "pending", "failed"]
LEFT: tuple[Outcome, ...] = ("terminating", "blocked", "pending", "failed")
# A healthy kubelet takes a few seconds after the grace period to kill the containers and remove the pod.
_REMOVAL_SECONDS = 15


@dataclass(frozen=True)
class PodReport:
    """The modules' RETURN describes the fields."""

    namespace: str
    name: str
    uid: str | None
    node: str | None
    outcome: Outcome
    reason: str | None = None
    budgets: list[str] = field(default_factory=list)
    attempts: int = 0
    blocked_seconds: float = 0
    gone_seconds: float | None = None
    accepted_at: float | None = None
    gone_at: float | None = None


@dataclass(frozen=True)
class NodeReport:
    name: str
    was_unschedulable: bool
    unschedulable: bool
    ready: bool | None
    drained: bool = False


@dataclass
class Report:
    pods: list[PodReport] = field(default_factory=list)
    nodes: list[NodeReport] | None = None
    changed: bool = False
    warnings: list[str] = field(default_factory=list)

    def result(self, *, diff: bool = False) -> dict[str, Any]:
        result = {key: value for key, value in asdict(self).items() if value is not None}
        result["summary"] = dict(Counter(pod.outcome for pod in self.pods))
        return result | ({"diff": self._diff()} if diff else {})

    def _diff(self) -> dict[str, str]:
        sides = {"before": "", "after": ""}
        for node in self.nodes or ():
            for side, cordoned in (("before", node.was_unschedulable), ("after", node.unschedulable)):
                sides[side] += f"node {node.name}: {'cordoned' if cordoned else 'schedulable'}\n"
        for pod in self.pods:
            line = f"pod {pod.namespace}/{pod.name}" + (f" on {pod.node}\n" if pod.node else "\n")
            removed = pod.outcome in ("evicted", "deleted") or pod.accepted_at is not None
            sides["before"] += line if pod.outcome != "gone" else ""
            sides["after"] += line if pod.outcome != "gone" and not removed else ""
        return sides


def pod_reports(queue: Queue, now: float) -> list[PodReport]:
    admitted = queue.admitted(now)
    return [
        pod_report(queue, entry, *_standing(queue, entry, (entry.group, entry.pod.tier) in admitted, now), now)
        for entry in queue.entries.values()
    ]


def pod_report(queue: Queue, entry: Entry, outcome: Outcome, reason: str | None, now: float) -> PodReport:
    pod, gone_at, began_at = entry.pod, entry.gone_at, entry.began_at
    return PodReport(
        namespace=pod.namespace,
        name=pod.name,
        uid=pod.uid,
        node=pod.node,
        outcome=outcome,
        reason=reason,
        budgets=sorted(budget.name for budget in queue.budgets.matching(pod)),
        attempts=entry.attempts,
        blocked_seconds=round(entry.blocked_seconds(now), 3),
        gone_seconds=None if gone_at is None or began_at is None else round(max(gone_at - began_at, 0), 3),
        accepted_at=entry.removed_at,
        gone_at=gone_at,
    )


def protection(entry: Entry, now: float) -> str:
    seconds = entry.pod.protected_until - now
    span = f" for {seconds:.0f} s more" if seconds < math.inf else ""
    return f"protected by {DO_NOT_DISRUPT}{span}; set ignore_do_not_disrupt to override that"


def overlap(queue: Queue, entry: Entry, reason: str) -> str:
    names = ", ".join(sorted(budget.name for budget in queue.budgets.matching(entry.pod)))
    return f"{reason}; make their selectors distinct" + (f" ({names})" if names else "")


def _standing(queue: Queue, entry: Entry, its_turn: bool, now: float) -> tuple[Outcome, str | None]:
    """A pod's outcome so far, and the reason. `its_turn` says whether its tier may go now."""
    if entry.objection and entry.objection.outcome == "skipped":
        return entry.objection.outcome, entry.objection.reason
    if entry.gone_at is not None:
        return entry.removal or "gone", None
    if entry.done:
        return entry.removal or "skipped", "terminating, and not waited for"
    if entry.leaving:
        return "terminating", _why_terminating(entry.pod, now)
    if entry.answer and entry.heard(Kind.OVERLAP):
        return "failed" if entry.objection else "blocked", overlap(queue, entry, entry.answer.reason)
    if entry.objection:
        return entry.objection.outcome, entry.objection.reason
    return _in_the_queue(queue, entry, its_turn, now)


def _why_terminating(pod: Pod, now: float) -> str:
    if pod.finalizers:
        return f"terminating, with the finalizers {', '.join(pod.finalizers)}"
    if pod.deletion_at is not None and now > pod.deletion_at + _REMOVAL_SECONDS:
        return f"terminating past its grace period; check the kubelet of {pod.node}"
    return "terminating, and not overdue"


def _in_the_queue(queue: Queue, entry: Entry, its_turn: bool, now: float) -> tuple[Outcome, str | None]:
    """Why a pod that may be removed has not been yet."""
    pod = entry.pod
    if entry.began_at is None:
        return "pending", "its removal has not begun"
    if pod.protected(now) and not queue.settings.ignore_do_not_disrupt:
        return "blocked", protection(entry, now)
    if not its_turn:
        return "pending", "goes after the other pods" if pod.daemon else "goes after the less critical pods"
    budget = queue.budgets.governing(pod)
    if entry.blocked and budget and not budget.has_room(now):
        if pod.name in budget.charged and not entry.in_flight:
            return "blocked", f"{budget}, and for up to 2 minutes counts an eviction of this pod that was cut short"
        if budget.allowed and not budget.stale:
            return "blocked", f"{budget}, already spoken for"
        return "blocked", str(budget)
    if entry.answer:
        return "blocked" if entry.blocked else "pending", entry.answer.reason
    if now < queue.paused_until:
        return "pending", "the API server is throttling requests"
    return "pending", "next in line"


def by_reason(pods: Iterable[PodReport]) -> str:
    """Names every pod, with a line for each reason."""
    names: dict[str | None, list[str]] = defaultdict(list)
    for pod in pods:
        names[pod.reason].append(f"{pod.namespace}/{pod.name}")
    return "\n".join(f"- {', '.join(sorted(each))}: {reason}" for reason, each in names.items())


def progress(pods: list[PodReport]) -> str:
    counts = Counter(pod.outcome for pod in pods)
    total = len(pods) - counts["skipped"]
    parts = [f"{total - sum(counts[each] for each in LEFT)} of {total} pods gone"]
    parts += (f"{counts[each]} {each}" for each in LEFT if counts[each])
    worst = next((outcome for outcome in ("blocked", "terminating") if counts[outcome]), "pending")
    blockers = Counter(pod.reason for pod in pods if pod.outcome == worst)
    return ", ".join(parts) + "".join(f": {reason}" for reason, _ in blockers.most_common(1))
