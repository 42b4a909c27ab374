"""Whether the workload answers. Standard library only, since it runs wherever the load comes from."""

from __future__ import annotations

import contextlib
import http.client
import socket
import ssl
from collections.abc import Iterator

from ...model.message import Message, messages_of
from ...model.request import Request
from ...model.secrets import masked
from .addresses import Address, look_up
from .protocol import ProbeFailure

_CONNECT_SECONDS = 3
# To a bare GET these say that the service is there, and wants a login or another kind of request.
_GOOD_FOR_A_LOCUSTFILE = (401, 403, 405, 415)
# HTTP/2's preface, and an empty frame of settings. A server replies with a frame of that type.
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\0\0\0\4\0\0\0\0\0"
_HTTP2_SETTINGS = b"\4"


def probe(request: Request, timeout: float, locustfile: str | None = None) -> ProbeFailure | None:
    """None after a good answer, else what happened. It goes the way that the load will: directly, by no proxy.

    The load goes to each of the host's addresses in turn, so each must answer.
    """
    seconds = max(min(request.request_timeout, timeout), 1)
    host, port = request.address
    try:
        addresses = look_up(host, port)
    except OSError as error:
        text = f"{masked(request.url or '')} does not answer: {error}"
        return ProbeFailure(cause="unreachable", status=None, text=text)
    probe_address = _probe_for_locustfile if locustfile else _probe_each_message
    for address in addresses:
        if failure := probe_address(request, address, seconds):
            if len(addresses) > 1:
                failure["text"] += f" (at {address.ip}, one of the {len(addresses)} addresses of {host})"
            return failure
    return None


def _probe_each_message(request: Request, address: Address, seconds: float) -> ProbeFailure | None:
    """One good answer shows that the service is up, and another endpoint's 500 or silence is then a result.

    Any other status that was not expected, such as 404, is a mistake in the request, and is worth no run.
    """
    messages = messages_of(request)
    failures = []
    for message in messages:
        failure = _try(request, address, message, max(seconds / len(messages), 1))
        if failure is None:
            continue
        is_mistake = failure["status"] is not None and failure["status"] < 500
        if is_mistake or failure["cause"] in ("unreachable", "refused", "certificate"):
            return failure
        failures.append(failure)
    return failures[0] if len(failures) == len(messages) else None


def _probe_for_locustfile(request: Request, address: Address, seconds: float) -> ProbeFailure | None:
    """What its users will send is not known. It may be gRPC, whose servers speak only HTTP/2."""
    failure = _try(request, address, Message(request), seconds)
    if failure is None or failure["status"] in _GOOD_FOR_A_LOCUSTFILE:
        return None
    if failure["cause"] == "broken" and _speaks_http2(request, address):
        return None
    return failure


def _try(request: Request, address: Address, message: Message, seconds: float) -> ProbeFailure | None:
    url = masked(request.url or "")
    what = f"the request {message.name!r} to {request.origin}" if message.name else url
    silence = f"{what} gets no answer" if message.name else f"{url} does not answer"
    try:
        plain = address.connect(_CONNECT_SECONDS)
    except ConnectionRefusedError as error:
        return ProbeFailure(cause="refused", status=None, text=f"{silence}: {error}")
    except OSError as error:
        return ProbeFailure(cause="unreachable", status=None, text=f"{silence}: {error}")
    try:
        with _secured(plain, request) as connection:
            connection.settimeout(seconds)
            status = _status_of(connection, message)
    except ssl.SSLCertVerificationError as error:
        return ProbeFailure(cause="certificate", status=None, text=f"{silence}: {error}")
    except (OSError, http.client.HTTPException) as error:
        return ProbeFailure(cause="broken", status=None, text=f"{silence}: {error}")
    if status in message.statuses:
        return None
    text = f"{what} gets the status {status}" if message.name else f"{url} answers {status}"
    if 300 <= status < 400:  # It may come from a proxy, and then no pod would see the load.
        text += ", a redirect"
    return ProbeFailure(cause="status", status=status, text=text)


def _status_of(connection: socket.socket, message: Message) -> int:
    """Of the final response. The body is not read, since a stream may take long."""
    with contextlib.suppress(BrokenPipeError, ConnectionResetError, ssl.SSLEOFError):  # It may have answered early.
        connection.sendall(message.encode(0))
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        while response.status < 200:  # Of the interim responses, it skips only 100 by itself.
            response.headers = None  # type: ignore[assignment]  # Else `begin` would not read on.
            response.begin()
    return response.status


def _speaks_http2(request: Request, address: Address) -> bool:
    try:
        plain = address.connect(_CONNECT_SECONDS)
        with _secured(plain, request, protocol="h2") as connection:
            connection.sendall(_HTTP2_GREETING)
            return connection.recv(9)[3:4] == _HTTP2_SETTINGS
    except OSError:
        return False


@contextlib.contextmanager
def _secured(plain: socket.socket, request: Request, protocol: str | None = None) -> Iterator[socket.socket]:
    """The connection with TLS, if the URL asks for it. Closes it afterwards."""
    tls = request.tls()
    if tls and protocol:
        tls.set_alpn_protocols([protocol])
    with plain, tls.wrap_socket(plain, server_hostname=request.server_name) if tls else plain as connection:
        yield connection
