"""Where a run's load comes from: the options, checked, and the worker pool that they ask for."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...._errors import InputError
from ...._kube.client import Client
from ...._kube.labels import check_labels
from ...._kube.resources import Selection
from ...._task import Deadline
from ...model.lines import WorkerLine
from ...model.stages import MAX_SECONDS, Stage, duration_of
from .hosts import CONTROLLER, Host, HostLauncher
from .job import LOAD_NODES, WorkerJob, label_selector
from .pods import PodLauncher
from .pool import MAX_SILENCE_SECONDS, WorkerPool

MAX_WORKERS = 100

_ONLY_WITH = {"load_hosts": "hosts", "load_image": "pods", "load_node_selectors": "pods"}


@dataclass(frozen=True)
class Origin:
    kind: str
    workers: int  # In all for pods, else on each machine.
    hosts: list[Host]
    image: str | None
    node_selectors: dict[str, str]

    def worker_pool(
        self, client: Client, namespace: str, pod_selector: str, stages: list[Stage], deadline: Deadline
    ) -> WorkerPool | None:
        """None for one process on the controller. `pod_selector` selects the pods that get the load."""
        if self.kind == "controller" and self.workers == 1:
            return None
        if self.kind != "pods":
            return WorkerPool(HostLauncher(self.hosts or [CONTROLLER], self.workers), client.task, deadline)
        load_seconds = duration_of(stages) or MAX_SECONDS
        job = WorkerJob(
            name=f"scalebench-load-{secrets.token_hex(4)}",
            count=self.workers,
            image=self.image,
            node_selectors=self.node_selectors,
            workload=label_selector(pod_selector),
            start_seconds=deadline.seconds,
            life_seconds=deadline.seconds + load_seconds + 5 * MAX_SILENCE_SECONDS,
        )
        return WorkerPool(PodLauncher(client, namespace, job, deadline), client.task, deadline)


def check(settings: Mapping[str, Any], prefix: str = "") -> None:
    """Check the options of `hpa_measure`, or with a prefix the role's variables."""
    kind = settings["load_from"]
    for name, needed in _ONLY_WITH.items():
        if settings[name] and kind != needed:
            raise InputError(f"{prefix}{name} is used only with {prefix}load_from={needed}, and that is {kind}.")
    if not 1 <= settings["load_workers"] <= MAX_WORKERS:
        raise InputError(f"{prefix}load_workers must be from 1 to {MAX_WORKERS}, not {settings['load_workers']}.")
    if kind == "hosts" and not 1 <= len(settings["load_hosts"] or ()) * settings["load_workers"] <= MAX_WORKERS:
        raise InputError(f"{prefix}load_hosts must name at least one host, and give at most {MAX_WORKERS} workers.")
    check_labels(settings["load_node_selectors"] or {}, f"{prefix}load_node_selectors")


def process_count(settings: Mapping[str, Any]) -> int:
    """How many processes send the load."""
    workers: int = settings["load_workers"]
    return workers * max(len(settings["load_hosts"] or ()), 1)


def origin_of(params: Mapping[str, Any]) -> Origin:
    check(params)
    hosts_by_name = {host["name"]: host for host in params["load_hosts"] or ()}
    return Origin(
        kind=params["load_from"],
        workers=params["load_workers"],
        hosts=list(hosts_by_name.values()),
        image=params["load_image"] or None,
        node_selectors=check_labels(params["load_node_selectors"] or {}, "load_node_selectors"),
    )


def measured_nodes(nodes: Selection, workers: list[WorkerLine]) -> Selection:
    """The selection without the nodes that are kept for load, and those that the workers keep the workload off."""
    taken = sorted({worker["node"] for worker in workers if worker["node"]})
    return replace(nodes, labels=f"!{LOAD_NODES}", fields=",".join(f"metadata.name!={name}" for name in taken))
