"""Keeps watching after the load, until the pods and nodes that it called for are gone. They count in its cost."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ..._kube.resources import dig
from ..._kube.watch import Watch
from ..._task import Task
from ..model.hpa_spec import Spec
from ..model.lines import TailLine
from .view import View

# A watch gap of this length ends the tail, since the counts may have changed unseen.
_MAX_GAP_SECONDS = 5
_COUNTED_SOURCES = frozenset({"target", "pod", "node"})


@dataclass(frozen=True)
class Size:
    wanted: int
    pods: int  # On a node.
    nodes: int

    @classmethod
    def of(cls, view: View) -> Size:
        on_a_node = sum(bool(dig(pod, "spec", "nodeName")) for pod in view.live_pods)
        return cls(view.wanted_replicas, on_a_node, len(view.nodes))

    def is_within(self, other: Size) -> bool:
        return self.wanted <= other.wanted and self.pods <= other.pods and self.nodes <= other.nodes

    def line(self, at: float) -> TailLine:
        return TailLine(type="tail", at=at, wanted=self.wanted, pods=self.pods, nodes=self.nodes)


def follow_tail(watch: Watch, steady: Size, spec: Spec, timeout: float, task: Task) -> Iterator[TailLine]:
    """The size at first, whenever it changes, and when it was last seen. Running out of time is no error."""
    never_scales_down = dig(spec, "behavior", "scaleDown", "selectPolicy") == "Disabled"
    view, deadline = View(watch), task.deadline(timeout)
    size, seen_at = None, task.clock.now()
    while not deadline.passed:
        task.stop_if_cancelled()
        watch.poll()
        now = task.clock.now()
        if not watch.objects("target") or now - seen_at > _MAX_GAP_SECONDS:
            break
        if watch.gaps.keys() & _COUNTED_SOURCES:
            continue
        before, size, seen_at = size, Size.of(view), now
        if size != before:
            yield size.line(now)
        if size.is_within(steady):
            return
        if never_scales_down:
            break
        task.waiting(
            f"Counting the cost after the load, for up to {timeout:g} s: {size.pods} pods on {size.nodes} nodes, "
            f"until they are back at {steady.pods} and {steady.nodes}"
        )
    if size:
        yield size.line(seen_at)
    task.say("The pods or nodes were not seen to be back, so the run's cost is a lower bound.")
