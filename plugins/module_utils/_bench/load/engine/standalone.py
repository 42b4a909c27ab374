"""The generator without workers: one process that follows the stages and sends the load."""

from __future__ import annotations

from collections.abc import Callable

import gevent
from locust import User
from locust.env import Environment

from ...._task import Clock
from ...model.lines import LoadLine, RecordLine
from ...model.request import Request
from ...model.stages import Stage
from .driver import LoadDriver
from .history import history_row
from .locustfile import initialise
from .probe import probe
from .protocol import ProbeFailure
from .scheduler import StageScheduler
from .spawner import spread_starts


class Standalone:
    def __init__(self, environment: Environment, clock: Clock, emit: Callable[[RecordLine], None]) -> None:
        self._environment = environment
        self._clock = clock
        self._emit = emit
        self._runner = environment.create_local_runner()
        spread_starts(self._runner, clock)

    def probe(self, request: Request, timeout: float) -> ProbeFailure | None:
        return probe(request, timeout, self._environment.locustfile)

    def play(self, request: Request, stages: list[Stage]) -> None:
        initialise(self._environment, request)
        driver = LoadDriver(self._environment, request, self._clock)
        scheduler = StageScheduler(self._environment, stages, self._clock, self._emit, self._set_users)
        scheduler.start_test()
        start = self._clock.now()
        scheduling = gevent.spawn(scheduler.play, request, start)
        gevent.sleep(0)  # The first stage is announced before its first request.
        driver.play(stages, start, scheduling.get, self._report)
        self._emit({"type": "load_end", "at": scheduling.get()})

    def _set_users(self, count: int, spawn_rate: float, classes: list[type[User]] | None) -> None:
        self._runner.start(count, spawn_rate, user_classes=classes)

    def _report(self, second: LoadLine) -> None:
        second["locust"] = history_row(self._environment, self._runner.user_count)
        self._emit(second)
