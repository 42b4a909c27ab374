"""Pods that ask for GPUs and do nothing, so that an autoscaler brings up nodes for them."""

from __future__ import annotations

import contextlib
import math
import secrets
from dataclasses import dataclass, field

from .._errors import ScalebenchError
from .._kube.admission import NamespaceLimits
from .._kube.apply import Applier
from .._kube.changes import Change
from .._kube.client import Client
from .._kube.errors import ApiError, KubeError
from .._kube.evidence import warning_events
from .._kube.readiness import pod_trouble
from .._kube.resources import EVENTS, JOBS, PODS, Object, Selection, dig, title
from .._task import Deadline
from .goal import Goal
from .selectors import REQUIRED

_IMAGE = "registry.k8s.io/pause:3.10"
_LABEL = "scalebench.io/gpu-placeholder"
_SPARE_SECONDS = 30
_SIZE = {"cpu": ("10m", "100m"), "memory": ("16Mi", "64Mi")}


@dataclass
class Placeholder:
    """A Job, because the cluster ends that by itself: a pod left by a killed playbook would hold a GPU for ever."""

    client: Client
    namespace: str
    image: str | None = None
    name: str = field(default_factory=lambda: f"scalebench-gpu-placeholder-{secrets.token_hex(4)}")
    _job: Object | None = None

    def hold(self, goal: Goal, security_context: Object, deadline: Deadline) -> None:
        if self._job:
            return
        limits = NamespaceLimits.read(self.client, self.namespace, deadline)
        job = self._definition(goal, security_context, limits, deadline.remaining + _SPARE_SECONDS)
        self.client.task.say(f"Asking for GPU nodes with the placeholder {title(job)}")
        applier = Applier(self.client, deadline)
        try:
            changes = applier.plan([job])
        except ApiError as error:
            advice = "Check node_selectors and the placeholder's options, or turn placeholder off."
            raise KubeError(f"The cluster refuses the placeholder: {error.reason}. {advice}") from error
        applier.apply(changes)
        self._job = changes[0].after

    def release(self) -> list[str]:
        """Returns once the GPUs are free, or else with a warning."""
        if not self._job:
            return []
        applier = Applier(self.client, self.client.task.deadline(_SPARE_SECONDS))
        changes = [Change(self._job, JOBS, self._job)]
        try:
            applier.delete(changes)
            applier.wait_gone(changes)
        except ScalebenchError as error:
            return [f"{title(self._job)} may be left, and will end by itself after the timeout. {error}"]
        return []

    def evidence(self) -> list[str]:
        """Why no node came, in the words of the scheduler and the autoscaler."""
        if not self._job:
            return []
        lines = warning_events(self.client, self._job)
        with contextlib.suppress(KubeError):
            pods = self.client.list(Selection(PODS, self.namespace, labels=f"{_LABEL}={self.name}"))[0]
            for pod in [each for each in pods if not dig(each, "spec", "nodeName")][:1]:
                lines.append(": ".join(filter(None, pod_trouble(pod) or ("Its pod has no node.",))))
                # Not only warnings: the cluster autoscaler's NotTriggerScaleUp is a normal event.
                about = Selection(EVENTS, self.namespace, fields=f"involvedObject.uid={pod['metadata']['uid']}")
                events = [each for each in self.client.list(about)[0] if each.get("reason") != "FailedScheduling"]
                lines += (f"{each.get('reason')}: {each.get('message')}" for each in events[-3:])
        return lines

    def _definition(self, goal: Goal, security_context: Object, limits: NamespaceLimits, seconds: float) -> Object:
        labels = {_LABEL: self.name}
        placement = goal.placement
        if goal.min_nodes > 1:
            apart = {"labelSelector": {"matchLabels": labels}, "topologyKey": "kubernetes.io/hostname"}
            placement["affinity"]["podAntiAffinity"] = {REQUIRED: [apart]}
        container = {
            "name": "pause",
            "image": self.image or _IMAGE,
            "resources": {"limits": {goal.resource: str(goal.min_gpus)}},
            "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        }
        limits.fit(container, _SIZE)
        pod = {
            "containers": [container],
            **placement,
            "restartPolicy": "Never",
            "terminationGracePeriodSeconds": 0,
            "automountServiceAccountToken": False,
            "securityContext": security_context,
        }
        return {
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": {"name": self.name, "namespace": self.namespace, "labels": labels},
            "spec": {
                "parallelism": goal.min_nodes,
                "activeDeadlineSeconds": math.ceil(seconds),
                "ttlSecondsAfterFinished": 0,
                "template": {"metadata": {"labels": labels}, "spec": pod},
            },
        }
