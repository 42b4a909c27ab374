"""Starts the load generator and reads its lines. It is a process of its own, because Locust patches Python."""

from __future__ import annotations

import contextlib
import json
import queue
import sys
from dataclasses import asdict
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self, TypeVar

from ..._errors import HostError, InputError
from ..._task import Task
from ..model.lines import RecordLine, WorkerLine, WorkerLostLine
from ..model.rates import peak_rate
from ..model.request import Request
from ..model.stages import Stage
from .child import Child
from .engine.protocol import GeneratorOutput, GeneratorPlan, GeneratorReady, Order, ProbeFailure, ProbeResult, Refused
from .remote.pool import MAX_SILENCE_SECONDS, WorkerPool, silence_timeout
from .request_files import with_last_rows

if TYPE_CHECKING:  # Ansible packs for a module only what it sees imported.
    from .engine import main  # noqa: F401

_START = "import sys; sys.path.append(sys.argv.pop()); from module_utils._bench.load.engine.main import main; main()"
_SILENCE_SECONDS = 60
# Open files that the generator needs beside its connections.
_SPARE_FILES = 100

_Reply = TypeVar("_Reply")


class Generator:
    """A running generator, with its locustfile loaded and its workers joined. Use it as a context manager.

    It sends no load until `start`. With a worker pool it is their master, and they send the load.
    """

    def __init__(self, stages: list[Stage], locustfile: str | None, task: Task, pool: WorkerPool | None = None) -> None:
        self._stages = stages
        self._task = task
        self._pool = pool
        self._ready: queue.SimpleQueue[GeneratorReady | Refused | None] = queue.SimpleQueue()
        self._probes: queue.SimpleQueue[ProbeResult | None] = queue.SimpleQueue()
        self._lines: queue.SimpleQueue[RecordLine | None] = queue.SimpleQueue()
        # A master waits for its workers, so their timeout must pass first.
        self._timeout = _SILENCE_SECONDS + (MAX_SILENCE_SECONDS if pool else 0)
        self._deadline = task.deadline(self._timeout)
        self._worker_timeout: float = MAX_SILENCE_SECONDS
        self._lost_worker: WorkerLostLine | None = None
        self.finished = False
        self.workers: list[WorkerLine] = []
        with contextlib.ExitStack() as stack:
            self._child = Child([sys.executable, "-P", "-c", _START, str(Path(__file__).parents[3])], self._on_line)
            stack.callback(self._child.close)
            ready = self._send_plan(locustfile)
            self.line = ready["line"]
            if pool and ready["bundle"]:
                self.workers = pool.start(ready["bundle"], stages, locustfile, self._send, stack)
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, tb: TracebackType | None) -> None:
        self.stop()

    def stop(self) -> None:
        """End the generator and its workers, and with them any load. Requests in flight are dropped."""
        self._cleanup.close()

    def probe(self, request: Request, timeout: float) -> ProbeFailure | None:
        """None after a good answer to each process that will send load, else what happened."""
        self._send({"type": "probe", "request": asdict(with_last_rows(request)), "timeout": timeout})
        return self._wait_for(self._probes, "the workload's answer", self._timeout + timeout)["failure"]

    def start(self, request: Request) -> None:
        self._deadline = self._task.deadline(self._timeout)
        self._send({"type": "play", "request": asdict(request)})

    def poll(self, seconds: float = 0) -> list[RecordLine]:
        """The record's lines so far, waiting that long for the first.

        A lost worker is returned as a line, so that it is recorded. The next call raises it as an error.
        """
        if self._lost_worker:
            raise _lost_error(self._lost_worker)
        lines = self._take_lines(seconds)
        if lines or self.finished:
            self._deadline = self._task.deadline(self._timeout)
            return lines
        self._lost_worker = self._find_lost_worker()
        if self._lost_worker:
            return [self._lost_worker]
        self._check_deadline()
        return []

    def _send_plan(self, locustfile: str | None) -> GeneratorReady:
        plan = GeneratorPlan(
            stages=[stage.as_data() for stage in self._stages],
            locustfile=locustfile,
            clock_offset=self._task.clock.offset,
            workers=self._pool.names if self._pool else [],
        )
        self._send(plan)
        reply = self._wait_for(self._ready, "Locust to start", self._timeout)
        if reply["type"] == "refused":
            raise InputError(reply["reason"])
        return reply

    def _take_lines(self, seconds: float) -> list[RecordLine]:
        lines: list[RecordLine] = []
        with contextlib.suppress(queue.Empty):
            while not self.finished:
                line = self._lines.get(timeout=0 if lines else seconds)
                if line is None:
                    if not lines:
                        raise self._ended_error()
                    self._lines.put(None)  # For the next call, once these lines are recorded.
                    break
                lines.append(line)
                self.finished = line["type"] == "load_end"
                if line["type"] == "load_start":
                    self._worker_timeout = silence_timeout(self._stages)
        return lines

    def _wait_for(self, replies: queue.SimpleQueue[_Reply | None], waited_for: str, timeout: float) -> _Reply:
        self._deadline = self._task.deadline(timeout)
        while True:
            with contextlib.suppress(queue.Empty):
                reply = replies.get(timeout=0.2)
                if reply is None:
                    raise self._ended_error()
                return reply
            if lost := self._find_lost_worker():
                raise _lost_error(lost)
            self._check_deadline()
            self._task.stop_if_cancelled()
            if self._deadline.elapsed > 5:
                self._task.waiting(f"Waiting for {waited_for}")

    def _find_lost_worker(self) -> WorkerLostLine | None:
        return self._pool.find_lost(self._worker_timeout) if self._pool else None

    def _check_deadline(self) -> None:
        if self._deadline.passed:
            raise self._deadline.error("a sign of life from the load generator", self._child.diagnosis())

    def _ended_error(self) -> HostError:
        return HostError(f"The load generator ended early. {self._child.diagnosis()}")

    def _send(self, order: GeneratorPlan | Order) -> None:
        self._child.send(json.dumps(order).encode())

    def _on_line(self, text: bytes | None) -> None:
        """Sort what the generator writes, in the thread that reads it. Each queue gets None when it has ended."""
        if text is None:
            for each in (self._ready, self._probes, self._lines):
                each.put(None)
            return
        output: GeneratorOutput = json.loads(text)
        if output["type"] == "ready" or output["type"] == "refused":
            self._ready.put(output)
        elif output["type"] == "probed":
            self._probes.put(output)
        elif output["type"] != "message":
            self._lines.put(output)
        elif self._pool:
            self._pool.deliver(output)


def _lost_error(lost: WorkerLostLine) -> HostError:
    return HostError(f"The load worker {lost['worker']} was lost. {lost['reason']}")


def shortages(stages: list[Stage], request_timeout: float, open_files: int) -> list[str]:
    """Warnings about what this machine may run out of."""
    worst = max((stage.users or peak_rate(stage.as_data()) * request_timeout for stage in stages), default=0)
    if worst + _SPARE_FILES < open_files:
        return []
    return [
        f"If the workload stalls, up to {worst:.0f} connections are open at once, and this machine allows {open_files} "
        "open files. Such a run would be invalid. Raise the hard limit, or lower the request timeout."
    ]
