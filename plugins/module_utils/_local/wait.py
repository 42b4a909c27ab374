"""Waiting, locking and running programs, all under the one deadline of a call."""

from __future__ import annotations

import fcntl
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .._errors import HostError
from .._task import Task

_POLL_SECONDS = 0.1


def tail(text: str, lines: int = 15) -> str:
    return "\n".join(line[:400] for line in text.strip().splitlines()[-lines:])


class Waiter:
    def __init__(self, task: Task, seconds: float) -> None:
        self.task = task
        self.deadline = task.deadline(seconds)

    def tick(self, what: str, last_seen: str) -> None:
        """Show what a wait is for, or raise if its time is up."""
        if self.deadline.passed:
            raise self.deadline.error(what, last_seen)
        self.task.waiting(f"Waiting for {what}: {last_seen}")

    def until(self, what: str, obstacle: Callable[[], str | None]) -> None:
        """Wait until `obstacle` has nothing more to report."""
        while seen := obstacle():
            self.tick(what, seen)
            self.task.clock.sleep(_POLL_SECONDS)

    @contextmanager
    def lock(self, directory: Path, what: str) -> Iterator[int]:
        """Lock a directory, which leaves no lock file behind. Programs that we start do not inherit the lock."""
        descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)

        def held() -> str | None:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return f"another process holds the lock on {directory}"
            return None

        try:
            self.until(what, held)
            yield descriptor
        finally:
            os.close(descriptor)

    def run(
        self,
        what: str,
        argv: Sequence[str | Path],
        *,
        stdin: IO[bytes] | None = None,
        env: Mapping[str, str] | None = None,
        before: Callable[[], None] | None = None,
        check: bool = True,
    ) -> str:
        """Run a program to its end and return all that it printed."""
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            process = subprocess.Popen(
                argv,
                stdin=stdin or subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=env,
                cwd="/",
                preexec_fn=before,
            )
            try:
                while not _ends_soon(process):
                    self.tick(what, "still running")
            finally:
                process.kill()
                process.wait()
            output.seek(0)
            printed = output.read()
        if check and process.returncode:
            raise HostError(f"{what[0].upper()}{what[1:]} failed with status {process.returncode}:\n{tail(printed)}")
        return printed


def _ends_soon(process: subprocess.Popen[bytes]) -> bool:
    try:
        process.wait(0.5)
    except subprocess.TimeoutExpired:
        return False
    return True
