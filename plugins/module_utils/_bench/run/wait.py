"""The wait before the load: for Ready pods, a first answer, an autoscaler at rest, and the usual number of nodes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..._errors import DeadlineError
from ..._kube.stream import Event
from ..._kube.watch import Watch
from ..._task import Clock, Deadline
from ..load.generator import Generator
from ..model.request import Request, join_url
from ..workload.address import origins
from .autoscalers.base import Autoscaler
from .job import Job
from .steady_state import Missing, missing_pods, surplus_nodes
from .view import View

_PROBE_INTERVAL_SECONDS = 1


class SteadyStateWait:
    def __init__(self, job: Job, autoscaler: Autoscaler, generator: Generator, watch: Watch, clock: Clock) -> None:
        self._job = job
        self._autoscaler = autoscaler
        self._generator = generator
        self._watch = watch
        self._view = View(watch)
        self._clock = clock
        self._request = job.request  # It has its whole URL once the workload has answered.
        self._answered = False
        self._probed_at = 0.0
        self._probe_failure = ""
        self._cause = ""  # Of what is missing.
        self._cause_since = 0.0
        self._start_at: float | None = None

    def wait(self, deadline: Deadline, on_events: Callable[[list[Event]], None]) -> Request:
        """Returns when the load is to start, with the request that the workload answered."""
        self._watch.until("the steady state", self._waits_for, deadline, on_events=on_events)
        return self._request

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
        if now - self._cause_since > missing.timeout:
            raise DeadlineError(f"No load was sent, because for {missing.timeout:g} s {missing.text}.")
        return missing.text

    def _missing(self) -> Missing | None:
        view = self._view
        require_subject(view, self._autoscaler)
        return (
            missing_pods(view, self._autoscaler.steady_replicas(view))
            or self._missing_answer()
            or self._autoscaler.waits_for(view)
            or surplus_nodes(view, self._job.max_nodes)
        )

    def _missing_answer(self) -> Missing | None:
        """Probe once a second until the first good answer, and then no more: probes are load too."""
        if self._answered:
            return None
        if self._clock.now() - self._probed_at >= _PROBE_INTERVAL_SECONDS:
            self._probe()
            self._probed_at = self._clock.now()
        # Even after a good answer: the view has aged during the probe, and must catch up before it is judged.
        return Missing("answer", "the workload answers" if self._answered else self._probe_failure)

    def _probe(self) -> None:
        self._probe_failure = "the Service has no address yet"
        for url in self._candidate_urls():
            request = replace(self._job.request, url=join_url(url, self._job.request.path))
            if failure := self._generator.probe(request, self._job.ready_timeout):
                self._probe_failure = failure["text"]
                continue
            self._request, self._answered = request, True
            if self._job.workload.service:
                self._watch.drop("service")
            return

    def _candidate_urls(self) -> list[str]:
        if self._job.request.url:
            return [self._job.request.url]
        return origins(self._view.only("service"), self._view.nodes, self._job.workload.port)


def require_subject(view: View, autoscaler: Autoscaler) -> None:
    """Fail if the scale target or one of the autoscaler's objects was deleted."""
    view.only("target")
    for watched in autoscaler.watched:
        view.only(watched.source)
