"""Between two runs of a series: remove the workload or, where that gives the same start, replace only its HPA.

The HPA controller remembers its recommendations and scalings by the HPA's name. It forgets them only if a sync finds
the HPA gone, so neither changing it nor deleting and creating it at once would do. So the runs' HPAs take turns at
two names: while one is in use, the controller forgets the other.
"""

from __future__ import annotations

from pathlib import Path
from typing import TypedDict

from ..._kube.resources import HPAS, Object, dig
from ..model.record import Record
from ..model.secrets import digest
from ..plan.manifests import Manifests
from ..plan.playbook import ModuleFailedError, Result
from ..plan.settings import Settings
from ..workload.manifests import gather
from .cluster import remove_workload
from .context import Context

# In percent of the request. With a higher last reading, a new HPA might scale for the previous run's load.
_IDLE_CPU = 25
_OTHER_NAME = "{}-alt"


class Deployed(TypedDict):
    """What a run leaves in the cluster."""

    run_dir: str
    namespace: str
    hpa: str
    others: str | None  # A digest of all objects but that HPA. None for another kind of autoscaler.


def digest_without_hpa(rendered: Manifests, hpa: str) -> str | None:
    objects = gather(rendered.definition, rendered.files)
    others = [obj for obj in objects if not _is_hpa(obj, hpa)]
    return digest(others) if len(others) < len(objects) else None


def with_hpa_renamed(rendered: Manifests, old: str, new: str) -> Result:
    """The options `definition` and `files` of hpa_workload."""
    if new == old:
        return {"definition": rendered.definition, "files": rendered.files}
    objects = gather(rendered.definition, rendered.files)
    for obj in objects:
        if _is_hpa(obj, old):
            obj["metadata"]["name"] = new
    return {"definition": objects}


def _is_hpa(obj: Object, name: str) -> bool:
    return (obj["kind"], obj["metadata"]["name"]) == (HPAS.kind, name)


def make_room(context: Context, coming: Deployed) -> str:
    """Returns the name for the coming run's HPA."""
    previous: Deployed | None = context.result_of("deploy").get("deployed")
    if previous is None:
        if context.settings.results.resume:  # A run that was killed has left its workload.
            remove_workload(context, coming["namespace"])
        return coming["hpa"]
    is_same = (previous["namespace"], previous["others"]) == (coming["namespace"], coming["others"])
    may_reuse = is_same and coming["others"] is not None and _is_wanted(context.variant.settings)
    if may_reuse and ended_as_it_began(Record.read(Path(previous["run_dir"]))) and _delete_hpa(context, previous):
        context.task.say("The workload is back in its steady state. It stays, and gets a new HPA.")
        return _OTHER_NAME.format(coming["hpa"]) if previous["hpa"] == coming["hpa"] else coming["hpa"]
    remove_workload(context, previous["namespace"])
    return coming["hpa"]


def _is_wanted(settings: Settings) -> bool:
    """The built-in workload has no state. The user's may have warm caches, or data."""
    chosen = settings.series.reuse_workload
    return settings.workload.is_built_in if chosen is None else chosen


def ended_as_it_began(record: Record) -> bool:
    """Whether the load left no trace: the replicas are back, Ready and idle, and none crashed or was evicted.

    Nor may the nodes have changed, since a pod that stays could keep an added one from going.
    """
    if not (record.load_start and record.hpas) or record.disruptions:
        return False
    if any(node["at"] > record.load_start["at"] for node in record.nodes):
        return False
    before = [line for line in record.targets if line["at"] <= record.load_start["at"]][-1]
    after = record.targets[-1]
    is_back = before["desired"] == after["desired"] == after["replicas"] == after["ready"]
    is_idle = all(_cpu(reading) <= _IDLE_CPU for reading in record.hpas[-1]["metrics"])
    return is_back and is_idle and not any(pod.get("restarts") for pod in record.pods)


def _cpu(reading: Object) -> float:
    """0 for any other metric."""
    source = reading.get("resource") or reading.get("containerResource") or {}
    return float(dig(source, "current", "averageUtilization", default=0)) if source.get("name") == "cpu" else 0


def _delete_hpa(context: Context, previous: Deployed) -> bool:
    """False if that fails, as it does without the permission."""
    hpa = {"apiVersion": HPAS.api_version, "kind": HPAS.kind, "metadata": {"name": previous["hpa"]}}
    options = {"state": "absent", "definition": hpa, "namespace": previous["namespace"]}
    try:
        context.playbook.call("manifest", context.cluster.connection | options)
    except ModuleFailedError as failure:
        context.task.say(f"The workload is deployed anew, since its HPA cannot be replaced. {failure}")
        return False
    return True
