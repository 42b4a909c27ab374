from types import SimpleNamespace

from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.autoscalers.hpa import Hpa
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.found_state import FoundState

from tests.support.views import pod, view_of

CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"averageUtilization": 50}}}
SPEC = {"minReplicas": 2, "maxReplicas": 8, "metrics": [CPU]}


def reached_at(*moments, leaving=0):
    """Each moment has its time, the replicas and the CPU reading. Returns the first that is a steady state."""
    clock = SimpleNamespace()
    state = FoundState(Hpa("shop", "web", SPEC), clock)
    for at, replicas, percent in moments:
        clock.now = lambda at=at: at
        reading = {"type": "Resource", "resource": {"name": "cpu", "current": {"averageUtilization": percent}}}
        status = {"conditions": [{"type": "ScalingActive", "status": "True"}], "currentMetrics": [reading]}
        view = view_of(
            hpa=[{"spec": SPEC, "status": status}],
            target=[{"spec": {"replicas": replicas}}],
            pod=[pod()] * (replicas + leaving),
        )
        assert state.steady_replicas(view) == replicas
        if state.waits_for(view) is None:
            return at
    return None


def test_at_the_minimum_it_is_reached_at_once():
    assert reached_at((0, 2, 55)) == 0
    assert reached_at((0, 2, 5), leaving=1) is None


def test_a_lowered_target_is_waited_for_before_the_hpa_has_seen_it():
    assert reached_at((0, 2, 90), (15, 4, 90), (30, 4, 45), (45, 4, 46), (60, 4, 44)) == 60


def test_other_traffic_above_the_minimum_must_outlast_three_readings():
    assert reached_at((0, 4, 45), (15, 4, 48), (20, 4, 48), (30, 4, 41), (45, 4, 52)) == 45
    assert reached_at((0, 4, 45), (89, 4, 45), (90, 4, 45)) == 90


def test_a_repeat_waits_until_the_last_runs_pods_have_gone():
    moments = [(0, 8, 50), (15, 8, 49), (30, 8, 46), (45, 8, 3), (300, 8, 2), (345, 2, 2)]
    assert reached_at(*moments) == 345


def test_replicas_that_outlast_the_window_are_steady_whatever_the_reading():
    assert reached_at((0, 6, 30), (389, 6, 31), (390, 6, 30)) == 390
