"""Which variables the user's templates read."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..._yaml import read_bytes

_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")


def variables_read_by(paths: Iterable[str]) -> set[str]:
    """Every name in a Jinja tag, other than an attribute's. So filters and keywords are among them."""
    texts = (read_bytes(path).decode(errors="replace") for path in paths)
    return {name for text in texts for tag in _TAG.findall(text) for name in _NAME.findall(tag)}
