"""Chooses the Service, and its port, that the load goes to. Needs no cluster."""

from __future__ import annotations

from collections.abc import Mapping

from ..._errors import InputError
from ..._kube.resources import Object, dig, title
from ..._kube.spelling import near_miss


def is_cluster_ip(service: Object) -> bool:
    return bool(dig(service, "spec", "type", default="ClusterIP") == "ClusterIP")


def is_headless(service: Object) -> bool:
    """Whether it is only a name, with no address that balances the load."""
    return bool(dig(service, "spec", "clusterIP") == "None" or dig(service, "spec", "type") == "ExternalName")


def selects_any(service: Object, pod_labels: list[Mapping[str, str]]) -> bool:
    selector = dig(service, "spec", "selector")
    if not (selector and isinstance(selector, dict)):
        return False
    return any(selector.items() <= labels.items() for labels in pod_labels if isinstance(labels, dict))


def choose_service(objects: list[Object], name: str | None, pod_labels: Mapping[str, str]) -> Object:
    """The Service with that name, or the only one.

    Of several, one that can be reached from outside goes first, and then one that selects pods with those labels.
    """
    services = [obj for obj in objects if obj["kind"] == "Service" and not is_headless(obj)]
    if not services:
        raise InputError("The manifests hold no Service with an address. Add one, or set hpa_bench_url.")
    if name:
        chosen = [each for each in services if each["metadata"]["name"] == name]
    else:
        chosen = [each for each in services if not is_cluster_ip(each)] or services
        chosen = [each for each in chosen if selects_any(each, [pod_labels])] or chosen
    if len(chosen) != 1:
        names = ", ".join(each["metadata"]["name"] for each in services)
        raise InputError(f"Set hpa_bench_service to one of the manifests' Services: {names}.")
    if not dig(chosen[0], "spec", "type") and (hint := near_miss(chosen[0], "spec", "type")):
        raise InputError(f"{title(chosen[0])} has no type.{hint}")
    return chosen[0]


def ports_of(service: Object) -> list[Object]:
    ports: list[Object] = dig(service, "spec", "ports", default=[])
    if not isinstance(ports, list) or not all(isinstance(each, dict) for each in ports):
        raise InputError(f"The ports of {title(service)} must be a list such as [{{port: 80}}].")
    if not ports:
        raise InputError(f"{title(service)} has no ports.{near_miss(service, 'spec', 'ports')}")
    return ports


def choose_port(service: Object, port: str | None) -> Object:
    """The port with that name or number, or the only one."""
    ports = ports_of(service)
    chosen = [each for each in ports if port in (None, each.get("name"), str(each.get("port")))]
    if len(chosen) != 1:
        numbers = ", ".join(str(each.get("port")) for each in ports)
        raise InputError(f"Set hpa_bench_port to one of the ports of {title(service)}: {numbers}.")
    return chosen[0]
