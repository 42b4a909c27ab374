"""The steps of the `gpu_wait` module."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

from .._errors import DeadlineError, InputError, ScalebenchError
from .._kube.admission import is_openshift, security_context
from .._kube.client import Client
from .._kube.evidence import log_tail, warning_events
from .._kube.resources import NODES, Object, Selection, is_true
from .._kube.watch import Watch
from .._task import Deadline
from .agents import Agents, crashing, state
from .daemonsets import NAMESPACE
from .dra import devices_by_node, list_slices, with_devices
from .goal import Goal
from .nodes import missing, shows_gpus, summary, trimmed
from .placeholder import Placeholder
from .selectors import unmet, written

_NODES_NAMED = 10
_LOGS_QUOTED = 3
_SLICES = "slices"


class InstallerError(ScalebenchError):
    """The GPUs will not come by waiting."""


@dataclass(frozen=True)
class Standing:
    """The nodes that match, split by whether they count. Those most likely to have GPUs come first."""

    goal: Goal
    usable: list[Object]
    short: list[tuple[Object, list[str]]]
    others: list[Object]

    @classmethod
    def of(cls, goal: Goal, nodes: list[Object], agents: Agents) -> Standing:
        standing = cls(goal, [], [], [])
        for node in sorted(nodes, key=lambda node: (not shows_gpus(node, goal.resource), node["metadata"]["name"])):
            if unmet(goal.nodes, node):
                standing.others.append(node)
            elif reasons := missing(node, goal.resource, goal.min_gpus):
                standing.short.append((node, reasons))
            elif agents.clocks_pending(node):
                standing.short.append((node, ["its clocks are not set up yet"]))
            else:
                standing.usable.append(node)
        return standing

    @property
    def enough(self) -> bool:
        return len(self.usable) >= self.goal.min_nodes

    @property
    def headline(self) -> str:
        if matching := len(self.usable) + len(self.short):
            return f"{len(self.usable)} usable of {matching} matching {'node' if matching == 1 else 'nodes'}"
        failed = Counter(written(each) for node in self.others for each in unmet(self.goal.nodes, node))
        if not failed:
            return "the cluster has no node"
        never = [text for text, count in failed.items() if count >= len(self.others)] or list(failed)
        return f"no node of {len(self.others)} matches {','.join(never)}"


@dataclass
class GpuWait:
    client: Client
    goal: Goal
    deadline: Deadline
    max_restarts: int
    placeholder: Placeholder | None = None

    def __post_init__(self) -> None:
        if self.max_restarts < 0:
            raise InputError(f"max_restarts must be 0 or more, not {self.max_restarts}.")
        self._agents = Agents(self.client, self.deadline)
        self._slices = list_slices(self.client, self.goal.resource, self.deadline)
        self._devices = devices_by_node(self._slices.items)
        self._security_context = security_context(openshift=is_openshift(self.client, self.deadline))
        self._standing = Standing(self.goal, [], [], [])
        self._pods_unseen: str | None = None

    def run(self) -> dict[str, Any]:
        warnings: list[str] = []
        try:
            self._watch()
        except (DeadlineError, InstallerError) as error:
            raise self._explained(error, warnings) from error
        finally:
            warnings += self.placeholder.release() if self.placeholder else ()
        if refused := [node["metadata"]["name"] for node in self._standing.usable if self._agents.clocks_refused(node)]:
            warnings.append(
                f"The driver on {', '.join(refused[:_NODES_NAMED])} does not let unprivileged pods set clocks. "
                "Persistence mode is on."
            )
        return self._result() | {"warnings": warnings}

    def _watch(self) -> None:
        goal, agents, wanted = self.goal, self._agents, str(self.goal)

        def pending() -> str | None:
            pods.poll(0)
            self._pods_unseen = next(iter(pods.gaps.values()), None)
            if agents.clocks and (unseen := pods.gaps.get(NAMESPACE)):
                return unseen
            agents.see(pod for source in agents.selections for pod in pods.objects(source))
            standing = self._standing = Standing.of(goal, self._with_dra(nodes.objects("nodes"), slices), agents)
            if standing.enough or self.client.task.check_mode:
                return None
            if self._hopeless():
                raise InstallerError(f"Gave up waiting for {wanted}, since an installer keeps crashing.")
            if self.placeholder:
                self.placeholder.hold(goal, self._security_context, self.deadline)
            return "; ".join(
                [standing.headline, *(self._line(node, reasons, 1) for node, reasons in standing.short[:1])]
            )

        # Apart, because the pods only explain: whoever may not see them can still wait.
        with (
            Watch(self.client, {"nodes": Selection(NODES, trim=trimmed)}) as nodes,
            Watch(self.client, agents.selections) as pods,
            Watch(self.client, {_SLICES: self._slices.selection} if self._slices.selection else {}) as slices,
        ):
            try:
                nodes.until(wanted, pending, self.deadline)
            except DeadlineError:
                if nodes.gaps or not self._standing.short:
                    raise
                raise self.deadline.error(wanted, self._standing.headline) from None

    def _with_dra(self, nodes: list[Object], slices: Watch) -> list[Object]:
        """The nodes with DRA's devices added. Until the watch is connected, these are the ones that were listed."""
        if slices.poll(0) and not slices.gaps:
            self._devices = devices_by_node(slices.objects(_SLICES))
        return [
            with_devices(node, self.goal.resource, self._devices.get(node["metadata"]["name"], [])) for node in nodes
        ]

    def _hopeless(self) -> bool:
        """An installer keeps crashing, and the other nodes that may have GPUs are too few."""
        short = [node for node, _ in self._standing.short]
        alive = [node for node in short if not self._agents.hopeless(node, self.max_restarts)]
        hopes = sum(bool(shows_gpus(node, self.goal.resource) or self._agents.on(node)) for node in alive)
        return len(alive) < len(short) and len(self._standing.usable) + hopes < self.goal.min_nodes

    def _line(self, node: Object, reasons: list[str], pods: int) -> str:
        return f"{node['metadata']['name']}: " + "; ".join([*reasons, *map(state, self._agents.on(node)[:pods])])

    def _explained(self, error: ScalebenchError, warnings: list[str]) -> ScalebenchError:
        short = sorted(self._standing.short, key=lambda each: not any(map(crashing, self._agents.on(each[0]))))
        lines, quoted = [str(error)], 0
        for node, reasons in short[:_NODES_NAMED]:
            pods = self._agents.on(node)
            none = "" if pods or self._pods_unseen else "; no installer or device plugin has a pod on it"
            lines.append(self._line(node, reasons, 3) + none + ".")
            # A plugin that runs and finds no GPU says why only in its log.
            if pods and quoted < _LOGS_QUOTED:
                quoted += 1
                evidence = log_tail(self.client, pods[0], 20 if crashing(pods[0]) else 5)
                if not evidence and not is_true(pods[0], "Ready"):
                    evidence = warning_events(self.client, pods[0])
                lines += (f"    {line}" for line in evidence)
        if short[_NODES_NAMED:]:
            lines.append(f"And {len(short) - _NODES_NAMED} more nodes: see `lacking`.")
        if short and self._pods_unseen:
            lines.append(f"The installers' pods cannot be seen: {self._pods_unseen}")
        if short and self._slices.forbidden:
            lines.append("Any GPUs of a DRA driver are not counted, since this account may not list resourceslices.")
        if self.placeholder and (evidence := self.placeholder.evidence()):
            lines += ["The placeholder:", *(f"    {line}" for line in evidence)]
        lines.append(self._advice(error))
        return type(error)("\n".join(lines), **self._result(), warnings=warnings)

    def _advice(self, error: ScalebenchError) -> str:
        if isinstance(error, InstallerError):
            return "Fix the installer, or raise max_restarts to wait on."
        if len(self._standing.usable) + len(self._standing.short) >= self.goal.min_nodes:
            return "Check resource and node_selectors, install a driver with gpu_driver, or raise timeout."
        if self.placeholder:
            return "Check node_selectors, the pool's autoscaling and the GPU quota, or raise timeout."
        return "Check node_selectors. To wake a pool at zero, set placeholder."

    def _result(self) -> dict[str, Any]:
        resource, standing = self.goal.resource, self._standing
        nodes = [summary(node, resource) for node in standing.usable]
        return {
            "changed": False,
            "ready": standing.enough,
            "nodes": nodes,
            "gpus": sum(each["allocatable"] for each in nodes),
            "lacking": [summary(node, resource) | {"missing": reasons} for node, reasons in standing.short],
            "placement": self.goal.placement,
            "security_context": self._security_context,
            "elapsed": round(self.deadline.elapsed, 2),
        }
