"""The kinds of option that Ansible has no type for, and how a module reads them. Standard library only.

An entry of an argument spec starts from one of them, as in `"timeout": {**DURATION, "default": 300}`.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

from ._errors import InputError
from ._values import SECONDS, number, whole_number

Spec = Mapping[str, Any]
Params = dict[str, Any]

# A number of seconds, or text such as 90s or 10m. The module gets seconds.
DURATION: Spec = {"type": "raw", "context": {"kind": "duration"}}
WHOLE_DURATION: Spec = {"type": "raw", "context": {"kind": "whole duration"}}
# Paths joined by colons, or the content itself.
PATHS_OR_CONTENT: Spec = {"type": "raw", "context": {"kind": "paths"}}


def with_seconds(spec: Spec, params: Params) -> Params:
    """The parameters, with each duration as a number of seconds."""

    def read(name: str, option: Spec, value: Any) -> Any:
        if value is None and option.get("default") is None:
            return None
        if _kind(option) == "duration":
            return number(value, name, unit=SECONDS)
        if _kind(option) == "whole duration":
            return whole_number(value, name, unit=SECONDS)
        return value

    return _mapped(spec, params, read)


def with_home_expanded(spec: Spec, params: Params) -> Params:
    """Expand `~` in joined paths, as Ansible does in an option of the type `path`."""

    def expand(name: str, option: Spec, value: Any) -> Any:
        if _kind(option) == "paths" and isinstance(value, str):
            return ":".join(map(os.path.expanduser, value.split(":")))
        return value

    return _mapped(spec, params, expand)


def refuse_relative_paths(spec: Spec, params: Params, why: str) -> None:
    """Raise for the first option that has a relative path. The error leaves out the value, which may be a key."""

    def check(name: str, option: Spec, value: Any) -> Any:
        if any(path and not path.startswith("/") for path in _paths(option, value)):
            raise InputError(f"{name} has a relative path, but {why}. Give an absolute path.")
        return value

    _mapped(spec, params, check)


def _kind(option: Spec) -> str | None:
    kind: str | None = option.get("context", {}).get("kind")
    return kind


def _paths(option: Spec, value: Any) -> list[str]:
    if option.get("elements") == "path":
        return list(value or ())
    if not isinstance(value, str):
        return []
    if _kind(option) == "paths":
        return value.split(":")
    return [value] if option.get("type") == "path" else []


def _mapped(spec: Spec, params: Params, change: Callable[[str, Spec, Any], Any], prefix: str = "") -> Params:
    """A copy of the parameters with `change` applied to each option, nested ones included."""
    changed = dict(params)
    for name, option in spec.items():
        if name not in params:
            continue
        value, inner = params[name], option.get("options")
        if inner and isinstance(value, dict):
            changed[name] = _mapped(inner, value, change, f"{prefix}{name}.")
        elif inner and isinstance(value, list):
            changed[name] = [_mapped(inner, each, change, f"{prefix}{name}.") for each in value]
        else:
            changed[name] = change(prefix + name, option, value)
    return changed
