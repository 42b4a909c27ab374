"""The Job whose pods are workers, and the ConfigMap with their code. Pure functions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...._kube.admission import NamespaceLimits, security_context
from ...._kube.resources import Object

# On nodes that are kept for load, as a label and as a taint. Such nodes are no part of what is measured.
LOAD_NODES = "scalebench.io/load"
JOB_LABEL = "scalebench.io/load-job"

_START = (
    "import sys; sys.path.append('/code/code.zip'); "
    "from module_utils._bench.load.engine.worker_main import main_in_pod; main_in_pod()"
)
# A worker uses one core at most. It has limits only if its namespace demands them, since throttling adds to latencies.
_SIZE = {"cpu": ("1", "1"), "memory": ("512Mi", "1Gi")}
_SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"
_TERM = re.compile(r"(!?)([\w./-]+)(?:(==|!=|=| in | notin )(\([^)]*\)|[\w.-]*))?")
_OPERATORS = {"=": "In", "==": "In", "in": "In", "!=": "NotIn", "notin": "NotIn", "": "Exists", "!": "DoesNotExist"}


@dataclass(frozen=True)
class WorkerJob:
    name: str
    count: int
    image: str | None
    node_selectors: Mapping[str, str]
    workload: Object  # The label selector of the pods to stay apart from.
    start_seconds: float  # How long a worker waits for its plan.
    life_seconds: float  # After this the cluster ends the Job, whatever has become of the controller.


@dataclass(frozen=True)
class Rules:
    """What the cluster and the namespace demand of a pod."""

    openshift: bool = False
    autopilot: bool = False
    limits: NamespaceLimits = field(default_factory=NamespaceLimits)


def job_manifest(job: WorkerJob, locust_version: str, rules: Rules) -> Object:
    labels = {JOB_LABEL: job.name}
    container = {
        "name": "worker",
        "image": job.image or f"docker.io/locustio/locust:{locust_version}",
        "imagePullPolicy": "IfNotPresent",
        "command": ["python3", "-B", "-P", "-c", _START, f"{job.start_seconds:.0f}"],
        "workingDir": "/tmp",
        "resources": {"requests": {resource: request for resource, (request, _) in _SIZE.items()}},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [{"name": "code", "mountPath": "/code"}, {"name": "tmp", "mountPath": "/tmp"}],
    }
    rules.limits.fit(container, _SIZE)
    # The scheduler holds this rule both ways, so it also keeps the workload's later pods off the workers' nodes.
    apart = {"labelSelector": job.workload, "topologyKey": "kubernetes.io/hostname"}
    tolerated = {LOAD_NODES: "true", **job.node_selectors}
    pod = {
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 2,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "nodeSelector": dict(job.node_selectors),
        "tolerations": [{"key": key, "value": value, "effect": "NoSchedule"} for key, value in tolerated.items()],
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}},
        "securityContext": security_context(openshift=rules.openshift),
        "containers": [container],
        "volumes": [{"name": "code", "configMap": {"name": job.name}}, {"name": "tmp", "emptyDir": {}}],
    }
    annotations = {_SAFE_TO_EVICT: "false", "karpenter.sh/do-not-disrupt": "true"}
    # On Autopilot that annotation makes an extended-duration pod, which may have no inter-pod affinity.
    if rules.autopilot and LOAD_NODES in job.node_selectors:
        del pod["affinity"]  # Autopilot taints the nodes that it adds for this selector, which keeps the workload off.
    elif rules.autopilot:
        del annotations[_SAFE_TO_EVICT]
    return {
        "metadata": {"name": job.name, "labels": labels},
        "spec": {
            "completionMode": "Indexed",
            "completions": job.count,
            "parallelism": job.count,
            "backoffLimit": 0,
            "activeDeadlineSeconds": int(job.life_seconds),
            "ttlSecondsAfterFinished": 60,
            "template": {"metadata": {"labels": labels, "annotations": annotations}, "spec": pod},
        },
    }


def code_manifest(job: Object, archive: str) -> Object:
    """A ConfigMap that is deleted with the Job. The request and the locustfile may hold secrets, and stay out."""
    name, uid = job["metadata"]["name"], job["metadata"]["uid"]
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": uid}
    return {"metadata": {"name": name, "ownerReferences": [owner]}, "binaryData": {"code.zip": archive}}


def label_selector(text: str) -> Object:
    """A selector as a scale gives it, such as `app=web,tier in (a,b),!canary`, in the form that affinities take."""
    expressions = []
    for absent, key, operator, values in _TERM.findall(text):
        expression: Object = {"key": key, "operator": _OPERATORS[operator.strip() or absent]}
        if operator:
            expression["values"] = [each.strip() for each in values.strip("()").split(",")]
        expressions.append(expression)
    return {"matchExpressions": expressions}
