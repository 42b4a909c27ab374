"""The cluster as a run's watches show it now."""

from __future__ import annotations

from ..._errors import ScalebenchError
from ..._kube.resources import Object, dig, is_true
from ..._kube.watch import Watch


class View:
    """Its sources are `target`, `pod` and `node`, the autoscaler's own, and `service` until the workload answers."""

    def __init__(self, watch: Watch) -> None:
        self._watch = watch

    def only(self, source: str) -> Object:
        """The object of a source that watches just one. The run cannot go on without it."""
        found = self._watch.objects(source)
        if not found:
            raise ScalebenchError(f"The workload's {source} was deleted, or never existed.")
        return found[0]

    @property
    def nodes(self) -> list[Object]:
        return self._watch.objects("node")

    @property
    def live_pods(self) -> list[Object]:
        """The target's pods that have not ended, also those that are terminating."""
        pods = self._watch.objects("pod")
        return [pod for pod in pods if dig(pod, "status", "phase") not in ("Succeeded", "Failed")]

    @property
    def ready_pod_count(self) -> int:
        pods = self._watch.objects("pod")
        return sum(is_true(pod, "Ready") and not dig(pod, "metadata", "deletionTimestamp") for pod in pods)

    @property
    def wanted_replicas(self) -> int:
        return sum(dig(target, "spec", "replicas", default=0) for target in self._watch.objects("target"))

    def shown(self, source: str, value: object) -> str:
        """A value from that source as text, or `?` during a watch gap."""
        return "?" if source in self._watch.gaps else str(value)
