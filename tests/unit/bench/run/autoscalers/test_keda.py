from types import SimpleNamespace

from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.autoscalers.hpa import Hpa
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.autoscalers.keda import ScaledObject

from tests.support.views import pod, view_of

HPA = {"spec": {"maxReplicas": 5, "scaleTargetRef": {"kind": "Deployment", "name": "w"}}}
FOUND = {"metadata": {"namespace": "n", "name": "w"}, "spec": {"triggers": [{"type": "kafka"}]}}


def view(active, replicas, pods=0, ready=True, annotations=None):
    conditions = [{"type": "Active", "status": str(active)}, {"type": "Ready", "status": str(ready), "message": "p@ss"}]
    found = FOUND | {"metadata": {"annotations": annotations}, "status": {"conditions": conditions}}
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


def test_work_that_comes_now_and_then_ends_the_wait_for_zero():
    clock = SimpleNamespace()
    autoscaler, found = connected(clock), []
    for at, active, replicas in ((0, False, 1), (100, True, 1), (130, False, 1), (430, False, 0)):
        clock.now = lambda at=at: at
        found.append(autoscaler.steady_replicas(view(active, replicas)))
    assert found == [0, 1, 1, 0]


def test_pods_that_an_annotation_keeps_are_not_waited_out():
    autoscaler, keeps = connected(SimpleNamespace(now=lambda: 0)), {"autoscaling.keda.sh/paused-scale-in": "true"}
    assert [autoscaler.steady_replicas(view(False, replicas, annotations=keeps)) for replicas in (1, 0)] == [1, 0]


def test_what_its_hpa_quotes_of_kedas_errors_is_neither_recorded_nor_shown():
    failed = {"type": "ScalingActive", "status": "False", "reason": "FailedGetExternalMetric", "message": "u:p@ss@mq"}
    watched = connected(None).watched[0]
    hpa = watched.selection.trim(HPA | {"status": {"conditions": [failed]}})
    for text in (str(watched.line_of(hpa, {})), Hpa("n", "h", HPA["spec"]).missing_metrics(view_of(hpa=[hpa])).text):
        assert "FailedGetExternalMetric" in text
        assert "p@ss" not in text


def test_failing_triggers_are_named_without_their_message():
    missing = connected(None).obstacle(view(False, 0, ready=False))
    assert "not Ready" in missing.text
    assert "p@ss" not in missing.text


def test_a_plain_hpa_at_zero_ends_the_wait_soon():
    missing = Hpa("n", "w", HPA["spec"]).obstacle(view(False, 0))
    assert ("switches its HPA off" in missing.text, missing.timeout) == (True, 5)
