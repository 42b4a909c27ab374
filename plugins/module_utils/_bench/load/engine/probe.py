"""Whether the workload answers. Standard library only, since it runs wherever the load comes from."""

from __future__ import annotations

import http.client
import socket
import ssl

from ...model.request import Request
from ...model.secrets import masked
from .protocol import ProbeFailure

_CONNECT_SECONDS = 3


def probe(request: Request, timeout: float) -> ProbeFailure | None:
    """None after a good answer, else what happened. It goes the way that the load will: directly, by no proxy."""
    url = masked(request.url or "")
    try:
        plain = socket.create_connection(request.address, timeout=_CONNECT_SECONDS)
    except ConnectionRefusedError as error:
        return ProbeFailure(cause="refused", status=None, text=f"{url} does not answer: {error}")
    except OSError as error:
        return ProbeFailure(cause="unreachable", status=None, text=f"{url} does not answer: {error}")
    try:
        with plain:
            tls = request.tls()
            with tls.wrap_socket(plain, server_hostname=request.server_name) if tls else plain as connection:
                connection.settimeout(max(min(request.request_timeout, timeout), 1))
                connection.sendall(request.encode())
                with http.client.HTTPResponse(connection) as response:
                    response.begin()
    except ssl.SSLCertVerificationError as error:
        return ProbeFailure(cause="certificate", status=None, text=f"{url} does not answer: {error}")
    except (OSError, http.client.HTTPException) as error:
        return ProbeFailure(cause="broken", status=None, text=f"{url} does not answer: {error}")
    if response.status < 300:
        return None
    text = f"{url} answers {response.status}"
    if response.status < 400:  # It may come from a proxy, and then no pod would see the load.
        text += ", a redirect"
    return ProbeFailure(cause="status", status=response.status, text=text)
