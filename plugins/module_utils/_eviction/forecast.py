"""Check mode: what would become of each pod, from the server's dry runs and the budgets' counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from .answers import REFUSALS, Answer, Kind
from .budgets import Budget
from .entry import Entry
from .queue import Queue
from .report import Outcome, PodReport, overlap, pod_report, protection


def forecast(queue: Queue, answers: Mapping[str, Answer], now: float, *, nowhere_to_go: bool) -> list[PodReport]:
    """`blocked` and `failed` are what no waiting would fix. `answers` is by UID, and the result in order of leaving.

    With `nowhere_to_go`, no node is left for replacements.
    """
    lost: Counter[Budget] = Counter()  # Pods that would leave for good, and so shrink a budget's room.
    reports = []
    for entry in sorted(queue.entries.values(), key=lambda e: (e.group, e.pod.tier, e.pod.owner is None)):
        outcome, reason = _predict(queue, entry, answers.get(entry.pod.uid), lost, now)
        budget = queue.budgets.governing(entry.pod)
        if budget and outcome == "evicted" and (entry.pod.owner is None or nowhere_to_go):
            lost[budget] += 1
        reports.append(pod_report(queue, entry, outcome, reason, now))
    return reports


def _predict(
    queue: Queue, entry: Entry, answer: Answer | None, lost: Counter[Budget], now: float
) -> tuple[Outcome, str | None]:
    pod, settings = entry.pod, queue.settings
    if entry.objection:
        return entry.objection.outcome, entry.objection.reason
    if answer is None or answer.kind is Kind.GONE:
        return "gone", "already on its way out"
    delay = None
    if pod.protected(now) and not settings.ignore_do_not_disrupt:
        delay = protection(entry, now)
        if pod.runs_for_ever and pod.protected_until >= now + settings.timeout:
            return "blocked", delay

    if lasting := _lasting_refusal(queue, entry, answer, lost):
        outcome, reason = lasting
        falls_back = settings.delete_after and not settings.disable_eviction
        return "deleted" if falls_back else outcome, reason
    if delay is None and answer.kind in (*REFUSALS, Kind.RETRY):
        budget = queue.budgets.governing(pod)
        delay = str(budget) if budget and answer.kind is Kind.BUDGET else answer.reason
    removal: Outcome = "deleted" if settings.disable_eviction else "evicted"
    return removal, f"would have to wait: {delay}" if delay else None


def _lasting_refusal(queue: Queue, entry: Entry, answer: Answer, lost: Counter[Budget]) -> tuple[Outcome, str] | None:
    """The outcome and its reason, if the pod would be refused however long the task waited."""
    if answer.kind is Kind.OVERLAP:
        return "failed", overlap(queue, entry, answer.reason)
    if answer.kind is Kind.DENIED and "does not support dry run" not in answer.reason:
        return "failed", answer.reason
    budget = queue.budgets.governing(entry.pod)
    if not budget or queue.settings.disable_eviction or budget.stale or budget.waives(entry.pod):
        return None
    if budget.fault or (budget.expected <= budget.needed and answer.kind is Kind.BUDGET):
        return "blocked", f"{budget}, and cannot open even with every pod healthy"
    if lost[budget] and lost[budget] >= budget.expected - budget.needed:
        return "blocked", f"{budget}, and would not open again, since the pods that go first get no replacement"
    return None
