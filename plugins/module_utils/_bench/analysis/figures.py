"""A figure is a number, or None with a reason."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class UnknownError(Exception):
    """A figure has no value. The message is the reason."""


def figures(reasons: dict[str, str], **ways: Callable[[], float]) -> dict[str, Any]:
    """Work out each figure. Why one is None goes into `reasons`."""
    found: dict[str, Any] = {}
    for name, way in ways.items():
        try:
            found[name] = round(way(), 3)
        except UnknownError as unknown:
            found[name], reasons[name] = None, str(unknown)
    return found
