"""What a job gets from whoever runs it: a clock, a way to show progress, and the mode."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from ._errors import CancelledError, DeadlineError, InputError


class Clock:
    """Seconds since the epoch that never jump, even if the system's time is set during a run."""

    def __init__(self, offset: float | None = None) -> None:
        self.offset = time.time() - time.monotonic() if offset is None else offset

    def now(self) -> float:
        return self.offset + time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(max(seconds, 0))


class Deadline:
    """One limit shared by all the steps of a wait."""

    def __init__(self, clock: Clock, seconds: float) -> None:
        if not 0 < seconds < float("inf"):
            raise InputError(f"A timeout must be a number of seconds above 0, not {seconds:g}.")
        self.seconds = seconds
        self._clock = clock
        self._start = clock.now()

    @property
    def elapsed(self) -> float:
        return self._clock.now() - self._start

    @property
    def remaining(self) -> float:
        return max(self.seconds - self.elapsed, 0)

    @property
    def passed(self) -> bool:
        return self.remaining == 0

    def error(self, waited_for: str, last_seen: str) -> DeadlineError:
        return DeadlineError(f"Waited {self.seconds:g} s for {waited_for}. Last seen: {last_seen.rstrip('.')}.")


@dataclass
class Task:
    """The surroundings of one module call."""

    check_mode: bool = False
    diff: bool = False
    clock: Clock = field(default_factory=Clock)
    show: Callable[[str], None] = lambda line: None
    cancelled: Callable[[], bool] = lambda: False
    last_line: str = field(default="", init=False)  # Of progress, shown or not.
    _shown: tuple[str, float] = ("", 0.0)

    def deadline(self, seconds: float) -> Deadline:
        return Deadline(self.clock, seconds)

    def stop_if_cancelled(self) -> None:
        if self.cancelled():
            raise CancelledError("The playbook was cancelled.")

    def say(self, line: str) -> None:
        """Show a line now."""
        self.stop_if_cancelled()
        self.last_line = line
        self._shown = (line, self.clock.now())
        self.show(line)

    def waiting(self, line: str) -> None:
        """Call on every pass of a loop: shows news at most every 2 s, and the same line every 10 s."""
        self.stop_if_cancelled()
        self.last_line = line
        last, at = self._shown
        if self.clock.now() - at >= (10 if line == last else 2):
            self.say(line)
