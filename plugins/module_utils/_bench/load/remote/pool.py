"""The workers of a run, wherever they are: starts them, relays their messages, and notices one that is lost."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import PurePath

from ...._errors import HostError
from ...._task import Deadline, Task
from ...model.lines import WorkerLine, WorkerLostLine
from ...model.stages import Stage, duration_of
from ..engine.protocol import Bundle, Envelope, WorkerOutput, WorkerPlan, WorkerState
from .launcher import Connection, Launcher

# The timeout before the load, and the longest one during it.
MAX_SILENCE_SECONDS = 120
_MIN_SILENCE_SECONDS = 10
_UNKNOWN_LENGTH_SILENCE_SECONDS = 60


def silence_timeout(stages: list[Stage]) -> float:
    """How long the controller and a worker wait for each other during the load.

    It is a tenth of the load's length, which is as long as watch gaps may last in a valid run.
    """
    if not stages:
        return _UNKNOWN_LENGTH_SILENCE_SECONDS
    return min(max(duration_of(stages) / 10, _MIN_SILENCE_SECONDS), MAX_SILENCE_SECONDS)


@dataclass
class _Worker:
    """What was last heard of a worker. The thread that reads its lines writes this."""

    state: WorkerState
    heard_at: float
    gone: bool = False


class WorkerPool:
    def __init__(self, launcher: Launcher, task: Task, deadline: Deadline) -> None:
        self.names = launcher.names
        self._launcher = launcher
        self._task = task
        self._deadline = deadline
        self._workers: dict[str, _Worker] = {}
        self._connections: Mapping[str, Connection] = {}

    def start(
        self,
        bundle: Bundle,
        stages: list[Stage],
        locustfile: str | None,
        to_master: Callable[[Envelope], None],
        stack: ExitStack,
    ) -> list[WorkerLine]:
        """Returns the record's lines about the workers, once all have joined the master."""
        for name in self.names:
            self._workers[name] = _Worker({"type": "preparing", "reason": "it is starting"}, self._task.clock.now())
        listeners = {name: functools.partial(self._on_line, name, to_master) for name in self.names}
        self._connections = self._launcher.launch(bundle, listeners, stack)
        for name in self.names:
            plan = WorkerPlan(
                name=name,
                workers=len(self.names),
                files=bundle["files"],
                locustfile=PurePath(locustfile).name if locustfile else None,
                has_stages=bool(stages),
                timeout_before_load=MAX_SILENCE_SECONDS,
                timeout_during_load=silence_timeout(stages),
            )
            self._send(name, plan)
        self._wait_until_joined()
        return self._worker_lines()

    def deliver(self, envelope: Envelope) -> None:
        """Pass a message of the master's on to its worker. Any thread may call this."""
        self._send(envelope["worker"], envelope)

    def find_lost(self, timeout: float) -> WorkerLostLine | None:
        """A worker that has ended, or has been silent for longer than the timeout."""
        now = self._task.clock.now()
        for name, worker in self._workers.items():
            if worker.gone or now - worker.heard_at > timeout:
                how = "It ended." if worker.gone else f"It was silent for {timeout:g} s."
                reason = f"{how} {self._connections[name].diagnosis()}"
                return {"type": "worker_lost", "at": worker.heard_at, "worker": name, "reason": reason}
        return None

    def _wait_until_joined(self) -> None:
        while preparing := self._still_preparing():
            name, reason = preparing[0]
            if self._deadline.passed:
                last_seen = f"{name}: {reason}. {self._connections[name].diagnosis()}"
                raise self._deadline.error("the load workers", last_seen)
            if self._deadline.elapsed > 3:
                self._task.waiting(f"Waiting for the load workers: {name}: {reason}")
            self._task.stop_if_cancelled()
            self._task.clock.sleep(0.05)

    def _still_preparing(self) -> list[tuple[str, str]]:
        """The workers that have not joined, and what each is doing. Raises if one never will."""
        preparing = []
        for name, worker in self._workers.items():
            gone, state = worker.gone, worker.state  # In this order, so that a refusal just before the end is seen.
            if state["type"] == "refused":
                raise HostError(f"The load worker {name} cannot start. {state['reason']}")
            if gone:
                raise HostError(f"The load worker {name} cannot start. {self._connections[name].diagnosis()}")
            if state["type"] == "preparing":
                preparing.append((name, state["reason"]))
        return preparing

    def _worker_lines(self) -> list[WorkerLine]:
        now = self._task.clock.now()
        return [
            WorkerLine(
                type="worker",
                at=now,
                worker=name,
                locust=worker.state["locust"],
                open_files=worker.state["open_files"],
                node=self._launcher.node_of(name),
            )
            for name, worker in self._workers.items()
            if worker.state["type"] == "joined"
        ]

    def _send(self, name: str, line: WorkerPlan | Envelope) -> None:
        self._connections[name].send(json.dumps(line).encode())

    def _on_line(self, name: str, to_master: Callable[[Envelope], None], text: bytes | None) -> None:
        worker = self._workers[name]
        if text is None:
            worker.gone = True
            return
        start = text.find(b'{"type": ')  # A host's login scripts may print things of their own.
        if start < 0:
            return
        output: WorkerOutput = json.loads(text[start:])
        worker.heard_at = self._task.clock.now()
        if output["type"] == "message":
            to_master(output)
        else:
            worker.state = output
