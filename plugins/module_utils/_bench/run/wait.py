"""The wait before the load: for Ready pods, a first answer, an autoscaler at rest, and the usual number of nodes."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..._errors import DeadlineError, ScalebenchError
from ..._kube.stream import Event
from ..._kube.watch import Watch
from ..._task import Clock, Deadline
from ..load.generator import Generator
from ..model.request import Request
from .answer import AnswerWait
from .autoscalers.base import Autoscaler
from .found_state import FoundState
from .front import Front
from .job import Job
from .pace import MetricsPace
from .steady_state import Missing, missing_pods, surplus_nodes
from .totals import Totals
from .usage import Usage
from .view import View


class Readers(NamedTuple):
    """What reads the metrics APIs, which cannot be watched."""

    usage: Usage
    totals: Totals


class SteadyStateWait:
    def __init__(
        self, job: Job, autoscaler: Autoscaler, generator: Generator, watch: Watch, readers: Readers, clock: Clock
    ) -> None:
        self._job = job
        self._autoscaler = autoscaler
        self._rest = FoundState(autoscaler, clock) if job.is_deployed else autoscaler
        self._watch = watch
        self._view = View(watch)
        self._clock = clock
        self._answer = AnswerWait(job, generator, self._view, clock)
        self._cause = ""  # Of what is missing.
        self._cause_since = 0.0
        self._pace = MetricsPace(readers.usage, clock)
        self._totals = readers.totals
        self._front = Front(watch, job.workload, clock)
        self.start_delay = 0.0  # As it turned out.

    def wait(self, deadline: Deadline, on_events: Callable[[list[Event]], None]) -> Request:
        """Returns when the load is to start, with the request that the workload answered."""
        self._watch.until("the steady state", self._waits_for, deadline, on_events=on_events)
        self.start_delay = self._pace.stretched(self._job.start_delay, self._job.start_delay_period)
        if self.start_delay:
            self._delay(Deadline(self._clock, deadline.remaining + self.start_delay + 1), on_events)
        self._front.close()
        return self._answer.request

    def _delay(self, deadline: Deadline, on_events: Callable[[list[Event]], None]) -> None:
        def pending() -> str | None:
            if missing := self._waits_for():
                return missing
            if deadline.elapsed < self.start_delay:
                return f"reached; the load starts after {self.start_delay:g} s, at a random point of the HPA's periods"
            return None

        self._watch.until("the steady state", pending, deadline, on_events=on_events)

    def _waits_for(self) -> str | None:
        missing = self._missing()
        if missing is None:
            self._cause = ""
            return None
        missing = self._pace.allow_for(missing)
        now = self._clock.now()
        if missing.cause != self._cause:
            self._cause, self._cause_since = missing.cause, now
        if now - self._cause_since >= missing.timeout:
            how_long = f"for {missing.timeout:g} s " if missing.timeout else ""
            raise DeadlineError(f"No load was sent, because {how_long}{missing.text}. {missing.advice}".strip())
        return missing.text

    def _missing(self) -> Missing | None:
        view = self._view
        require_subject(view, self._autoscaler, self._job)
        replicas = self._rest.steady_replicas(view)
        return (
            self._autoscaler.obstacle(view)
            or missing_pods(view, replicas)
            or (self._missing_answer() if replicas else self._answer.missing_address() or self._front.missing())
            or self._rest.waits_for(view)
            or self._totals.missing()
            or surplus_nodes(view, self._job.max_nodes)
        )

    def _missing_answer(self) -> Missing | None:
        missing = self._answer.missing()
        if missing and self._answer.answered and self._job.workload.service:
            self._watch.drop("service")
        return missing


def require_subject(view: View, autoscaler: Autoscaler, job: Job) -> None:
    """Fail if the scale target or one of the autoscaler's objects was deleted, or a sweep's change is undone."""
    view.only("target")
    for watched in autoscaler.watched:
        view.only(watched.source)
    if job.hpa_spec and autoscaler.current_spec(view) != job.hpa_spec:
        raise ScalebenchError(
            f"Someone has edited the {autoscaler.KIND} {job.workload.hpa}, so it no longer has the settings that are "
            "to be measured. If that was a GitOps controller, suspend it for the sweep."
        )
