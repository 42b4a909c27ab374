"""Finds a scale target of any kind as the HPA controller does, and gives its replicas one place."""

from __future__ import annotations

from collections.abc import Callable

from ..._errors import InputError
from ..._kube.client import Client
from ..._kube.errors import ApiError, UnknownKindError
from ..._kube.resources import Object, Resource, dig
from ..._task import Deadline

_DEFINITIONS = Resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", False)
_USUAL_PATHS = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}


def resource_in_any_version(client: Client, api_version: str, kind: str, deadline: Deadline) -> Resource:
    """The controller goes by the group and the kind, so an HPA may name a version that is served no longer."""
    try:
        return client.resource(api_version, kind, deadline)
    except UnknownKindError:
        group = api_version.rpartition("/")[0]
        served = client.get(f"/apis/{group}", deadline) if group else None
        for version in dig(served, "versions", default=()):
            try:
                return client.resource(version["groupVersion"], kind, deadline)
            except UnknownKindError:
                continue
        raise


def with_usual_replicas(
    client: Client, resource: Resource, target: Object, scale: Object, deadline: Deadline
) -> Callable[[Object], Object]:
    """A function that gives a target `spec.replicas` and `status.replicas`, wherever its kind keeps them.

    `/scale` cannot be watched, so the fields behind it are looked up in the kind's definition.
    """
    try:
        paths = _replica_paths(client, resource, deadline)
    except ApiError as error:
        if error.code != 403:
            raise
        if dig(target, "spec", "replicas") != dig(scale, "spec", "replicas", default=0):
            raise InputError(
                f"A {resource.kind} keeps its replicas in another field than spec.replicas. To learn which, the run "
                f"needs the permission to get its CustomResourceDefinition. {error}"
            ) from error
        paths = _USUAL_PATHS
    wanted, existing = (paths[name].split(".")[1:] for name in _USUAL_PATHS)

    def usual(obj: Object) -> Object:
        spec = dig(obj, "spec", default={}) | {"replicas": dig(obj, *wanted)}
        status = dig(obj, "status", default={}) | {"replicas": dig(obj, *existing)}
        return obj | {"spec": spec, "status": status}

    return usual


def _replica_paths(client: Client, resource: Resource, deadline: Deadline) -> dict[str, str]:
    group, _, version = resource.api_version.rpartition("/")
    if "." not in group:  # A built-in kind.
        return _USUAL_PATHS
    definition = client.get(_DEFINITIONS.path(name=f"{resource.plural}.{group}"), deadline)
    served = next((each for each in dig(definition, "spec", "versions", default=()) if each["name"] == version), None)
    paths: dict[str, str] = dig(served, "subresources", "scale", default=_USUAL_PATHS)
    return paths
