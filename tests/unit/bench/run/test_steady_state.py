from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.steady_state import missing_pods, surplus_nodes

from tests.support.views import pod, view_of


def test_it_waits_for_as_many_ready_pods_as_the_autoscaler_names():
    assert missing_pods(view_of(pod=[pod()]), 1) is None
    assert missing_pods(view_of(), 0) is None
    assert missing_pods(view_of(pod=[pod(), pod(False)]), 3).text == "1 of 3 pods are ready"


def test_a_stuck_pod_is_not_worth_the_whole_timeout():
    waiting = [{"state": {"waiting": {"reason": "ErrImagePull"}}}]
    stuck = missing_pods(view_of(pod=[pod(False, containerStatuses=waiting)]), 1)
    assert (stuck.text, stuck.timeout) == ("pod p: ErrImagePull", 60)


def test_it_waits_for_an_earlier_runs_nodes_to_go():
    view = view_of(node=[{}, {}, {}])
    assert surplus_nodes(view, None) is surplus_nodes(view, 3) is None
    assert "has 3 nodes" in surplus_nodes(view, 2).text


def test_a_paused_target_without_pods_is_named():
    missing = missing_pods(view_of(target=[{"spec": {"paused": True}}]), 1)
    assert (missing.cause, missing.timeout) == ("paused", 60)
