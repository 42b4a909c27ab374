"""A connection to a port on a pod's loopback, through the API server, as `kubectl port-forward` makes one."""

from __future__ import annotations

import contextlib
import select
import socket
import threading
from typing import Any
from urllib.parse import unquote

import websocket

from .client import Client
from .errors import ApiError, UnreachableError
from .resources import PODS

_SECONDS = 5
_DATA = 0  # Each frame begins with its channel. The other one is for errors.


def open_tunnel(client: Client, namespace: str, pod: str, port: int) -> socket.socket:
    """Ask the server for something else just before, which renews expired credentials."""
    session, path = client._session, f"{PODS.path(namespace, pod)}/portforward"
    pool = session.pool.connection_pool_kw
    try:
        remote = websocket.create_connection(
            f"ws{session.server.removeprefix('http')}{path}?ports={port}",
            timeout=_SECONDS,
            header=[f"{name}: {value}" for name, value in session.headers.items() if name != "Accept"],
            subprotocols=["v4.channel.k8s.io"],
            sslopt={"context": pool["ssl_context"], "server_hostname": pool.get("server_hostname")},
            redirect_limit=0,
            **_proxy(session.pool.proxy),
        )
    except websocket.WebSocketBadStatusException as error:
        raise ApiError.from_response(f"GET {path}", error.status_code, error.resp_body or b"", "") from None
    except (websocket.WebSocketException, OSError) as error:
        raise UnreachableError(f"No port forwarding by the API server {session.server}: {error}") from error
    ours, theirs = socket.socketpair()
    threading.Thread(target=_pump, args=(remote, ours), daemon=True).start()
    return theirs


def _proxy(proxy: Any) -> dict[str, Any]:
    """The client's own choice. The library reads the environment unless it is given both a proxy and exceptions."""
    if not proxy:
        return {"http_proxy_host": "unused", "http_no_proxy": ["*"]}
    login = tuple(map(unquote, proxy.auth.split(":", 1))) if proxy.auth else None
    return {
        "http_proxy_host": proxy.host,
        "http_proxy_port": proxy.port,
        "http_proxy_auth": login,
        "http_no_proxy": [""],
    }


def _pump(remote: Any, local: socket.socket) -> None:
    """Both ways in one thread, since a TLS socket must not be shared."""
    opened: set[int] = set()
    with contextlib.suppress(websocket.WebSocketException, OSError), local, remote.sock as sock:
        while True:
            buffered = hasattr(sock, "pending") and sock.pending()
            ready = [sock] if buffered else select.select([sock, local], [], [])[0]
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
