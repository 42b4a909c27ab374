"""Which pod goes next. Told what was seen and answered, and what time it is; does no I/O."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable

from .answers import REFUSALS, Answer, Kind, Removal
from .budgets import Budgets
from .entry import Attempt, Entry
from .filters import Objection, objection
from .options import Settings
from .order import Order
from .pods import Pod


class Queue:
    def __init__(self, settings: Settings, on_removal: Callable[[Entry], None] = lambda entry: None) -> None:
        self.settings = settings
        self.budgets = Budgets()
        self.entries: dict[str, Entry] = {}
        self.begun: set[str] = set()
        self.in_flight = 0
        self.paused_until = 0.0
        self._on_removal = on_removal
        self._order = Order(settings)
        self._later: dict[str, list[Entry]] = defaultdict(list)
        self._open: dict[str, Entry] = {}  # Those of the begun groups that are not done, the longest untried first.
        self._vacated: dict[tuple[str, str], deque[int]] = defaultdict(deque)

    def add(self, pod: Pod, group: str, now: float) -> None:
        if pod.uid in self.entries:
            return
        predecessors = self._vacated.get((group, pod.owner.uid)) if pod.owner else None
        generation = predecessors.popleft() + 1 if predecessors else 0
        entry = self.entries[pod.uid] = Entry(pod, group, generation, objection(pod, self.settings, generation))
        if entry.objection and entry.objection.outcome == "skipped":
            entry.done = True
        elif group in self.begun:
            entry.began_at, self._open[pod.uid] = now, entry
        else:
            self._later[group].append(entry)
        self._review(entry, now)

    def begin(self, group: str, now: float) -> None:
        self.begun.add(group)
        for entry in self._later.pop(group, ()):
            if not entry.done:
                entry.began_at, self._open[entry.pod.uid] = now, entry

    def see(self, pod: Pod, now: float, *, gone: bool = False) -> None:
        if (entry := self.entries.get(pod.uid)) is None:
            return
        released = pod.owner != entry.pod.owner and not entry.leaving
        if (released or (pod.finished and not entry.pod.finished)) and not entry.done:
            entry.objection = objection(pod, self.settings, entry.generation)
        entry.pod = pod
        if gone and entry.gone_at is None:
            entry.gone_at = now
        self._review(entry, now)

    def fronts(self) -> dict[str, int]:
        """The first tier of each group that has pods left."""
        tiers: dict[str, int] = {}
        for entry in self._open.values():
            tier = entry.pod.tier
            tiers[entry.group] = min(tier, tiers.get(entry.group, tier))
        return tiers

    def admitted(self, now: float) -> set[tuple[str, int]]:
        """The groups and tiers whose pods may go now."""
        return self._order.admitted(self._open.values(), now)

    def busy(self) -> set[str]:
        """The groups that can still get further. One whose front has only failed pods cannot."""
        fronts = self.fronts()
        return {e.group for e in self._open.values() if e.pod.tier == fronts[e.group] and not e.failed}

    def due(self, now: float, may_start: Callable[[Pod], bool] = lambda pod: True) -> list[tuple[Entry, Attempt]]:
        """The requests to send now. Each must be `answered`."""
        chosen = []
        admitted = self.admitted(now)
        for entry in list(self._open.values()):
            if entry.leaving:
                self._review(entry, now)
            elif self.in_flight >= self.settings.concurrency or now < self.paused_until:
                break
            elif entry.in_flight or entry.objection or (entry.group, entry.pod.tier) not in admitted:
                continue
            elif may_start(entry.pod) and (removal := self._decide(entry, now)):
                chosen.append((entry, self._start(entry, removal, now)))
        return chosen

    def _decide(self, entry: Entry, now: float) -> Removal | None:
        pod, settings, last = entry.pod, self.settings, entry.attempt
        if pod.protected(now) and not settings.ignore_do_not_disrupt:
            entry.block(now)
            return None
        backoff_over = now >= entry.not_before
        if settings.disable_eviction or (last and last.removal == "deleted"):
            return "deleted" if backoff_over else None
        if settings.delete_after and entry.began_at is not None and now - entry.began_at >= settings.delete_after:
            if entry.heard(*REFUSALS):
                return "deleted"
            return "evicted" if backoff_over else None
        return "evicted" if self._worth_evicting(entry, now) else None

    def _worth_evicting(self, entry: Entry, now: float) -> bool:
        """Whether to ask now, by the pod's budget and its backoff."""
        pod, last = entry.pod, entry.attempt
        backoff_over = now >= entry.not_before
        budget = self.budgets.governing(pod)
        if budget and not budget.waives(pod):
            if not budget.has_room(now):
                entry.block(now)
                # Our view may be wrong. An unready pod asks for itself, and for the others one asks now and then.
                ask = not pod.ready or budget.idle_for(now) >= self.settings.backoff_max
                return ask and backoff_over
            if budget.crowded(now):
                return False
        if last and entry.heard(Kind.BUDGET):
            then = (last.budget_version, last.pod.ready, last.pod.phase)
            backoff_over |= then != (budget.version if budget else "", pod.ready, pod.phase)
        return backoff_over

    def _start(self, entry: Entry, removal: Removal, now: float) -> Attempt:
        pod, budget = entry.pod, self.budgets.governing(entry.pod)
        if budget and removal == "evicted" and not budget.waives(pod):
            budget.spend(pod, now)
        entry.attempt, entry.answer = Attempt(removal, pod, budget, budget.version if budget else ""), None
        entry.attempts += 1
        self.in_flight += 1
        self._open[pod.uid] = self._open.pop(pod.uid)
        return entry.attempt

    def answered(self, entry: Entry, attempt: Attempt, answer: Answer, now: float) -> None:
        kind, entry.answer = answer.kind, answer
        self.in_flight -= 1
        entry.not_before = now + max(self.settings.backoff(entry.attempts), answer.retry_after)
        if attempt.budget:
            attempt.budget.settle(attempt.pod, now, accepted=kind is Kind.ACCEPTED)
            if kind is Kind.BUDGET:
                attempt.budget.distrust(attempt.budget_version)
        if kind in REFUSALS:
            entry.block(now)
        else:
            entry.unblock(now)
        if kind is Kind.ACCEPTED:
            self._removed(entry, attempt.removal, now)
        elif kind is Kind.GONE:
            entry.gone_at = entry.gone_at or now
        elif kind is Kind.THROTTLED:
            self.paused_until = max(self.paused_until, now + answer.retry_after)
        elif kind is Kind.UNKNOWN:
            entry.unconfirmed = (attempt.removal, now)
        elif kind in REFUSALS:
            entry.unconfirmed = None  # A pod that an earlier request had removed would not be refused.
            will_delete = self.settings.delete_after and attempt.removal == "evicted"
            if kind in (Kind.OVERLAP, Kind.DENIED) and not will_delete:
                entry.objection = Objection("failed", answer.reason)
        self._review(entry, now)

    def _removed(self, entry: Entry, removal: Removal, at: float) -> None:
        entry.removal, entry.removed_at = removal, min(at, entry.gone_at or at)
        if owner := entry.pod.owner:
            self._vacated[entry.group, owner.uid].append(entry.generation)
        self._on_removal(entry)

    def _review(self, entry: Entry, now: float) -> None:
        if entry.done or entry.in_flight or not entry.leaving:
            return
        entry.unblock(now)
        if entry.unconfirmed and not entry.removal:
            self._removed(entry, *entry.unconfirmed)
        timeout, deletion_at = self.settings.skip_wait_for_delete_timeout, entry.pod.deletion_at
        given_up = timeout and deletion_at is not None and now - deletion_at > timeout
        if entry.gone_at is not None or given_up or not self.settings.wait:
            entry.done = True
            self._open.pop(entry.pod.uid, None)
