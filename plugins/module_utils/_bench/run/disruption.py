"""Drains a node of the workload's pods, or evicts a share of them, while a stage's load runs."""

from __future__ import annotations

import copy
import math
import queue
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from types import TracebackType
from typing import Self

from ..._errors import CancelledError, DeadlineError, InputError
from ..._eviction.evict import evict_pods
from ..._eviction.options import Settings
from ..._eviction.targets import PodName
from ..._kube.client import Client
from ..._kube.resources import NODES, Object, dig, is_true
from ..._kube.watch import Watch
from ..model.record import Line
from ..model.stages import Stage
from ..workload.cordon import cordon

_PATCH_SECONDS = 30


def check_drains(stages: list[Stage], nodes: list[Object]) -> None:
    names = sorted(node["metadata"]["name"] for node in nodes if _takes_pods(node))
    for number, stage in enumerate(stages, 1):
        if isinstance(stage.drain, str) and stage.drain not in names:
            raise InputError(
                f"Stage {number} drains {stage.drain}, which is no Ready, schedulable node of the cluster."
            )


def victims(stage: Stage, pods: list[Object]) -> tuple[str | None, list[Object]]:
    """The node to cordon, and the pods. `drain: true` takes the node with the most of them."""
    placed = [pod for pod in pods if dig(pod, "spec", "nodeName") and not dig(pod, "metadata", "deletionTimestamp")]
    placed.sort(key=lambda pod: pod["metadata"]["name"])
    if stage.drain:
        counts = Counter(pod["spec"]["nodeName"] for pod in placed)
        node = stage.drain if isinstance(stage.drain, str) else max(counts, key=counts.__getitem__, default=None)
        return node, [pod for pod in placed if pod["spec"]["nodeName"] == node]
    ready = [pod for pod in placed if is_true(pod, "Ready")]
    share = stage.evict
    count = math.ceil(len(ready) * float(share.rstrip("%")) / 100) if isinstance(share, str) else share
    return None, ready[:count]


def announcement(line: Line) -> str | None:
    if line["type"] == "disruption":
        return f"Draining {line['node']}: " * bool(line["node"]) + f"evicting {', '.join(line['pods']) or 'no pod'}"
    return line["error"] or "The evicted pods are gone." if line["type"] == "disruption_end" else None


def _takes_pods(node: Object) -> bool:
    return is_true(node, "Ready") and not dig(node, "spec", "unschedulable")


class Disruptor:
    """Works in a thread, so that the recording goes on. A disruption and its cordon end with their stage."""

    def __init__(self, client: Client, stages: list[Stage], namespace: str, watch: Watch) -> None:
        self._client, self._stages, self._namespace, self._watch = client, stages, namespace, watch
        self._lines: queue.SimpleQueue[Line] = queue.SimpleQueue()
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._jobs: list[Future[None]] = []
        self._stage_over = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, tb: TracebackType | None) -> None:
        self._stage_over.set()
        self._worker.shutdown()

    def after(self, line: Line) -> None:
        """Take a line of the generator's."""
        if line["type"] != "stage" or not self._stages:
            return
        self._stage_over.set()
        self._stage_over = threading.Event()
        stage = self._stages[line["number"] - 1]
        if stage.disrupts:
            node, pods = victims(stage, self._watch.objects("pod"))
            names = [PodName.of(pod) for pod in pods]
            self._jobs.append(self._worker.submit(self._disrupt, line["number"], stage, node, names, self._stage_over))

    def lines(self) -> list[Line]:
        """What has happened since the last call. A disruption that could not be carried out raises its error."""
        for job in self._jobs:
            if job.done():
                job.result()
        return [self._lines.get() for _ in range(self._lines.qsize())]

    def _quiet_client(self, cancelled: Callable[[], bool]) -> Client:
        client = copy.copy(self._client)
        client.task = replace(client.task, show=lambda line: None, cancelled=cancelled)
        return client

    def _disrupt(self, number: int, stage: Stage, node: str | None, pods: list[PodName], over: threading.Event) -> None:
        client = self._quiet_client(lambda: False)
        quiet, now = client.task, client.task.clock.now
        began = {"stage": number, "action": "drain" if stage.drain else "evict", "node": node}
        self._lines.put({"type": "disruption", "at": now(), **began, "pods": [pod.name for pod in pods]})
        # A cordon of someone else's is not ours to lift.
        found = node and client.get(NODES.path(name=node), quiet.deadline(_PATCH_SECONDS))
        ours = node if found and not dig(found, "spec", "unschedulable") else None
        try:
            if ours:
                cordon(client, ours, self._namespace, quiet.deadline(_PATCH_SECONDS))
            error = None
            try:
                settings = Settings(timeout=max(stage.duration - 0.5, 0.5))
                evict_pods(self._quiet_client(over.is_set), pods, settings)
            except DeadlineError as late:
                error = " ".join(str(late).split())
            except CancelledError:
                error = "The stage ended before the pods were gone."
            self._lines.put({"type": "disruption_end", "at": now(), "stage": number, "error": error})
            over.wait()
        finally:
            if ours:
                cordon(client, ours, None, quiet.deadline(_PATCH_SECONDS))
