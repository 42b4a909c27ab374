"""A later run of a series must not start on the nodes that an earlier one added."""

from __future__ import annotations

from pathlib import Path

from ..._kube.client import Client
from ..._kube.resources import NODES, Object, Selection
from ..._kube.watch import Watch
from ..load.remote.job import LOAD_NODES
from ..model.record import Record
from ..run.observer import trimmed
from .context import Context
from .reuse import Deployed


def before_deploying(context: Context, coming: Deployed) -> dict[str, str]:
    """Returns the folder of the first run with each set of objects, by its digest.

    Nobody knows how many nodes the user's objects need until they have run. So before the first run with them, the
    cluster falls back to its size while it has no workload.
    """
    firsts: dict[str, str] = context.result_of("deploy").get("firsts", {})
    digest = coming["others"]
    if _settles(context) and context.settings.workload.is_users and digest not in firsts:
        _wait_for_nodes(context)
    return {digest: coming["run_dir"]} | firsts if digest else firsts


def max_nodes(context: Context) -> int | None:
    """The most nodes in the run's steady state: as many as an earlier run with such pods had."""
    if not _settles(context):
        return None
    if context.settings.workload.is_users:
        deployed = context.result_of("deploy")
        first = deployed["firsts"].get(deployed["deployed"]["others"])
        if first in (None, context.run.run_dir):  # The cluster settled before the objects were deployed.
            return None
        return _nodes_of(Record.read(Path(first))) or None
    nodes, workload = _nodes_of(_first_record(context)), context.variant.settings.built_in
    if workload.footprint == context.settings.built_in.footprint:
        return nodes or None
    return nodes + (workload.min_replicas or 0)  # More or larger pods may need a node each.


def has_spare_pods(objects: list[Object]) -> bool:
    """Pods below the default priority hold room for the workload's, so the load must wait until they run."""
    values = (obj.get("value") for obj in objects if obj["kind"] == "PriorityClass")
    return any(isinstance(value, int) and value < 0 for value in values)


def _settles(context: Context) -> bool:
    return bool(context.run_index and context.settings.series.settle_timeout and context.plan.runs[0].run_dir)


def _first_record(context: Context) -> Record:
    return Record.read(Path(context.plan.runs[0].run_dir or ""))


def _nodes_of(record: Record) -> int:
    return int(record.last("baseline")["nodes"])


def _wait_for_nodes(context: Context) -> None:
    first = _first_record(context)
    # A record does not count the nodes from which pods sent the load.
    most = _nodes_of(first) + len({worker["node"] for worker in first.workers if worker["node"]})
    if not most:
        return
    client = Client.from_params(context.cluster.connection, context.task)
    with Watch(client, {"node": Selection(NODES, labels=f"!{LOAD_NODES}", trim=trimmed)}) as watch:

        def surplus() -> str | None:
            count = len(watch.objects("node"))
            return f"the cluster has {count} nodes, and the first run began with {most}" if count > most else None

        deadline = context.task.deadline(context.settings.series.settle_timeout)
        watch.until("the nodes of the last run to go", surplus, deadline)
