"""Jobs for tests, and the statuses that each kind's controller writes."""

import time

MERGE = "application/merge-patch+json"


def batch_job(name="work", *, script="pass", image="none", labels=None, pod=None, **spec):
    container = {"name": "main", "image": image, "command": ["python3", "-uc", script]}
    pod = {"restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "containers": [container]} | (pod or {})
    metadata = {"generateName" if name.endswith("-") else "name": name} | ({"labels": labels} if labels else {})
    spec = {"backoffLimit": 0, "template": {"spec": pod}} | spec
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}


def eventually(probe):
    end = time.monotonic() + 60
    while not (found := probe()):
        assert time.monotonic() < end
        time.sleep(0.05)
    return found


def conditions(*true, reason="Because", **others):
    statuses = dict.fromkeys(true, "True") | others
    return {"conditions": [{"type": name, "status": status, "reason": reason} for name, status in statuses.items()]}


def _ray(deployment, job=None):
    return {"jobDeploymentStatus": deployment, "jobStatus": job, "message": "Because"}


def _argo(phase):
    return {"phase": phase, "message": "Because"} | conditions("Completed")


def _spark(state):
    return {"applicationState": {"state": state, "errorMessage": "Because"}}


def _volcano(phase):
    return {"state": {"phase": phase, "reason": "Because"}}


_KUBEFLOW = (
    [conditions("Created"), conditions("Created", "Running"), conditions("Created", "Restarting", Failed="False")],
    conditions("Created", "Succeeded", Running="False"),
    [conditions("Created", "Failed", Running="False")],
)

# Of each custom kind: statuses that are no ending, its success, and its failures.
LIVES = {
    ("kubeflow.org/v1alpha1", "StudyJob"): (
        [{"condition": "Created"}, {"condition": "Running"}],
        {"condition": "Completed"},
        [{"condition": "Failed"}],
    ),
    ("kubeflow.org/v1beta1", "Experiment"): _KUBEFLOW,
    ("kubeflow.org/v1", "PyTorchJob"): _KUBEFLOW,
    ("kubeflow.org/v1", "TFJob"): _KUBEFLOW,
    ("kubeflow.org/v2beta1", "MPIJob"): _KUBEFLOW,
    ("trainer.kubeflow.org/v1alpha1", "TrainJob"): (
        [conditions("Suspended")],
        conditions("Complete", Suspended="False"),
        [conditions("Failed")],
    ),
    ("jobset.x-k8s.io/v1alpha2", "JobSet"): (
        [conditions("StartupPolicyCompleted")],
        conditions("StartupPolicyCompleted", "Completed"),
        [conditions("Failed")],
    ),
    ("ray.io/v1", "RayJob"): (
        [_ray("Initializing"), _ray("Retrying", "FAILED"), _ray("Running", "SUCCEEDED")],
        _ray("Complete", "SUCCEEDED"),
        [_ray("Failed", "SUCCEEDED"), _ray("ValidationFailed"), _ray("Complete", "STOPPED"), _ray("Complete")],
    ),
    ("argoproj.io/v1alpha1", "Workflow"): (
        [{"phase": "Running"}],
        _argo("Succeeded"),
        [_argo("Failed"), _argo("Error")],
    ),
    ("sparkoperator.k8s.io/v1beta2", "SparkApplication"): (
        [_spark("SUBMISSION_FAILED"), _spark("FAILING"), _spark("SUCCEEDING")],
        _spark("COMPLETED"),
        [_spark("FAILED")],
    ),
    ("batch.volcano.sh/v1alpha1", "Job"): (
        [_volcano("Running"), _volcano("Restarting")],
        _volcano("Completed"),
        [_volcano("Failed"), _volcano("Terminated"), _volcano("Aborted")],
    ),
    ("tekton.dev/v1", "PipelineRun"): (
        [conditions(Succeeded="Unknown", reason="Running")],
        conditions("Succeeded"),
        [conditions(Succeeded="False")],
    ),
}


def crd(api_version, kind):
    """One that takes any content. Argo's has no status subresource, so each status is a new generation."""
    group, version = api_version.split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    served = {"name": version, "served": True, "storage": True, "schema": schema}
    served["subresources"] = {} if kind == "Workflow" else {"status": {}}
    names = {"kind": kind, "plural": f"{kind.lower()}s"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{names['plural']}.{group}", "annotations": {"api-approved.kubernetes.io": "unapproved"}},
        "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": [served]},
    }
