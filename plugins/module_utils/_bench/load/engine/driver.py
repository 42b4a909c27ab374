"""Sends one process's part of the load, and reports each second of it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import gevent
from gevent.pool import Group
from locust.env import Environment

from ...._task import Clock
from ...model.lines import LoadLine
from ...model.message import messages_of
from ...model.request import Request
from ...model.shapes import Shape, due_times, shapes_of
from ...model.stages import Stage
from .answer import Answer
from .closed_loop import ClosedLoop, RequestUser
from .lifecycle import run_quit_hooks, stop_test
from .mix import turns
from .paced_users import PacedUsers
from .process import sleep_until
from .request_events import RequestEvents
from .sender import Sender
from .tally import OWN_FAULT, Outcome, Tally

# Once a request is this far behind, all that are overdue are skipped and counted. So no burst follows a stall.
_GIVE_UP_SECONDS = 1
_STALL_CHECK_SECONDS = 0.02
# Of the requests that are due, this many leave before answers are read.
_BATCH = 32
# A second is reported this long after its end.
_REPORT_DELAY_SECONDS = 0.005


class LoadDriver:
    """Paces the open loop, and counts every request, also a locustfile's. It is the one at `index` of `workers`."""

    def __init__(
        self, environment: Environment, request: Request, clock: Clock, index: int = 0, workers: int = 1
    ) -> None:
        self._environment = environment
        self._clock = clock
        self._index = index
        self._workers = workers
        self._path = request.parts.path
        self._messages = messages_of(request)
        self._turns = turns([message.weight for message in self._messages], index, workers)
        self._events = RequestEvents()
        self._sender = Sender(request)
        self._sender.resolve()
        self._in_flight = Group()
        self._tally = Tally(clock.now())  # For a locustfile's test_start hook. The load gets a fresh one.
        self._closed_loop = RequestUser.loop = ClosedLoop(self._launch, clock, index, workers)
        self._paced_users: PacedUsers | None = None
        if environment.locustfile:
            self._paced_users = PacedUsers(environment, self._on_task_start, index, workers)
            environment.events.request.add_listener(self._on_locustfile_request)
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
            gevent.spawn(self._closed_loop.give_turns, start),
        ]
        for shape in shapes_of(stages):
            self._pace(shape, start)
        end = wait_for_end()
        if self._paced_users:
            self._paced_users.stop()
        stop_test(self._environment)
        self._in_flight.join()
        gevent.killall(background)
        while self._tally.has_more or self._tally.next_second < end - start - 1e-6:
            report(self._tally.close_second())
        run_quit_hooks(self._environment)

    def _launch(self, due: float | None = None) -> gevent.Greenlet:
        """Send a request in the background. A closed loop's has no due time, and counts from when it leaves."""
        return self._in_flight.spawn(self._request, due)

    def _pace(self, shape: Shape, start: float) -> None:
        launch = self._paced_users.start_task if self._paced_users else self._launch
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
            launch(due)
            launched += 1
            if launched % _BATCH == 0:
                gevent.sleep(0)

    def _request(self, due: float | None) -> None:
        now = self._clock.now()
        due = now if due is None else due
        index, row = next(self._turns)
        message = self._messages[index]
        due_in = self._tally.sent(due, now, message.name)
        answer = Answer(message, self._clock, self._tally.chunk)
        try:
            failure = self._sender.send(message, row, answer)
        except Exception as error:  # noqa: BLE001 - a request that was sent must end, and this makes the run invalid
            failure = f"{OWN_FAULT}sending raised {type(error).__name__}"
        now = self._clock.now()
        milliseconds = (now - due) * 1000
        first_chunk_ms = None if answer.first_chunk_at is None else (answer.first_chunk_at - due) * 1000
        self._tally.ended(now, Outcome(failure, milliseconds, first_chunk_ms, answer.pod), due_in, message.name)
        self._environment.events.request.fire(
            request_type=message.method,
            name=message.name or self._path,
            response_time=milliseconds,
            response_length=answer.size,
            exception=failure,
            context={},
        )

    def _on_locustfile_request(self, **event: Any) -> None:
        """Count a locustfile's request. Locust would swallow an error of this listener."""
        now = self._clock.now()
        try:
            endpoint, outcome = self._events.read(event)
        except Exception as error:  # noqa: BLE001 - a locustfile's own client may report anything
            endpoint, outcome = None, Outcome(f"{OWN_FAULT}counting a request raised {type(error).__name__}", None)
        self._tally.reported(now, outcome, endpoint)

    def _on_task_start(self, due: float) -> None:
        self._tally.task_started(due, self._clock.now())

    def _on_user_error(self, exception: BaseException, **extra: Any) -> None:
        failure = f"{OWN_FAULT}the locustfile raised {type(exception).__name__}"
        self._tally.ended(self._clock.now(), Outcome(failure, None))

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
