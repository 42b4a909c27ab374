"""Watches pods and, where we may, budgets, and tells the queue what they do."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from .._kube.client import Client
from .._kube.resources import Selection
from .._kube.stream import Event
from .._kube.watch import Watch
from .._task import Deadline
from . import budgets
from .access import Access
from .pods import Pod

# Up to this many nodes or namespaces get a watch each. More share one that covers the cluster.
NARROW_WATCHES = 16
_EVERYWHERE = ""
_BUDGETS = "budgets in "


class View:
    """Use as a context manager."""

    def __init__(
        self,
        client: Client,
        access: Access,
        selections: Sequence[Selection],
        known: budgets.Budgets,
        on_pod: Callable[[Pod, float, bool], None],
    ) -> None:
        self._client = client
        self._access = access
        self._selections = {f"pods {number}": each for number, each in enumerate(selections)}
        self._budgets = known
        self._on_pod = on_pod
        self._watch = Watch(client, self._selections)
        self._covered: dict[str, bool] = {}  # By namespace: whether its budgets are listed, or cannot be.
        self.wake = self._watch.wake

    def __enter__(self) -> View:
        for selection in {(each.namespace, each.name): each for each in self._selections.values()}.values():
            self._access.require_watch(selection)
        self._watch.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._watch.__exit__(None, None, None)

    @property
    def gap(self) -> str | None:
        """Why the watch of the pods is disconnected, if it is."""
        return next((why for source, why in self._watch.gaps.items() if source in self._selections), None)

    def pods(self, deadline: Deadline) -> list[Pod]:
        """Wait for the first list of the pods."""
        self._watch.until("the list of pods", lambda: None, deadline, self._handle)
        return [obj["pod"] for source in self._selections for obj in self._watch.objects(source)]

    def listed(self, deadline: Deadline) -> list[Pod]:
        """The pods by fresh lists, which may be ahead of the watch."""
        return [obj["pod"] for each in self._selections.values() for obj in self._client.list(each, deadline)[0]]

    def cover(self, namespaces: Iterable[str]) -> None:
        """Watch the budgets of these namespaces too."""
        new = set(namespaces) - self._covered.keys()
        if _EVERYWHERE in self._covered or (not self._covered and len(new) > 1 and self._watch_budgets(_EVERYWHERE)):
            return
        for namespace in sorted(new):
            if not self._watch_budgets(namespace):
                self._covered[namespace] = True

    def covers(self, pod: Pod) -> bool:
        """Whether all is known of the pod's budgets that will be."""
        if _EVERYWHERE not in self._covered and pod.namespace not in self._covered:
            self.cover([pod.namespace])
        return self._covered.get(_EVERYWHERE, self._covered.get(pod.namespace, False))

    def poll(self, seconds: float) -> None:
        self._handle(self._watch.poll(seconds))

    def _watch_budgets(self, namespace: str) -> bool:
        selection = Selection(budgets.BUDGETS, namespace or None, trim=budgets.trim)
        if allowed := self._access.may_watch(selection):
            self._covered[namespace] = False
            self._watch.add(_BUDGETS + namespace, selection)
        return allowed

    def _handle(self, events: list[Event]) -> None:
        for event in events:
            if event.source not in self._selections:
                self._handle_budget(event)
            elif event.obj:
                self._on_pod(event.obj["pod"], event.at, event.kind == "delete")
            elif event.fatal and event.error:
                raise event.error

    def _handle_budget(self, event: Event) -> None:
        if event.obj:
            if event.kind == "put":
                self._budgets.put(event.obj)
            else:
                self._budgets.remove(event.obj)
            return
        self._covered[event.source.removeprefix(_BUDGETS)] = True
        if event.fatal and event.source in self._watch.gaps:  # From here on, backoff does the job.
            for obj in self._watch.objects(event.source):
                self._budgets.remove(obj)
            self._watch.drop(event.source)
