"""The Kubernetes objects of the built-in workload."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..._kube.admission import ANY_USER, security_context
from ..._kube.resources import Object
from .built_in import NO_LIMIT, BuiltInSettings

PATH = "/calculate"
# Holds the server, and a Dockerfile for it.
SOURCE_FOLDER = Path(__file__).parents[4] / "roles/hpa_bench/files"

_NAME = "fib"
_LABELS = {"app": _NAME}
_PORT = 5000


def objects(settings: BuiltInSettings, image: str) -> list[Object]:
    """The server is mounted from a ConfigMap, so `image` can be any with python3."""
    selector = {"matchLabels": _LABELS}
    template = {"metadata": {"labels": _LABELS}, "spec": _pod(settings, image)}
    ports = [{"name": "web", "port": _PORT, "targetPort": "web"}]
    found = [
        _object("v1", "ConfigMap", data={"fib.py": (SOURCE_FOLDER / "fib.py").read_text()}),
        _object(
            "apps/v1",
            "Deployment",
            metadata={"name": _NAME, "annotations": {ANY_USER: "true"}},
            spec={"replicas": settings.min_replicas, "selector": selector, "template": template},
        ),
        _object("autoscaling/v2", "HorizontalPodAutoscaler", spec=_autoscaler(settings)),
        _object("v1", "Service", spec={"type": settings.service_type, "selector": _LABELS, "ports": ports}),
    ]
    if settings.max_unavailable is not None:
        budget = {"maxUnavailable": settings.max_unavailable, "selector": selector}
        found.append(_object("policy/v1", "PodDisruptionBudget", spec=budget))
    return found


def _object(api_version: str, kind: str, **content: Any) -> Object:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": _NAME}, **content}


def _pod(settings: BuiltInSettings, image: str) -> dict[str, Any]:
    pod: dict[str, Any] = {
        "nodeSelector": settings.node_selectors,
        "tolerations": settings.tolerations,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "securityContext": security_context(openshift=False),
        "containers": [_container(settings, image)],
        "volumes": [{"name": "app", "configMap": {"name": _NAME}}],
    }
    if settings.runtime_class:
        pod["runtimeClassName"] = settings.runtime_class
    return pod


def _container(settings: BuiltInSettings, image: str) -> dict[str, Any]:
    limits = {"cpu": settings.cpu_limit, "memory": settings.memory_limit}
    container: dict[str, Any] = {
        "name": _NAME,
        "image": image,
        "imagePullPolicy": "IfNotPresent",
        "command": ["python3", "/app/fib.py"],
        "env": [{"name": "FIB_N", "value": str(settings.fib_n)}, {"name": "WORKERS", "value": str(settings.workers)}],
        "ports": [{"name": "web", "containerPort": _PORT}],
        "resources": {
            "requests": {"cpu": settings.cpu_request, "memory": settings.memory_request},
            "limits": {resource: amount for resource, amount in limits.items() if amount != NO_LIMIT},
        },
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [{"name": "app", "mountPath": "/app"}],
    }
    if settings.readiness_probe:
        container["readinessProbe"] = {
            "tcpSocket": {"port": "web"},
            "initialDelaySeconds": settings.readiness_delay,
            "periodSeconds": 1,
            "failureThreshold": 10,
        }
    return container


def _autoscaler(settings: BuiltInSettings) -> dict[str, Any]:
    target = {"type": "Utilization", "averageUtilization": settings.target_cpu}
    return {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": _NAME},
        "minReplicas": settings.min_replicas,
        "maxReplicas": settings.max_replicas,
        "metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": target}}],
        "behavior": settings.behavior,
    }
