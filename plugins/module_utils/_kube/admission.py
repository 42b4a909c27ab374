"""Fits the collection's own pods to what a namespace admits: OpenShift's user ids, quotas and limit ranges."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from kubernetes.utils.quantity import parse_quantity

from .._task import Deadline
from .client import Client
from .errors import ApiError
from .resources import Object, Resource, Selection, dig

_QUOTAS = Resource("v1", "ResourceQuota", "resourcequotas", namespaced=True)
_LIMIT_RANGES = Resource("v1", "LimitRange", "limitranges", namespaced=True)
_OPENSHIFT_API = "/apis/security.openshift.io/v1"
_NOBODY = 65534
# On a workload of ours whose manifest is written before the cluster is known.
ANY_USER = "scalebench.io/any-user"

# For cpu and memory, the request and the limit that a container states if its namespace demands them.
Size = Mapping[str, tuple[str, str]]


def is_openshift(client: Client, deadline: Deadline) -> bool:
    """By API discovery, which every account may read."""
    try:
        return client.get(_OPENSHIFT_API, deadline) is not None
    except ApiError as error:
        if error.code != 403:
            raise
        return False


def security_context(*, openshift: bool) -> Object:
    """A pod's part of the `restricted` standard.

    Stock images run as root unless the pod names a user. OpenShift assigns one from the namespace's own range, and
    refuses a pod that names another.
    """
    context: Object = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    if not openshift:
        context |= {"runAsUser": _NOBODY, "runAsGroup": _NOBODY}
    return context


def leave_users_to_openshift(client: Client, objects: list[Object], deadline: Deadline) -> None:
    """On OpenShift, take the user out of each workload that has the annotation `ANY_USER`."""
    marked = [obj for obj in objects if dig(obj, "metadata", "annotations", ANY_USER) == "true"]
    if marked and is_openshift(client, deadline):
        for obj in marked:
            context = dig(obj, "spec", "template", "spec", "securityContext", default={})
            context.pop("runAsUser", None)
            context.pop("runAsGroup", None)


def list_if_allowed(client: Client, selection: Selection, deadline: Deadline) -> list[Object]:
    """The objects, or none if the account may not list them."""
    try:
        return client.list(selection, deadline)[0]
    except ApiError as error:
        if error.code != 403:
            raise
        return []


@dataclass(frozen=True)
class NamespaceLimits:
    """What a namespace's ResourceQuotas and LimitRanges demand of each container's CPU and memory."""

    quota_keys: frozenset[str] = frozenset()  # Such as limits.cpu.
    ranges: list[Object] = field(default_factory=list)  # The entries for containers and for pods.

    @classmethod
    def read(cls, client: Client, namespace: str, deadline: Deadline) -> NamespaceLimits:
        quotas = list_if_allowed(client, Selection(_QUOTAS, namespace), deadline)
        limit_ranges = list_if_allowed(client, Selection(_LIMIT_RANGES, namespace), deadline)
        keys = frozenset(key for quota in quotas for key in dig(quota, "spec", "hard", default={}))
        entries = [entry for each in limit_ranges for entry in dig(each, "spec", "limits", default=())]
        return cls(keys, [entry for entry in entries if entry["type"] in ("Container", "Pod")])

    def fit(self, container: Object, size: Size) -> None:
        """Set the requests and limits that the namespace demands, as near to `size` as it allows."""
        for resource, (request, limit) in size.items():
            for kind, amount in self._amounts(resource, parse_quantity(request), parse_quantity(limit)).items():
                container.setdefault("resources", {}).setdefault(kind, {})[resource] = _written(resource, amount)

    def _amounts(self, resource: str, request: Decimal, limit: Decimal) -> dict[str, Decimal]:
        minimums = self._values("min", resource)
        maximums = self._values("max", resource)
        ratios = self._values("maxLimitRequestRatio", resource)
        request = min([max([request, *minimums]), *maximums])
        defaults = self._values("default", resource)
        counted = f"limits.{resource}" in self.quota_keys
        # A default limit may be below the request, or too small to work with. A larger one stays, unless it uses quota.
        if not counted:
            limit = max([limit, *defaults])
        if counted or maximums or ratios or defaults:
            limit = min([max(limit, request), *maximums, *(request * ratio for ratio in ratios)])
            return {"requests": request, "limits": limit}
        if minimums or self.quota_keys & {resource, f"requests.{resource}"}:
            return {"requests": request}
        return {}

    def _values(self, bound: str, resource: str) -> list[Decimal]:
        return [parse_quantity(entry[bound][resource]) for entry in self.ranges if dig(entry, bound, resource)]


def _written(resource: str, amount: Decimal) -> str:
    if resource == "cpu":
        return f"{math.floor(amount * 1000)}m"
    mebibytes, rest = divmod(math.floor(amount), 2**20)
    return str(math.floor(amount)) if rest else f"{mebibytes}Mi"
