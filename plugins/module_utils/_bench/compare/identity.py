"""What makes two runs repeats of each other."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..analysis.timeline import Timeline
from ..model import words

# These differ between repeats, or have no bearing on what is measured.
_BESIDE_THE_POINT = frozenset(
    {
        *("run_id", "run_dir", "results_dir", "owner", "namespace"),
        *("repeat", "repeats", "sweep", "variant", "start_delay", "thresholds", "baseline"),
        *("judged_by", "template_variables", "settle_timeout"),
        *("keep_cluster", "local_cache_dir", "ready_timeout", "collapse_labels", "full_samples"),
    }
)
_UNLESS_STATED = {"load_from": "controller", "load_workers": 1}


def identity_of(timeline: Timeline, summary: Mapping[str, Any]) -> dict[str, Any]:
    """What was asked for, and what was found: a manifest or a cluster can change under the same settings."""
    record = timeline.record
    own, subject, capacity = record.header["settings"], record.last("subject"), summary["capacity"]
    found = {
        **_UNLESS_STATED,
        **(own.get("variant") or {}),
        **{name: value for name, value in own.items() if name != "metadata" and value is not None},
        **{f"objective_{name}": value for name, value in summary["objective"].items()},
        "pod_capacity": capacity["per_pod"] if capacity["source"] == "given" else None,
        "kubernetes_version": subject.get("kubernetes_version"),
        "metadata": dict(record.header["metadata"]),
        "hpa_spec": subject.get("hpa"),
        "containers": {each["name"]: each | {"name": None} for each in subject.get("containers", ())},
    }
    if own.get("provider") not in (None, "existing"):  # A cluster that is made for each run may get a new name.
        found["cluster_name"] = found["metadata"]["container_cluster_name"] = None
    if own.get("provider") != "autopilot":  # Autopilot chooses machines anew each time.
        found["machine_types"] = sorted(
            {n["machine_type"] for n in record["node"] if n["at"] <= timeline.start} - {None}
        )
    return dict(_flat({name: value for name, value in found.items() if name not in _BESIDE_THE_POINT}))


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        elif value not in (None, "", []):
            yield f"{prefix}{name}", words.whole(value)
