"""The loop around the queue: sends what is due, and feeds back what is seen and answered."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

from .._errors import DeadlineError, InputError, ScalebenchError
from .._kube.client import Client
from .._kube.resources import Selection
from .._task import Deadline
from .access import Access, MissingPermissionError
from .answers import Answer, Kind, Removal, ask
from .entry import Attempt, Entry
from .events import Recorder
from .forecast import forecast
from .options import Settings
from .pods import Pod
from .queue import Queue
from .replacements import Replacements
from .report import LEFT, PodReport, Report, by_reason, pod_reports, progress
from .view import View

_TICK_SECONDS = 0.05
_NEWS_SECONDS = 1
_REQUEST_SECONDS = 30
# A restarting API server denies requests until its caches are filled.
_RESTART_SECONDS = 10


class EvictionError(ScalebenchError):
    """Pods are left that no waiting would remove."""


class Run:
    """One call of a module. Use as a context manager: `survey`, then `work`, and `report` once it is closed.

    `group_of` gives the group of a pod that should leave, and None for any other.
    """

    def __init__(
        self,
        client: Client,
        settings: Settings,
        deadline: Deadline,
        selections: Sequence[Selection],
        group_of: Callable[[Pod], str | None],
    ) -> None:
        self._client, self._settings, self._deadline, self._group_of = client, settings, deadline, group_of
        self._task, self._now = client.task, client.task.clock.now
        self._access = Access(client, deadline)
        self._queue = Queue(settings, self._on_removal)
        self._view = View(client, self._access, selections, self._queue.budgets, self._on_pod)
        self._pool = ThreadPoolExecutor(settings.concurrency, "evict")
        self._requests: dict[Future[Answer], tuple[Entry, Attempt]] = {}
        self._replacements = Replacements()
        self._forecast: list[PodReport] | None = None
        self._restart_until = 0.0
        self._arrivals: set[str] = set()  # The groups that have gained a pod since they were last guarded.
        self._stack = ExitStack()
        self.recorder = Recorder(client, settings)

    def __enter__(self) -> Run:
        for part in (self._view, self.recorder, self._pool):
            self._stack.enter_context(part)
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def survey(self) -> None:
        """Find the pods, and raise if an option or a permission is missing. Changes nothing."""
        self._replacements.begin(self._view.pods(self._deadline))
        self._arrivals.clear()
        if refused := [pod for pod in self.pods() if pod.outcome == "failed"]:
            raise InputError(f"Nothing was changed, because these pods may not be removed:\n{by_reason(refused)}")
        pods = [entry.pod for entry in self._to_remove()]
        self._access.require_removal(pods, self._settings)
        self._view.cover(pod.namespace for pod in pods)

    def work(
        self, groups: Sequence[str], at_once: int = 1, guard: Callable[[Collection[str]], None] = lambda groups: None
    ) -> None:
        """Empty the groups, that many at a time.

        `guard` keeps new pods out of groups. It is called for one that gains a pod, and for all before the last look.
        """
        try:
            self._loop(groups, at_once, guard)
        finally:
            self._pool.shutdown()  # So that the report knows the answer to every request.
            self._collect()
        if left := [pod for pod in self.pods() if pod.outcome in LEFT]:
            raise EvictionError(f"These pods cannot be removed:\n{by_reason(left)}")

    def predict(self, *, nowhere_to_go: bool = False) -> None:
        """In place of `work`, for check mode."""
        pods = [entry.pod for entry in self._to_remove()]
        while not all(map(self._view.covers, pods)) and not self._deadline.passed:
            self._view.poll(_TICK_SECONDS)
        answers = {}
        for pod, answer in zip(pods, self._pool.map(self._dry_run, pods), strict=True):
            answers[pod.uid] = answer
            self._task.stop_if_cancelled()
        self._forecast = forecast(self._queue, answers, self._now(), nowhere_to_go=nowhere_to_go)
        if stuck := [pod for pod in self._forecast if pod.outcome in LEFT]:
            raise EvictionError(f"As things stand, these pods would never leave:\n{by_reason(stuck)}")

    def pods(self) -> list[PodReport]:
        return pod_reports(self._queue, self._now()) if self._forecast is None else self._forecast

    def unreplaced(self) -> set[str]:
        return self._replacements.groups()

    def report(self) -> Report:
        pods, entries = self.pods(), self._queue.entries.values()
        changed = any(e.removal or e.unconfirmed for e in entries) or any(
            p.outcome in ("evicted", "deleted") for p in pods
        )
        warnings = [f"{e.pod} was left: {e.objection.reason}." for e in entries if e.objection and e.objection.warn]
        return Report(pods, changed=changed, warnings=warnings + self.recorder.warnings)

    def _loop(self, groups: Sequence[str], at_once: int, guard: Callable[[Collection[str]], None]) -> None:
        waiting, news_at = deque(groups), self._now() + _NEWS_SECONDS
        while True:
            if denial := self._collect():
                raise MissingPermissionError(f"Cannot remove {denial}. Grant that, or check the credentials.")
            now = self._now()
            if self._view.gap:
                self._restart_until = now + _RESTART_SECONDS
            elif not self._begin_groups(waiting, at_once, now):
                guard(groups)
                if self._nothing_unseen():
                    return
            if self._deadline.passed:
                raise self._timeout()
            if not self._view.gap:
                guard(self._take_arrivals())
                self._send_due(self._now())
            if now >= news_at:
                news_at = now + _NEWS_SECONDS
                self._show_progress()
                self._ask_owners()
            self._view.poll(_TICK_SECONDS)

    def _take_arrivals(self) -> set[str]:
        arrivals, self._arrivals = self._arrivals, set()
        return arrivals

    def _ask_owners(self) -> None:
        """Once a group waits only for replacements, see whether their controllers still want them."""
        if not self._queue.fronts().keys() >= self.unreplaced():
            self._replacements.ask_owners(self._client)

    def _begin_groups(self, waiting: deque[str], at_once: int, now: float) -> set[str]:
        """Begin waiting groups until `at_once` are busy, and return the busy ones."""
        while len(busy := self._queue.busy() | self.unreplaced()) < at_once and waiting:
            self._queue.begin(waiting.popleft(), now)
        return busy

    def _send_due(self, now: float) -> None:
        for entry, attempt in self._queue.due(now, self._view.covers):
            request = self._pool.submit(self._ask, attempt.pod, attempt.removal)
            self._requests[request] = (entry, attempt)
            request.add_done_callback(lambda _: self._view.wake())

    def _show_progress(self) -> None:
        if self._view.gap:
            self._task.waiting(f"Trying again. {self._view.gap}")
        else:
            self._task.waiting("; ".join([progress(self.pods()), *self._missing_replacements()[:1]]))

    def _collect(self) -> str | None:
        """Hand the answers to the queue. Returns the words of one that says that a permission is missing."""
        denial = None
        for request in [each for each in self._requests if each.done()]:
            (entry, attempt), answer, now = self._requests.pop(request), request.result(), self._now()
            self._queue.answered(entry, attempt, answer, now)
            if answer.kind is Kind.UNKNOWN:
                self._restart_until = now + _RESTART_SECONDS
            elif answer.kind is Kind.FORBIDDEN and now > self._restart_until:
                denial = f"{entry.pod}: {answer.reason}"
        return denial

    def _ask(self, pod: Pod, removal: Removal) -> Answer:
        seconds = min(self._deadline.remaining + 1, _REQUEST_SECONDS)
        return ask(self._client, pod, removal, self._settings.grace_period, seconds)

    def _dry_run(self, pod: Pod) -> Answer:
        seen = "the time was up before it was tried"
        while not self._deadline.passed:
            answer = self._ask(pod, "deleted" if self._settings.disable_eviction else "evicted")
            if answer.kind is Kind.FORBIDDEN:
                raise MissingPermissionError(f"Cannot remove {pod}: {answer.reason}. Grant that.")
            if answer.kind not in (Kind.THROTTLED, Kind.UNKNOWN):
                return answer
            seen = answer.reason
            self._task.clock.sleep(min(answer.retry_after or 1, self._deadline.remaining))
        raise self._deadline.error(f"the dry run for {pod}", seen)

    def _nothing_unseen(self) -> bool:
        """A pod that landed a moment ago may not have reached the watch."""
        known = self._queue.entries
        return all(pod.uid in known or self._group_of(pod) is None for pod in self._view.listed(self._deadline))

    def _timeout(self) -> DeadlineError:
        left = [pod for pod in self.pods() if pod.outcome in LEFT]
        lines = [
            f"Waited {self._deadline.seconds:g} s for the pods to {'leave' if left else 'be replaced'}. Last seen:"
        ]
        lines += [by_reason(left), *(f"- {each}" for each in (*self._missing_replacements(), self._view.gap) if each)]
        lines.append("Fix that or raise timeout, and run the task again.")
        if any(pod.outcome == "blocked" and "budget" in (pod.reason or "") for pod in left):
            lines[-1] += " To bypass a budget, set delete_after."
        return DeadlineError("\n".join(filter(None, lines)))

    def _missing_replacements(self) -> list[str]:
        return list(self._replacements.missing().values())

    def _to_remove(self) -> list[Entry]:
        return [entry for entry in self._queue.entries.values() if not entry.objection and not entry.leaving]

    def _on_pod(self, pod: Pod, at: float, gone: bool) -> None:
        if self._settings.wait_for_replacements:
            self._replacements.see(pod, gone=gone)
        if not gone and (group := self._group_of(pod)) is not None:
            if pod.uid not in self._queue.entries:
                self._arrivals.add(group)
            self._queue.add(pod, group, at)
        self._queue.see(pod, at, gone=gone)

    def _on_removal(self, entry: Entry) -> None:
        self.recorder.removed(entry)
        if self._settings.wait_for_replacements:
            self._replacements.removed(entry)
