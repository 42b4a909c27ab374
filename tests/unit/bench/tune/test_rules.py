"""Cases that can be worked out on paper. tests/integration/test_hpa_rules.py asks the real controller."""

import numpy as np
import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.tune.rules import FAILED, Controller, Groups


def controller(replicas, most=1000, **spec):
    return Controller([{"maxReplicas": most, **spec}], np.array([replicas]), now=-1000)


def replicas_after(replicas, proposals, every=15.1, **spec):
    hpa, found = controller(replicas, **spec), [replicas]
    for number, each in enumerate(proposals):
        found.append(int(hpa.sync(number * every, np.array(found[-1:]), np.reshape(each, (-1, 1)))[0]))
    return found[1:]


def policy(kind, value, period=15):
    return {"type": kind, "value": value, "periodSeconds": period}


@pytest.mark.parametrize(
    ("counted", "unready", "missing", "percent", "proposal"),
    [
        (4, 0, 0, 100, 8),
        (4, 0, 0, 55, 4),  # At the edge of the tolerance.
        (4, 0, 0, 55.9, 4),  # The percent is rounded down.
        (4, 0, 0, 56, 5),
        (2, 2, 0, 90, 4),  # With the unready pods at 0 it would be a scale-down.
        (2, 2, 0, 200, 8),
        (2, 2, 0, 20, 1),  # Unready pods do not hold a scale-down back.
        (3, 0, 1, 10, 3),  # The missing pod counts as 100%.
        (0, 4, 0, 0, FAILED),
    ],
)
def test_a_utilization_proposes(counted, unready, missing, percent, proposal):
    pods = Groups(*(np.array([each]) for each in (counted, unready, missing, round(counted * percent * 10))))
    assert controller(4).for_pods(np.array([4]), pods, np.array([50]), np.array([1000])) == [proposal]


def test_an_average_within_the_tolerance_proposes_the_pods_of_the_status():
    hpa = controller(4)
    assert [hpa.for_average(np.array([5]), np.array([total]), np.array([100]))[0] for total in (520, 720)] == [5, 8]


def test_without_a_behavior_an_old_proposal_goes_on_scaling_up():
    assert replicas_after(1, [20, 1, 1, 1, 1]) == [4, 8, 16, 20, 20]


def test_with_any_behavior_it_does_not():
    assert replicas_after(1, [20, 1, 1], behavior={}) == [5, 5, 5]


def test_a_percentage_is_worked_out_in_doubles():
    assert replicas_after(50, [100], behavior={"scaleUp": {"policies": [policy("Percent", 10)]}}) == [56]


def test_a_policy_counts_the_changes_of_its_period():
    rules = {"stabilizationWindowSeconds": 0, "policies": [policy("Pods", 2, 40)]}
    assert replicas_after(9, [1] * 7, behavior={"scaleDown": rules}) == [7, 7, 7, 5, 5, 5, 3]


def test_windows_hold_each_direction_back():
    behavior = {"scaleUp": {"stabilizationWindowSeconds": 20}, "scaleDown": {"stabilizationWindowSeconds": 40}}
    assert replicas_after(2, [2, 6, 5, 1, 1, 1], behavior=behavior) == [2, 2, 5, 5, 5, 1]


def test_a_failed_metric_lets_the_others_only_scale_up():
    behavior = {"scaleDown": {"stabilizationWindowSeconds": 0}}
    assert replicas_after(4, [[FAILED, 2], [FAILED, 6], [3, 2]], behavior=behavior) == [4, 6, 3]


def test_hpas_side_by_side_decide_as_each_does_alone():
    rng = np.random.default_rng(0)
    specs = [
        {"maxReplicas": 30},
        {"maxReplicas": 9, "minReplicas": 2, "behavior": {"scaleUp": {"policies": [policy("Pods", 1, 60)]}}},
        {"maxReplicas": 30, "behavior": {"scaleDown": {"stabilizationWindowSeconds": 30, "selectPolicy": "Min"}}},
    ]
    proposals = rng.integers(1, 25, (40, 2, 3))
    replicas = np.full((2, 3), 3)
    together, seen = Controller(specs, replicas, now=-1000), []
    for number, each in enumerate(proposals):
        seen.append(replicas := together.sync(number * 15.1, replicas, [each]))

    for draw, index in np.ndindex(2, 3):
        alone = replicas_after(3, proposals[:, draw, index], **specs[index])
        assert [each[draw, index] for each in seen] == alone
