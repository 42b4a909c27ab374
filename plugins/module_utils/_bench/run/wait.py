"""The wait before the load: for Ready pods, a first answer, an autoscaler at rest, and the usual number of nodes."""

from __future__ import annotations

from collections.abc import Callable

from ..._errors import DeadlineError, ScalebenchError
from ..._kube.stream import Event
from ..._kube.watch import Watch
from ..._task import Clock, Deadline
from ..load.generator import Generator
from ..model.request import Request
from .answer import AnswerWait
from .autoscalers.base import Autoscaler
from .found_state import FoundState
from .job import Job
from .steady_state import Missing, missing_pods, surplus_nodes
from .view import View


class SteadyStateWait:
    def __init__(self, job: Job, autoscaler: Autoscaler, generator: Generator, watch: Watch, clock: Clock) -> None:
        self._job = job
        self._autoscaler = autoscaler
        self._rest = FoundState(autoscaler, clock) if job.is_deployed else autoscaler
        self._watch = watch
        self._view = View(watch)
        self._clock = clock
        self._answer = AnswerWait(job, generator, self._view, clock)
        self._cause = ""  # Of what is missing.
        self._cause_since = 0.0
        self._start_at: float | None = None

    def wait(self, deadline: Deadline, on_events: Callable[[list[Event]], None]) -> Request:
        """Returns when the load is to start, with the request that the workload answered."""
        self._watch.until("the steady state", self._waits_for, deadline, on_events=on_events)
        return self._answer.request

    def _waits_for(self) -> str | None:
        missing = self._missing()
        now = self._clock.now()
        if missing is None:
            if self._start_at is None:
                self._start_at = now + self._job.start_delay
            if now < self._start_at:
                return "reached; the load starts at a random point of the HPA's sync period"
            return None
        if missing.cause != self._cause:
            self._cause, self._cause_since = missing.cause, now
        if now - self._cause_since >= missing.timeout:
            how_long = f"for {missing.timeout:g} s " if missing.timeout else ""
            raise DeadlineError(f"No load was sent, because {how_long}{missing.text}. {missing.advice}".strip())
        return missing.text

    def _missing(self) -> Missing | None:
        view = self._view
        require_subject(view, self._autoscaler, self._job)
        return (
            missing_pods(view, self._rest.steady_replicas(view))
            or self._missing_answer()
            or self._rest.waits_for(view)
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
