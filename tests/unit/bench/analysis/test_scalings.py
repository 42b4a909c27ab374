import pytest

from tests.support.analysis import ANSWERS, CPU, CYCLE, life, reading, subject, summary, texts
from tests.support.curves import RAMP, REPLAY, curve_record, summary_of
from tests.support.records import gap, line, pod, target

MEMORY = {"type": "Resource", "resource": {"name": "memory", "target": {"averageUtilization": 50}}}
SHORT_STAGES = [{"duration": 3, "rate": 5.75 + 1.5 * index} for index in range(40)]  # RAMP, as stairs.


def column(found, key):
    return [scaling[key] for scaling in found["scalings"]]


def test_the_scalings_of_clean_steps_have_the_steps_times():
    found = summary(*CYCLE, special=ANSWERS)
    (rise, fall), (up, down) = found["steps"], found["scalings"]
    assert (up["at_s"], up["replicas_before"], up["replicas_after"], up["cause"]) == (20, 1, 3, "autoscaler")
    assert (up["lag_s"], up["first_ready_s"], up["last_ready_s"], up["lag_estimated"]) == (10, 7, 20, False)
    assert list(up["phases"].values()) == [5, 5, 0.6, 9.4, 3, 7]
    assert up["total_s"] == rise["last_ready_s"] == found["slowest_scaling_s"] == 30
    assert (down["lag_s"], down["scaled_down_s"], down["total_s"]) == (fall["decision_s"], 6, fall["scaled_down_s"])
    assert (found["load_shape"], found["interferences"], found["longest_lag_s"]) == ("steps", [], 10)


@pytest.mark.parametrize("stages", [RAMP, SHORT_STAGES], ids=["ramp", "short stages"])
def test_under_a_ramp_the_lag_counts_from_when_the_pods_became_too_few(stages):
    found = summary_of(curve_record(stages))
    assert found["load_shape"] == "curve"
    assert column(found, "at_s") == [30, 45, 75, 90]
    # The load passes 11, 22, 33 and 44 requests a second at 12, 34, 56 and 78 s.
    assert column(found, "lag_s") == pytest.approx([18, 11, 19, 12], abs=3)  # The length of a stair.
    assert column(found, "last_ready_s") == [4] * 4
    for scaling in found["scalings"]:
        assert scaling["lag_estimated"]
        assert sum(scaling["phases"].values()) == pytest.approx(scaling["total_s"])
    assert found["slowest_scaling_s"] == found["longest_lag_s"] + 4 == max(column(found, "total_s"))


def test_a_replay_has_no_steps_and_its_jumps_are_found_exactly():
    found = summary_of(curve_record(REPLAY))
    assert found["steps"] == []
    assert column(found, "replicas_after") == [2, 3, 1]
    assert column(found, "lag_s") == [5, 20, 20]
    assert "from 2 to 3 at 60 s, took 24.0 s" in texts(found)["longest_phase"]
    assert not {"never_scaled", "oscillation"} & texts(found).keys()


def test_a_jump_after_a_ramp_is_a_step_from_the_ramps_last_rate():
    stages = [{"duration": 10, "rate": 5}, {"duration": 60, "rate": 5, "to": 30}, {"duration": 60, "rate": 2}]
    (step,) = summary_of(curve_record(stages))["steps"]
    assert (step["stage"], step["load_before"], step["load_after"]) == (3, "30/s", "2/s")
    held = [stages[1], {"duration": 30, "rate": 30}]
    assert summary_of(curve_record(held))["steps"] == []
    (step,) = summary_of(curve_record([stages[1], {"duration": 60, "rate": 60}]))["steps"]
    assert step["reason_codes"]["decision_s"] == "ambiguous_cause"


def test_the_worst_breach_bridges_a_few_good_seconds():
    found = summary_of(curve_record(RAMP, slow=[20, 21, 22, 50, 51, 52, 55]))
    assert (found["worst_breach_s"], found["worst_breach"]) == (4, {"from_s": 50, "to_s": 56})
    found = summary_of(curve_record(RAMP))
    assert (found["worst_breach_s"], found["worst_breach"]) == (0, None)


def test_capacity_and_demand_under_a_curve_need_no_pod_names():
    found = summary_of(curve_record(REPLAY))
    assert found["capacity"]["per_pod"] == pytest.approx(20, rel=0.03)
    assert [(each["at_s"], each["pods"]) for each in found["demand"]] == [(0, 1), (40, 2), (100, 1)]
    assert found["overshoot_pods"] == 1


