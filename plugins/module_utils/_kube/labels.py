"""Kubernetes' syntax for labels and names. Standard library only."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from .._errors import InputError
from .._values import as_text

# A label's value, and its key after any prefix.
LABEL_NAME = r"[A-Za-z0-9](?:[A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?"
LABEL_PREFIX = r"[a-z0-9][a-z0-9.-]{0,252}/"
LABEL_KEY = rf"(?:{LABEL_PREFIX})?{LABEL_NAME}"
LABEL_VALUE = rf"(?:{LABEL_NAME})?"
# The name of a namespace or a Service.
DNS_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
# The name of most other objects.
DNS_SUBDOMAIN = r"[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?"


def check_labels(given: Mapping[Any, Any], what: str) -> dict[str, str]:
    """The labels as text."""
    labels = {str(key): as_text(value) for key, value in given.items()}
    for key, value in labels.items():
        if not (re.fullmatch(LABEL_KEY, key) and re.fullmatch(LABEL_VALUE, value)):
            raise InputError(f"{what} has {key}={value}, which is not a valid label.")
    return labels


def meets(labels: Mapping[str, str], requirement: Mapping[str, Any]) -> bool:
    """Whether the labels meet one of a selector's `matchExpressions`: In, NotIn, Exists or DoesNotExist."""
    key, values = requirement["key"], requirement.get("values")
    found = labels.get(key) in values if values else key in labels
    return found if requirement["operator"] in ("In", "Exists") else not found


def selector_text(selector: Mapping[str, Any]) -> str:
    """A selector with `matchLabels` and `matchExpressions`, in the form that a query takes."""
    forms = {"In": "{} in ({})", "NotIn": "{} notin ({})", "Exists": "{}", "DoesNotExist": "!{}"}
    parts = [f"{key}={value}" for key, value in (selector.get("matchLabels") or {}).items()]
    for each in selector.get("matchExpressions") or ():
        parts.append(forms[each["operator"]].format(each["key"], ",".join(each.get("values") or ())))
    return ",".join(parts)
