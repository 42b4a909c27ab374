"""Drains, cordons and uncordons nodes."""

from __future__ import annotations

import secrets
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Literal

from .._errors import ScalebenchError
from .._kube.client import Client
from .._kube.resources import PODS, Selection
from .._task import Deadline
from . import namespaces
from .cordons import release
from .nodes import Node, mark, mark_held, named, none_left, refresh, selected
from .options import DrainSettings, joined
from .pods import trim
from .report import LEFT, Report, by_reason
from .run import EvictionError, Run
from .targets import checked
from .view import NARROW_WATCHES

State = Literal["drain", "cordon", "uncordon"]

_UNDO_SECONDS = 15
_REFRESH_SECONDS = 3
_MAX_RECORDONS = 3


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
        self._by_name = {node.name: node for node in nodes}
        self._holder = f"drain/{secrets.token_hex(4)}"
        self._cordoned: dict[str, Node] = {}  # Those whose cordon this task has made or joined.
        self._recordons: Counter[str] = Counter()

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
            if self._settings.namespace and not run.pods():
                namespaces.require(self._client, checked("namespace", self._settings.namespace), self._deadline)
            for node in self._nodes:  # All of them first, or pods would move to a node that is next.
                self._cordon(node)
            try:
                if self._client.task.check_mode:
                    run.predict(nowhere_to_go=none_left(self._client, self._nodes, self._deadline))
                else:
                    run.work(list(names), self._settings.node_concurrency, self._keep_cordoned)
            except ScalebenchError as error:
                self._note_failure(run, error)
                raise
            self.mark(unschedulable=True)  # From now on the cordons are meant to stay.
            self._drained = set(names)

    def _cordon(self, node: Node) -> None:
        if node.unschedulable and not node.held:
            return
        if self._settings.uncordon_on_failure:
            mark_held(self._client, node, self._holder, self._deadline)
        else:
            mark(self._client, node, self._deadline, unschedulable=True)
        self._cordoned[node.name] = node

    def _keep_cordoned(self, names: Collection[str]) -> None:
        """Cordon again those of the nodes that someone has uncordoned."""
        for name in names:
            node = self._by_name[name]
            refresh(self._client, node, self._deadline)
            if node.unschedulable:
                continue
            if self._recordons[name] == _MAX_RECORDONS:
                raise EvictionError(
                    f"Something keeps uncordoning {name}, which this task has cordoned again {_MAX_RECORDONS} times. "
                    "Stop that, and run the task again."
                )
            self._cordon(node)
            self._recordons[name] += 1

    def after_failure(self) -> list[str]:
        """Give up our cordons, if asked to, and say how the nodes are left."""
        self._recheck_drained()
        ours = list(self._cordoned.values())
        why_kept = self._release(ours) if self._settings.uncordon_on_failure else ""
        lines = []
        if undone := [node.name for node in ours if not node.unschedulable]:
            lines.append(f"Uncordoned again: {', '.join(undone)}.")
        if kept := [node.name for node in ours if node.unschedulable]:
            lines.append(f"Still cordoned: {', '.join(kept)}. {why_kept}".strip())
        return lines

    def _recheck_drained(self) -> None:
        """An empty node counts as drained only if it is seen to be still cordoned."""
        deadline = self._client.task.deadline(_REFRESH_SECONDS + len(self._drained) / 10)
        try:
            for name in self._drained:
                refresh(self._client, self._by_name[name], deadline)
        except ScalebenchError:
            self._drained.clear()

    def _release(self, nodes: list[Node]) -> str:
        """Returns the reason for any cordon that stays."""
        why_kept = "Someone else has cordoned or is draining there too."
        deadline = self._client.task.deadline(_UNDO_SECONDS)
        for node in nodes:
            try:
                cordon = release(self._client, node.name, self._holder, deadline)
                node.unschedulable = cordon is not None and cordon.unschedulable
            except ScalebenchError as error:
                why_kept = f"Uncordoning failed: {error}"
        return why_kept

    def report(self) -> Report:
        report = self._run.report() if self._run else Report()
        report.nodes = [node.report(drained=node.unschedulable and node.name in self._drained) for node in self._nodes]
        report.changed |= any(node.changed for node in self._nodes) or bool(self._recordons)
        report.warnings += (
            f"{name} was uncordoned during the drain, and was cordoned again." for name in self._recordons
        )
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
