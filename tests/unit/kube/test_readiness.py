import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._kube.readiness import (
    FailedObjectError,
    rollout_is_held,
    waiting_for,
)


def obj(kind, status, api="apps/v1", **spec):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": "x", "generation": 2}, "spec": spec, "status": status}


def deployment(**status):
    done = {"observedGeneration": 2, "replicas": 3, "updatedReplicas": 3, "availableReplicas": 3}
    return obj("Deployment", done | status, replicas=3)


def paused(**status):
    return deployment(**status) | {"spec": {"replicas": 3, "paused": True}}


def conditions(**found):
    return {"conditions": [{"type": kind, "status": status, "reason": "Why"} for kind, status in found.items()]}


def custom(**generations):
    found = [{"type": kind, "status": "True", "observedGeneration": seen} for kind, seen in generations.items()]
    return obj("Widget", {"conditions": found}, "example.com/v1")


def partitioned(updated):
    status = {"observedGeneration": 2, "readyReplicas": 3, "updatedReplicas": updated}
    return obj("StatefulSet", status, replicas=3, updateStrategy={"rollingUpdate": {"partition": 2}})


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (deployment(), None),
        (deployment(observedGeneration=1), "its controller has not seen the change yet"),
        (deployment(availableReplicas=None), "0 of 3 pods are ready"),
        (deployment(updatedReplicas=1), "1 of 3 pods are up to date"),
        (deployment(replicas=4), "1 old pods remain"),
        (obj("DaemonSet", {"desiredNumberScheduled": 0}), "its controller has not seen it yet"),
        (
            obj(
                "StatefulSet",
                {"observedGeneration": 2, "readyReplicas": 1},
                replicas=1,
                updateStrategy={"type": "OnDelete"},
            ),
            None,
        ),
        (obj("Service", {}, "v1", type="LoadBalancer"), "its load balancer has no address yet"),
        (obj("Service", {}, "v1", type="ClusterIP"), None),
        (obj("Job", conditions(Complete="True"), "batch/v1"), None),
        (obj("Job", conditions(Failed="True"), "batch.volcano.sh/v1alpha1"), None),
        (obj("Certificate", conditions(Ready="False"), "example.com/v1"), "it is not Ready. Why"),
        (paused(availableReplicas=1), "1 of 3 pods are ready, and it is paused"),
        (obj("ReplicaSet", {"observedGeneration": 2, "readyReplicas": 1}, replicas=1), "0 of 1 pods are ready"),
        (obj("ReplicaSet", {"observedGeneration": 2, "availableReplicas": 1}, replicas=1), None),
        (custom(Ready=2), None),
        (custom(Ready=0), None),
        (custom(Ready=1), "its controller has not seen the change yet"),
        (custom(Stalled=1), "its controller has not seen the change yet"),
        (custom(Ready=2, Reconciling=2), "it is Reconciling"),
        (obj("Job", {}, "batch/v1", suspend=True), "it is suspended, and runs only once spec.suspend is false"),
        (partitioned(updated=0), "0 of 1 pods are up to date"),
        (partitioned(updated=1), None),
    ],
)
def test_what_it_waits_for(given, expected):
    assert waiting_for(given) == expected


@pytest.mark.parametrize(
    "given",
    [
        obj("Job", conditions(Failed="True"), "batch/v1"),
        custom(Stalled=2),
        obj("CustomResourceDefinition", conditions(NamesAccepted="False"), "apiextensions.k8s.io/v1"),
        obj("Pod", {"phase": "Failed"}, "v1"),
        deployment(conditions=[{"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"}]),
    ],
)
def test_a_failure_does_not_wait(given):
    with pytest.raises(FailedObjectError, match="x failed"):
        waiting_for(given)


@pytest.mark.parametrize(
    ("given", "held"),
    [
        pytest.param(paused(replicas=None, updatedReplicas=None), True, id="created paused"),
        pytest.param(paused(updatedReplicas=None), True, id="a new template"),
        pytest.param(paused(replicas=4, updatedReplicas=2), True, id="in mid-rollout"),
        pytest.param(paused(replicas=1, updatedReplicas=1), False, id="scaled up"),
        pytest.param(paused(), False, id="rolled out"),
        pytest.param(paused(observedGeneration=1, updatedReplicas=None), False, id="not seen yet"),
        pytest.param(deployment(updatedReplicas=None), False, id="not paused"),
    ],
)
def test_a_pause_ends_the_wait_only_if_it_holds_a_rollout(given, held):
    assert rollout_is_held(given) is held
