"""The headers that a user gives. Standard library only, since it goes to every load worker."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..._errors import InputError
from ..._values import as_text
from . import kinds
from .secrets import fingerprint


def _check(headers: dict[str, Any], name: str) -> dict[str, str]:
    for key, value in headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", str(key), re.ASCII):
            raise InputError(f"{name} has a key that is not a header's name.")
        if value is None:
            raise InputError(f"{key} in {name} has no value. For an empty header, write ''.")
        if not isinstance(value, str | int | float) or not str(value).isprintable():
            raise InputError(f"The value of {key} in {name} must be one line of text, with no invisible character.")
    return {str(key): as_text(value) for key, value in headers.items()}


HEADERS = kinds.then(kinds.TEXT_DICTIONARY, _check)


def titled(headers: Mapping[str, str]) -> dict[str, str]:
    """With one spelling of each name, so that one header can replace another."""
    return {name.title(): value for name, value in headers.items()}


def headers_identity(headers: Mapping[str, str]) -> dict[str, str]:
    return {name.title(): fingerprint(name, value) for name, value in headers.items()}
