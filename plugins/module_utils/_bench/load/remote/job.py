"""The Job whose pods are workers, and the ConfigMap with their code. Pure functions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ...._kube.resources import Object

# On nodes that are kept for load, as a label and as a taint. Such nodes are no part of what is measured.
LOAD_NODES = "scalebench.io/load"
JOB_LABEL = "scalebench.io/load-job"

_START = (
    "import sys; sys.path.append('/code/code.zip'); "
    "from module_utils._bench.load.engine.worker import main_in_pod; main_in_pod()"
)
_TERM = re.compile(r"(!?)([\w./-]+)(?:(==|!=|=| in | notin )(\([^)]*\)|[\w.-]*))?")
_OPERATORS = {"=": "In", "==": "In", "in": "In", "!=": "NotIn", "notin": "NotIn", "": "Exists", "!": "DoesNotExist"}


@dataclass(frozen=True)
class Wanted:
    name: str
    count: int
    image: str | None
    node_selectors: Mapping[str, str]
    workload: Object  # The label selector of the pods to stay apart from.
    start_seconds: float
    life_seconds: float


def job(wanted: Wanted, locust_version: str) -> Object:
    labels = {JOB_LABEL: wanted.name}
    container = {
        "name": "worker",
        "image": wanted.image or f"locustio/locust:{locust_version}",
        "imagePullPolicy": "IfNotPresent",
        "command": ["python3", "-B", "-P", "-c", _START, f"{wanted.start_seconds:.0f}"],
        "workingDir": "/tmp",
        # A worker uses one core at most. A limit would add throttling to the latencies.
        "resources": {"requests": {"cpu": "1", "memory": "512Mi"}},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [{"name": "code", "mountPath": "/code"}, {"name": "tmp", "mountPath": "/tmp"}],
    }
    # The scheduler holds this rule both ways, so it also keeps the workload's later pods off the workers' nodes.
    apart = {"labelSelector": wanted.workload, "topologyKey": "kubernetes.io/hostname"}
    tolerated = {LOAD_NODES: "true", **wanted.node_selectors}
    pod = {
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 2,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "nodeSelector": dict(wanted.node_selectors),
        "tolerations": [{"key": key, "value": value, "effect": "NoSchedule"} for key, value in tolerated.items()],
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}},
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": 65534,
            "runAsGroup": 65534,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "containers": [container],
        "volumes": [{"name": "code", "configMap": {"name": wanted.name}}, {"name": "tmp", "emptyDir": {}}],
    }
    annotations = {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false", "karpenter.sh/do-not-disrupt": "true"}
    return {
        "metadata": {"name": wanted.name, "labels": labels},
        "spec": {
            "completionMode": "Indexed",
            "completions": wanted.count,
            "parallelism": wanted.count,
            "backoffLimit": 0,
            "activeDeadlineSeconds": int(wanted.life_seconds),
            "ttlSecondsAfterFinished": 60,
            "template": {"metadata": {"labels": labels, "annotations": annotations}, "spec": pod},
        },
    }


def code(job: Object, archive: str) -> Object:
    """It belongs to the Job, and goes with it. The request and the locustfile may hold secrets, and are not in it."""
    name, uid = job["metadata"]["name"], job["metadata"]["uid"]
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": uid}
    return {"metadata": {"name": name, "ownerReferences": [owner]}, "binaryData": {"code.zip": archive}}


def label_selector(text: str) -> Object:
    """A selector as a scale gives it, such as `app=web,tier in (a,b),!canary`, in the form that affinities take."""
    expressions = []
    for absent, key, operator, values in _TERM.findall(text):
        kind = _OPERATORS[operator.strip() or absent]
        listed = {"values": [each.strip() for each in values.strip("()").split(",")]} if operator else {}
        expressions.append({"key": key, "operator": kind, **listed})
    return {"matchExpressions": expressions}
