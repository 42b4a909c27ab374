"""Where a Service can be reached from here, and whether the workload answers there."""

from __future__ import annotations

import http.client
import socket

from .._kube.resources import Object, dig, is_true
from .request import Request, masked
from .workload import service_port

_NODES_TRIED = 3
_PROBE_SECONDS = 3


def origins(service: Object, nodes: list[Object], port: str | None) -> list[str]:
    """The candidates, best first. Empty while there is no address."""
    chosen = service_port(service, port)
    secure = chosen["port"] == 443 or "https" in (chosen.get("name"), chosen.get("appProtocol"))
    if service["spec"]["type"] == "LoadBalancer":
        ingress = dig(service, "status", "loadBalancer", "ingress", default=())
        hosts, number = [each.get("ip") or each.get("hostname") for each in ingress], chosen["port"]
    else:
        ready = [node for node in nodes if is_true(node, "Ready")][:_NODES_TRIED]
        addresses = [each for node in ready for each in dig(node, "status", "addresses", default=())]
        hosts = [each["address"] for kind in ("ExternalIP", "InternalIP") for each in addresses if each["type"] == kind]
        number = chosen.get("nodePort")
    scheme = "https" if secure else "http"
    return [f"{scheme}://{f'[{host}]' if ':' in host else host}:{number}" for host in hosts if host and number]


def probe(request: Request, patience: float) -> str | None:
    """None after a good answer, else what happened. It goes the way that the load will: directly, by no proxy."""
    try:
        with socket.create_connection(request.address, timeout=_PROBE_SECONDS) as plain:
            tls = request.tls()
            with tls.wrap_socket(plain, server_hostname=request.server_name) if tls else plain as connection:
                connection.settimeout(max(min(request.timeout, patience), 1))
                connection.sendall(request.encode())
                with http.client.HTTPResponse(connection) as response:
                    response.begin()
    except (OSError, http.client.HTTPException) as error:
        return f"{masked(request.url)} does not answer: {error}"
    if response.status < 300:
        return None
    # A redirect may come from a proxy, and then no pod would see the load.
    return f"{masked(request.url)} answers {response.status}" + (", a redirect" if response.status < 400 else "")
