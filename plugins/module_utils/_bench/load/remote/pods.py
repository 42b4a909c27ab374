"""Workers as the pods of a Job. We reach them through the API server, and again whenever that connection breaks."""

from __future__ import annotations

import contextlib
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack

from ...._errors import DeadlineError, HostError
from ...._kube.client import Client
from ...._kube.errors import ApiError, KubeError
from ...._kube.evidence import log_tail, warning_events
from ...._kube.readiness import explain, pod_trouble
from ...._kube.resources import PODS, Object, Resource, Selection, condition, dig
from ...._kube.tunnel import open_tunnel
from ...._kube.watch import Watch
from ...._task import Deadline
from ...model.record import Line
from ..engine.wire import PORT, Wire
from . import job

JOBS = Resource("batch/v1", "Job", "jobs", namespaced=True)
CONFIG_MAPS = Resource("v1", "ConfigMap", "configmaps", namespaced=True)

_INDEX = "batch.kubernetes.io/job-completion-index"
_NO_IMAGE = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")
_HOPELESS_SECONDS = 60
# A worker says something every second, so a connection that is quiet for this long is made anew.
_QUIET_SECONDS = 4
_REQUEST_SECONDS = 5


class Pods:
    def __init__(self, client: Client, namespace: str, wanted: job.Wanted, deadline: Deadline) -> None:
        self.names = [f"pod-{number + 1}" for number in range(wanted.count)]
        self._client, self._namespace, self._wanted, self._deadline = client, namespace, wanted, deadline
        self._pods: dict[str, Object] = {}
        self._hopeless: Deadline | None = None

    def start(self, bundle: Line, stack: ExitStack) -> None:
        self._stack = stack
        stack.callback(self._remove)
        made = self._create(JOBS, job.job(self._wanted, bundle["locust"]))
        self._create(CONFIG_MAPS, job.code(made, bundle["code"]))
        selection = Selection(PODS, self._namespace, labels=f"{job.JOB_LABEL}={self._wanted.name}")
        with Watch(self._client, {"pods": selection}) as watch:
            watch.until("the load pods", lambda: self._lacking(made, watch.objects("pods")), self._deadline)

    def connect(self, name: str, on_line: Callable[[bytes | None], None]) -> _Link:
        link = _Link(self._client, self._pods[name], on_line)
        self._stack.callback(link.close)
        return link

    def node(self, name: str) -> str:
        return str(self._pods[name]["spec"]["nodeName"])

    def _create(self, resource: Resource, body: Object) -> Object:
        try:
            return self._client.request("POST", resource.path(self._namespace), self._deadline, body=body)
        except ApiError as error:
            if error.code != 409:
                raise
        # The name is random, so this is our own, whose answer was lost.
        return self._client.request("GET", resource.path(self._namespace, self._wanted.name), self._deadline)

    def _lacking(self, made: Object, pods: list[Object]) -> str | None:
        for pod in pods:
            if ended := _ending(self._client, pod):
                raise HostError(f"A load worker cannot start. {ended}")
            self._pods[self.names[int(pod["metadata"]["annotations"][_INDEX])]] = pod
        waiting = [pod for pod in pods if dig(pod, "status", "phase") != "Running"]
        if not waiting and len(pods) == len(self.names):
            return None
        reason, message = next(filter(None, map(pod_trouble, waiting)), ("", ""))
        text = f"{len(pods) - len(waiting)} of {len(self.names)} run. " + explain(
            {"reason": reason, "message": message}
        )
        if reason in _NO_IMAGE or len(pods) < len(self.names):
            self._hopeless = self._hopeless or self._client.task.deadline(_HOPELESS_SECONDS)
            if self._hopeless.passed:
                why = " ".join(warning_events(self._client, made, limit=1))
                raise DeadlineError(f"The load pods have not started in {_HOPELESS_SECONDS} s: {text} {why}".strip())
        else:
            self._hopeless = None
        advice = "Each needs a free CPU on a node without pods of the workload." if reason == "Unschedulable" else ""
        return f"{text} {advice}".strip()

    def _remove(self) -> None:
        """If this fails, the workers end by themselves, and the Job goes a minute later."""
        with contextlib.suppress(KubeError):
            path, body = JOBS.path(self._namespace, self._wanted.name), {"propagationPolicy": "Background"}
            self._client.send("DELETE", path, body=body, seconds=_REQUEST_SECONDS)


def _ending(client: Client, pod: Object) -> str | None:
    name = pod["metadata"]["name"]
    if dig(pod, "metadata", "deletionTimestamp"):
        return f"The pod {name} was deleted. {explain(condition(pod, 'DisruptionTarget'))}".strip()
    if dig(pod, "status", "phase") not in ("Succeeded", "Failed"):
        return None
    ends = [
        dig(each, "state", "terminated", default={}) for each in dig(pod, "status", "containerStatuses", default=())
    ]
    why = "; ".join(filter(None, map(explain, (pod["status"], *ends))))
    return "\n".join((f"The pod {name} has ended ({why}).", *log_tail(client, pod, 5)))


class _Link:
    def __init__(self, client: Client, pod: Object, on_line: Callable[[bytes | None], None]) -> None:
        self._client, self._on_line = client, on_line
        self._namespace, self._name = pod["metadata"]["namespace"], pod["metadata"]["name"]
        self._wire = Wire(on_line)
        self._closed = threading.Event()
        self._connection: socket.socket | None = None
        self._trouble = ""
        threading.Thread(target=self._keep_connected, daemon=True).start()

    def send(self, line: bytes) -> None:
        self._wire.send(line)

    def last_words(self) -> str:
        return self._trouble

    def close(self) -> None:
        self._closed.set()
        if self._connection:
            with contextlib.suppress(OSError):  # It has ended by itself.
                self._connection.shutdown(socket.SHUT_RDWR)

    def _keep_connected(self) -> None:
        ever = False
        while not self._closed.is_set():
            try:
                pod = self._client.once("GET", PODS.path(self._namespace, self._name), seconds=_REQUEST_SECONDS)
                if ended := _ending(self._client, pod):
                    self._trouble = ended
                    break
                self._connection = open_tunnel(self._client, self._namespace, self._name, PORT)
                self._connection.settimeout(_QUIET_SECONDS)
                ever, self._trouble = True, ""
                self._wire.carry(self._connection)
            except KubeError as error:
                code = error.code if isinstance(error, ApiError) else None
                self._trouble = f"The pod {self._name} was deleted." if code == 404 else str(error)
                if code == 404 or (code in (400, 403) and not ever):  # Later, a restarting server denies for a while.
                    break
            self._closed.wait(0.2)
        self._on_line(None)
