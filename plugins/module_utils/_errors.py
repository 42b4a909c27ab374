"""The errors that every job package raises. One place turns them into a failed task."""

from __future__ import annotations

from typing import Any


class ScalebenchError(Exception):
    """A failure with a message for the user. `details` become fields of the task's result."""

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.details = details

    @property
    def notes(self) -> list[str]:
        """What callers have added with `add_note`, such as how they left things."""
        return list(getattr(self, "__notes__", ()))

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *self.notes])


class InputError(ScalebenchError):
    """An option or a file is wrong. Raised before anything is changed."""


class HostError(ScalebenchError):
    """Something is missing on this machine, or a program on it failed."""


class DeadlineError(ScalebenchError):
    """A wait ran out of time."""


class CancelledError(ScalebenchError):
    """The playbook that asked for the work is gone."""
