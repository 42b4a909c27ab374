"""How each known kind of job ends, and where its pods are."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from .rules import Condition, Field, Present, Rule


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
    # The field that counts its failed attempts, or else the one that counts all its runs.
    failed_attempts: str = ""
    runs: str = ""


def _condition(name: str, status: str = "True") -> tuple[Rule, ...]:
    return ((Condition(name, status),),)


def _field(path: str, *values: str) -> tuple[Rule, ...]:
    return ((Field(path, values),),)


_NAME = "metadata.name"
_FAILED = _condition("Failed")
_JOB_SET_PODS = {"jobset.sigs.k8s.io/jobset-name": _NAME}
_RAY_COMPLETE = Field("status.jobDeploymentStatus", ("Complete",))
_RAY_SUCCEEDED = Field("status.jobStatus", ("SUCCEEDED",))
# Up to 1.0, KubeRay says Running for as long as the job's cluster exists. Later ones set endTime only after Running.
_RAY_LEFT_RUNNING = (Field("status.jobDeploymentStatus", ("Running",)), Present("status.endTime"))
# Until November 2018, when its status had `appId`, the Spark operator left a submission that it did not retry in this
# state. Later ones go on to a retry or to FAILED.
_SPARK_NEVER_SUBMITTED = (
    Field("status.applicationState.state", ("SUBMISSION_FAILED",)),
    Present("status.appId"),
    Present("status.submissionRetries", negated=True),
)
# Older Katibs label their algorithm's pod `experiment`. Any pod may have that label, so `suggestion` must exist too.
_KATIB_PODS = {"katib.kubeflow.org/experiment": _NAME, "suggestion,experiment": _NAME}


def _training(old_field: str, old_label: str) -> Kind:
    """In v1alpha1 these kinds had a field in place of conditions. Their pods' label has had three spellings."""
    return Kind(
        "Kubeflow's operator",
        _condition("Succeeded") + _field(old_field, "Succeeded"),
        _FAILED + _field(old_field, "Failed"),
        dict.fromkeys(("training.kubeflow.org/job-name", old_label, old_label.replace("-", "_")), _NAME),
    )


UNKNOWN = Kind()

# By API group and kind. Of two kinds with one name, the first is meant unless a group is given.
KINDS: dict[tuple[str, str], Kind] = {
    ("kubeflow.org", "StudyJob"): Kind(
        "Katib",
        # Before 2019, Katib misspelt the field.
        _field("status.condition", "Completed") + _field("status.conditon", "Completed"),
        _field("status.condition", "Failed") + _field("status.conditon", "Failed"),
    ),
    ("batch", "Job"): Kind(
        "Kubernetes",
        _condition("Complete"),
        _FAILED,
        doomed=_condition("FailureTarget"),
        failed_attempts="status.failed",
    ),
    ("kubeflow.org", "Experiment"): Kind("Katib", _condition("Succeeded"), _FAILED, _KATIB_PODS, editable=True),
    ("kubeflow.org", "PyTorchJob"): _training("status.state", "pytorch-job-name"),
    ("kubeflow.org", "TFJob"): _training("status.state", "tf-job-name"),
    ("kubeflow.org", "MPIJob"): _training("status.launcherStatus", "mpi-job-name"),
    ("trainer.kubeflow.org", "TrainJob"): Kind("Kubeflow Trainer", _condition("Complete"), _FAILED, _JOB_SET_PODS),
    ("jobset.x-k8s.io", "JobSet"): Kind(
        "JobSet", _condition("Completed"), _FAILED, _JOB_SET_PODS, failed_attempts="status.restarts"
    ),
    ("ray.io", "RayJob"): Kind(
        "KubeRay",
        ((_RAY_COMPLETE, _RAY_SUCCEEDED), (*_RAY_LEFT_RUNNING, _RAY_SUCCEEDED)),
        (
            *_field("status.jobDeploymentStatus", "Failed", "ValidationFailed"),
            (_RAY_COMPLETE, Field("status.jobStatus", ("SUCCEEDED",), negated=True)),
            (*_RAY_LEFT_RUNNING, Field("status.jobStatus", ("FAILED",))),
        ),
        {"job-name": _NAME, "ray.io/cluster": "status.rayClusterName"},
        failed_attempts="status.failed",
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
        (*_field("status.applicationState.state", "FAILED"), _SPARK_NEVER_SUBMITTED),
        {"sparkoperator.k8s.io/app-name": _NAME},
        editable=True,
        runs="status.executionAttempts",
    ),
    ("batch.volcano.sh", "Job"): Kind(
        "Volcano",
        _field("status.state.phase", "Completed"),
        _field("status.state.phase", "Failed", "Terminated", "Aborted"),
        {"volcano.sh/job-name": _NAME},
        failed_attempts="status.retryCount",
    ),
    ("tekton.dev", "PipelineRun"): Kind(
        "Tekton Pipelines", _condition("Succeeded"), _condition("Succeeded", "False"), {"tekton.dev/pipelineRun": _NAME}
    ),
}


def kind_of(api_version: str, kind: str) -> Kind:
    return KINDS.get((api_version.rpartition("/")[0], kind), UNKNOWN)
