"""A Kubernetes object without what may be secret, in a form that shows where two of them differ."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .secrets import digest, fingerprint, masked

# Fields whose text is the user's own, and can be anything.
_FREE_TEXT = ("value", "args", "command", "repository")
_FREE_DICTIONARIES = ("annotations", "data", "binaryData", "options", "volumeAttributes")
_RESTART_STAMP = "kubectl.kubernetes.io/restartedAt"


def outline(value: Any, name: str = "") -> Any:
    """Free text is replaced by its digest. A list of named things becomes a dictionary, as in `env.PORT.value`.

    `name` is that of the thing which `value` describes.
    """
    if isinstance(value, list):
        return _of_list(value)
    if not isinstance(value, Mapping):
        return value
    found: dict[str, Any] = {}
    for key, each in value.items():
        if key in _FREE_TEXT:
            found[key] = fingerprint(name, each)
        elif key in _FREE_DICTIONARIES and isinstance(each, Mapping):
            found[key] = {
                entry: fingerprint(str(entry), text) for entry, text in each.items() if entry != _RESTART_STAMP
            }
        elif key == "path" and isinstance(each, str):
            found[key] = masked(each, digests=True)
        else:
            found[key] = outline(each)
    return found


def _of_list(values: list[Any]) -> Any:
    names = [each.get("name") if isinstance(each, Mapping) else None for each in values]
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        return [outline(each, str(name or "")) for each, name in zip(values, names, strict=True)]
    return {each["name"]: outline(_without(each, "name"), each["name"]) for each in values}


def of_pod_template(template: Mapping[str, Any]) -> dict[str, Any]:
    """Without the containers' images and resources, which a record holds by themselves."""
    spec = dict(template.get("spec") or {})
    spec["containers"] = [_without(each, "image", "resources") for each in spec.get("containers") or ()]
    annotations = (template.get("metadata") or {}).get("annotations") or {}
    return dict(outline(spec | {"annotations": annotations}))


def object_digest(obj: Mapping[str, Any]) -> str:
    """Equal for objects that differ only in their namespace, their own labels, or the values of credentials."""
    if obj["kind"] == "Secret":
        return digest(sorted({*(obj.get("data") or ()), *(obj.get("stringData") or ())}))
    annotations = obj["metadata"].get("annotations") or {}
    return digest(outline(_without(obj, "metadata", "status") | {"annotations": annotations}))


def _without(mapping: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key not in keys}
