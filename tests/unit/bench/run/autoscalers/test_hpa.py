from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.autoscalers.base import ScaleTarget
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.autoscalers.hpa import Hpa
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.observer import Observer
from ansible_collections.scalebench.kube.plugins.module_utils._kube.stream import Event

from tests.support.views import pod, view_of

SPEC = {"scaleTargetRef": {"kind": "Deployment", "name": "web"}}
HPA = Hpa("shop", "web", SPEC)


def hpa(active=True, desired=1, **spec):
    condition = {"type": "ScalingActive", "status": str(active), "reason": "FailedGetResourceMetric", "message": "503"}
    return {
        "metadata": {"name": "web", "uid": "u"},
        "spec": SPEC | spec,
        "status": {"conditions": [condition], "currentMetrics": [{}], "desiredReplicas": desired},
    }


def waits_for(found, *pods):
    return HPA.waits_for(view_of(hpa=[found], pod=pods))


def test_its_target_is_of_the_apps_group_unless_it_says_otherwise():
    assert HPA.target == ScaleTarget("apps/v1", "Deployment", "web")


def test_it_is_at_rest_with_metrics_and_with_everything_at_its_minimum():
    assert waits_for(hpa(), pod(), pod(False, phase="Failed")) is None
    assert "FailedGetResourceMetric: 503" in waits_for(hpa(active=False), pod()).text
    assert "2 pods" in waits_for(hpa(), pod(), pod(False)).text
    assert "3 recommended" in waits_for(hpa(desired=3), pod()).text
    assert "not settled at 2 (1 wanted" in waits_for(hpa(desired=2, minReplicas=2), pod(), pod()).text


def test_its_decisions_are_recorded_when_they_change():
    events = [
        Event("hpa", "put", 1, hpa(), listed=True),
        Event("hpa", "put", 2, hpa()),
        Event("service", "put", 2, hpa()),
        Event("hpa", "put", 3, hpa(desired=4)),
        Event("hpa", "delete", 4, hpa(desired=4)),
    ]
    condition = {"status": "True", "reason": "FailedGetResourceMetric", "message": "503"}
    common = {"type": "hpa", "uid": "u", "name": "web", "metrics": [{}], "conditions": {"ScalingActive": condition}}
    assert Observer(HPA.watched).lines(events) == [
        common | {"at": 1, "desired": 1, "listed": True},
        common | {"at": 3, "desired": 4},
        common | {"at": 4, "desired": 4, "gone": True},
    ]
