"""Locust's master. It deals out the users, keeps the workers on its clock, and merges their seconds."""

from __future__ import annotations

import itertools
from dataclasses import asdict
from typing import Any

import gevent
from gevent.event import Event
from gevent.queue import Queue
from locust import User
from locust.env import Environment
from locust.rpc import Message
from locust.runners import MasterRunner

from ...._task import Clock
from ...model.request import Request
from .locustfile import initialise
from .merge import Reading, Seconds, correction
from .messages import ANSWER, ASK, TELL, Messages, as_text
from .process import vital
from .run import Emit, Lead, locust_row
from .share import Data

_READINGS = 10
# Beyond a round trip, for the time of the start to reach every worker before it has come.
_NOTICE_SECONDS = 0.3


class _Runner(MasterRunner):
    """Locust would give a missing worker's users to the others. Here that ends the run, so it has no part in it."""

    def heartbeat_worker(self) -> None:
        pass

    def handle_message(self, client_id: str, msg: Message) -> None:
        if msg.type != "quit":
            super().handle_message(client_id, msg)


class Master:
    def __init__(self, environment: Environment, plan: Data, clock: Clock, emit: Emit) -> None:
        self._environment, self._plan, self._clock, self._emit = environment, plan, clock, emit
        self._workers: list[str] = plan["workers"]
        self._names: dict[str, str] = {}  # By Locust's id.
        self._numbers = itertools.count()
        self._answers: dict[int, Queue] = {}
        self._used: dict[str, Reading] = {}
        self._seconds, self._over = Seconds(self._workers), Event()
        self._dispatch = gevent.spawn(lambda: None)
        self._messages = Messages(self._send)
        self._runner: MasterRunner = environment._create_runner(_Runner, "", 0)
        self._runner.register_message(ANSWER, self._on_answer)
        self._runner.register_message(TELL, self._on_news)

    def deliver(self, worker: str, text: str) -> None:
        self._names[self._messages.deliver(text).node_id] = worker

    def probe(self, request: Request, patience: float) -> str | None:
        answers = self._ask("probe", request=asdict(request), patience=patience)
        return next((f"from {name}, {failure}" for name, (failure, _) in answers.items() if failure), None)

    def play(self, request: Request) -> None:
        initialise(self._environment, request)
        self._ask("prepare", request=asdict(request), count=len(self._workers))
        self._set_clocks()  # Before Locust's statistics take their start from them.
        self._runner.start(0, 1)  # Runs test_start everywhere, and clears the statistics.
        self._ask("time")  # Answered after that hook, however long it takes.
        start = self._clock.now() + 2 * max(each.uncertainty for each in self._used.values()) + _NOTICE_SECONDS
        self._tell("play", stages=self._plan["stages"], start=start)
        keeping_time = vital(self._keep_time)
        end = Lead(self._environment, self._plan, self._clock, self._emit, self._set_users).play(request, start)
        self._dispatch.kill()
        self._tell("end", end=end)
        self._over.wait()
        keeping_time.kill()
        self._runner.stop(send_stop_to_client=False)
        self._environment.events.quitting.fire(environment=self._environment, reverse=True)
        for name, totals in self._seconds.totals.items():
            self._emit({"type": "worker_end", "at": end, "worker": name, **totals})
        self._emit({"type": "load_end", "at": end})

    def _set_users(self, count: int, spawn_rate: float, classes: list[type[User]] | None) -> None:
        self._dispatch.kill()
        self._dispatch = vital(self._runner.start, count, spawn_rate, False, classes)

    def _keep_time(self) -> None:
        while True:
            self._set_clocks(pause=1)

    def _set_clocks(self, pause: float = 0) -> None:
        readings: dict[str, list[Reading]] = {name: [] for name in self._workers}
        for _ in range(_READINGS):
            gevent.sleep(pause)
            asked = self._clock.now()
            for name, (clocks, answered) in self._ask("time").items():
                readings[name].append(Reading.of(asked, answered, *clocks))
        for client, name in self._names.items():
            if reading := correction(self._used.get(name), readings[name]):
                self._used[name] = reading
                self._tell("clock", client, offset=reading.offset)
                found = {"offset_s": round(reading.ahead, 4), "uncertainty_s": round(reading.uncertainty, 4)}
                self._emit({"type": "clock", "at": self._clock.now(), "worker": name, **found})

    def _send(self, message: Message) -> None:
        if message.type == "spawn":
            message.data |= {"at": self._clock.now(), "spawn_rate": self._runner.spawn_rate}
        self._emit({"type": "message", "worker": self._names[message.node_id], "message": as_text(message)})

    def _tell(self, what: str, client: str | None = None, **data: Any) -> None:
        self._runner.send_message(TELL, {"what": what, "data": data}, client)

    def _ask(self, what: str, **data: Any) -> dict[str, tuple[Any, float]]:
        """Each worker's answer, and when it came. Whoever carries the messages notices a worker that is lost."""
        while len(self._runner.clients) < len(self._workers):
            gevent.sleep(0.01)
        number = next(self._numbers)
        self._answers[number] = Queue()
        self._runner.send_message(ASK, {"number": number, "what": what, "data": data})
        answers = dict(self._answers[number].get() for _ in self._workers)
        del self._answers[number]
        return answers

    def _on_answer(self, msg: Message, **extra: Any) -> None:
        self._answers[msg.data["number"]].put((self._names[msg.node_id], (msg.data["answer"], self._clock.now())))

    def _on_news(self, msg: Message, **extra: Any) -> None:
        name, news = self._names[msg.node_id], msg.data
        if news["type"] == "load":
            self._seconds.add(name, news | {"client": msg.node_id})
        elif news["type"] == "load_end":
            self._seconds.end(name)
        else:
            self._emit(news | {"worker": name})
        for line, parts in self._seconds.whole():
            for part in parts:
                self._environment.events.worker_report.fire(client_id=part["client"], data=part["report"])
            users = sum(part["report"]["user_count"] for part in parts)
            self._emit(line | {"locust": locust_row(self._environment, users)})
        if self._seconds.over:
            self._over.set()
