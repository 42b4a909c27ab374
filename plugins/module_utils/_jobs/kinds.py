"""How each known kind of job ends, and where its pods are."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from .rules import Condition, Field, Rule


@dataclass(frozen=True)
class Kind:
    operator: str = ""
    success: tuple[Rule, ...] = ()
    failure: tuple[Rule, ...] = ()
    # Labels that mark its pods, each with the field that holds the value. Without any, pods are found by their owner.
    pods: Mapping[str, str] = field(default_factory=dict)
    # Whether its controller runs a changed spec. Many take the change, ignore it and keep their old status.
    editable: bool = False
    # Failure is certain, and the controller is about to delete pods whose logs would explain it.
    doomed: tuple[Rule, ...] = ()


def _condition(name: str, status: str = "True") -> tuple[Rule, ...]:
    return ((Condition(name, status),),)


def _field(path: str, *values: str) -> tuple[Rule, ...]:
    return ((Field(path, values),),)


_NAME = "metadata.name"
_FAILED = _condition("Failed")
_JOB_SET_PODS = {"jobset.sigs.k8s.io/jobset-name": _NAME}
_TRAINING = Kind("Kubeflow's operator", _condition("Succeeded"), _FAILED, {"training.kubeflow.org/job-name": _NAME})
_RAY_COMPLETE = Field("status.jobDeploymentStatus", ("Complete",))

UNKNOWN = Kind()

# By API group and kind. Of two kinds with one name, the first is meant unless a group is given.
KINDS: dict[tuple[str, str], Kind] = {
    ("kubeflow.org", "StudyJob"): Kind(
        "Katib", _field("status.condition", "Completed"), _field("status.condition", "Failed")
    ),
    ("batch", "Job"): Kind("Kubernetes", _condition("Complete"), _FAILED, doomed=_condition("FailureTarget")),
    ("kubeflow.org", "Experiment"): Kind(
        "Katib", _condition("Succeeded"), _FAILED, {"katib.kubeflow.org/experiment": _NAME}, editable=True
    ),
    ("kubeflow.org", "PyTorchJob"): _TRAINING,
    ("kubeflow.org", "TFJob"): _TRAINING,
    ("kubeflow.org", "MPIJob"): _TRAINING,
    ("trainer.kubeflow.org", "TrainJob"): Kind("Kubeflow Trainer", _condition("Complete"), _FAILED, _JOB_SET_PODS),
    ("jobset.x-k8s.io", "JobSet"): Kind("JobSet", _condition("Completed"), _FAILED, _JOB_SET_PODS),
    ("ray.io", "RayJob"): Kind(
        "KubeRay",
        ((_RAY_COMPLETE, Field("status.jobStatus", ("SUCCEEDED",))),),
        (
            *_field("status.jobDeploymentStatus", "Failed", "ValidationFailed"),
            (_RAY_COMPLETE, Field("status.jobStatus", ("SUCCEEDED",), negated=True)),
        ),
        {"job-name": _NAME, "ray.io/cluster": "status.rayClusterName"},
    ),
    ("argoproj.io", "Workflow"): Kind(
        "Argo Workflows",
        _field("status.phase", "Succeeded"),
        _field("status.phase", "Failed", "Error"),
        {"workflows.argoproj.io/workflow": _NAME},
    ),
    ("sparkoperator.k8s.io", "SparkApplication"): Kind(
        "the Spark operator",
        _field("status.applicationState.state", "COMPLETED"),
        _field("status.applicationState.state", "FAILED"),
        {"sparkoperator.k8s.io/app-name": _NAME},
        editable=True,
    ),
    ("batch.volcano.sh", "Job"): Kind(
        "Volcano",
        _field("status.state.phase", "Completed"),
        _field("status.state.phase", "Failed", "Terminated", "Aborted"),
        {"volcano.sh/job-name": _NAME},
    ),
    ("tekton.dev", "PipelineRun"): Kind(
        "Tekton Pipelines", _condition("Succeeded"), _condition("Succeeded", "False"), {"tekton.dev/pipelineRun": _NAME}
    ),
}


def kind_of(api_version: str, kind: str) -> Kind:
    return KINDS.get((api_version.rpartition("/")[0], kind), UNKNOWN)
