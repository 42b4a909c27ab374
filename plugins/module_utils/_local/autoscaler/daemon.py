"""The local cluster's node autoscaler: a loop around decide.py, which starts and removes real nodes.

It runs on the host, since a node is made from there. It keeps no state, and at its start removes any node that its
predecessor left half-made.
"""

from __future__ import annotations

import json
import sys
import time
import traceback
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NoReturn

from ..._eviction import nodes as cordons
from ..._eviction.drain import drain_nodes
from ..._eviction.options import DrainSettings
from ..._kube.errors import KubeError
from ..._kube.resources import EVENTS, NODES, PODS, Selection, dig
from ..._kube.watch import Watch
from ..._task import Task
from .. import programs
from ..node_servers import node_name
from ..site import Record, Site
from ..startup import Startup
from ..wait import Waiter
from . import decide
from .decide import Node, Pod

STARTED = "The node autoscaler has started."
_SCAN_SECONDS = 1
_START_SECONDS = 300
_DRAIN_SECONDS = 120
_BACKOFF_SECONDS = 30
_SELECTIONS = {
    "node": Selection(NODES),
    "pod": Selection(PODS, fields="status.phase!=Succeeded,status.phase!=Failed"),
}


def _log(text: str) -> None:
    print(datetime.now(UTC).isoformat(timespec="seconds"), text, flush=True)


