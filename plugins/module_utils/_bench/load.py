"""Starts the load generator and reads its lines. It is a process of its own, because Locust patches Python."""

from __future__ import annotations

import contextlib
import json
import queue
import subprocess
import sys
import tempfile
import threading
from dataclasses import asdict
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from .._errors import HostError, InputError
from .._task import Task
from .profiles import Stage
from .record import Line
from .request import Request

if TYPE_CHECKING:  # Ansible packs for a module only what it sees imported.
    from .generator import main  # noqa: F401

_START = "import sys; sys.path.append(sys.argv.pop()); from module_utils._bench.generator.main import main; main()"
_START_SECONDS = 60
_SILENT_SECONDS = 60


class Generator:
    """Loaded and checked on entry; sends nothing until `start`. It exits when its input closes, so also if we die."""

    def __init__(self, stages: list[Stage], locustfile: str | None, task: Task) -> None:
        self._plan = {"stages": [stage.as_data() for stage in stages], "locustfile": locustfile}
        self._task = task
        self._lines: queue.SimpleQueue[Line | None] = queue.SimpleQueue()
        self.facts: Line = {}
        self.finished = False

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            self._log = stack.enter_context(tempfile.TemporaryFile())
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
            )
            stack.callback(self._stop)
            threading.Thread(target=self._read, daemon=True).start()
            self._send(self._plan)
            self._patience = self._task.deadline(_START_SECONDS)
            while not (lines := self.poll(0.2)):
                if self._patience.elapsed > 5:
                    self._task.waiting("Waiting for Locust to start")
            if lines[0]["type"] == "refused":
                raise InputError(lines[0]["reason"])
            self.facts = lines[0]
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, tb: TracebackType | None) -> None:
        self._cleanup.close()

    def start(self, request: Request) -> None:
        self._patience = self._task.deadline(_SILENT_SECONDS)
        self._send({"request": asdict(request), "clock_offset": self._task.clock.offset})

    def poll(self, seconds: float = 0) -> list[Line]:
        """The lines so far, waiting that long for one."""
        lines: list[Line] = []
        with contextlib.suppress(queue.Empty):
            while not self.finished:
                line = self._lines.get(timeout=0 if lines else seconds)
                if line is None:
                    if not lines:
                        raise HostError(f"The load generator ended early. {self._last_words()}")
                    self._lines.put(None)
                    break
                lines.append(line)
                self.finished = line["type"] == "load_end"
        if lines:
            self._patience = self._task.deadline(_SILENT_SECONDS)
        elif self._patience.passed and not self.finished:
            raise self._patience.error("a sign of life from the load generator", self._last_words())
        return lines

    def _send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # `poll` reports why it ended.
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as output:
            for text in output:
                if text.endswith(b"\n"):
                    self._lines.put(json.loads(text))
        self._lines.put(None)

    def _last_words(self) -> str:
        self._log.seek(max(self._log.seek(0, 2) - 1000, 0))
        return self._log.read().decode(errors="replace").strip() or "It printed nothing."

    def _stop(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        try:
            self._process.wait(timeout=2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def shortages(stages: list[Stage], request_timeout: float, open_files: int) -> list[str]:
    """Warnings about what this machine may run out of."""
    worst = max((stage.users or (stage.rate or 0) * request_timeout for stage in stages), default=0)
    if worst + 100 < open_files:
        return []
    return [
        f"If the workload stalls, up to {worst:.0f} connections are open at once, and this machine allows {open_files} "
        "open files. Such a run would be invalid. Raise the hard limit, or lower the request timeout."
    ]
