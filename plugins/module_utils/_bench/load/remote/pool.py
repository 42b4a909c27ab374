"""The workers of a run, wherever they are: starts them, carries their messages, and notices one that is lost."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Protocol

from ...._errors import HostError
from ...._task import Deadline, Task
from ...model.record import Line
from ...model.stages import Stage

# While the workers start and wait for the baseline, and at most during the load.
PATIENCE_SECONDS = 120


def patience(stages: list[Stage]) -> float:
    """How long workers and controller bear each other's silence: as long as the cluster may be out of sight."""
    return min(max(sum(stage.duration for stage in stages) / 10, 10), PATIENCE_SECONDS) if stages else 60


class Link(Protocol):
    def send(self, line: bytes) -> None: ...

    def last_words(self) -> str: ...


class Place(Protocol):
    """Where workers run."""

    names: list[str]

    def start(self, bundle: Line, stack: ExitStack) -> None:
        """Return once the workers can be connected to. Closing `stack` removes them."""

    def connect(self, name: str, on_line: Callable[[bytes | None], None]) -> Link:
        """`on_line` gets None when the worker has gone for good."""

    def node(self, name: str) -> str | None: ...


@dataclass
class _Worker:
    name: str
    heard_at: float
    link: Link = field(init=False)
    state: Line = field(default_factory=lambda: {"type": "preparing", "reason": "it is starting"})
    gone: bool = False


class Crew:
    def __init__(self, place: Place, task: Task, deadline: Deadline) -> None:
        self.names = place.names
        self._place, self._task, self._deadline = place, task, deadline
        self._workers: dict[str, _Worker] = {}

    def start(
        self,
        bundle: Line,
        stages: list[Stage],
        locustfile: str | None,
        to_master: Callable[[Line], None],
        stack: ExitStack,
    ) -> list[Line]:
        """Returns the record's lines about the workers, once all have joined the master."""
        self._to_master = to_master
        self._plan = {
            "files": bundle["files"],
            "locustfile": locustfile and PurePath(locustfile).name,
            "has_stages": bool(stages),
            "patience": patience(stages),
            "patience_before": PATIENCE_SECONDS,
        }
        self._place.start(bundle, stack)
        for name in self.names:
            worker = self._workers[name] = _Worker(name, self._task.clock.now())
            worker.link = self._place.connect(name, self._listener(worker))
            self._send(worker, self._plan)
        while late := self._first_late():
            lacking = f"{late.name}: {late.state['reason']}"
            if self._deadline.passed:
                raise self._deadline.error("the load workers", f"{lacking}. {late.link.last_words()}")
            if self._deadline.elapsed > 3:
                self._task.waiting(f"Waiting for the load workers: {lacking}")
            self._task.stop_if_cancelled()
            self._task.clock.sleep(0.05)
        now = self._task.clock.now()
        return [
            each.state | {"at": now, "worker": name, "node": self._place.node(name)}
            for name, each in self._workers.items()
        ]

    def deliver(self, line: Line) -> None:
        """A message of the master's. Any thread may call this."""
        self._send(self._workers[line["worker"]], {"message": line["message"]})

    def lost(self, patience: float) -> Line | None:
        now = self._task.clock.now()
        for name, worker in self._workers.items():
            if worker.gone or now - worker.heard_at > patience:
                how = "It ended." if worker.gone else f"It was silent for {patience:g} s."
                reason = f"{how} {worker.link.last_words()}"
                return {"type": "worker_lost", "at": worker.heard_at, "worker": name, "reason": reason}
        return None

    def _first_late(self) -> _Worker | None:
        for name, worker in self._workers.items():
            if worker.gone or worker.state["type"] == "refused":
                reason = worker.state["reason"] if worker.state["type"] == "refused" else worker.link.last_words()
                raise HostError(f"The load worker {name} cannot start. {reason}")
        return next((each for each in self._workers.values() if each.state["type"] != "worker"), None)

    def _send(self, worker: _Worker, message: dict[str, Any]) -> None:
        worker.link.send(json.dumps(message).encode())

    def _listener(self, worker: _Worker) -> Callable[[bytes | None], None]:
        def on_line(text: bytes | None) -> None:
            if text is None:
                worker.gone = True
            elif (start := text.find(b'{"type": ')) >= 0:  # A host's login scripts may print things of their own.
                line, worker.heard_at = json.loads(text[start:]), self._task.clock.now()
                if line["type"] == "message":
                    self._to_master(line | {"worker": worker.name})
                else:
                    worker.state = line

        return on_line
