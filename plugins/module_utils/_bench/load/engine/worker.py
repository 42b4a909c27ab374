"""Locust's worker: it answers the master's questions, obeys its commands, and reports each second."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from gevent.event import AsyncResult
from locust.env import Environment
from locust.rpc import Message

from ...._task import Clock
from ...model.lines import LoadLine
from ...model.request import Request
from ...model.stages import Stage, duration_of
from . import protocol
from .driver import LoadDriver
from .locust_patches import Transport, create_worker_runner, use_clock_for_statistics
from .locustfile import initialise
from .probe import probe
from .process import sleep_until, spawn_or_exit
from .spawner import spread_starts

# Locust changes the users once a second, so an order that took longer than this has changed the load.
_LATE_ORDER_SECONDS = 1


class Worker:
    """Making one joins the master, and waits for its answer. From then on, the master's messages drive it."""

    def __init__(
        self, environment: Environment, plan: protocol.WorkerPlan, transport: Transport, on_start: Callable[[], None]
    ) -> None:
        self._environment = environment
        self._plan = plan
        self._on_start = on_start
        self._clock = Clock()
        self._driver = AsyncResult()  # Set once the request is known.
        self._end = AsyncResult()  # Set at the load's end, to its time.
        use_clock_for_statistics(self._clock.now)
        self._runner = create_worker_runner(environment, transport, self._on_spawn_order)
        spread_starts(self._runner, self._clock, plan["workers"])
        self._runner.register_message(protocol.QUESTION, self._on_question)
        self._runner.register_message(protocol.COMMAND, self._on_command)

    def _on_question(self, msg: Message, **extra: Any) -> None:
        spawn_or_exit(self._answer, msg.data)  # A probe may take long, and other messages must not wait for it.

    def _answer(self, question: protocol.Question) -> None:
        order = question["order"]
        answer = protocol.Answer(number=question["number"], value=None)
        if order["type"] == "probe":
            answer["value"] = probe(Request(**order["request"]), order["timeout"], self._environment.locustfile)
        elif order["type"] == "read_clocks":
            answer["value"] = (time.monotonic(), time.time())
        else:
            self._prepare(Request(**order["request"]))
        self._runner.send_message(protocol.ANSWER, answer)

    def _on_command(self, msg: Message, **extra: Any) -> None:
        command: protocol.Command = msg.data
        if command["type"] == "set_clock":
            self._clock.offset = command["offset"]
        elif command["type"] == "start":
            self._start([Stage(**data) for data in command["stages"]], command["at"])
        elif not self._plan["has_stages"]:
            self._report_if_late(command["at"])
            self._end.set(command["at"])

    def _on_spawn_order(self, sent_at: float) -> bool:
        self._report_if_late(sent_at)
        return not self._end.ready()

    def _prepare(self, request: Request) -> None:
        initialise(self._environment, request)
        driver = LoadDriver(self._environment, request, self._clock, self._runner.worker_index, self._plan["workers"])
        self._driver.set(driver)

    def _start(self, stages: list[Stage], start: float) -> None:
        self._on_start()
        if stages:  # Their end is known, so the load stops on time even if the master's command is late.
            spawn_or_exit(self._end_at, start + duration_of(stages))
        spawn_or_exit(self._play, stages, start)

    def _play(self, stages: list[Stage], start: float) -> None:
        driver: LoadDriver = self._driver.get()
        driver.play(stages, start, self._end.get, self._report_second)
        self._report({"type": "done"})

    def _end_at(self, end: float) -> None:
        sleep_until(self._clock, end)
        self._end.set(end)

    def _report_if_late(self, sent_at: float) -> None:
        now = self._clock.now()
        if now - sent_at > _LATE_ORDER_SECONDS:
            self._report({"type": "late", "at": now, "seconds": round(now - sent_at, 3)})

    def _report_second(self, second: LoadLine) -> None:
        statistics: dict[str, Any] = {}
        self._environment.events.report_to_master.fire(client_id=self._runner.client_id, data=statistics)
        self._report({"type": "second", "line": second, "statistics": statistics})

    def _report(self, report: protocol.Report) -> None:
        self._runner.send_message(protocol.REPORT, report)
