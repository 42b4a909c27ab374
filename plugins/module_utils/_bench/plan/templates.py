"""Which variables the user's templates read."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from ..._yaml import read_bytes

_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_INCLUDED = re.compile(r"""\b(?:include|import|extends|from)\s+["']([^"']+)""")


def variables_read_by(paths: Iterable[str]) -> set[str]:
    """Every name in a Jinja tag, other than an attribute's. So filters and keywords are among them.

    A template that another includes by a fixed name, from its own folder, counts too.
    """
    names: set[str] = set()
    waiting, seen = [Path(path) for path in paths], set()
    while waiting:
        path = waiting.pop()
        if path.resolve() in seen or not path.is_file():
            continue
        seen.add(path.resolve())
        tags = " ".join(_TAG.findall(read_bytes(str(path)).decode(errors="replace")))
        names.update(_NAME.findall(tags))
        waiting += (path.parent / included for included in _INCLUDED.findall(tags))
    return names
