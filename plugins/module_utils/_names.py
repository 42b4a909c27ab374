"""Help for a mistyped name."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


def nearest(name: object, known: Iterable[str], where: str = "See the role's documentation.") -> str:
    """A sentence that suggests the closest known name, or lists them if they are few, or says `where` they are."""
    names = sorted(known)
    if close := difflib.get_close_matches(str(name).lower(), names, n=1):
        return f"Did you mean {close[0]}?"
    return f"Choose from {', '.join(names)}." if len(names) <= 12 else where
