from types import SimpleNamespace

from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.autoscalers.hpa import Hpa
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.autoscalers.keda import ScaledObject

from tests.support.views import pod, view_of

HPA = {"spec": {"maxReplicas": 5, "scaleTargetRef": {"kind": "Deployment", "name": "w"}}}
FOUND = {"metadata": {"namespace": "n", "name": "w"}, "spec": {"triggers": [{"type": "kafka"}]}}


def view(active, replicas, pods=0, ready=True):
    conditions = [{"type": "Active", "status": str(active)}, {"type": "Ready", "status": str(ready), "message": "p@ss"}]
    found = FOUND | {"status": {"conditions": conditions}}
    return view_of(scaled_object=[found], hpa=[HPA], target=[{"spec": {"replicas": replicas}}], pod=[pod()] * pods)


def connected(clock):
    client = SimpleNamespace(
        request=lambda *_: FOUND | {"status": {"hpaName": "h"}},
        get=lambda *_: HPA,
        task=SimpleNamespace(deadline=lambda seconds: None),
    )
    autoscaler = ScaledObject(FOUND, clock)
    autoscaler.connect(client, SimpleNamespace(remaining=9))
    return autoscaler


def test_it_is_at_rest_only_without_work_replicas_and_pods():
    autoscaler = connected(SimpleNamespace(now=lambda: 0))
    views = (view(True, 1, 1), view(False, 1, 1), view(False, 0, 1), view(False, 0))
    assert [autoscaler.waits_for(each) is None for each in views] == [False, False, False, True]


def test_a_trigger_that_outlasts_any_earlier_load_has_other_work():
    clock = SimpleNamespace()
    autoscaler, found = connected(clock), []
    for at, active in ((0, True), (80, False), (81, True), (170, True), (172, True)):
        clock.now = lambda at=at: at
        found.append(autoscaler.steady_replicas(view(active, 1)))
    assert found == [0, 0, 0, 0, 1]


def test_failing_triggers_are_named_without_their_message():
    missing = connected(None).obstacle(view(False, 0, ready=False))
    assert "not Ready" in missing.text
    assert "p@ss" not in missing.text


def test_a_plain_hpa_at_zero_ends_the_wait_soon():
    missing = Hpa("n", "w", HPA["spec"]).obstacle(view(False, 0))
    assert ("switches its HPA off" in missing.text, missing.timeout) == (True, 5)
