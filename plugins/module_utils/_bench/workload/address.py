"""Where a Service can be reached."""

from __future__ import annotations

from ..._kube.resources import Object, dig, is_true
from .services import choose_port, is_cluster_ip

_NODES_TRIED = 3


def origins(service: Object, nodes: list[Object], port: str | None) -> list[str]:
    """The URLs to try, best first. Empty while there is no address."""
    chosen = choose_port(service, port)
    secure = chosen["port"] == 443 or "https" in (chosen.get("name"), chosen.get("appProtocol"))
    scheme = "https" if secure else "http"
    if service["spec"]["type"] == "LoadBalancer":
        hosts, number = _load_balancer_hosts(service), chosen["port"]
    elif is_cluster_ip(service):
        hosts, number = dig(service, "spec", "clusterIPs", default=[]), chosen["port"]
    else:
        hosts, number = _node_hosts(nodes), chosen.get("nodePort")
    return [f"{scheme}://{_bracketed(host)}:{number}" for host in hosts if host and number]


def _load_balancer_hosts(service: Object) -> list[str]:
    ingress = dig(service, "status", "loadBalancer", "ingress", default=())
    return [each.get("ip") or each.get("hostname") for each in ingress]


def _node_hosts(nodes: list[Object]) -> list[str]:
    """The addresses of a few Ready nodes, the external ones first."""
    ready = [node for node in nodes if is_true(node, "Ready")][:_NODES_TRIED]
    addresses = [each for node in ready for each in dig(node, "status", "addresses", default=())]
    return [each["address"] for kind in ("ExternalIP", "InternalIP") for each in addresses if each["type"] == kind]


def _bracketed(host: str) -> str:
    """An IPv6 address needs brackets in a URL."""
    return f"[{host}]" if ":" in host else host
