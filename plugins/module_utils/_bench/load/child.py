"""A process that we talk to in lines."""

from __future__ import annotations

import contextlib
import queue
import subprocess
import tempfile
import threading
from collections.abc import Callable

from ..._errors import HostError


class Child:
    """`on_line` is called in a thread with each line, and with None at the end. Ours exit when their input closes."""

    def __init__(self, command: list[str], on_line: Callable[[bytes | None], None]) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - until `close`
        try:
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        except OSError as error:
            self._log.close()
            raise HostError(f"Cannot run {command[0]}: {error.strerror}.") from error
        self._input: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(on_line,), daemon=True).start()
        threading.Thread(target=self._write, daemon=True).start()

    def send(self, line: bytes) -> None:
        """Never waits. Any thread may call this."""
        self._input.put(line)

    def last_words(self) -> str:
        self._log.seek(max(self._log.seek(0, 2) - 1000, 0))
        return self._log.read().decode(errors="replace").strip() or "It printed nothing."

    def hang_up(self) -> None:
        self._input.put(None)

    def close(self, seconds: float = 2) -> None:
        self.hang_up()
        try:
            self.process.wait(timeout=seconds)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._log.close()

    def _write(self) -> None:
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError), self.process.stdin as pipe:  # The reader reports the end.
            while (line := self._input.get()) is not None:
                pipe.write(line + b"\n")
                pipe.flush()

    def _read(self, on_line: Callable[[bytes | None], None]) -> None:
        assert self.process.stdout
        with self.process.stdout as output:
            for line in output:
                if line.endswith(b"\n"):
                    on_line(line)
        on_line(None)
