"""Chooses the Service and the port of a workload that is already deployed. Needs no cluster."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from ..._errors import InputError
from ..._kube.resources import Object, dig, title
from ..._names import nearest
from .services import choose_port, is_headless, selects_any

# The names that ports for ordinary HTTP traffic have by convention, such as http, https or http-api.
_HTTP_PORT = re.compile(r"(https?|web)(-.*)?")
_NOT_FOR_TRAFFIC = re.compile("metrics|monitor|prom|admin|health|debug|management")


def find_service(
    services: list[Object], pod_labels: list[Mapping[str, str]], names: Collection[str], given: str | None
) -> Object:
    """The Service that is `given`, or the one in front of pods with those labels.

    Of several, it is the one with a port for traffic, and then the one that has one of the workload's `names`.
    """
    if given:
        return _named(services, given)
    found = [each for each in services if not is_headless(each) and selects_any(each, pod_labels)]
    if not found:
        raise InputError(
            "No Service with a cluster IP selects the workload's pods. Name one that leads to them in "
            "hpa_bench_service, or give their address in hpa_bench_url."
        )
    found = [each for each in found if _traffic_ports(each)] or found
    found = [each for each in found if each["metadata"]["name"] in names] or found
    if len(found) > 1:
        listed = ", ".join(f"{each['metadata']['name']} ({each['spec']['type']})" for each in found)
        raise InputError(f"Several Services select the workload's pods. Set hpa_bench_service to one of: {listed}.")
    return found[0]


def find_port(service: Object, given: str | None) -> str:
    """The name or number of the port that is `given`, or of the one that is clearly for HTTP traffic."""
    ports = _traffic_ports(service)
    ports = [each for each in ports if _is_http(each)] or ports
    chosen = ports[0] if len(ports) == 1 and not given else choose_port(service, given)
    return str(chosen.get("name") or chosen["port"])


def _named(services: list[Object], name: str) -> Object:
    by_name = {each["metadata"]["name"]: each for each in services}
    if name not in by_name:
        hint = nearest(name, by_name) if by_name else "The namespace has none."
        raise InputError(f"hpa_bench_service names {name}, which is no Service of the workload's namespace. {hint}")
    if is_headless(by_name[name]):
        raise InputError(f"{title(by_name[name])} has no cluster IP. Name another Service, or set hpa_bench_url.")
    return by_name[name]


def _traffic_ports(service: Object) -> list[Object]:
    tcp = [each for each in dig(service, "spec", "ports", default=()) if each.get("protocol", "TCP") == "TCP"]
    return [each for each in tcp if not _NOT_FOR_TRAFFIC.search(each.get("name", ""))]


def _is_http(port: Object) -> bool:
    return port.get("appProtocol") in ("http", "https") or bool(_HTTP_PORT.fullmatch(port.get("name", "")))
