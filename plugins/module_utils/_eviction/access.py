"""What we may do, asked of the server before anything is changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from .._errors import ScalebenchError
from .._kube.client import Client
from .._kube.errors import ApiError
from .._kube.resources import PODS, Resource, Selection
from .._task import Deadline
from .options import Settings
from .pods import Pod

_REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"


class MissingPermissionError(ScalebenchError):
    """The credentials do not allow a step of the work."""


class Access:
    def __init__(self, client: Client, deadline: Deadline) -> None:
        self._client = client
        self._deadline = deadline

    def may_watch(self, selection: Selection) -> bool:
        return not self._denied_watch_verbs(selection)

    def require_watch(self, selection: Selection) -> None:
        if verbs := self._denied_watch_verbs(selection):
            scope = f"in the namespace {selection.namespace}" if selection.namespace else "in all namespaces"
            raise _missing(f"{' and '.join(verbs)} {selection.resource.plural} {scope}")

    def require_removal(self, pods: Iterable[Pod], settings: Settings) -> None:
        names = defaultdict(list)
        for pod in pods:
            names[pod.namespace].append(pod.name)
        needs = [] if settings.disable_eviction else [("create", "eviction")]
        needs += [("delete", "")] if settings.disable_eviction or settings.delete_after else []
        for verb, part in needs:
            if not names or self._may(verb, PODS, subresource=part):
                continue
            denied = [
                namespace
                for namespace in sorted(names)
                if not self._may(verb, PODS, namespace, subresource=part)
                and not all(self._may(verb, PODS, namespace, name, part) for name in names[namespace])
            ]
            if denied:
                raise _missing(f"{verb} {f'pods/{part}'.rstrip('/')} in the namespace {', '.join(denied)}")

    def _denied_watch_verbs(self, selection: Selection) -> list[str]:
        scope = (selection.resource, selection.namespace, selection.name)
        return [verb for verb in ("list", "watch") if not self._may(verb, *scope)]

    def _may(
        self,
        verb: str,
        resource: Resource,
        namespace: str | None = None,
        name: str | None = None,
        subresource: str = "",
    ) -> bool:
        attributes = {
            "verb": verb,
            "group": resource.api_version.rpartition("/")[0],
            "resource": resource.plural,
            "subresource": subresource,
            "namespace": namespace,
            "name": name,
        }
        try:
            review = self._client.request(
                "POST", _REVIEWS, self._deadline, body={"spec": {"resourceAttributes": attributes}}
            )
        except ApiError as error:
            if error.code in (403, 404):
                return True  # We may not even ask, so the request itself will tell.
            raise
        return bool(review["status"]["allowed"])


def _missing(permission: str) -> MissingPermissionError:
    return MissingPermissionError(f"The user has no permission to {permission}. Grant it, and run the task again.")
