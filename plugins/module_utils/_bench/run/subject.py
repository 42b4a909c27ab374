"""Finds what a run measures: the autoscaler, its scale target and the target's pods."""

from __future__ import annotations

from dataclasses import dataclass

from ..._errors import InputError
from ..._kube.client import Client
from ..._kube.resources import NODES, PODS, SERVICES, Object, Selection, dig
from ..._task import Deadline
from ..model.lines import Container, SubjectLine
from ..model.outline import of_pod_template
from ..workload.manifests import Workload
from .autoscalers.base import Autoscaler, ScaleTarget
from .autoscalers.registry import find_autoscaler
from .observer import trimmed
from .scale_target import resource_in_any_version, with_usual_replicas


@dataclass(frozen=True)
class Subject:
    autoscaler: Autoscaler
    pod_selector: str
    selections: dict[str, Selection]  # What to watch, by source.
    line: SubjectLine
    replicas: int  # Those that the target wanted when it was found.
    pod_labels: dict[str, str]  # Of its pod template, if it has one.


def find_subject(client: Client, workload: Workload, deadline: Deadline) -> Subject:
    namespace = workload.namespace
    autoscaler = find_autoscaler(client, namespace, workload.hpa, deadline)
    autoscaler.connect(client, deadline)
    reference = autoscaler.target
    resource = resource_in_any_version(client, reference.api_version, reference.kind, deadline)
    path = resource.path(namespace, reference.name)
    target = client.get(path, deadline)
    scale = client.get(f"{path}/scale", deadline)
    if target is None or scale is None:
        raise InputError(
            f"The {autoscaler.KIND} {workload.hpa} scales {reference}, which does not exist or cannot be scaled."
        )
    pod_selector = dig(scale, "status", "selector") or _wait_for_selector(client, reference, path, deadline)
    usual = with_usual_replicas(client, resource, target, scale, deadline)
    selections: dict[str, Selection] = {
        "target": Selection(resource, namespace, reference.name, trim=usual),
        **{each.source: each.selection for each in autoscaler.watched},
        "pod": Selection(PODS, namespace, labels=pod_selector, trim=trimmed),
        "node": Selection(NODES, trim=trimmed),
    }
    if workload.service:
        selections["service"] = Selection(SERVICES, namespace, workload.service)
    line = SubjectLine(
        type="subject",
        at=client.task.clock.now(),
        kubernetes_version=client.request("GET", "/version", deadline).get("gitVersion"),
        namespace=namespace,
        kind=reference.kind,
        name=reference.name,
        hpa=autoscaler.hpa_spec,
        containers=_containers(target),
        pod_template=of_pod_template(dig(target, "spec", "template", default={})),
    )
    if facts := autoscaler.scaled_object:
        line["scaled_object"] = facts
    replicas = dig(scale, "spec", "replicas", default=0)
    pod_labels = dig(target, "spec", "template", "metadata", "labels", default={})
    return Subject(autoscaler, pod_selector, selections, line, replicas, pod_labels)


def _wait_for_selector(client: Client, target: ScaleTarget, path: str, deadline: Deadline) -> str:
    """A custom resource's scale has no selector until its operator has filled it in."""
    while not deadline.passed:
        client.task.waiting(f"Waiting for the pod selector of {target}")
        client.task.clock.sleep(1)
        if selector := dig(client.get(f"{path}/scale", deadline), "status", "selector"):
            return str(selector)
    raise deadline.error(f"the pod selector of {target}", "its scale has none")


def _containers(target: Object) -> list[Container]:
    return [
        Container(name=each.get("name"), image=each.get("image"), resources=each.get("resources"))
        for each in dig(target, "spec", "template", "spec", "containers", default=())
    ]
