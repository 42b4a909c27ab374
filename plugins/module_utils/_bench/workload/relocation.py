"""Moves a workload's objects from the namespace that they name to the one that the user chose for the run."""

from __future__ import annotations

import json
import re

from ..._kube.resources import Object, dig, title

_ROUTES = ("Ingress", "IngressRoute", "HTTPRoute", "GRPCRoute", "HTTPProxy", "Route", "VirtualService")


def named_namespaces(objects: list[Object]) -> list[str]:
    named = {dig(obj, "metadata", "name" if obj["kind"] == "Namespace" else "namespace") for obj in objects}
    return sorted(filter(None, named))


def relocate(objects: list[Object], namespace: str | None) -> list[str]:
    """Change the objects in place, if they name one other namespace. Returns warnings about what still points there."""
    others = [name for name in named_namespaces(objects) if name != namespace]
    if not namespace or len(others) != 1:
        return []
    (old,) = others
    for obj in objects:
        if obj["kind"] == "Namespace":
            obj["metadata"]["name"] = namespace
        subjects = dig(obj, "subjects", default=[]) if obj["kind"].endswith("RoleBinding") else []
        for part in (obj["metadata"], *subjects):
            if dig(part, "namespace") == old:
                part["namespace"] = namespace
    return _addresses_left(objects, old)


def routes_among(objects: list[Object]) -> list[str]:
    """Those that claim host names outside their namespace, whichever that is."""
    return [f"{obj['kind']} {obj['metadata']['name']}" for obj in objects if obj["kind"] in _ROUTES]


def _addresses_left(objects: list[Object], old: str) -> list[str]:
    """A copy that calls `db.shop` would send its load on to the original's database."""
    addresses = [f"{obj['metadata']['name']}.{old}" for obj in objects if obj["kind"] == "Service"]
    return [
        f"{title(obj)} names {address}, which is the Service in {old} and not the run's copy. Leave out .{old}."
        for obj in objects
        for address in addresses
        if re.search(rf"(?<![\w.-]){re.escape(address)}(\.svc|(?![\w.-]))", json.dumps(obj))
    ]
