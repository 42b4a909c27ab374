"""Drains, cordons and uncordons nodes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from .._errors import ScalebenchError
from .._kube.client import Client
from .._kube.resources import PODS, Selection
from .._task import Deadline
from .nodes import Node, mark, named, none_left, selected
from .options import DrainSettings, joined
from .pods import trim
from .report import LEFT, Report, by_reason
from .run import Run
from .targets import checked
from .view import NARROW_WATCHES

State = Literal["drain", "cordon", "uncordon"]

_UNDO_SECONDS = 15


def drain_nodes(
    client: Client,
    names: Iterable[str] | None,
    settings: DrainSettings,
    state: State = "drain",
    node_selectors: Iterable[str] | None = None,
) -> Report:
    """Takes the nodes by `node_selectors` if `names` is None. An error's `details` hold `Report.result()`."""
    deadline = client.task.deadline(settings.timeout)
    if names is None:
        nodes = selected(client, joined("node_selectors", node_selectors), deadline)
    else:
        nodes = named(client, names, deadline)
    job = _Drain(client, nodes, settings, deadline)
    try:
        if state == "drain" and nodes:
            job.drain()
        else:
            job.mark(unschedulable=state == "cordon")
    except ScalebenchError as error:
        if state == "drain" and not client.task.check_mode:
            for line in job.after_failure():
                error.add_note(line)
        error.details |= job.report().result(diff=client.task.diff)
        raise
    return job.report()


class _Drain:
    def __init__(self, client: Client, nodes: list[Node], settings: DrainSettings, deadline: Deadline) -> None:
        self._client, self._nodes, self._settings, self._deadline = client, nodes, settings, deadline
        self._run: Run | None = None
        self._drained: set[str] = set()

    def mark(self, *, unschedulable: bool) -> None:
        for node in self._nodes:
            mark(self._client, node, self._deadline, unschedulable=unschedulable)

    def drain(self) -> None:
        names = {node.name: node.name for node in self._nodes}
        run = self._run = Run(
            self._client, self._settings, self._deadline, self._selections(), lambda pod: names.get(pod.node or "")
        )
        with run:
            run.survey()
            self.mark(unschedulable=True)  # All of them first, or pods would move to a node that is next.
            try:
                if self._client.task.check_mode:
                    run.predict(nowhere_to_go=none_left(self._client, self._nodes, self._deadline))
                else:
                    run.work(list(names), self._settings.node_concurrency)
            except ScalebenchError as error:
                self._note_failure(run, error)
                raise
            self._drained = set(names)

    def after_failure(self) -> list[str]:
        """Uncordon what we cordoned, if asked to, and say how the nodes are left."""
        ours = [node for node in self._nodes if node.changed]
        trouble = ""
        if self._settings.uncordon_on_failure:
            deadline = self._client.task.deadline(_UNDO_SECONDS)
            for node in ours:
                try:
                    mark(self._client, node, deadline, unschedulable=False)
                except ScalebenchError as error:
                    trouble = f" Uncordoning failed: {error}"
        lines = []
        if undone := [node.name for node in ours if not node.changed]:
            lines.append(f"Uncordoned again: {', '.join(undone)}.")
        if kept := [node.name for node in ours if node.changed]:
            lines.append(f"Still cordoned: {', '.join(kept)}.{trouble}")
        return lines

    def report(self) -> Report:
        report = self._run.report() if self._run else Report()
        report.nodes = [node.report(drained=node.unschedulable and node.name in self._drained) for node in self._nodes]
        report.changed |= any(node.changed for node in self._nodes)
        return report

    def _note_failure(self, run: Run, error: ScalebenchError) -> None:
        left, unreplaced = [pod for pod in run.pods() if pod.outcome in LEFT], run.unreplaced()
        for node in self._nodes:
            if here := [pod for pod in left if pod.node == node.name]:
                run.recorder.failed_draining(node.name, node.uid, f"{len(here)} pods left\n{by_reason(here)}")
            elif node.name in unreplaced or not (left or unreplaced):
                run.recorder.failed_draining(node.name, node.uid, str(error))
            else:
                self._drained.add(node.name)

    def _selections(self) -> list[Selection]:
        settings = self._settings
        namespace = checked("namespace", settings.namespace) if settings.namespace else None
        labels = joined("pod_selectors", settings.pod_selectors)
        if settings.wait_for_replacements or len(self._nodes) > NARROW_WATCHES:
            return [Selection(PODS, namespace, labels=labels, trim=trim)]
        return [
            Selection(PODS, namespace, labels=labels, fields=f"spec.nodeName={node.name}", trim=trim)
            for node in self._nodes
        ]
