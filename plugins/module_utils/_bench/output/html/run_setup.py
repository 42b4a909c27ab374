"""What was measured, as the tables at the end of a report: the workload, the cluster and the settings."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...._kube.resources import dig
from ...analysis.autoscaler import Autoscaler
from ...analysis.timeline import Timeline
from ...model import words
from ..metadata import CLUSTER_PREFIX

Facts = dict[str, Any]

# They say where files lie on the machine of whoever ran it, or are shown elsewhere.
_HIDDEN_SETTINGS = ("metadata", "judged_by", "behavior", "results_dir", "run_dir", "local_cache_dir", "run_id", "owner")
# Only the samples' format asks for these.
_HIDDEN_METADATA = ("valid", "cluster_type", "num_nodepools")


def workload(timeline: Timeline) -> Facts:
    subject = timeline.record.subject
    if subject is None:
        return {}
    facts: Facts = {"namespace": subject["namespace"], **Autoscaler(timeline).describe()}
    for container in subject.get("containers", []):
        name = container["name"]
        facts[f"container {name}"] = container.get("image")
        for kind, amounts in (container["resources"] or {}).items():
            facts[f"{kind} of {name}"] = _pairs(amounts) if isinstance(amounts, Mapping) else amounts
    return _stated(facts)


def cluster(metadata: Mapping[str, Any]) -> Facts:
    """From the samples' metadata."""
    facts = {name.removeprefix(CLUSTER_PREFIX): value for name, value in metadata.items()}
    pools = facts.get("nodepools")
    if isinstance(pools, Mapping):
        lines = (f"{name}: {dig(pool, 'size')} {dig(pool, 'machine_type', default='')}" for name, pool in pools.items())
        facts["nodepools"] = "\n".join(lines)
    return _stated({name: value for name, value in facts.items() if name not in _HIDDEN_METADATA})


def settings(timeline: Timeline) -> Facts:
    given = timeline.record.header["settings"]
    facts = {name: value for name, value in sorted(given.items()) if name not in _HIDDEN_SETTINGS}
    facts["stages"] = "\n".join(map(_stage, facts.get("stages") or ()))
    facts["requests"] = "\n".join(map(_request, facts.get("requests") or ()))
    facts["traffic"] = dig(given, "traffic", "read_as")
    return _stated(facts)


def _stated(facts: Facts) -> Facts:
    return {name: value for name, value in facts.items() if value not in (None, "", [], {})}


def _request(request: Mapping[str, Any]) -> str:
    """Such as `search: GET /search, weight 4`."""
    others = (
        f"{key} {words.setting(value)}" for key, value in request.items() if key not in ("name", "method", "path")
    )
    return ", ".join((f"{request.get('name')}: {request.get('method', 'GET')} {request.get('path', '')}", *others))


def _pairs(amounts: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {value}" for name, value in amounts.items())


def _stage(stage: Mapping[str, Any]) -> str:
    """Such as `30/s for 60 s, evict 50%`."""
    load = f"{stage['rate']:g}/s" if "rate" in stage else words.count(stage["users"], "user")
    if "to" in stage:
        load += f" to {stage['to']:g}/s"
    if "curve_digest" in stage:
        load = f"a replay with a mean of {words.number(stage['rate'])}/s"
    parts = [f"{load} for {stage['duration']:g} s"]
    for name, value in stage.items():
        if name not in ("duration", "rate", "to", "curve_digest", "users", "spawn_rate"):
            parts.append(name if value is True else f"{name} {words.setting(value)}")
    return ", ".join(parts)
