"""The right key for one that is misspelt in a manifest."""

from __future__ import annotations

import contextlib
import difflib
import re
from typing import TYPE_CHECKING, Any

from .errors import KubeError
from .resources import Object, api_root, dig

if TYPE_CHECKING:
    from .client import Client

_UNDECLARED = re.compile(r"(\.\S+): field not declared in schema")
_SECONDS = 5


def near_miss(value: Any, *keys: str) -> str:
    """Where that path ends early beside a key that looks like the missing one, a sentence to append."""
    for key in keys:
        if not isinstance(value, dict):
            break
        if key not in value:
            typed = _closest(key, value)
            return f" It has the key {typed}. Did you mean {key}?" if typed else ""
        value = value[key]
    return ""


def corrections(client: Client, obj: Object, message: str) -> str:
    """Sentences that suggest a field of the schema for each that the server's message calls unknown. Best effort."""
    if not (paths := _UNDECLARED.findall(message)):
        return ""
    schemas: Object = {}
    with contextlib.suppress(KubeError):
        document = client.once("GET", f"/openapi/v3{api_root(obj['apiVersion'])}", seconds=_SECONDS)
        schemas = dig(document, "components", "schemas", default={})
    group, _, version = obj["apiVersion"].rpartition("/")
    kind = {"group": group, "version": version, "kind": obj["kind"]}
    root: Object = next((s for s in schemas.values() if kind in s.get("x-kubernetes-group-version-kind", ())), {})
    sentences = []
    for path in paths:
        *parents, typed = re.sub(r"\[.*?\]", "", path).split(".")[1:]
        fields = _fields(root, schemas)
        for key in parents:
            fields = _fields(fields.get(key, {}), schemas)
        if meant := _closest(typed, fields):
            sentences.append(f"For {typed}, did you mean {meant}?")
    return " ".join(dict.fromkeys(sentences))


def _fields(schema: Object, schemas: Object) -> Object:
    """Those of an object, or of a list's items."""
    if inner := schema.get("items") or next(iter(schema.get("allOf", ())), None):
        return _fields(inner, schemas)
    if "$ref" in schema:
        return _fields(schemas.get(schema["$ref"].rpartition("/")[2], {}), schemas)
    return dict(schema.get("properties", {}))


def _closest(key: str, others: Object) -> str | None:
    by_lower = {str(each).lower(): str(each) for each in others}
    close = difflib.get_close_matches(key.lower(), by_lower, n=1, cutoff=0.75)
    return by_lower[close[0]] if close else None
