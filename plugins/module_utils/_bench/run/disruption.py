"""Drains a node of the workload's pods, or evicts a share of them, while a stage's load runs."""

from __future__ import annotations

import copy
import math
import queue
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from types import TracebackType
from typing import Self

from ..._errors import CancelledError, DeadlineError, InputError
from ..._eviction.evict import evict_pods
from ..._eviction.options import Settings
from ..._eviction.targets import PodName
from ..._kube.client import Client
from ..._kube.errors import KubeError
from ..._kube.resources import Object, dig, is_true
from ..._kube.watch import Watch
from ..model.lines import DisruptionLine, RecordLine
from ..model.stages import Stage
from ..workload.cordon import cordon, uncordon

_PATCH_SECONDS = 30
_RECORDON_SECONDS = 2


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
    if isinstance(stage.evict, str):
        percent = float(stage.evict.removesuffix("%"))
        return None, ready[: math.ceil(len(ready) * percent / 100)]
    return None, ready[: stage.evict]


def announcement(line: RecordLine) -> str | None:
    """What to show when a disruption begins or ends."""
    if line["type"] == "disruption":
        pods = ", ".join(line["pods"]) or "no pod"
        return f"Draining {line['node']}: evicting {pods}" if line["node"] else f"Evicting {pods}"
    if line["type"] == "disruption_end":
        return line["error"] or "The evicted pods are gone."
    return None


def _takes_pods(node: Object) -> bool:
    return is_true(node, "Ready") and not dig(node, "spec", "unschedulable")


class Disruptor:
    """Works in a thread, so that the recording goes on. A disruption and its cordon end with their stage."""

    def __init__(self, client: Client, stages: list[Stage], namespace: str, watch: Watch) -> None:
        self._client = client
        self._stages = stages
        self._namespace = namespace
        self._watch = watch
        self._lines: queue.SimpleQueue[RecordLine] = queue.SimpleQueue()
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._jobs: list[Future[None]] = []
        self._stage_over = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, tb: TracebackType | None) -> None:
        self._stage_over.set()
        self._thread.shutdown()

    def after(self, line: RecordLine) -> None:
        """Take a line of the generator's. A new stage ends the last one's disruption, and may begin its own."""
        if line["type"] != "stage" or not self._stages:
            return
        self._stage_over.set()
        self._stage_over = threading.Event()
        stage = self._stages[line["number"] - 1]
        if stage.disrupts:
            node, pods = victims(stage, self._watch.objects("pod"))
            names = [PodName.of(pod) for pod in pods]
            self._jobs.append(self._thread.submit(self._disrupt, line["number"], stage, node, names, self._stage_over))

    def lines(self) -> list[RecordLine]:
        """What has happened since the last call. A disruption that could not be carried out raises its error."""
        for job in self._jobs:
            if job.done():
                job.result()
        return [self._lines.get() for _ in range(self._lines.qsize())]

    def _disrupt(self, number: int, stage: Stage, node: str | None, pods: list[PodName], over: threading.Event) -> None:
        now = self._client.task.clock.now
        began = DisruptionLine(
            type="disruption",
            at=now(),
            stage=number,
            action="drain" if stage.drain else "evict",
            node=node,
            pods=[pod.name for pod in pods],
        )
        self._lines.put(began)
        with self._cordoned(node):
            error = self._evict(pods, stage, over)
            self._lines.put({"type": "disruption_end", "at": now(), "stage": number, "error": error})
            over.wait()

    @contextmanager
    def _cordoned(self, node: str | None) -> Iterator[None]:
        """Keep the node cordoned meanwhile. It stays so afterwards if someone else has cordoned it too."""
        if not node:
            yield
            return
        client = self._quiet_client(cancelled=lambda: False)  # A cancelled playbook must still uncordon.
        done = threading.Event()
        keeper = threading.Thread(target=self._keep_cordoned, args=(client, node, done))
        try:
            cordon(client, node, self._namespace, client.task.deadline(_PATCH_SECONDS))
            keeper.start()
            yield
        finally:
            done.set()
            if keeper.is_alive():
                keeper.join()
            uncordon(client, node, self._namespace, client.task.deadline(_PATCH_SECONDS))

    def _keep_cordoned(self, client: Client, node: str, done: threading.Event) -> None:
        """Cordon the node again if someone uncordons it. After an error, the next round tries again."""
        while not done.wait(_RECORDON_SECONDS):
            with suppress(KubeError, DeadlineError):
                cordon(client, node, self._namespace, client.task.deadline(_RECORDON_SECONDS))

    def _evict(self, pods: list[PodName], stage: Stage, over: threading.Event) -> str | None:
        """None if the pods were gone within the stage, else why not."""
        settings = Settings(timeout=max(stage.duration - 0.5, 0.5))
        try:
            evict_pods(self._quiet_client(cancelled=over.is_set), pods, settings)
        except DeadlineError as error:
            return " ".join(str(error).split())  # As one line.
        except CancelledError:
            return "The stage ended before the pods were gone."
        return None

    def _quiet_client(self, cancelled: Callable[[], bool]) -> Client:
        """A copy that shows no progress, which would mix with the load's."""
        client = copy.copy(self._client)
        client.task = replace(client.task, show=lambda line: None, cancelled=cancelled)
        return client
