"""Makes text from the cluster safe to print. Whoever runs a pod chooses its log and its termination message."""

from __future__ import annotations

import json
import re
from typing import Any

_ESCAPES = re.compile(
    r"""
      (?:\x1b\[|\x9b) [0-?]* [ -/]* [@-~]                            # colours and cursor movements
    | (?:\x1b[\]PX^_]|\x9d) [^\x07\x1b\x9c\x9d\n]* (?:\x07|\x1b\\|\x9c)  # titles, links and the clipboard
    | \x1b [ -/]* [0-~]                                              # the short ones, such as a reset
    | [\x00-\x08\x0b-\x1f\x7f-\x9f]                                  # any other control but tab and newline
    | [\u202a-\u202e\u2066-\u2069]                                   # changes of writing direction
    """,
    re.VERBOSE,
)
# How any of those can look in JSON. It spares nearly every answer a walk through all its values.
_MAY_HOLD_ESCAPES = re.compile(rb"\\u00[0189]|\\u007f|\\u20|\\[bfr]|\x7f|\xc2[\x80-\x9f]|\xe2[\x80\x81]")


def printable(text: str) -> str:
    """The text without a terminal's escape sequences and control characters."""
    return _ESCAPES.sub("", text)


def parse_answer(data: bytes) -> Any:
    """An object, a list or a watch's event, in which what the cluster reports is printable.

    That is each status, and the message of an Event or a refusal. What users stored, such as data, stays as it is.
    """
    answer = json.loads(data)
    if isinstance(answer, dict) and _MAY_HOLD_ESCAPES.search(data):
        for obj in (answer, answer.get("object"), *(answer.get("items") or ())):
            if isinstance(obj, dict):
                obj.update({key: _all_printable(obj[key]) for key in ("status", "message", "reason") if key in obj})
    return answer


def _all_printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _all_printable(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_all_printable(each) for each in value]
    return printable(value) if isinstance(value, str) else value
