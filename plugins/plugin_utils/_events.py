"""Keeps what a task sends to AWX within the size of an event."""

from __future__ import annotations

import os

from ansible.playbook.task import Task
from ansible.utils.display import Display

from ..module_utils._ansible import Result
from ._ansible_internals import hidden, task_id

_SHOWN = 20_000
# A loop's items run in one process, and their results are sent once more, together, at its end.
_of_the_loop: dict[str, int] = {}


def show(text: str) -> None:
    """Display the text. Each call of Display is an event, so a long text goes line by line."""
    parts = [text] if len(text) < _SHOWN else text.splitlines()
    for part in parts:
        Display().display(part)


def within_limit(result: Result, task: Task) -> Result:
    """AWX would empty a large result without a word. It is held back instead, but for its message. `register` gets all.

    An event may hold the result twice, as data and as indented text, so a result gets a quarter of the limit.
    """
    if "AWX_ISOLATED_DATA_DIR" not in os.environ:  # ansible-runner sets it.
        return result
    size = len(str(result))
    if task.loop is not None:
        size += _of_the_loop.get(task_id(task), 0)
        _of_the_loop[task_id(task)] = size
    if size < int(os.environ.get("MAX_EVENT_RES") or 700_000) // 4:
        return result
    if not task.no_log:
        message = str(result.get("msg", ""))
        cut = " [...]" if len(message) > _SHOWN else ""
        show(f"{message[:_SHOWN]}{cut}\n  The result is too large for an event, and is not shown.".lstrip("\n"))
    return hidden(result)
