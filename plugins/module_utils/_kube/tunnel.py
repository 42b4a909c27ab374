"""A connection to a port on a pod's loopback, through the API server, as `kubectl port-forward` makes one."""

from __future__ import annotations

import contextlib
import http.client
import select
import socket
import threading
from typing import Any

import urllib3
import websocket
from urllib3.util.ssltransport import SSLTransport

from .client import Client
from .errors import ApiError, UnreachableError
from .resources import PODS
from .transport import connect

_SECONDS = 5
_DATA = 0  # Each frame begins with its channel. The other one is for errors.


def open_tunnel(client: Client, namespace: str, pod: str, port: int) -> socket.socket:
    """Ask the server for something else just before, which renews expired credentials."""
    session, path = client._session, f"{PODS.path(namespace, pod)}/portforward"
    # The session's values are UTF-8 bytes read as Latin-1, and this library encodes for itself.
    headers = [f"{name}: {value.encode('latin-1').decode()}" for name, value in session.headers.items()]
    try:
        remote = websocket.create_connection(
            f"ws{session.server.removeprefix('http')}{path}?ports={port}",
            timeout=_SECONDS,
            header=[each for each in headers if not each.startswith("Accept:")],
            subprotocols=["v4.channel.k8s.io"],
            redirect_limit=0,
            socket=connect(session.pool, session.server, _SECONDS),
        )
    except websocket.WebSocketBadStatusException as error:
        raise ApiError.from_response(f"GET {path}", error.status_code, error.resp_body or b"", "") from None
    except (websocket.WebSocketException, urllib3.exceptions.HTTPError, http.client.HTTPException, OSError) as error:
        raise UnreachableError(f"No port forwarding by the API server {session.route}: {error}") from error
    ours, theirs = socket.socketpair()
    threading.Thread(target=_pump, args=(remote, ours), daemon=True).start()
    return theirs


def _has_buffered(sock: Any) -> bool:
    """Whether TLS holds data that `select` cannot see. Through an HTTPS proxy there are two layers of it."""
    if isinstance(sock, SSLTransport):
        return bool(sock.sslobj.pending() or sock.incoming.pending) or _has_buffered(sock.socket)
    return hasattr(sock, "pending") and bool(sock.pending())


def _pump(remote: Any, local: socket.socket) -> None:
    """Both ways in one thread, since a TLS socket must not be shared."""
    opened: set[int] = set()
    with contextlib.suppress(websocket.WebSocketException, OSError), local, remote.sock as sock:
        while True:
            ready = [sock] if _has_buffered(sock) else select.select([sock, local], [], [])[0]
            if local in ready:
                if not (data := local.recv(1 << 16)):
                    remote.send_close()
                    return
                remote.send_binary(bytes([_DATA]) + data)
            if sock in ready:
                kind, frame = remote.recv_data(control_frame=True)
                if kind == websocket.ABNF.OPCODE_CLOSE:
                    return
                if kind == websocket.ABNF.OPCODE_BINARY and frame:
                    channel = frame[0]
                    data = frame[1:] if channel in opened else frame[3:]  # A channel first names its port.
                    opened.add(channel)
                    if data and channel != _DATA:
                        return
                    local.sendall(data)
