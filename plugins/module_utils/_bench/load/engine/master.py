"""Locust's master. It deals out the users, keeps the workers on its clock, and merges their seconds."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NamedTuple

import gevent
from gevent.event import Event
from gevent.queue import Queue
from locust import User
from locust.env import Environment
from locust.rpc import Message

from ...._task import Clock
from ...model.lines import ClockLine, LoadLine
from ...model.request import Request
from ...model.stages import Stage
from . import protocol
from .clocks import ClockReading, correction
from .history import history_row
from .lifecycle import run_quit_hooks, stop_test
from .locust_patches import Transport, create_master_runner, stamp_spawn_order
from .locustfile import initialise
from .merge import SecondMerger
from .process import spawn_or_exit
from .scheduler import StageScheduler

_CLOCK_READINGS = 10
# The start is announced this much more than a round trip ahead, so that it reaches every worker in time.
_NOTICE_SECONDS = 0.3


class _Reply(NamedTuple):
    worker: str
    value: Any
    at: float


class Master:
    def __init__(
        self,
        environment: Environment,
        workers: list[str],
        clock: Clock,
        emit: Callable[[protocol.GeneratorOutput], None],
    ) -> None:
        self._environment = environment
        self._workers = workers
        self._clock = clock
        self._emit = emit
        self._names: dict[str, str] = {}  # Of the workers, by Locust's client id.
        self._question_numbers = itertools.count()
        self._replies: dict[int, Queue] = {}  # By the question's number.
        self._clocks: dict[str, ClockReading] = {}  # The reading that each worker's clock is set by.
        self._merger = SecondMerger(workers)
        # Locust's reports by client id, for each second that is not yet merged.
        self._statistics: dict[int, dict[str, dict[str, Any]]] = defaultdict(dict)
        self._all_done = Event()
        self._dispatching = gevent.spawn(lambda: None)
        self._transport = Transport(self._send)
        self._runner = create_master_runner(environment, self._transport)
        self._runner.register_message(protocol.ANSWER, self._on_answer)
        self._runner.register_message(protocol.REPORT, self._on_report)

    def deliver(self, envelope: protocol.Envelope) -> None:
        message = self._transport.deliver(envelope["message"])
        self._names[message.node_id] = envelope["worker"]

    def probe(self, request: Request, timeout: float) -> protocol.ProbeFailure | None:
        """None after a good answer to every worker, else what happened to one of them."""
        for reply in self._ask({"type": "probe", "request": asdict(request), "timeout": timeout}):
            if reply.value:
                failure: protocol.ProbeFailure = reply.value
                return {**failure, "text": f"from {reply.worker}, {failure['text']}"}
        return None

    def play(self, request: Request, stages: list[Stage]) -> None:
        scheduler = StageScheduler(self._environment, stages, self._clock, self._emit, self._set_users)
        start = self._start_workers(request, stages, scheduler)
        keeping_time = spawn_or_exit(self._keep_clocks_set)
        end = scheduler.play(request, start)
        self._dispatching.kill()
        self._command({"type": "end", "at": end})
        self._all_done.wait()
        keeping_time.kill()
        stop_test(self._environment, send_stop_to_client=False)
        run_quit_hooks(self._environment)
        for name, totals in self._merger.totals.items():
            self._emit({"type": "worker_end", "at": end, "worker": name, **totals})
        self._emit({"type": "load_end", "at": end})

    def _start_workers(self, request: Request, stages: list[Stage], scheduler: StageScheduler) -> float:
        """Returns the time at which they will start the load."""
        initialise(self._environment, request)
        self._ask({"type": "prepare", "request": asdict(request)})
        self._set_clocks()  # Before Locust's statistics take their start from them.
        scheduler.start_test()
        self._ask({"type": "read_clocks"})  # Answered after the test_start hooks, however long it takes.
        round_trip = 2 * max(reading.uncertainty for reading in self._clocks.values())
        start = self._clock.now() + round_trip + _NOTICE_SECONDS
        self._command({"type": "start", "at": start, "stages": [stage.as_data() for stage in stages]})
        return start

    def _set_users(self, count: int, spawn_rate: float, classes: list[type[User]] | None) -> None:
        self._dispatching.kill()
        self._dispatching = spawn_or_exit(lambda: self._runner.start(count, spawn_rate, user_classes=classes))

    def _keep_clocks_set(self) -> None:
        while True:
            self._set_clocks(pause=1)

    def _set_clocks(self, pause: float = 0) -> None:
        readings: dict[str, list[ClockReading]] = defaultdict(list)
        for _ in range(_CLOCK_READINGS):
            gevent.sleep(pause)
            asked = self._clock.now()
            for reply in self._ask({"type": "read_clocks"}):
                readings[reply.worker].append(ClockReading.of(asked, reply.at, *reply.value))
        for client_id, name in self._names.items():
            if reading := correction(self._clocks.get(name), readings[name]):
                self._clocks[name] = reading
                self._command({"type": "set_clock", "offset": reading.offset}, client_id)
                self._emit(self._clock_line(name, reading))

    def _clock_line(self, worker: str, reading: ClockReading) -> ClockLine:
        return {
            "type": "clock",
            "at": self._clock.now(),
            "worker": worker,
            "offset_s": round(reading.ahead, 4),
            "uncertainty_s": round(reading.uncertainty, 4),
        }

    def _send(self, message: Message) -> None:
        stamp_spawn_order(message, self._clock.now())
        self._emit({"type": "message", "worker": self._names[message.node_id], "message": Transport.encode(message)})

    def _command(self, command: protocol.Command, client_id: str | None = None) -> None:
        """To one worker, or to all."""
        self._runner.send_message(protocol.COMMAND, command, client_id)

    def _ask(self, order: protocol.ProbeOrder | protocol.Prepare | protocol.ReadClocks) -> list[_Reply]:
        """Wait for every worker's reply. There is no timeout, since the controller notices a lost worker."""
        while len(self._runner.clients) < len(self._workers):
            gevent.sleep(0.01)
        number = next(self._question_numbers)
        self._replies[number] = Queue()
        self._runner.send_message(protocol.QUESTION, protocol.Question(number=number, order=order))
        replies = [self._replies[number].get() for _ in self._workers]
        del self._replies[number]
        return replies

    def _on_answer(self, msg: Message, **extra: Any) -> None:
        answer: protocol.Answer = msg.data
        self._replies[answer["number"]].put(_Reply(self._names[msg.node_id], answer["value"], self._clock.now()))

    def _on_report(self, msg: Message, **extra: Any) -> None:
        report: protocol.Report = msg.data
        worker = self._names[msg.node_id]
        if report["type"] == "second":
            self._merger.add(worker, report["line"])
            self._statistics[report["line"]["second"]][msg.node_id] = report["statistics"]
        elif report["type"] == "done":
            self._merger.end(worker)
        else:
            self._emit({"type": "worker_late", "at": report["at"], "seconds": report["seconds"], "worker": worker})
        for second in self._merger.take_complete():
            self._emit_second(second)
        if self._merger.all_ended:
            self._all_done.set()

    def _emit_second(self, second: LoadLine) -> None:
        users = 0
        for client_id, statistics in self._statistics.pop(second["second"]).items():
            self._environment.events.worker_report.fire(client_id=client_id, data=statistics)
            users += statistics["user_count"]
        second["locust"] = history_row(self._environment, users)
        self._emit(second)
