"""What the observer keeps of an object, so that the analysis can tell who else acted on it."""

from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.autoscalers.hpa import Hpa
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.observer import Observer, trimmed
from ansible_collections.scalebench.kube.plugins.module_utils._kube.stream import Event

SPEC = {"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "maxReplicas": 3}
METADATA = {"name": "web", "uid": "u"}


def observed(source, *objects):
    observer = Observer(Hpa("shop", "web", SPEC).watched)
    return observer.lines([Event(source, "put", at, each) for at, each in enumerate(objects)])


def test_a_target_tells_who_scaled_it_and_that_its_template_changed_but_not_how():
    def deployment(password):
        managers = [
            {"manager": "helm", "fieldsV1": {"f:spec": {"f:template": {}}}},
            {"manager": "kube-controller-manager", "fieldsV1": {"f:status": {"f:replicas": {}}}},
            {"manager": "kubectl", "fieldsV1": {"f:spec": {"f:replicas": {}}}},
        ]
        return {
            "apiVersion": "apps/v1",
            "metadata": METADATA | {"managedFields": managers},
            "spec": {"replicas": 2, "template": {"env": password}},
            "status": {"conditions": [{"type": "ReplicaFailure", "status": "True", "message": "exceeded quota"}]},
        }

    before, after = observed("target", deployment("hunter2"), deployment("hunter3"))
    assert (before["scaled_by"], before["failure"]) == ("kubectl", "exceeded quota")
    assert before["template"] != after["template"] and "hunter" not in str(before)


def test_an_oom_kill_is_the_same_before_and_after_the_restart():
    def pod(**state):
        status = {"phase": "Running", "initContainerStatuses": [{"name": "proxy", **state}]}
        return trimmed({"metadata": METADATA | {"labels": {"pod-template-hash": "v1"}}, "spec": {}, "status": status})

    ended = {"terminated": {"reason": "OOMKilled", "finishedAt": "2026-01-01T00:00:00Z"}}
    lines = observed("pod", pod(state=ended), pod(state={"running": {}}, lastState=ended, restartCount=1))
    assert [(each["revision"], each["oom_killed"]) for each in lines] == [("v1", {"proxy": "2026-01-01T00:00:00Z"})] * 2


def test_the_hpas_spec_is_recorded_only_while_it_is_edited():
    specs = [SPEC, SPEC | {"maxReplicas": 9}, SPEC]
    lines = observed("hpa", *({"metadata": METADATA, "spec": spec} for spec in specs))
    assert [each.get("spec") for each in lines] == [None, specs[1], None]
