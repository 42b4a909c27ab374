"""A run's identity: what affects its result. Runs with equal identities are repeats of each other."""

from __future__ import annotations

import fnmatch
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..analysis.timeline import Timeline
from ..model import setting, words
from ..model.lines import Container, Identity
from ..model.request import Request
from ..model.stages import SHIPPED

# Among an identity's names: what disturbed the run. A clean run lacks it.
INTERFERENCE = "interference"
# What the role keeps among a record's settings that is no setting, or differs between repeats. A setting that is added
# from now on says so in its declaration, and the record's `identity` passes that on.
_INCIDENTAL = frozenset(
    {
        *("run_id", "run_dir", "results_dir", "owner", "namespace", "metadata"),
        *("repeat", "repeats", "sweep", "variant", "start_delay", "thresholds", "baseline"),
        *("judged_by", "template_variables", "settle_timeout"),
        *("keep_cluster", "local_cache_dir", "ready_timeout", "collapse_labels", "full_samples"),
    }
)
# A record that lacks one of these was made with its default, perhaps before the setting existed.
_UNLESS_STATED = setting.identity(Request()) | {"load_from": "controller", "load_workers": 1}
# What a record without `identity` lacks, or holds only as a path or a name.
_DETAILS = (
    "pod_template",
    "objects",
    "headers",
    "locustfile_content",
    "manifests",
    "job",
    "locustfile",
    "local_images",
)


def identity_of(timeline: Timeline, summary: Mapping[str, Any]) -> dict[str, Any]:
    """What was asked for and what was found, since a manifest or a cluster can change under the same settings.

    The names are flat, as in `hpa_spec.maxReplicas`.
    """
    header = timeline.record.header
    recorded = header["settings"]
    adjusted = header.get("identity") or _assumed_identity(recorded)
    asked = {
        **(recorded.get("variant") or {}),
        **{name: value for name, value in recorded.items() if value is not None},
    }
    asked = {name: value for name, value in asked.items() if name not in _INCIDENTAL}
    asked |= {name: value for name, value in adjusted["settings"].items() if value is not None or name in asked}
    return without(dict(_flat(_UNLESS_STATED | asked | _found(timeline, summary))), adjusted["ignored"])


def without(identity: Mapping[str, Any], patterns: Iterable[str]) -> dict[str, Any]:
    """A pattern also takes all that is nested under the names which it matches."""
    every = [each for pattern in patterns for each in (pattern, f"{pattern}.*")]
    return {name: value for name, value in identity.items() if not any(fnmatch.fnmatchcase(name, p) for p in every)}


def is_detail(name: str) -> bool:
    """Whether a record with an `identity` and one without cannot be held against each other in this."""
    return name.partition(".")[0] in _DETAILS


def _found(timeline: Timeline, summary: Mapping[str, Any]) -> dict[str, Any]:
    record = timeline.record
    subject, capacity = record.last("subject"), summary["capacity"]
    machine_types = {node["machine_type"] for node in record["node"] if node["at"] <= timeline.start}
    return {
        **{f"objective_{name}": value for name, value in summary["objective"].items()},
        "pod_capacity": capacity["per_pod"] if capacity["source"] == "given" else None,
        "capacity_by": "objective" if capacity["source"] == "objective" else None,
        "kubernetes_version": subject.get("kubernetes_version"),
        "metadata": record.header["metadata"],
        "hpa_spec": subject.get("hpa"),
        "scaled_object": subject.get("scaled_object"),
        "containers": {each["name"]: _container(each) for each in subject.get("containers", ())},
        "pod_template": subject.get("pod_template"),
        INTERFERENCE: ", ".join(sorted({each["kind"] for each in summary["interferences"]})),
        "machine_types": sorted(filter(None, machine_types)),
    }


def _container(container: Container) -> dict[str, Any]:
    """An image is the same with Docker Hub's name before it and without."""
    image = (container.get("image") or "").removeprefix("docker.io/").removeprefix("library/")
    return {"image": image, "resources": container.get("resources")}


def _assumed_identity(settings: Mapping[str, Any]) -> Identity:
    """For a record that has none, as those of the release ee5c1dd. It knew just these providers."""
    ignored = []
    if settings.get("provider") in ("local", "gke", "autopilot"):
        ignored += ["cluster_name", "metadata.container_cluster_name"]
    if settings.get("provider") == "autopilot":
        ignored.append("machine_types")
    swept = settings.get("variant") or {}
    swept_files = {name: swept[name] for name in ("manifests", "profile", "locustfile") if name in swept}
    adjusted = {} if settings.get("profile") in SHIPPED else {"profile": None}
    return {"settings": adjusted | swept_files, "ignored": ignored}


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        elif value not in (None, "", []):
            yield f"{prefix}{name}", words.whole(value)