class Autoscaler:
    def __init__(self, site: Site, record: Record) -> None:
        self._site, self._record, self._settings = site, record, record.settings
        self._task = Task()
        self._client = site.client(self._task)
        self._programs = programs.install(self._settings.cache, False, Waiter(self._task, _START_SECONDS))
        self._numbers = {node_name(number): number for number in range(record.nodes + 1, record.max_nodes + 1)}
        self._pool = ThreadPoolExecutor(len(self._numbers) + 1)
        self._starting: dict[str, Future[None]] = {}
        self._leaving: dict[str, Future[None]] = {}
        self._idle_since: dict[str, float] = {}
        self._refused: set[str] = set()  # The uids of the pods that were told that they get no node.
        self._not_before = 0.0

    def run(self) -> NoReturn:
        with Watch(self._client, _SELECTIONS, window=60) as watch:
            watch.until("the nodes and the pods", lambda: None, self._task.deadline(_START_SECONDS))
            self._undo_interrupted_drains(map(cordons.Node.of, watch.objects("node")))
            _log(STARTED)
            while True:
                self._forget_finished_jobs()
                time.sleep(_SCAN_SECONDS)  # Also lets the watch catch up with those jobs.
                watch.poll(0)
                if not watch.gaps:
                    live = (pod for pod in watch.objects("pod") if not dig(pod, "metadata", "deletionTimestamp"))
                    self._scan({node.name: node for node in map(Node.of, watch.objects("node"))}, [*map(Pod.of, live)])

    def _undo_interrupted_drains(self, nodes: Iterable[cordons.Node]) -> None:
        for node in nodes:
            if node.held and node.name in self._numbers:
                cordons.mark(self._client, node, self._task.deadline(_DRAIN_SECONDS), unschedulable=False)

    def _forget_finished_jobs(self) -> None:
        for jobs in (self._starting, self._leaving):
            for name in [name for name, job in jobs.items() if job.done()]:
                if error := jobs.pop(name).exception():
                    _log(f"{name}: {''.join(traceback.format_exception(error))}")

    def _scan(self, registered: dict[str, Node], pods: list[Pod]) -> None:
        settled = [name for name in self._numbers if name not in self._starting and name not in self._leaving]
        running = [name for name in settled if name in registered and self._site.machine(name).is_up()]
        free = [name for name in settled if name not in registered and not self._site.machine(name).directory.exists()]
        for name in set(settled) - {*running, *free}:
            _log(f"Removing {name}, which has died or never registered.")
            self._leaving[name] = self._pool.submit(self._remove, name)
        if not (first := registered.get(node_name(1))):
            return
        new_node = decide.new_node_like(first, pods)
        nodes = [node for name, node in registered.items() if name not in self._starting and name not in self._leaving]
        coming = [replace(new_node, name=name) for name in self._starting]
        # The size of a new node already allows for its DaemonSets.
        pods = [pod for pod in pods if not (pod.daemon and pod.node in self._starting)]
        self._grow(decide.scale_up([*nodes, *coming], pods, new_node, len(free)), free)
        self._shrink(decide.idle_nodes(nodes, pods, running))

    def _grow(self, plan: decide.ScaleUp, free: list[str]) -> None:
        now, most = self._task.clock.now(), self._record.max_nodes
        if plan.nodes and now >= self._not_before:
            for name in free[: plan.nodes]:
                _log(f"Adding {name}.")
                self._starting[name] = self._pool.submit(self._add, name, now, plan.pods)
            size = most - len(free)
            # In the cluster autoscaler's words, so that a measurement reads both alike.
            message = f"pod triggered scale-up: [{{local {size}->{size + plan.nodes} (max: {most})}}]"
            self._tell(plan.pods, "TriggeredScaleUp", message)
        self._refuse(plan.unfit, "it would not fit on a new node, by its requests or its node selector")
        if not self._leaving:
            self._refuse(plan.over_the_limit, f"the cluster has its max_nodes of {most}")

    def _refuse(self, pods: list[Pod], why: str) -> None:
        untold = [pod for pod in pods if pod.uid not in self._refused]
        self._refused.update(pod.uid for pod in untold)
        self._tell(untold, "NotTriggerScaleUp", f"pod didn't trigger scale-up: {why}")

    def _shrink(self, idle: list[str]) -> None:
        now = self._task.clock.now()
        self._idle_since = {name: self._idle_since.get(name, now) for name in idle}
        due = [name for name, since in self._idle_since.items() if now - since >= self._record.node_idle_time]
        if due:
            _log(f"Draining {', '.join(due)}.")
            self._leaving |= dict.fromkeys(due, self._pool.submit(self._drain_and_remove, due))

    def _add(self, name: str, asked_at: float, pods: list[Pod]) -> None:
        delay = self._record.node_boot_delay
        waiter = Waiter(self._task, delay + _START_SECONDS)
        startup = Startup(self._site, self._settings, self._programs, waiter, [self._numbers[name]])
        try:
            startup.add_nodes(self._record, not_before=asked_at + delay)
        except Exception as error:
            self._not_before = self._task.clock.now() + _BACKOFF_SECONDS
            self._tell(pods, "FailedScaleUp", f"{name} did not start: {str(error).splitlines()[0]}")
            self._remove(name)
            raise
        _log(f"{name} is Ready.")

    def _drain_and_remove(self, names: list[str]) -> None:
        settings = DrainSettings(timeout=_DRAIN_SECONDS, delete_emptydir_data=True, uncordon_on_failure=True)
        drain_nodes(self._client, names, settings)
        for name in names:
            self._remove(name)

    def _remove(self, name: str) -> None:
        self._site.remove_node(name, Waiter(self._task, _DRAIN_SECONDS))
        _log(f"{name} is gone.")

    def _tell(self, pods: Iterable[Pod], reason: str, message: str) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        for pod in pods:
            about = {"apiVersion": "v1", "kind": "Pod", "namespace": pod.namespace, "name": pod.name, "uid": pod.uid}
            event = {
                "metadata": {"generateName": f"{pod.name}-"},
                "involvedObject": about,
                "type": "Warning" if reason == "FailedScaleUp" else "Normal",
                "reason": reason,
                "message": message,
                "source": {"component": "scalebench-node-autoscaler"},
                "firstTimestamp": now,
                "lastTimestamp": now,
                "count": 1,
            }
            try:
                self._client.send("POST", EVENTS.path(pod.namespace), body=event, seconds=3)
            except KubeError as error:
                _log(f"No event for {pod.namespace}/{pod.name}: {error}")


if __name__ == "__main__":
    Autoscaler(Site(sys.argv[1], Path(sys.argv[2])), Record(**json.loads(sys.argv[3]))).run()
