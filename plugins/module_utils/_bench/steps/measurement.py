"""The steps of one run."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..model.record import Record
from ..plan import identity, manifests, public
from ..plan.playbook import ModuleFailedError, Result
from . import deployed
from .cloud import note_operations
from .cluster import remove_workload
from .context import Context


def deploy(context: Context) -> Result:
    """Deploy the workload and run its job. Returns the identity of what was deployed."""
    workload, results = context.variant.settings.workload, context.settings.results
    if workload.deployed:
        return deployed.prepare(context)
    rendered = manifests.render(context.variant, context.cluster, context.playbook)
    common = context.cluster.connection | {"namespace": _names(context)["namespace"], "timeout": workload.ready_timeout}
    options = {
        "run_id": results.run_id,
        "owner": results.owner,
        "definition": rendered.definition,
        "files": rendered.files,
        "secrets": rendered.secrets,
        "hpa_change": rendered.hpa_change,
        "scale_target": workload.scale_target,
        "needs_service": False,
        "wait": bool(workload.job),
    }
    context.playbook.call("hpa_workload", common | options)
    if workload.job:
        job = {"definition": rendered.job, "src": rendered.job_file, "cleanup": "on_success"}
        context.playbook.call("job", common | job)
    hpa = _names(context)["hpa"]
    return {"identity": identity.of_variant(context.variant, rendered, hpa, context.cluster, context.playbook)}


def measure(context: Context) -> Result:
    settings, run, names = context.variant.settings, context.run, _names(context)
    load = settings.load
    max_nodes = _max_nodes(context)
    settling = settings.series.settle_timeout if context.run_index else 0
    options = {
        "namespace": names["namespace"],
        "hpa": names["hpa"],
        "service": names["service"],
        "port": names["port"],
        "deployed": bool(settings.workload.deployed),
        "hpa_spec": context.result_of("deploy").get("hpa_spec"),
        **asdict(settings.guard),
        "stages": load.stages,
        "locustfile": load.locustfile,
        "load_from": load.load_from,
        "load_workers": load.load_workers,
        "load_image": load.load_image,
        "load_node_selectors": load.load_node_selectors,
        "load_hosts": [each["host"] for each in context.result_of("load_hosts").get("results", ())],
        "ready_timeout": settings.workload.ready_timeout + run.start_delay + settling,
        "max_nodes": max_nodes,
        "start_delay": run.start_delay,
        "run_dir": run.run_dir,
        "owner": settings.results.owner,
        "metadata": context.cluster.metadata | (settings.results.metadata or {}),
        "settings": public.of_run(context.plan, run) | {"namespace": names["namespace"]},
        "identity": context.result_of("deploy")["identity"],
    }
    try:
        measured = context.playbook.call("hpa_measure", context.cluster.connection | asdict(settings.request) | options)
    except ModuleFailedError as failure:
        context.on_failure["guard_tripped"] = failure.result.get("guard_tripped", False)
        note_operations(context)
        raise
    note_operations(context)
    return {"record": measured["record"]}


def make_room(context: Context) -> Result:
    """Remove the workload if another run follows. That of the last is left to the cleanup."""
    if context.run_index + 1 < len(context.plan.runs) and not context.settings.workload.deployed:
        remove_workload(context, _names(context)["namespace"])
    return {}


def _names(context: Context) -> dict[str, Any]:
    return dict(context.result_of("checks")["workloads"][context.run_index])


def _max_nodes(context: Context) -> int | None:
    """A later run waits until the nodes are back at the first run's number, so that it starts as that did."""
    first = context.plan.runs[0]
    if not (context.run_index and context.settings.series.settle_timeout and first.run_dir):
        return None
    nodes: int = Record.read(Path(first.run_dir)).last("baseline")["nodes"]
    workload = context.variant.settings.built_in
    if workload.footprint == context.settings.built_in.footprint:
        return nodes or None
    return nodes + (workload.min_replicas or 0)  # More or larger pods may need a node each.
