"""Whether the controllers of the removed pods have made up for them."""

from __future__ import annotations

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterable

from .._kube.client import Client
from .._kube.errors import ApiError, KubeError
from .._kube.resources import Resource, dig, is_true
from .entry import Entry
from .pods import Owner, Pod

_READABLE = ("ReplicaSet", "StatefulSet", "ReplicationController", "DaemonSet", "Job")


class Replacements:
    """A controller owes one new Ready pod for each that was removed, unless it now wants fewer."""

    def __init__(self) -> None:
        self._old: set[str] = set()
        self._pods: dict[Owner, dict[str, Pod]] = defaultdict(dict)
        self._owed: Counter[Owner] = Counter()
        self._groups: dict[Owner, set[str]] = defaultdict(set)
        self._wanted: dict[Owner, int] = {}

    def begin(self, pods: Iterable[Pod]) -> None:
        self._old = {pod.uid for pod in pods}

    def see(self, pod: Pod, *, gone: bool) -> None:
        if pod.owner and (gone or pod.terminating):
            self._pods[pod.owner].pop(pod.uid, None)
        elif pod.owner:
            self._pods[pod.owner][pod.uid] = pod

    def removed(self, entry: Entry) -> None:
        pod = entry.attempt.pod if entry.attempt else entry.pod
        if pod.owner and not pod.finished:
            self._owed[pod.owner] += entry.generation == 0  # Else its predecessor is still owed for.
            self._groups[pod.owner].add(entry.group)

    def missing(self) -> dict[Owner, str]:
        found = {}
        for owner, owed in self._owed.items():
            pods = self._pods[owner].values()
            new = [pod for pod in pods if pod.uid not in self._old]
            ready = sum(pod.ready or pod.phase == "Succeeded" for pod in new)
            if ready < owed and not (owner in self._wanted and sum(pod.ready for pod in pods) >= self._wanted[owner]):
                trouble = next((f" ({pod}: {pod.trouble})" for pod in new if pod.trouble), "")
                found[owner] = f"{owner} has {ready} of {owed} replacements Ready{trouble}"
        return found

    def groups(self) -> set[str]:
        """Those that still wait for a replacement."""
        return {group for owner in self.missing() for group in self._groups[owner]}

    def ask_owners(self, client: Client) -> None:
        """Learn of controllers that were scaled down, have finished or are gone, where we may read them."""
        for owner in self.missing():
            if owner.kind in _READABLE:
                with contextlib.suppress(KubeError):
                    if (wanted := _wanted(client, owner)) is not None:
                        self._wanted[owner] = wanted


def _wanted(client: Client, owner: Owner) -> int | None:
    resource = Resource(owner.api_version, owner.kind, f"{owner.kind.lower()}s", namespaced=True)
    try:
        found = client.once("GET", resource.path(owner.namespace, owner.name), seconds=2)
    except ApiError as error:
        return 0 if error.code == 404 else None
    if found["metadata"]["uid"] != owner.uid or is_true(found, "Complete") or is_true(found, "Failed"):
        return 0
    replicas: int | None = dig(found, "spec", "replicas")
    return replicas
