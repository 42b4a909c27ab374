"""Where a Service can be reached."""

from __future__ import annotations

from ..._kube.resources import Object, dig, is_true
from .manifests import service_port

_NODES_TRIED = 3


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
