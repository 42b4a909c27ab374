"""Turns an exception into a task's failed result. Standard library only."""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ._errors import ScalebenchError

_COLLECTION = Path(__file__).parents[2]
_TRACEBACK_VERBOSITY = 3


def guarded(
    name: str,
    work: Callable[[], dict[str, Any]],
    *,
    doing: Callable[[], str] = str,
    verbosity: int = 0,
    let_through: tuple[type[Exception], ...] = (),
) -> dict[str, Any]:
    """The result of `work`, or a failed result for what it raises.

    `name` is the module's or the action's. `doing` is asked, after an unforeseen exception, for the last progress line
    or the step. The text of such an exception is never shown, since it may quote a secret.
    """
    try:
        return work()
    except ScalebenchError as error:
        return {**error.details, "failed": True, "msg": str(error)}
    except let_through:
        raise
    except Exception as error:  # noqa: BLE001 - it becomes the task's failure
        result = {"failed": True, "msg": _bug_report(name, doing(), error)}
        if verbosity >= _TRACEBACK_VERBOSITY:
            result["traceback"] = _traceback(error)
        return result


def _bug_report(name: str, doing: str, error: Exception) -> str:
    progress = f'It was at: "{doing.strip()}".' if doing else "It had shown no progress yet."
    return (
        f"{name} stopped on an unexpected {_kind(error)} in {_our_last_frame(error)}. {progress} "
        "This is a bug in the scalebench.kube collection. Please report it, with the traceback that -vvv shows."
    )


def _kind(error: BaseException) -> str:
    """The exception's type, and the system's own words for an error number."""
    if isinstance(error, OSError) and isinstance(error.errno, int) and type(error).__module__ == "builtins":
        return f"{type(error).__name__} ({os.strerror(error.errno)})"
    return type(error).__name__


def _our_last_frame(error: Exception) -> str:
    """There always is one, since a traceback starts in `guarded`."""
    frames = traceback.extract_tb(error.__traceback__)
    last = [frame for frame in frames if Path(frame.filename).is_relative_to(_COLLECTION / "plugins")][-1]
    return f"{last.name} ({Path(last.filename).relative_to(_COLLECTION)}, line {last.lineno})"


def _traceback(error: BaseException) -> str:
    """As Python prints it, the causes first, but with each exception's type in place of its text."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    parts = [
        f"Traceback (most recent call last):\n{''.join(traceback.format_tb(each.__traceback__))}{_kind(each)}\n"
        for each in reversed(chain)
    ]
    return "\nThat led to:\n\n".join(parts)
