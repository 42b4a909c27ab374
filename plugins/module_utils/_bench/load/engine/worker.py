"""Locust's worker, on a host or in a pod. It ends when the controller has gone or has long been silent."""

from __future__ import annotations

import locust.stats  # isort: skip - first, since it patches the standard library

import base64
import json
import signal
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import gevent
from gevent.event import AsyncResult
from gevent.queue import Empty, Queue
from locust.env import Environment
from locust.rpc import Message
from locust.runners import WorkerRunner

from ...._errors import InputError
from ...._task import Clock
from ...model.request import Request
from .locustfile import environment_of, initialise
from .messages import ANSWER, ASK, TELL, Messages, as_text
from .probe import probe
from .process import leave, prepare, take_standard_streams, vital
from .share import Data, Share, sleep_until
from .wire import PORT, Wire

# Locust changes the users once a second, so an order that took longer than this has changed the load.
_LATE_ORDER_SECONDS = 1


class _Runner(WorkerRunner):
    """Its statistics go with each second's counts, and the silence of the master is judged by `Worker`."""

    accepts: Callable[[Data], bool]

    def heartbeat_timeout_checker(self) -> None:
        pass

    def stats_reporter(self) -> None:
        pass

    def handle_message(self, msg: Message) -> None:
        if msg.type != "spawn" or self.accepts(msg.data):
            super().handle_message(msg)


class Worker:
    """Its methods `on_*` are what the master asks and tells."""

    def __init__(self, environment: Environment, plan: Data, emit: Callable[[Data], None]) -> None:
        self._environment, self._plan, self._emit = environment, plan, emit
        self._clock, self._end = Clock(), AsyncResult()
        self._messages = Messages(lambda message: emit({"type": "message", "message": as_text(message)}))
        self._patience, self._silent_seconds = plan["patience_before"], 0
        locust.stats.time = SimpleNamespace(time=self._clock.now)  # Locust adds up the workers' rates by their stamps.

    def serve(self, orders: Queue) -> None:
        vital(self._join)
        vital(self._mind_the_silence)
        while text := orders.get():
            self._silent_seconds = 0
            self._messages.deliver(json.loads(text)["message"])

    def _mind_the_silence(self) -> None:
        while self._silent_seconds <= self._patience:
            gevent.sleep(1)
            self._silent_seconds += 1
        _give_up()

    def _join(self) -> None:
        self._runner: _Runner = self._environment._create_runner(_Runner, "", 0)
        self._runner.accepts = self._accepts
        self._runner.register_message(ASK, lambda msg, **extra: vital(self._answer, msg.data))
        self._runner.register_message(TELL, lambda msg, **extra: self._do(msg.data))
        self._emit({"type": "worker", **prepare()})

    def _do(self, order: Data) -> Any:
        return getattr(self, f"on_{order['what']}")(**order["data"])

    def _answer(self, order: Data) -> None:
        self._runner.send_message(ANSWER, {"number": order["number"], "answer": self._do(order)})

    def _accepts(self, spawn: Data) -> bool:
        self._share.spawn_rate = spawn["spawn_rate"]
        self._check_delay(spawn["at"])
        return not self._end.ready()

    def _check_delay(self, sent_at: float) -> None:
        now = self._clock.now()
        if now - sent_at > _LATE_ORDER_SECONDS:
            self._runner.send_message(TELL, {"type": "worker_late", "at": now, "seconds": round(now - sent_at, 3)})

    def on_probe(self, request: Data, patience: float) -> str | None:
        return probe(Request(**request), patience)

    def on_time(self) -> tuple[float, float]:
        return time.monotonic(), time.time()

    def on_clock(self, offset: float) -> None:
        self._clock.offset = offset

    def on_prepare(self, request: Data, count: int) -> None:
        initialise(self._environment, Request(**request))
        self._share = Share(self._environment, Request(**request), self._clock, self._runner.worker_index, count)

    def on_play(self, stages: list[Data], start: float) -> None:
        self._patience = self._plan["patience"]
        if stages:  # Their end is known, and needs no word from the master.
            vital(self._end_at, start + sum(stage["duration"] for stage in stages))
        vital(self._play, stages, start)

    def _play(self, stages: list[Data], start: float) -> None:
        self._share.play(stages, start, self._end.get, self._report)
        self._runner.send_message(TELL, {"type": "load_end"})

    def on_end(self, end: float) -> None:
        if not self._plan["has_stages"]:
            self._check_delay(end)
            self._end.set(end)

    def _end_at(self, end: float) -> None:
        sleep_until(self._clock, end)
        self._end.set(end)

    def _report(self, second: Data) -> None:
        report: Data = {}
        self._environment.events.report_to_master.fire(client_id=self._runner.client_id, data=report)
        self._runner.send_message(TELL, second | {"report": report})


def main() -> None:
    """On a host: the lines come and go over the SSH session."""
    (source, sink), orders, lines = take_standard_streams(), Queue(), Queue()

    def read() -> None:
        for text in source:
            orders.put(text)
        orders.put(None)

    def write() -> None:
        for line in lines:
            sink.write(line + b"\n")
            sink.flush()

    vital(read)
    vital(write)
    _work(orders, lines.put, None)


def main_in_pod() -> None:
    """The lines come and go by port forwarding. The argument is how long to wait for the first."""
    signal.signal(signal.SIGTERM, lambda number, frame: leave(1))  # A container's first process would ignore it.
    orders = Queue()
    wire, server = Wire(orders.put), socket.create_server(("127.0.0.1", PORT))

    def accept() -> None:
        while True:
            gevent.spawn(wire.carry, server.accept()[0])

    vital(accept)
    _work(orders, wire.send, float(sys.argv[1]))


def _work(orders: Queue, send: Callable[[bytes], None], first_patience: float | None) -> None:
    def emit(line: Data) -> None:
        send(json.dumps(line).encode())

    try:
        plan = json.loads(orders.get(timeout=first_patience) or leave(1))
        for name, content in plan["files"].items():
            (path := Path("locustfile", name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(base64.b64decode(content))
        locustfile = plan["locustfile"] and str(Path("locustfile", plan["locustfile"]).absolute())
        try:
            Worker(environment_of(locustfile, has_stages=plan["has_stages"]), plan, emit).serve(orders)
        except InputError as error:
            emit({"type": "refused", "reason": str(error)})
            orders.get(timeout=plan["patience"])  # For that line to arrive.
    except Empty:
        _give_up()
    leave(0)


def _give_up() -> None:
    print("The controller has gone silent, so this worker ends.", file=sys.stderr)
    leave(1)
