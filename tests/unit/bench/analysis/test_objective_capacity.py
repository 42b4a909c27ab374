from tests.support.analysis import SLOW, life, summary
from tests.support.records import pod

BY_OBJECTIVE = {"capacity_by": "objective"}
AS_PLANNED = {
    index: {"sent": rate, "ok": rate, "latency": {"5": rate}}
    for index, rate in enumerate([1] * 10 + [20] * 50 + [1] * 40)
}


def test_a_pod_that_serves_well_beyond_its_request_is_not_too_few():
    assert summary(special=AS_PLANNED, given={"pod_capacity": 8})["elasticity"]["timeshare_under"] == 0.5
    found = summary(special=AS_PLANNED, given=BY_OBJECTIVE)
    assert (found["capacity"]["per_pod"], found["capacity"]["source"]) == (20, "objective")
    assert found["elasticity"]["timeshare_under"] == 0
    assert "pod_capacity" in found["lower_bounds"]


def test_what_depends_on_the_unseen_part_of_the_range_is_a_lower_bound():
    """One pod misses the objective at 20/s, and four meet it. So two or three might have done."""
    added = [each for name in "abc" for each in life(name, 25, 26, 27, 30)]
    slow = {index: {"sent": 20, "ok": 20, "latency": {"900": 20}, "due_earlier": {}} for index in range(10, 30)}
    found = summary(*added, special=AS_PLANNED | slow, given=BY_OBJECTIVE)
    assert found["capacity"]["per_pod"] == 5
    assert found["elasticity"]["timeshare_under"] == 0.2
    assert found["elasticity"]["accuracy_under"] == 0.2
    assert found["elasticity"]["timeshare_over"] == 0.4
    assert {"accuracy_under", "accuracy_over", "timeshare_over"} <= set(found["lower_bounds"])
    assert "timeshare_under" not in found["lower_bounds"]
    assert found["reason_codes"]["jitter"] == "capacity_unknown"


def test_a_run_that_never_met_the_objective_has_no_such_capacity():
    found = summary(pod(-3, "old", ready=True), special=dict.fromkeys(range(100), SLOW), given=BY_OBJECTIVE)
    assert found["capacity"]["per_pod"] is None
    assert "no load was served within the objective" in found["reasons"]["elasticity"]
