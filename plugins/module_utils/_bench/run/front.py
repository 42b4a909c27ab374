"""For a workload at zero: waits for the pods that take the load in its place, such as those that fill its queue."""

from __future__ import annotations

from ..._kube.labels import selector_text
from ..._kube.resources import PODS, Selection, dig, is_true
from ..._kube.watch import Watch
from ..._task import Clock
from ..workload.manifests import Workload
from .observer import trimmed
from .steady_state import Missing
from .view import View

_SOURCE = "front"
# Until kube-proxy knows of a pod that has turned Ready.
_ROUTING_SECONDS = 2


class Front:
    """They are those behind the Service, unless that selects the scale target's own."""

    def __init__(self, watch: Watch, workload: Workload, clock: Clock) -> None:
        self._watch, self._workload, self._clock = watch, workload, clock
        self._watching = False
        self._ready_since: float | None = None

    def missing(self) -> Missing | None:
        selector = self._selector()
        if not selector:
            return None
        if not self._watching:
            labels = selector_text({"matchLabels": selector})
            self._watch.add(_SOURCE, Selection(PODS, self._workload.namespace, labels=labels, trim=trimmed))
            self._watching = True
        if not any(is_true(pod, "Ready") for pod in self._watch.objects(_SOURCE)):
            self._ready_since = None
            return Missing("front", f"no pod behind the Service {self._workload.service} is Ready")
        if self._ready_since is None:
            self._ready_since = self._clock.now()
        if self._clock.now() - self._ready_since < _ROUTING_SECONDS:
            return Missing("front", f"the Service {self._workload.service} has a Ready pod")
        return None

    def close(self) -> None:
        if self._watching:
            self._watch.drop(_SOURCE)

    def _selector(self) -> dict[str, str]:
        if not self._workload.service:
            return {}
        view = View(self._watch)
        selector: dict[str, str] = dig(view.only("service"), "spec", "selector", default={})
        own = dig(view.only("target"), "spec", "template", "metadata", "labels")
        return {} if own is None or selector.items() <= own.items() else selector
