"""A process that we talk to in lines."""

from __future__ import annotations

import contextlib
import os
import queue
import subprocess
import tempfile
import threading
from collections.abc import Callable
from typing import IO

from ..._errors import HostError

# Called in a thread with each line, and with None at the end.
OnLine = Callable[[bytes | None], None]

_TAIL_BYTES = 1000


class Child:
    """The programs that we start this way exit when their input closes, so also if we die."""

    def __init__(self, command: list[str], on_line: OnLine) -> None:
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 - until `close`
        try:
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr)
        except OSError as error:
            self._stderr.close()
            raise HostError(f"Cannot run {command[0]}: {error.strerror}.") from error
        self._input: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=_read, args=(self.process.stdout, on_line), daemon=True).start()
        threading.Thread(target=_write, args=(self.process.stdin, self._input), daemon=True).start()

    def send(self, line: bytes) -> None:
        """Queue a line for its input. Any thread may call this."""
        self._input.put(line)

    def diagnosis(self) -> str:
        """The end of what it has written to standard error."""
        size = self._stderr.seek(0, os.SEEK_END)
        self._stderr.seek(max(size - _TAIL_BYTES, 0))
        return self._stderr.read().decode(errors="replace").strip() or "It printed nothing."

    def close(self, timeout: float = 2) -> None:
        """Close its input, and kill it if it has not exited after the timeout."""
        self._input.put(None)
        try:
            self.process.wait(timeout=timeout)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._stderr.close()


def _write(pipe: IO[bytes], lines: queue.SimpleQueue[bytes | None]) -> None:
    with contextlib.suppress(BrokenPipeError), pipe:  # The reader reports the end.
        while (line := lines.get()) is not None:
            pipe.write(line + b"\n")
            pipe.flush()


def _read(pipe: IO[bytes], on_line: OnLine) -> None:
    with pipe:
        for line in pipe:
            if line.endswith(b"\n"):
                on_line(line)
    on_line(None)
