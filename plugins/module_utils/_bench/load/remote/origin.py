"""Where a run's load comes from: the options, checked, and the crew that they ask for."""

from __future__ import annotations

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...._errors import InputError
from ...._kube.client import Client
from ...._kube.resources import Selection
from ...._task import Deadline
from ...model.record import Line
from ...model.stages import MAX_SECONDS, Stage
from .hosts import CONTROLLER, Hosts
from .job import LOAD_NODES, Wanted, label_selector
from .pods import Pods
from .pool import PATIENCE_SECONDS, Crew

MAX_WORKERS = 100

_ONLY_WITH = {"load_hosts": "hosts", "load_image": "pods", "load_node_selectors": "pods"}
_WORD = r"[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?"


@dataclass(frozen=True)
class Origin:
    kind: str
    workers: int  # In all for pods, else on each machine.
    hosts: list[Mapping[str, Any]]
    image: str | None
    node_selectors: dict[str, str]

    def crew(self, client: Client, workload: Selection, stages: list[Stage], deadline: Deadline) -> Crew | None:
        """`workload` selects the pods that get the load. One process on the controller needs no crew."""
        if self.kind == "pods":
            assert workload.namespace and workload.labels
            load = sum(stage.duration for stage in stages) or MAX_SECONDS
            wanted = Wanted(
                f"scalebench-load-{secrets.token_hex(4)}",
                self.workers,
                self.image,
                self.node_selectors,
                label_selector(workload.labels),
                start_seconds=deadline.seconds,
                life_seconds=deadline.seconds + load + 5 * PATIENCE_SECONDS,
            )
            return Crew(Pods(client, workload.namespace, wanted, deadline), client.task, deadline)
        if self.kind == "controller" and self.workers == 1:
            return None
        return Crew(Hosts(self.hosts or [CONTROLLER], self.workers), client.task, deadline)


def check(settings: Mapping[str, Any], prefix: str = "") -> None:
    """The options of `hpa_measure`, or with a prefix the role's variables."""
    kind = settings["load_from"]
    for name, needed in _ONLY_WITH.items():
        if settings[name] and kind != needed:
            raise InputError(f"{prefix}{name} is used only with {prefix}load_from={needed}, and that is {kind}.")
    if not 1 <= settings["load_workers"] <= MAX_WORKERS:
        raise InputError(f"{prefix}load_workers must be from 1 to {MAX_WORKERS}, not {settings['load_workers']}.")
    if kind == "hosts" and not 1 <= len(settings["load_hosts"] or ()) * settings["load_workers"] <= MAX_WORKERS:
        raise InputError(f"{prefix}load_hosts must name at least one host, and give at most {MAX_WORKERS} workers.")
    for key, value in _as_labels(settings["load_node_selectors"]).items():
        if not re.fullmatch(rf"([a-z0-9.-]+/)?{_WORD}=({_WORD})?", f"{key}={value}", re.ASCII):
            raise InputError(f"{prefix}load_node_selectors has {key}: {value!r}, which is not a label.")


def origin_of(params: Mapping[str, Any]) -> Origin:
    check(params)
    hosts = list({host["name"]: host for host in params["load_hosts"] or ()}.values())
    selectors = _as_labels(params["load_node_selectors"])
    return Origin(params["load_from"], params["load_workers"], hosts, params["load_image"] or None, selectors)


def measured_nodes(nodes: Selection, workers: list[Line]) -> Selection:
    """Without the nodes that are kept for load, and those that the workers keep the workload off."""
    taken = sorted({worker["node"] for worker in workers if worker["node"]})
    return replace(nodes, labels=f"!{LOAD_NODES}", fields=",".join(f"metadata.name!={name}" for name in taken))


def _as_labels(given: Mapping[str, Any] | None) -> dict[str, str]:
    """YAML reads `true` and `3` as no text, which a label's value always is."""
    return {
        str(key): str(value).lower() if isinstance(value, bool) else str(value) for key, value in (given or {}).items()
    }
