"""Takes our change out of a spec, and leaves what others have edited since. Pure functions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..model.hpa_spec import metric_name


class Undone(NamedTuple):
    spec: dict[str, Any]
    kept: list[str]  # The fields that we changed, and that someone else has set since.


def undo(original: Mapping[str, Any], applied: Mapping[str, Any], current: Mapping[str, Any]) -> Undone:
    """A three-way merge: a field goes back to `original` only where `current` still has what we `applied`."""
    kept: list[str] = []
    spec = _merged(dict(original), dict(applied), dict(current), "spec", kept)
    if spec.get("minReplicas", 1) > spec.get("maxReplicas", 1):  # Their bound fits only beside our other one.
        kept += [f"spec.{key}" for key in ("minReplicas", "maxReplicas") if spec.get(key) != current.get(key)]
        spec |= {key: current[key] for key in ("minReplicas", "maxReplicas") if key in current}
    return Undone(spec, kept)


def _merged(original: Any, applied: Any, current: Any, path: str, kept: list[str]) -> Any:
    """None stands for a field that is absent."""
    if current == applied:
        return original
    if original in (applied, current):
        return current
    if path == "spec.metrics" and all(map(_has_distinct_names, (original, applied, current))):
        return list(_merged(_by_name(original), _by_name(applied), _by_name(current), "metric", kept).values())
    if isinstance(applied, dict) and isinstance(current, dict):
        before = original or {}
        fields = {
            key: _merged(before.get(key), applied.get(key), current.get(key), f"{path}.{key}", kept)
            for key in current | before
        }
        return {key: value for key, value in fields.items() if value is not None}
    kept.append(path)
    return current


def _by_name(metrics: list[Any]) -> dict[str, Any]:
    return {metric_name(each): each for each in metrics}


def _has_distinct_names(metrics: list[Any] | None) -> bool:
    return metrics is not None and len(_by_name(metrics)) == len(metrics)
