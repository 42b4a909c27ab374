"""Which nodes are meant, as the requirements of a node affinity, and whether a node meets them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from .._errors import InputError
from .._kube.labels import LABEL_KEY, LABEL_NAME, LABEL_VALUE, meets
from .._kube.resources import Object, dig
from .._values import as_text

Requirement = dict[str, Any]  # key, operator and perhaps values
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"

_PRESENCE = re.compile(rf"(!?)\s*({LABEL_KEY})", re.ASCII)
_EQUALITY = re.compile(rf"({LABEL_KEY})\s*(==?|!=)\s*({LABEL_VALUE})", re.ASCII)
_SET = re.compile(rf"({LABEL_KEY})\s+(in|notin)\s*\(\s*({LABEL_NAME}(?:\s*,\s*{LABEL_NAME})*)\s*\)", re.ASCII)
_MAX_LENGTH = 4096


def requirement(key: str, operator: str, *values: str) -> Requirement:
    return {"key": key, "operator": operator} | ({"values": sorted(set(values))} if values else {})


def parse(selectors: Any) -> list[Requirement]:
    """Takes labels as a dictionary, a selector as kubectl's, or a list of either. All of them must hold."""
    if isinstance(selectors, Mapping):
        return [_one(f"{key}={_label_value(key, value)}") for key, value in selectors.items()]
    if isinstance(selectors, list):
        return [each for item in selectors for each in parse(item)]
    if not isinstance(selectors, str | None) or len(selectors or "") > _MAX_LENGTH:
        raise InputError(
            f"node_selectors takes labels as a dictionary, or selectors of up to {_MAX_LENGTH} characters."
        )
    return [_one(part.strip()) for part in re.split(r",(?![^()]*\))", selectors or "") if part.strip()]


def _label_value(key: str, value: Any) -> str:
    if not isinstance(value, str | int):  # YAML has already made 1.10 into 1.1.
        raise InputError(f"The value of {key} in node_selectors must be text. Put it in quotes.")
    return as_text(value)


def _one(text: str) -> Requirement:
    if found := _EQUALITY.fullmatch(text):
        return requirement(found[1], "NotIn" if found[2] == "!=" else "In", found[3])
    if found := _SET.fullmatch(text):
        return requirement(found[1], "NotIn" if found[2] == "notin" else "In", *re.split(r"\s*,\s*", found[3]))
    if found := _PRESENCE.fullmatch(text):
        return requirement(found[2], "DoesNotExist" if found[1] else "Exists")
    raise InputError(
        f"{text!r} in node_selectors is not a label selector. Write key=value, key!=value, key in (a,b), key or !key."
    )


def written(each: Requirement) -> str:
    key, values = each["key"], each.get("values") or []
    if each["operator"] in ("Exists", "DoesNotExist"):
        return f"{key}" if each["operator"] == "Exists" else f"!{key}"
    if len(values) == 1:
        return f"{key}{'=' if each['operator'] == 'In' else '!='}{values[0]}"
    return f"{key} {each['operator'].lower()} ({','.join(values)})"


def labels_of(obj: Object) -> dict[str, str]:
    return dict(dig(obj, "metadata", "labels", default={}))


def unmet(requirements: Iterable[Requirement], node: Object) -> list[Requirement]:
    labels = labels_of(node)
    return [each for each in requirements if not meets(labels, each)]


def terms_of(pod_spec: Mapping[str, Any]) -> list[list[Requirement]]:
    """The alternatives of a pod's required node affinity."""
    terms = dig(pod_spec, "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms", default=())
    return [dig(term, "matchExpressions", default=[]) for term in terms]


def affinity(terms: list[list[Requirement]]) -> Object:
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": term} for term in terms]}}}


def widened(terms: list[list[Requirement]], new: list[Requirement]) -> list[list[Requirement]]:
    """Alternatives that also admit the nodes of `new`. The same ones, if one of them asks no more than it does."""
    if any(all(each in new for each in term) for term in terms):
        return terms
    return [*(term for term in terms if not all(each in term for each in new)), new]
