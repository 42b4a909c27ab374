"""The metadata that every sample of a run carries, under PerfKitBenchmarker's names."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..analysis.timeline import Timeline
from ..model.lines import NodeLine

CLUSTER_PREFIX = "container_cluster_"


def run_metadata(timeline: Timeline, *, valid: bool) -> dict[str, Any]:
    """The cluster as the load began, and the run's own metadata. What neither of them tells is empty."""
    record = timeline.record
    nodes = next((list(nodes) for _, nodes in timeline.each_second("node", record.nodes)), [])
    pools = _pools(nodes)
    cluster = {
        "cloud": "",
        "name": "",
        "min_size": "",
        "max_size": "",
        "cluster_type": "Kubernetes",
        "zone": _distinct(node["zone"] for node in nodes),
        "size": len(nodes) or "",
        "machine_type": _distinct(node["machine_type"] for node in nodes),
        "nodepools": pools,
        "num_nodepools": len(pools),
        "version": record.subject.get("kubernetes_version", "") if record.subject else "",
    }
    return {
        "project": "",
        **{CLUSTER_PREFIX + key: value for key, value in cluster.items()},
        **record.header["metadata"],
        "valid": valid,
    }


def _pools(nodes: list[NodeLine]) -> dict[str, dict[str, Any]]:
    pools = {}
    for name in sorted({node["pool"] for node in nodes if node["pool"]}):
        machine_types = [node["machine_type"] for node in nodes if node["pool"] == name]
        pools[name] = {"size": len(machine_types), "machine_type": _distinct(machine_types), "name": name}
    return pools


def _distinct(values: Iterable[str | None]) -> str:
    return ",".join(sorted({value for value in values if value}))