def test_other_traffic_is_left_out_of_the_capacity_and_added_to_the_demand():
    found = summary_of(curve_record([{"duration": 120, "rate": 2, "to": 38}], background=8))
    assert found["capacity"]["per_pod"] == pytest.approx(20, rel=0.05)
    assert found["demand"][-1]["pods"] == 3


def two_readings(at, cpu, memory):
    both = reading(at, cpu)
    both["metrics"].append(
        {"type": "Resource", "resource": {"name": "memory", "current": {"averageUtilization": memory}}}
    )
    return both


def test_of_several_metrics_the_one_that_led_is_named():
    by_cpu = [two_readings(-1, 10, 30), two_readings(19.9, 100, 40), target(20, 2), *life("a", 20.1, 21, 22, 23)]
    by_memory = [two_readings(35, 50, 45), two_readings(54.9, 50, 70), target(55, 3), *life("b", 55.1, 56, 57, 75)]
    found = summary(subject(CPU, MEMORY), *by_cpu, *by_memory)
    assert column(found, "metric") == ["cpu", "memory"]
    assert texts(found)["leading_metric"] == "Of 2 scale-ups, cpu led 1, and memory led 1."
    assert "cpu led every scale-up" in texts(summary(subject(CPU, MEMORY), *by_cpu))["leading_metric"]
    assert "leading_metric" not in texts(summary(*CYCLE))


def test_a_scaling_that_no_change_of_load_explains_has_no_lag_and_gives_a_lower_bound():
    late = [reading(-1, 10), reading(60, 10), reading(94.9, 100), target(95, 2), *life("a", 95.1, 96, 97, 98)]
    found = summary(subject(), *late, seconds=110)
    assert found["scalings"][0]["reason_codes"]["lag_s"] == "not_called_for"
    assert (found["slowest_scaling_s"], found["longest_lag_s"]) == (3, None)
    assert "slowest_scaling_s" in found["lower_bounds"]


def test_each_of_two_close_moves_gets_its_own_pods():
    moves = [reading(-1, 10), reading(19, 200), target(20, 2), target(21, 4)]
    found = summary(
        subject(), *moves, *life("a", 22, 23, 24, 25), *life("b", 22.1, 23, 24, 27), *life("c", 22.2, 23, 24, 29)
    )
    assert (column(found, "first_ready_s"), column(found, "last_ready_s")) == ([5, 6], [5, 8])


def test_a_scaling_that_never_finished_is_not_outdone_by_a_quick_one():
    quick = [reading(-1, 10), reading(19, 200), target(20, 2), *life("a", 20.1, 21, 22, 23)]
    found = summary(subject(), *quick, target(35, 3), pod(35.1, "b"))
    assert (found["slowest_scaling_s"], found["reason_codes"]["slowest_scaling_s"]) == (None, "pod_not_ready")


@pytest.mark.parametrize(("source", "start", "end"), [("target", 19, 21), ("hpa", 12, 16), ("pod", 30, 45)])
def test_a_watch_gap_takes_the_headline_away(source, start, end):
    found = summary(*CYCLE, *gap(source, start, end))
    assert (found["slowest_scaling_s"], found["reason_codes"]["slowest_scaling_s"]) == (None, "watch_gap")


def usage(**cores):
    return line("usage", 56, pods=[{"pod": "a", "until": 1055, "window_s": 15, "cpu": cores}])


def test_capacity_counts_the_containers_that_the_hpa_counts():
    def capacity(about, *more):
        special = {second: {"pods": {"old": 4, "a": 6}} for second in range(100)}
        special[0] |= ANSWERS[0]
        return summary(*CYCLE[1:], about, usage(web=0.15, proxy=0.05), *more, special=special)["capacity"]["per_pod"]

    proxy = {"resources": {"requests": {"cpu": "100m"}}, "restartPolicy": "Always"}
    native = {"pod_template": {"initContainers": {"proxy": proxy, "migrate": proxy | {"restartPolicy": None}}}}
    assert capacity(subject() | native) == 9  # 6 answers for 200m, of 300m.
    assert capacity(subject(CPU, MEMORY) | native) == 9
    of_web = {"type": "ContainerResource", "containerResource": CPU["resource"] | {"container": "web"}}
    assert capacity(subject(of_web) | native) == 8
    assert capacity(subject(MEMORY)) is None

    injected = reading(16, 200)  # The template lacks the proxy, and the HPA's reading shows its request.
    injected["metrics"][0]["resource"]["current"]["averageValue"] = "600m"
    assert capacity(subject(), injected) == pytest.approx(9, rel=0.01)
