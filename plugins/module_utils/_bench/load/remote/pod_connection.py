"""The connection to a worker's pod, through the API server. It is made again whenever it breaks."""

from __future__ import annotations

import contextlib
import socket
import threading

from ...._kube.client import Client
from ...._kube.errors import ApiError, KubeError
from ...._kube.evidence import log_tail
from ...._kube.readiness import explain
from ...._kube.resources import PODS, Object, condition, dig
from ...._kube.tunnel import open_tunnel
from ..child import OnLine
from ..engine.wire import PORT, Wire

# A worker says something every second, so a connection that is quiet for this long is made anew.
_QUIET_SECONDS = 4
_REQUEST_SECONDS = 5
_RETRY_SECONDS = 0.2


def why_ended(client: Client, pod: Object) -> str | None:
    """None while the pod runs, or still may."""
    name = pod["metadata"]["name"]
    if dig(pod, "metadata", "deletionTimestamp"):
        return f"The pod {name} was deleted. {explain(condition(pod, 'DisruptionTarget'))}".strip()
    if dig(pod, "status", "phase") not in ("Succeeded", "Failed"):
        return None
    reasons = [explain(pod["status"])]
    for container in dig(pod, "status", "containerStatuses", default=()):
        reasons.append(explain(dig(container, "state", "terminated", default={})))
    why = "; ".join(filter(None, reasons))
    return "\n".join((f"The pod {name} has ended ({why}).", *log_tail(client, pod, 5)))


class PodConnection:
    def __init__(self, client: Client, pod: Object, on_line: OnLine) -> None:
        self._client = client
        self._on_line = on_line
        self._namespace = pod["metadata"]["namespace"]
        self._name = pod["metadata"]["name"]
        self._wire = Wire(on_line)
        self._closed = threading.Event()
        self._socket: socket.socket | None = None  # The latest.
        self._trouble = ""
        threading.Thread(target=self._keep_connected, daemon=True).start()

    def send(self, line: bytes) -> None:
        self._wire.send(line)

    def diagnosis(self) -> str:
        return self._trouble

    def close(self) -> None:
        self._closed.set()
        if self._socket:
            with contextlib.suppress(OSError):  # It has ended by itself.
                self._socket.shutdown(socket.SHUT_RDWR)

    def _keep_connected(self) -> None:
        while not self._closed.is_set() and self._connect():
            self._closed.wait(_RETRY_SECONDS)
        self._on_line(None)

    def _connect(self) -> bool:
        """Carry lines until the connection breaks. Returns whether another try is of use."""
        try:
            pod = self._client.once("GET", PODS.path(self._namespace, self._name), seconds=_REQUEST_SECONDS)
            if ended := why_ended(self._client, pod):
                self._trouble = ended
                return False
            self._socket = open_tunnel(self._client, self._namespace, self._name, PORT)
        except KubeError as error:
            code = error.code if isinstance(error, ApiError) else None
            if code == 404:
                self._trouble = f"The pod {self._name} was deleted."
                return False
            self._trouble = str(error)
            # A denial is final only at first. Later it may come from an API server that is restarting.
            return code not in (400, 403) or self._socket is not None
        self._socket.settimeout(_QUIET_SECONDS)
        self._trouble = ""
        self._wire.carry(self._socket)
        return True
