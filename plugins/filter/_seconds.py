"""A filter that reads a duration for a role that has no module to read it."""

from __future__ import annotations

from collections.abc import Callable

from ..module_utils._values import SECONDS, Range, number

DOCUMENTATION = """
name: _seconds
short_description: Read a duration as seconds
description: Private to this collection's roles.
author: scalebench.kube maintainers
positional: variable
options:
  _input:
    description: A number of seconds, or a duration such as V(90s) or V(10m).
    type: raw
    required: true
  variable:
    description: The name to use for the value in an error.
    type: str
    required: true
"""


def seconds(value: object, variable: str) -> float:
    return number(value, variable, Range(0), SECONDS)


class FilterModule:
    def filters(self) -> dict[str, Callable[[object, str], float]]:
        return {"_seconds": seconds}
