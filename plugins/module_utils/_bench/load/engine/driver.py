"""Sends one process's part of the load, and reports each second of it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, ClassVar

import gevent
from gevent.pool import Group
from locust import User, constant_throughput, task
from locust.env import Environment

from ...._task import Clock
from ...model.lines import LoadLine
from ...model.request import Request
from ...model.shapes import Shape, due_times, shapes_of
from ...model.stages import Stage
from .failures import failure_of
from .locust_patches import body_if_read
from .process import sleep_until
from .sender import Sender
from .tally import OWN_FAULT, Tally, pod_of

# Once a request is this far behind, all that are overdue are skipped and counted. So no burst follows a stall.
_GIVE_UP_SECONDS = 1
_STALL_CHECK_SECONDS = 0.02
# Of the requests that are due, this many leave before answers are read.
_BATCH = 32
# A second is reported this long after its end.
_REPORT_DELAY_SECONDS = 0.005


class RequestUser(User):
    """The built-in closed loop: a request a second at most, and the next only after the answer."""

    wait_time = constant_throughput(1)
    driver: ClassVar[LoadDriver]  # A process has only one.

    @task
    def request(self) -> None:
        # In a greenlet of its own, so that it is still counted if this user is stopped meanwhile.
        self.driver.launch().join()


class LoadDriver:
    """Paces the open loop, and counts every request, also a locustfile's. It is the one at `index` of `workers`."""

    def __init__(
        self, environment: Environment, request: Request, clock: Clock, index: int = 0, workers: int = 1
    ) -> None:
        self._environment = environment
        self._clock = clock
        self._index = index
        self._workers = workers
        self._name = request.parts.path
        self._sender = Sender(request)
        self._sender.resolve()
        self._in_flight = Group()
        self._tally = Tally(clock.now())  # For a locustfile's test_start hook. The load gets a fresh one.
        RequestUser.driver = self
        environment.events.request.add_listener(self._on_request)
        environment.events.user_error.add_listener(self._on_user_error)

    def play(
        self, stages: list[Stage], start: float, wait_for_end: Callable[[], float], report: Callable[[LoadLine], None]
    ) -> None:
        """Send the load from `start` on. Returns when every request has ended and every second is reported."""
        self._tally = Tally(start)
        sleep_until(self._clock, start)
        background = [
            gevent.spawn(self._report_each_second, report),
            gevent.spawn(self._measure_stalls),
            gevent.spawn(self._sender.keep_resolving),
        ]
        for shape in shapes_of(stages):
            self._pace(shape, start)
        end = wait_for_end()
        self._environment.runner.stop()
        self._in_flight.join()
        gevent.killall(background)
        while self._tally.has_more or self._tally.next_second < end - start - 1e-6:
            report(self._tally.close_second())
        self._environment.events.quitting.fire(environment=self._environment, reverse=True)

    def launch(self, due: float | None = None) -> gevent.Greenlet:
        """Send a request in the background. A closed loop's has no due time, and counts from when it leaves."""
        return self._in_flight.spawn(self._request, due)

    def _pace(self, shape: Shape, start: float) -> None:
        launched = 0
        skip_from = skip_until = -math.inf
        for offset in due_times(shape, self._index, self._workers):
            due = start + offset
            if due >= skip_until:
                sleep_until(self._clock, due)
                now = self._clock.now()
                if now - due > _GIVE_UP_SECONDS:
                    skip_from, skip_until = due, now
            if due < skip_until:
                self._tally.unsent(skip_from)
                continue
            self.launch(due)
            launched += 1
            if launched % _BATCH == 0:
                gevent.sleep(0)

    def _request(self, due: float | None) -> None:
        now = self._clock.now()
        due = now if due is None else due
        self._tally.sent(due, now)
        outcome = self._sender.send()
        self._environment.events.request.fire(
            request_type="GET",
            name=self._name,
            response_time=(self._clock.now() - due) * 1000,
            response_length=outcome.size,
            exception=outcome.failure,
            context={},
            answer=outcome,
        )

    def _on_request(self, response_time: float | None, exception: Any = None, **extra: Any) -> None:
        now = self._clock.now()
        if outcome := extra.get("answer"):
            self._tally.ended(now, response_time, outcome.failure, outcome.pod)
            return
        # A locustfile's request, of which Locust tells only when it has ended.
        response: Any = extra.get("response")
        status = getattr(response, "status_code", None) or 0
        failure = failure_of(exception, status)
        pod = None
        if status and not failure:
            pod = pod_of((response.headers or {}).get("x-pod-name"), body_if_read(response))
        self._tally.sent(now, now)
        self._tally.ended(now, response_time, failure, pod)

    def _on_user_error(self, exception: BaseException, **extra: Any) -> None:
        self._tally.ended(self._clock.now(), None, f"{OWN_FAULT}the locustfile raised {type(exception).__name__}", None)

    def _measure_stalls(self) -> None:
        """Count the time in which the process was kept from running. A closed loop has no schedule to show it."""
        while True:
            due = self._clock.now() + _STALL_CHECK_SECONDS
            gevent.sleep(_STALL_CHECK_SECONDS)
            now = self._clock.now()
            self._tally.stalled(now, now - due)

    def _report_each_second(self, report: Callable[[LoadLine], None]) -> None:
        while True:
            sleep_until(self._clock, self._tally.start + self._tally.next_second + 1 + _REPORT_DELAY_SECONDS)
            report(self._tally.close_second())
