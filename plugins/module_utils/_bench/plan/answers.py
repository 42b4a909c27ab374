"""A survey has only text and numbers, so lists and dictionaries arrive as what someone typed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..._errors import InputError
from ..._yaml import typed_documents

# Ansible's own form, a=1 b=2, is left to its validator. That would take a second line for part of a value.
_PAIRS = re.compile(r"[\w./-]+=.*")


def typed(name: str, value: Any, option: Mapping[str, Any]) -> Any:
    """The value as Ansible's validator can convert it to the option's type. Blank text is None, which is unset."""
    if not isinstance(value, str):
        return value
    if not (text := value.removeprefix("\ufeff").strip()):
        return None
    if option["type"] == "dict":
        return text if _PAIRS.fullmatch(text) else _parsed(name, value, dict)
    if option["type"] != "list":
        return value if "\n" in text else text
    if option["elements"] == "dict":
        return text if _PAIRS.fullmatch(text) else _parsed(name, value, list)
    if text.startswith(("[", "- ")):
        return _parsed(name, value, list)
    return [each.strip() for each in re.split(r"[,\n]", text) if each.strip()]


def _parsed(name: str, text: str, kind: type) -> Any:
    found = typed_documents(text, name)
    if not found:
        return None
    if len(found) == 1 and isinstance(found[0], dict | kind):
        return found[0] if isinstance(found[0], kind) else found
    example = "key: value" if kind is dict else "- key: value"
    raise InputError(f"{name} must be one {'dictionary' if kind is dict else 'list'} in YAML or JSON, as in {example}")
