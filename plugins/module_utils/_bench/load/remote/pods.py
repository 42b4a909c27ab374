"""Workers as the pods of a Job."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from contextlib import ExitStack

from ...._errors import DeadlineError, HostError
from ...._gpu.nodes import trimmed
from ...._gpu.survey import Survey
from ...._kube.admission import NamespaceLimits, is_openshift, list_if_allowed
from ...._kube.client import Client
from ...._kube.errors import ApiError, KubeError
from ...._kube.evidence import warning_events
from ...._kube.readiness import explain, pod_trouble
from ...._kube.resources import JOBS, NODES, PODS, Object, Resource, Selection, dig
from ...._kube.watch import Watch
from ...._task import Deadline
from ..child import OnLine
from ..engine.protocol import Bundle
from .job import JOB_LABEL, Rules, WorkerJob, code_manifest, job_manifest
from .pod_connection import PodConnection, why_ended

CONFIG_MAPS = Resource("v1", "ConfigMap", "configmaps", namespaced=True)

_INDEX = "batch.kubernetes.io/job-completion-index"
_NO_IMAGE = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")
# Pods that have no image, or are not even created, are not worth the rest of the timeout.
_STUCK_SECONDS = 60
_DELETE_SECONDS = 5


class PodLauncher:
    def __init__(self, client: Client, namespace: str, job: WorkerJob, deadline: Deadline) -> None:
        self.names = [f"pod-{number + 1}" for number in range(job.count)]
        self._client = client
        self._namespace = namespace
        self._job = job
        self._deadline = deadline
        self._pods: dict[str, Object] = {}  # By the worker's name.
        self._stuck_deadline: Deadline | None = None

    def launch(self, bundle: Bundle, listeners: Mapping[str, OnLine], stack: ExitStack) -> dict[str, PodConnection]:
        stack.callback(self._delete_job)
        created = self._create(JOBS, job_manifest(self._job, bundle["locust"], self._rules()))
        self._create(CONFIG_MAPS, code_manifest(created, bundle["code"]))
        selection = Selection(PODS, self._namespace, labels=f"{JOB_LABEL}={self._job.name}")
        with Watch(self._client, {"pods": selection}) as watch:
            watch.until("the load pods", lambda: self._waits_for(created, watch.objects("pods")), self._deadline)
        connections = {}
        for name in self.names:
            connections[name] = PodConnection(self._client, self._pods[name], listeners[name])
            stack.callback(connections[name].close)
        return connections

    def node_of(self, name: str) -> str:
        return str(self._pods[name]["spec"]["nodeName"])

    def _rules(self) -> Rules:
        nodes = list_if_allowed(self._client, Selection(NODES, trim=trimmed), self._deadline)
        return Rules(
            openshift=is_openshift(self._client, self._deadline),
            autopilot=Survey(version="", nodes=nodes).autopilot,
            limits=NamespaceLimits.read(self._client, self._namespace, self._deadline),
        )

    def _create(self, resource: Resource, body: Object) -> Object:
        try:
            return self._client.request("POST", resource.path(self._namespace), self._deadline, body=body)
        except ApiError as error:
            if error.code != 409:
                raise
        # The name is random, so this is our own, whose answer was lost.
        return self._client.request("GET", resource.path(self._namespace, self._job.name), self._deadline)

    def _waits_for(self, job: Object, pods: list[Object]) -> str | None:
        """None once all the pods run, else how far they are."""
        for pod in pods:
            if ended := why_ended(self._client, pod):
                raise HostError(f"A load worker cannot start. {ended}")
            index = int(pod["metadata"]["annotations"][_INDEX])
            self._pods[self.names[index]] = pod
        waiting = [pod for pod in pods if dig(pod, "status", "phase") != "Running"]
        if not waiting and len(pods) == len(self.names):
            return None
        reason, message = next(filter(None, map(pod_trouble, waiting)), ("", ""))
        trouble = explain({"reason": reason, "message": message})
        state = f"{len(pods) - len(waiting)} of {len(self.names)} run. {trouble}".strip()
        if reason in _NO_IMAGE or len(pods) < len(self.names):
            self._fail_if_stuck_for_long(job, state)
        else:
            self._stuck_deadline = None
        if reason == "Unschedulable":
            return f"{state} Each needs a free CPU on a node without pods of the workload."
        return state

    def _fail_if_stuck_for_long(self, job: Object, state: str) -> None:
        if self._stuck_deadline is None:
            self._stuck_deadline = self._client.task.deadline(_STUCK_SECONDS)
        if self._stuck_deadline.passed:
            seen = " ".join([state, *warning_events(self._client, job, limit=1)])
            raise DeadlineError(f"The load pods have not started in {_STUCK_SECONDS} s: {seen}")

    def _delete_job(self) -> None:
        """If this fails, the workers end by themselves, and the Job goes a minute later."""
        path = JOBS.path(self._namespace, self._job.name)
        with contextlib.suppress(KubeError):
            self._client.send("DELETE", path, body={"propagationPolicy": "Background"}, seconds=_DELETE_SECONDS)
