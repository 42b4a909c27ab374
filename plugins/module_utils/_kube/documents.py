"""From a `definition` or the content of a file to a flat list of checked objects."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from .._errors import InputError
from .manifest_yaml import manifest_documents
from .resources import Object, dig
from .spelling import near_miss


def objects_in(definition: Any, origin: str, *, generate_name: bool = False) -> list[Object]:
    """Takes an object, YAML or JSON text, a `kind: List`, or a list of any of those."""
    found = list(_flatten(definition, origin))
    if not found:
        raise InputError(f"{origin} holds no Kubernetes object.")
    for number, obj in enumerate(found, 1):
        generated = generate_name and dig(obj, "metadata", "generateName") and not dig(obj, "metadata", "name")
        for field in ("apiVersion", "kind", "metadata.generateName" if generated else "metadata.name"):
            value = dig(obj, *field.split("."))
            if not value:
                raise InputError(f"Object {number} in {origin} has no {field}.{near_miss(obj, *field.split('.'))}")
            if not isinstance(value, str):
                raise InputError(f"The {field} of object {number} in {origin} must be text. Put it in quotes.")
        if not isinstance(dig(obj, "metadata", "namespace", default=""), str):
            raise InputError(f"The namespace of object {number} in {origin} must be text. Put it in quotes.")
    try:
        plain: list[Object] = json.loads(json.dumps(found, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise InputError(f"{origin} holds a value that Kubernetes cannot take: {error}.") from None
    return plain


def _typed_items(listing: Object) -> Any:
    """The items of a `ConfigMapList`, say, which the server prints without their kind."""
    items, kind = listing["items"], listing["kind"].removesuffix("List")
    if not kind or not isinstance(items, list):
        return items
    implied = {"apiVersion": listing.get("apiVersion"), "kind": kind}
    return [implied | item if isinstance(item, dict) else item for item in items]


def _flatten(value: Any, origin: str, *, parsed: bool = False) -> Iterator[Object]:
    if isinstance(value, str | bytes) and not parsed:
        yield from _flatten(manifest_documents(value, origin), origin, parsed=True)
    elif isinstance(value, list):
        for item in value:
            yield from _flatten(item, origin, parsed=parsed)
    elif isinstance(value, dict):
        if str(value.get("kind")).endswith("List") and "items" in value:
            yield from _flatten(_typed_items(value), origin, parsed=True)
        else:
            yield value
    elif value is not None:
        raise InputError(f"{origin} holds a plain value where a Kubernetes object should be.")
