"""Starts the load generator and reads its lines. It is a process of its own, because Locust patches Python."""

from __future__ import annotations

import contextlib
import json
import queue
import sys
from dataclasses import asdict
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

from ..._errors import HostError, InputError
from ..._task import Task
from ..model.record import Line
from ..model.request import Request
from ..model.stages import MAX_SECONDS, Stage
from .child import Child
from .remote.pool import PATIENCE_SECONDS, Crew, patience

if TYPE_CHECKING:  # Ansible packs for a module only what it sees imported.
    from .engine import main  # noqa: F401

_START = "import sys; sys.path.append(sys.argv.pop()); from module_utils._bench.load.engine.main import main; main()"
_SILENT_SECONDS = 60


class Generator:
    """Loaded and checked on entry; sends nothing until `start`. It exits when its input closes, so also if we die.

    With a crew it is their master, and they send the load.
    """

    def __init__(self, stages: list[Stage], locustfile: str | None, task: Task, crew: Crew | None = None) -> None:
        self._stages, self._locustfile, self._task, self._crew = stages, locustfile, task, crew
        self._lines: queue.SimpleQueue[Line | None] = queue.SimpleQueue()
        self._silence = _SILENT_SECONDS + (PATIENCE_SECONDS if crew else 0)
        self._crews_silence: float = PATIENCE_SECONDS
        self._lost: Line | None = None
        self.facts: Line = {}
        self.workers: list[Line] = []
        self.finished = False

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            self._child = Child([sys.executable, "-P", "-c", _START, str(Path(__file__).parents[3])], self._on_line)
            stack.callback(self._child.close)
            plan = {
                "stages": [stage.as_data() for stage in self._stages],
                "locustfile": self._locustfile,
                "max_seconds": MAX_SECONDS,
                "clock_offset": self._task.clock.offset,
                "workers": self._crew.names if self._crew else [],
            }
            self.facts = self._ask(plan, "Locust to start")
            if self.facts["type"] == "refused":
                raise InputError(self.facts["reason"])
            bundle = self.facts.pop("bundle")
            if self._crew:
                bundle["locust"] = self.facts["locust"]
                self.workers = self._crew.start(bundle, self._stages, self._locustfile, self._send, stack)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, tb: TracebackType | None) -> None:
        self._cleanup.close()

    def probe(self, request: Request, patience: float) -> str | None:
        """None after a good answer to each process that will send load, else what happened."""
        order = {"type": "probe", "request": asdict(request), "patience": patience}
        failure: str | None = self._ask(order, "the workload's answer")["failure"]
        return failure

    def start(self, request: Request) -> None:
        self._patience = self._task.deadline(self._silence)
        self._send({"type": "play", "request": asdict(request)})

    def poll(self, seconds: float = 0) -> list[Line]:
        """The lines so far, waiting that long for one."""
        if self._lost:
            raise HostError(f"The load worker {self._lost['worker']} was lost. {self._lost['reason']}")
        lines: list[Line] = []
        with contextlib.suppress(queue.Empty):
            while not self.finished:
                line = self._lines.get(timeout=0 if lines else seconds)
                if line is None:
                    if not lines:
                        raise HostError(f"The load generator ended early. {self._child.last_words()}")
                    self._lines.put(None)
                    break
                lines.append(line)
                self.finished = line["type"] == "load_end"
                if line["type"] == "load_start":
                    self._crews_silence = patience(self._stages)
        if lines:
            self._patience = self._task.deadline(self._silence)
        elif self._crew and not self.finished and (lost := self._crew.lost(self._crews_silence)):
            self._lost = lost
            return [lost]
        elif self._patience.passed and not self.finished:
            raise self._patience.error("a sign of life from the load generator", self._child.last_words())
        return lines

    def _ask(self, order: Line, waited_for: str) -> Line:
        self._patience = self._task.deadline(self._silence + order.get("patience", 0))
        self._send(order)
        while not (lines := self.poll(0.2)) or self._lost:
            self._task.stop_if_cancelled()
            if self._patience.elapsed > 5:
                self._task.waiting(f"Waiting for {waited_for}")
        return lines[0]

    def _send(self, order: Line) -> None:
        self._child.send(json.dumps(order).encode())

    def _on_line(self, text: bytes | None) -> None:
        line = json.loads(text) if text else None
        if self._crew and line and line["type"] == "message":
            self._crew.deliver(line)
        else:
            self._lines.put(line)


def shortages(stages: list[Stage], request_timeout: float, open_files: int) -> list[str]:
    """Warnings about what this machine may run out of."""
    worst = max((stage.users or (stage.rate or 0) * request_timeout for stage in stages), default=0)
    if worst + 100 < open_files:
        return []
    return [
        f"If the workload stalls, up to {worst:.0f} connections are open at once, and this machine allows {open_files} "
        "open files. Such a run would be invalid. Raise the hard limit, or lower the request timeout."
    ]
