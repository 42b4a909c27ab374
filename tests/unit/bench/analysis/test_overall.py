from tests.support.analysis import CYCLE, summary
from tests.support.records import gap, node, target


def test_the_figures_of_a_run_on_paper():
    # Demand is 1, 2 from 10 s, 1 from 60 s. Supply is 1, 2 from 27 s, 3 from 40 s, 1 from 80.1 s.
    found = summary(*CYCLE, node(50, "n2", "False"), given={"pod_capacity": 10})
    assert found["elasticity"] == {
        "accuracy_under": 0.17,
        "accuracy_over": 0.602,
        "timeshare_under": 0.17,
        "timeshare_over": 0.401,
        "jitter": 1.2,
    }
    figures = ("overshoot_pods", "direction_changes", "pod_seconds", "node_seconds")
    assert [found[name] for name in figures] == [1, 1, 100 + 63 + 56, 150]


def test_overshoot_counts_a_climb_after_a_short_step():
    assert summary(target(20, 2), target(65, 9), given={"pod_capacity": 10})["overshoot_pods"] == 7


def test_what_fell_into_a_watch_gap_is_not_summed():
    found = summary(*CYCLE, *gap("pod", 45, 50), given={"pod_capacity": 10})
    assert (found["pod_seconds"], found["elasticity"]["jitter"], found["node_seconds"]) == (None, None, 100)
    assert "the watch of the pods was disconnected" in found["reasons"]["elasticity"]


def test_a_peak_that_a_watch_gap_may_hide_is_a_lower_bound():
    assert "peak_replicas" in summary(*gap("target", 20, 60))["lower_bounds"]
    assert "peak_replicas" not in summary(*gap("target", 20, 25))["lower_bounds"]
