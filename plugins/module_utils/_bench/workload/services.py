"""Chooses the Service, and its port, that the load goes to. Needs no cluster."""

from __future__ import annotations

from ..._errors import InputError
from ..._kube.resources import Object, dig, title
from ..._kube.spelling import near_miss


def choose_service(objects: list[Object], name: str | None) -> Object:
    """Of the Services that can be reached from outside, the one with that name, or the only one."""
    services = [obj for obj in objects if obj["kind"] == "Service"]
    reachable = [each for each in services if dig(each, "spec", "type") in ("LoadBalancer", "NodePort")]
    if not reachable:
        for service in services:
            if hint := near_miss(service, "spec", "type"):
                raise InputError(f"{title(service)} has no type, and must be a LoadBalancer or a NodePort.{hint}")
        raise InputError("The manifests hold no LoadBalancer or NodePort Service. Add one, or set hpa_bench_url.")
    chosen = [each for each in reachable if name in (None, each["metadata"]["name"])]
    if len(chosen) != 1:
        names = ", ".join(each["metadata"]["name"] for each in reachable)
        raise InputError(f"Set hpa_bench_service to one of the LoadBalancer or NodePort Services: {names}.")
    return chosen[0]


def choose_port(service: Object, port: str | None) -> Object:
    """The port with that name or number, or the only one."""
    ports: list[Object] = dig(service, "spec", "ports", default=[])
    if not isinstance(ports, list) or not all(isinstance(each, dict) for each in ports):
        raise InputError(f"The ports of {title(service)} must be a list such as [{{port: 80}}].")
    if not ports:
        raise InputError(f"{title(service)} has no ports.{near_miss(service, 'spec', 'ports')}")
    chosen = [each for each in ports if port in (None, each.get("name"), str(each.get("port")))]
    if len(chosen) != 1:
        numbers = ", ".join(str(each.get("port")) for each in ports)
        raise InputError(f"Set hpa_bench_port to one of the ports of {title(service)}: {numbers}.")
    return chosen[0]
