"""Google's rules for names, places and labels, checked before they go into a request."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from .._errors import InputError
from .._values import as_text

_REGION = r"[a-z]+(-[a-z]+)+\d+"
_MAX_LABELS = 64


def check_project(project: str) -> str:
    if not re.fullmatch(r"([a-z0-9][a-z0-9.-]*:)?[a-z0-9][a-z0-9-]*", project):
        raise InputError(f"project must be a project's id, such as my-project-123, not {project!r}.")
    return project


def check_name(option: str, name: str, longest: int = 40) -> str:
    if len(name) > longest or not re.fullmatch(r"[a-z]([a-z0-9-]*[a-z0-9])?", name):
        raise InputError(
            f"{option} must be at most {longest} lower-case letters, digits and hyphens, "
            f"start with a letter and not end with a hyphen; {name[:80]!r} does not fit."
        )
    return name


def is_bucket_name(name: str) -> bool:
    return re.fullmatch(r"[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]", name) is not None


def is_zone(location: str) -> bool:
    return re.fullmatch(rf"{_REGION}-[a-z][a-z0-9]*", location) is not None


def region_of(location: str) -> str:
    """The region of a zone, or the region itself."""
    if is_zone(location):
        return location.rpartition("-")[0]
    if not re.fullmatch(_REGION, location):
        raise InputError(f"{location!r} is not a zone, such as us-central1-a, or a region, such as us-central1.")
    return location


def region_of_any(location: str) -> str:
    """Of a region, a zone, or zones joined by commas."""
    return region_of(location.partition(",")[0].strip())


def text_map(option: str, values: Mapping[Any, Any]) -> dict[str, str]:
    """YAML's numbers and booleans as the text that Google wants."""
    for key, value in values.items():
        if isinstance(value, dict | list):
            raise InputError(f"{option}: the value of {key} must be text.")
    return {str(key): as_text(value) for key, value in values.items()}


def check_labels(option: str, values: Mapping[Any, Any]) -> dict[str, str]:
    """Labels of a Google Cloud resource, as text."""
    labels = text_map(option, values)
    if len(labels) > _MAX_LABELS:
        raise InputError(f"{option} has {len(labels)} labels; Google allows {_MAX_LABELS}.")
    for key, value in labels.items():
        if not (key[:1].isalpha() and all(re.fullmatch(r"[\w-]{0,63}", s) and s == s.lower() for s in (key, value))):
            raise InputError(
                f"{option}: {key}={value} is not a Google Cloud label. Keys and values are at most 63 lower-case "
                "letters, digits, underscores and hyphens, and a key starts with a letter."
            )
    return labels


def discreet(value: Any) -> Any:
    """A copy with the values of instance metadata hidden, since they can hold secrets."""
    if isinstance(value, dict):
        return {
            k: dict.fromkeys(v, "(hidden)") if k == "metadata" and isinstance(v, dict) else discreet(v)
            for k, v in value.items()
        }
    return [discreet(each) for each in value] if isinstance(value, list) else value
