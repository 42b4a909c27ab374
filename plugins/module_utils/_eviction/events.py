"""Kubernetes events, written in the background. One that cannot be written is a warning, never a failure."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import UTC, datetime

from .._kube.client import Client
from .._kube.errors import ApiError, KubeError
from .._kube.resources import EVENTS, Object
from .entry import Entry
from .options import Settings

_SECONDS = 3
_MESSAGE_LENGTH = 1000


class Recorder:
    """Use as a context manager. There is one event for each pod removed, and one for each node that fails."""

    def __init__(self, client: Client, settings: Settings) -> None:
        self._client = client
        self._enabled = settings.events and not client.task.check_mode
        self._pool = ThreadPoolExecutor(settings.concurrency, "events")
        self._writes: list[Future[None]] = []
        self._denied: set[str] = set()
        self.warnings: list[str] = []

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, *exception: object) -> None:
        if wait(self._writes, _SECONDS).not_done:
            self._warn("the API server was too slow")
        self._pool.shutdown(wait=False, cancel_futures=True)

    def removed(self, entry: Entry) -> None:
        pod = entry.pod
        about = {"kind": "Pod", "namespace": pod.namespace, "name": pod.name, "uid": pod.uid}
        if entry.removal == "evicted":
            self._record(about, "Normal", "Evicted", "Evicted pod")
        else:
            self._record(about, "Warning", "Deleted", "Deleted pod without regard to disruption budgets")

    def failed_draining(self, name: str, uid: str, why: str) -> None:
        self._record({"kind": "Node", "name": name, "uid": uid}, "Warning", "FailedDraining", f"Failed to drain: {why}")

    def _record(self, about: Object, level: str, reason: str, message: str) -> None:
        if not self._enabled:
            return
        now = datetime.fromtimestamp(self._client.task.clock.now(), UTC).isoformat(timespec="seconds")
        event = {
            "metadata": {"generateName": f"{about['name']}-"},
            "involvedObject": {"apiVersion": "v1", **about},
            "type": level,
            "reason": reason,
            "message": message[:_MESSAGE_LENGTH],
            "source": {"component": "scalebench.kube"},
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }
        self._writes.append(self._pool.submit(self._write, about.get("namespace", "default"), event))

    def _write(self, namespace: str, event: Object) -> None:
        if namespace in self._denied:
            return
        try:
            self._client.send("POST", EVENTS.path(namespace), body=event, seconds=_SECONDS)
        except KubeError as error:
            if isinstance(error, ApiError) and error.code == 403:
                self._denied.add(namespace)
            self._warn(str(error))

    def _warn(self, why: str) -> None:
        self.warnings = self.warnings or [f"Not every event was recorded: {why}. Set events to false to record none."]
