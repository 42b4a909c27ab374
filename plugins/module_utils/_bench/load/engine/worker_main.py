"""A worker's process, on a host or in a pod. It ends when the controller has gone or has long been silent."""

from __future__ import annotations

import locust  # isort: skip - first, since it patches the standard library

import base64
import json
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import gevent
from gevent.queue import Empty, Queue
from locust.env import Environment
from locust.rpc import Message

from ...._errors import InputError
from .locust_patches import Transport
from .locustfile import environment_of
from .process import exit_because, exit_now, raise_open_files_limit, spawn_or_exit, take_standard_streams, tune_for_load
from .protocol import Envelope, WorkerOutput, WorkerPlan
from .wire import PORT, Wire
from .worker import Worker


def main() -> None:
    """On a host: the lines come and go over the SSH session."""
    source, sink = take_standard_streams()
    inbox, outbox = Queue(), Queue()

    def read() -> None:
        for line in source:
            inbox.put(line)
        inbox.put(None)

    def write() -> None:
        for line in outbox:
            sink.write(line + b"\n")
            sink.flush()

    spawn_or_exit(read)
    spawn_or_exit(write)
    _run(inbox, outbox.put, plan_timeout=None)


def main_in_pod() -> None:
    """In a pod: the lines come and go by port forwarding. The argument is how long to wait for the plan."""
    signal.signal(signal.SIGTERM, lambda number, frame: exit_now(1))  # A container's first process would ignore it.
    inbox = Queue()
    wire = Wire(inbox.put)
    server = socket.create_server(("127.0.0.1", PORT))

    def accept() -> None:
        while True:
            connection, _ = server.accept()
            gevent.spawn(wire.carry, connection)

    spawn_or_exit(accept)
    _run(inbox, wire.send, plan_timeout=float(sys.argv[1]))


def _run(inbox: Queue, send: Callable[[bytes], None], plan_timeout: float | None) -> None:
    def emit(line: WorkerOutput) -> None:
        send(json.dumps(line).encode())

    first_line = _next_line(inbox, plan_timeout)
    if first_line is None:
        exit_now(1)
    plan: WorkerPlan = json.loads(first_line)
    try:
        environment = environment_of(_unpack_locustfile(plan), has_stages=plan["has_stages"])
    except InputError as error:
        emit({"type": "refused", "reason": str(error)})
        _next_line(inbox, plan["timeout_during_load"])  # Stay, so that the refusal arrives.
    else:
        _serve(environment, plan, inbox, emit)
    exit_now(0)


def _next_line(inbox: Queue, timeout: float | None) -> bytes | None:
    """None once the controller has closed the connection."""
    try:
        line: bytes | None = inbox.get(timeout=timeout)
    except Empty:
        _give_up()
    return line


def _unpack_locustfile(plan: WorkerPlan) -> str | None:
    """Write it and the modules beside it to the working directory. Returns its path."""
    folder = Path("locustfile").absolute()
    for name, content in plan["files"].items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(content))
    return str(folder / plan["locustfile"]) if plan["locustfile"] else None


def _serve(environment: Environment, plan: WorkerPlan, inbox: Queue, emit: Callable[[WorkerOutput], None]) -> None:
    """Join the master, and pass its messages on until the controller closes the connection."""

    def send(message: Message) -> None:
        emit({"type": "message", "worker": plan["name"], "message": Transport.encode(message)})

    def on_start() -> None:
        watchdog.timeout = plan["timeout_during_load"]

    def join() -> None:
        Worker(environment, plan, transport, on_start)
        tune_for_load()
        emit({"type": "joined", "locust": locust.__version__, "open_files": raise_open_files_limit()})

    transport = Transport(send)
    watchdog = _Watchdog(plan["timeout_before_load"])
    spawn_or_exit(join)
    spawn_or_exit(watchdog.run)
    while line := inbox.get():
        watchdog.reset()
        envelope: Envelope = json.loads(line)
        transport.deliver(envelope["message"])


class _Watchdog:
    """Ends the process after `timeout` seconds without a reset.

    It counts its own sleeps and reads no clock, so that a stall of this process is not taken for silence.
    """

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._silent_seconds = 0

    def reset(self) -> None:
        self._silent_seconds = 0

    def run(self) -> None:
        while self._silent_seconds <= self.timeout:
            gevent.sleep(1)
            self._silent_seconds += 1
        _give_up()


def _give_up() -> NoReturn:
    exit_because("The controller has gone silent, so this worker ends.")
