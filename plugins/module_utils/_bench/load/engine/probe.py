"""Whether the workload answers. Standard library only, since it runs wherever the load comes from."""

from __future__ import annotations

import http.client
import socket

from ...model.request import Request
from ...model.secrets import masked

_CONNECT_SECONDS = 3


def probe(request: Request, timeout: float) -> str | None:
    """None after a good answer, else what happened. It goes the way that the load will: directly, by no proxy."""
    url = masked(request.url or "")
    try:
        with socket.create_connection(request.address, timeout=_CONNECT_SECONDS) as plain:
            tls = request.tls()
            with tls.wrap_socket(plain, server_hostname=request.server_name) if tls else plain as connection:
                connection.settimeout(max(min(request.request_timeout, timeout), 1))
                connection.sendall(request.encode())
                with http.client.HTTPResponse(connection) as response:
                    response.begin()
    except (OSError, http.client.HTTPException) as error:
        return f"{url} does not answer: {error}"
    if response.status < 300:
        return None
    if response.status < 400:  # It may come from a proxy, and then no pod would see the load.
        return f"{url} answers {response.status}, a redirect"
    return f"{url} answers {response.status}"
