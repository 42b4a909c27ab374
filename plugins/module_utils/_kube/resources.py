"""Names and addresses of Kubernetes objects, which are plain dictionaries everywhere."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

Object = dict[str, Any]


def api_root(api_version: str) -> str:
    return f"/{'apis' if '/' in api_version else 'api'}/{quote(api_version)}"


@dataclass(frozen=True)
class Resource:
    api_version: str
    kind: str
    plural: str
    namespaced: bool
    has_status: bool = field(default=False, compare=False)  # Whether discovery lists a `status` subresource.

    def path(self, namespace: str | None = None, name: str | None = None) -> str:
        scope = ("namespaces", namespace) if self.namespaced and namespace else ()
        parts = (*scope, self.plural, *((name,) if name else ()))
        return "/".join((api_root(self.api_version), *(quote(part, safe="") for part in parts)))


PODS = Resource("v1", "Pod", "pods", namespaced=True)
SERVICES = Resource("v1", "Service", "services", namespaced=True)
NODES = Resource("v1", "Node", "nodes", namespaced=False)
NAMESPACES = Resource("v1", "Namespace", "namespaces", namespaced=False)
EVENTS = Resource("v1", "Event", "events", namespaced=True)
JOBS = Resource("batch/v1", "Job", "jobs", namespaced=True)
HPAS = Resource("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", namespaced=True)


@dataclass(frozen=True)
class Selection:
    """The objects of one resource that a list or a watch covers.

    `trim` cuts each object down as it arrives, so that thousands fit in memory. It must keep the metadata's
    `uid` and `resourceVersion`.
    """

    resource: Resource
    namespace: str | None = None
    name: str | None = None
    labels: str | None = None
    fields: str | None = None
    trim: Callable[[Object], Object] = lambda obj: obj

    @property
    def path(self) -> str:
        return self.resource.path(self.namespace)

    @property
    def query(self) -> dict[str, str]:
        by_name = f"metadata.name={self.name}" if self.name else None
        fields = ",".join(filter(None, (by_name, self.fields)))
        query = {"fieldSelector": fields, "labelSelector": self.labels}
        return {key: value for key, value in query.items() if value}


def dig(value: Any, *keys: str, default: Any = None) -> Any:
    """A nested field. Kubernetes leaves out zeros and empty lists, so most reads need a default."""
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return default if value is None else value


def condition(obj: Object, kind: str) -> dict[str, Any]:
    """The status condition of that type, or an empty dictionary."""
    return next((each for each in dig(obj, "status", "conditions", default=()) if each.get("type") == kind), {})


def is_true(obj: Object, kind: str) -> bool:
    return condition(obj, kind).get("status") == "True"


def title(obj: Object) -> str:
    """Such as `Deployment fib/web`."""
    return f"{obj['kind']} " + "/".join(filter(None, (dig(obj, "metadata", key) for key in ("namespace", "name"))))
