"""Reaction times, the objective, elasticity and findings, on cases worked out on paper."""

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.curve import Curve
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.elasticity import elasticity
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.objective import Criteria
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.setting import read
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output import samples
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output.run_table import table
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from hypothesis import given
from hypothesis import strategies as st

from tests.support.records import T, gap, line, node, pod, run, target

CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 50}}}
SLOW = {"latency": {"900": 10}}


def subject(*metrics, down_window=0):
    containers = [{"name": "web", "resources": {"requests": {"cpu": "200m"}}}]
    behavior = {"scaleDown": {"stabilizationWindowSeconds": down_window}}
    hpa = {"minReplicas": 1, "metrics": list(metrics or [CPU]), "behavior": behavior}
    return line("subject", -4, hpa=hpa, containers=containers)


def reading(at, percent, **conditions):
    current = {"type": "Resource", "resource": {"name": "cpu", "current": {"averageUtilization": percent}}}
    return line("hpa", at, uid="h", metrics=[current], conditions=conditions)


def life(name, created, scheduled, started, ready, leaving=None, gone=None):
    lines = [
        pod(created, name),
        pod(scheduled, name, node="n1"),
        pod(started, name, node="n1", started=True),
        pod(ready, name, ready=True, node="n1", started=True),
    ]
    if leaving:
        lines += [pod(leaving, name, node="n1", terminating=True), pod(gone, name, node="n1", gone=True)]
    return lines


def answered(**first):
    special = {0: {"first_answers": {"old": T + 0.1}}}
    return special | {int(at): {"first_answers": {name: T + at}} for name, at in first.items()}


def summary(*more, given=None, **options):
    return summarise(Timeline(Record(run(*more, **options))), read(Criteria, given or {}))


def texts(found):
    return {finding["kind"]: finding["text"] for finding in found["findings"]}


# The load rises at 10 and falls at 60. The HPA sees that at 15 and 75, and acts at 20 and 80.
CYCLE = [
    subject(),
    pod(-3, "old", ready=True, node="n1"),
    reading(-1, 10),
    reading(15, 150),
    target(20, 3),
    *life("a", 20.5, 21, 23, 27, 80.1, 84),
    *life("b", 20.6, 30, 33, 40, 80.1, 86),
    reading(50, 50),
    reading(75, 5),
    target(80, 1),
]
ANSWERS = answered(a=28.5, b=41)


def test_every_mark_and_phase_of_a_step_up_and_a_step_down():
    up, down = summary(*CYCLE, special=ANSWERS | dict.fromkeys(range(12, 27), SLOW))["steps"]
    marks = ("seen_s", "decision_s", "first_ready_s", "first_served_s", "last_ready_s", "recovered_s", "scaled_down_s")
    assert [up[mark] for mark in marks] == [5, 10, 17, 18.5, 30, 17, None]
    assert list(up["phases"].values()) == [5, 5, 0.5, 0.5, 2, 4, 1.5]
    assert (up["replicas_before"], up["replicas_after"], up["outside_objective_s"]) == (1, 3, 15)
    assert [down[mark] for mark in marks] == [15, 20, None, None, None, None, 26]
    assert down["phases"] == {"metrics_s": 15, "deciding_s": 5, "removing_s": 6}
    assert down["reasons"]["recovered_s"] == "the workload never left the objective"


def test_each_new_pod_has_its_phases_and_all_are_samples():
    timeline = Timeline(Record(run(*CYCLE, special=ANSWERS)))
    found = summarise(timeline)
    phases = ("name", "stage", "node_wait_s", "starting_s", "turning_ready_s", "first_request_s")
    assert [[each[key] for key in phases] for each in found["pods"]] == [
        ["a", 2, 0.5, 2, 4, 1.5],
        ["b", 2, 9.4, 3, 7, 1],
    ]
    values = [
        (each.metric, each.value) for each in (*samples.headline(timeline, found), *samples.of_pods(timeline, found))
    ]
    assert {("scalebench_pod/node_wait_s", 9.4), ("scalebench_step/scaled_down_s", 26)} <= set(values)
    assert "scalebench_step/recovered_s" not in dict(values)


@given(st.lists(st.floats(0, 6), min_size=7, max_size=7), st.floats(-0.2, 0))
def test_the_phases_add_up_and_none_is_negative(spans, slip):
    seen, decided, created, scheduled, started, ready, served = (10.5 + sum(spans[: n + 1]) for n in range(7))
    lines = [subject(), reading(-1, 10), reading(seen, 150), target(decided, 2)]
    lines += life("a", created + slip, scheduled, started, ready)
    step = summary(*lines, special=answered(a=max(served + slip, created)))["steps"][0]
    assert min(step["phases"].values()) >= 0
    assert sum(step["phases"].values()) == pytest.approx(step["first_served_s"], abs=0.005)


@pytest.mark.parametrize(("stamp", "starting"), [(23, 2.5), (24, 3.2), (-3600, 3.2), (27, 3.2)])
def test_a_start_is_dated_by_the_kubelets_stamp_if_its_clock_is_right(stamp, starting):
    lines = [pod(20, "a"), pod(21, "a", node="n1"), pod(24.2, "a", node="n1", started=True, started_at=T + stamp)]
    assert summary(*lines)["pods"][0]["starting_s"] == starting


def test_a_reading_that_the_warm_up_moved_is_not_the_sight_of_the_step():
    assert summary(*CYCLE, reading(11, 30))["steps"][0]["seen_s"] == 5


def test_a_reading_that_new_pods_thinned_is_not_the_sight_of_a_fall():
    down = summary(*CYCLE, *life("c", 20.7, 21, 22, 55))["steps"][1]
    assert (down["seen_s"], down["decision_s"]) == (None, 20)
    assert "Ready pods had just changed" in down["reasons"]["seen_s"]


def test_a_move_by_noise_as_the_load_falls_is_not_its_answer():
    lines = [subject(), target(20, 4), reading(45, 38), target(60.5, 3), reading(60.52, 37)]
    down = summary(*lines, target(90.5, 1), reading(90.52, 12))["steps"][1]
    assert down["decision_s"] is None
    assert "before its reading showed" in down["reasons"]["decision_s"]
    assert summary(subject(), target(20, 4), reading(45, 38), target(95, 3))["steps"][1]["decision_s"] == 35


@pytest.mark.parametrize(("percent", "decision"), [(37, None), (12, 36)])
def test_the_stabilization_window_does_not_hide_a_move_by_noise(percent, decision):
    lines = [subject(down_window=45), target(20, 4), reading(45, 38), reading(66, percent), reading(81, 12)]
    assert summary(*lines, target(96, 3))["steps"][1]["decision_s"] == decision


@pytest.mark.parametrize(("percent", "decision"), [(30, None), (10, 2)])
def test_a_move_that_new_pods_explain_is_not_the_answer_to_a_fall(percent, decision):
    added = [each for name in "abc" for each in life(name, 45, 46, 47, 48)]
    lines = [subject(), reading(45, 120), target(45, 4), *added, target(62, 3), reading(62.02, percent)]
    assert summary(*lines)["steps"][1]["decision_s"] == decision


def test_a_step_is_not_credited_with_a_backlog():
    lines = [subject(), target(12, 2), pod(12, "waiting"), line("stage", 50, number=8, rate=40), target(52, 4)]
    assert summary(*lines, reading(45, 52), reading(52, 104))["steps"][1]["decision_s"] == 2
    assert summary(*lines, reading(45, 100))["steps"][1]["decision_s"] is None
    one_by_one = summary(*lines, target(13, 3), *life("late", 53, 54, 55, 56))["steps"][1]
    assert "had yet to be created" in one_by_one["reasons"]["first_ready_s"]


def test_a_move_within_the_stabilization_window_answers_the_load_before():
    lines = [subject(down_window=60), target(20, 9), target(70, 5)]
    assert summary(*lines, seconds=150)["steps"][1]["decision_s"] is None
    assert summary(*lines, target(135, 1), seconds=150)["steps"][1]["decision_s"] == 75


def test_overshoot_counts_a_climb_after_a_short_step():
    assert summary(target(20, 2), target(65, 9), given={"pod_capacity": 10})["overshoot_pods"] == 7


def test_demand_follows_users_as_they_start():
    found = summary(line("stage", 70, number=4, users=25, spawn_rate=5), given={"pod_capacity": 10})
    assert [(each["at_s"], each["pods"]) for each in found["demand"][3:]] == [(70, 1), (72, 2), (74, 3)]


def test_metrics_given_as_quantities_are_read_against_their_target():
    queue = {"type": "External", "external": {"target": {"type": "AverageValue", "averageValue": "1k"}}}
    lengths = [
        line("hpa", at, uid="h", conditions={}, metrics=[{"external": {"current": {"averageValue": value}}}])
        for at, value in ((-1, "100"), (12, "900500m"), (14, "2k"))
    ]
    assert summary(subject(queue), *lengths)["steps"][0]["seen_s"] == 4


def test_a_pod_without_a_node_is_named_and_leaves_the_last_mark_open():
    lines = [target(20, 3), *life("a", 20, 21, 22, 23), pod(20, "b", trouble="Unschedulable")]
    found = summary(*lines)
    assert found["steps"][0]["reasons"]["last_ready_s"] == "1 of the 2 added pods never became Ready"
    assert found["pods"][1]["reasons"]["starting_s"] == "the pod never got a node (Unschedulable)"
    assert texts(found)["waited_for_nodes"] == "1 pod waited up to 80 s for nodes, and 1 never got one."


def test_a_scale_down_that_is_not_over_has_no_time():
    lines = [subject(), target(20, 3), *life("a", 20, 21, 22, 23, 80, 81), *life("b", 20, 21, 22, 23), target(80, 2)]
    assert summary(*lines, reading(95, 5))["steps"][1]["scaled_down_s"] is None
    assert summary(*lines, reading(95, 48))["steps"][1]["scaled_down_s"] == 21


@pytest.mark.parametrize(
    ("bad", "outside", "recovered"),
    [
        (dict.fromkeys((11, 12, 20), SLOW), 3, 11),
        (dict.fromkeys((11, 50), SLOW), 2, 2),
        (dict.fromkeys(range(11, 58), SLOW), 47, None),
        (dict.fromkeys((11, *range(45, 60)), SLOW), 16, None),
        ({11: {"ok": 9, "failed": {"HTTP 503": 1}}}, 1, 2),
        ({n: {"ok": 0, "latency": {}} for n in (11, 12, 13)} | {14: {"ok": 40, "latency": {"3000": 40}}}, 3, 5),
    ],
    ids=["a relapse", "a late blip", "never", "an early blip", "errors", "a stall in which nothing ends"],
)
def test_recovery_must_last(bad, outside, recovered):
    step = summary(special=bad)["steps"][0]
    assert (step["outside_objective_s"], step["recovered_s"]) == (outside, recovered)


def test_a_stored_run_can_be_judged_by_another_objective():
    assert summary(special={11: SLOW}, given={"objective_latency_ms": 1000})["outside_objective_s"] == 0
    with pytest.raises(InputError, match="for 1%"):
        summary(given={"objective_error_rate": 1})


def test_elasticity_on_paper():
    # Two minutes. Short by 3 for 20 s and by 1 for 10 s; over by 2 for 10 s, by 3 for 30 s.
    demand = Curve([(0, 5), (10, 8), (70, 5)])
    supply = Curve([(0, 5), (30, 7), (40, 10), (50, 8), (100, 5)])
    assert elasticity(supply, demand, 0, 120) == pytest.approx(
        {
            "accuracy_under": 70 / 120,
            "accuracy_over": 110 / 120,
            "timeshare_under": 30 / 120,
            "timeshare_over": 40 / 120,
            "jitter": (10 - 6) / 2,
        }
    )


curves = st.dictionaries(st.integers(0, 60), st.integers(0, 9)).map(lambda points: Curve(sorted(points.items())))


@given(curves, curves)
def test_elasticity_agrees_with_counting_second_by_second(supply, demand):
    found = elasticity(supply, demand, 0, 60)
    surplus = [supply.at(second) - demand.at(second) for second in range(60)]
    assert found["accuracy_over"] - found["accuracy_under"] == pytest.approx(sum(surplus) / 60)
    assert found["timeshare_under"] == pytest.approx(sum(pods < 0 for pods in surplus) / 60)
    assert found["timeshare_over"] == pytest.approx(sum(pods > 0 for pods in surplus) / 60)
    assert found["jitter"] == -elasticity(demand, supply, 0, 60)["jitter"]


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


def test_what_was_out_of_sight_is_not_summed():
    found = summary(*CYCLE, *gap("pod", 45, 50), given={"pod_capacity": 10})
    assert (found["pod_seconds"], found["elasticity"]["jitter"], found["node_seconds"]) == (None, None, 100)
    assert "out of sight" in found["reasons"]["elasticity"]


def usage(at, name, cores, window=15):
    return line("usage", at + 1, pods=[{"pod": name, "until": T + at, "window_s": window, "cpu": {"web": cores}}])


def test_capacity_is_the_rate_at_which_a_pod_uses_its_request():
    special = {n: {"pods": {"old": 4, "a": 6}} for n in range(100)}
    special[0] |= ANSWERS[0]
    astride, young = usage(20, "old", 9), usage(35, "a", 9)
    found = summary(*CYCLE, astride, young, usage(55, "a", 0.15), usage(95, "old", 0.001), special=special)
    assert found["capacity"] == {"per_pod": 8, "source": "measured"}
    assert [each["pods"] for each in found["demand"]] == [1, 3, 1]
    failing = special | {50: {"pods": {}, "failed": {"timeout": 9}}}
    assert summary(*CYCLE, usage(55, "a", 0.15), special=failing)["capacity"]["per_pod"] is None
    without = summary(*CYCLE, astride, special=special)
    assert without["capacity"] == {"per_pod": None, "source": None}
    assert "give a pod's capacity" in without["reasons"]["elasticity"]


def test_findings_follow_from_the_data():
    limited = {"status": "True", "reason": "TooManyReplicas", "message": ""}
    found = summary(*CYCLE, reading(10, 10, ScalingLimited=limited), special=answered())
    assert texts(found)["at_max_replicas"] == "The HPA was held at maxReplicas for 5 s."
    assert texts(found)["no_traffic"] == "No new pod received traffic."
    assert "- No new pod received traffic." in table(found)
    assert texts(summary(*CYCLE, special=ANSWERS)).keys() == {"longest_phase", "waited_for_nodes"}
    swings = [target(at, 2 + at % 2) for at in range(20, 26)]
    assert "changed direction 4 times" in texts(summary(*swings))["oscillation"]
    crash = pod(30, "old", restarts=2)
    assert {"restarts", "lost_readiness", "never_scaled"} <= texts(summary(crash)).keys()


def test_a_disruption_has_its_cost_and_ends_the_step_before():
    lines = [
        target(20, 2),
        *life("a", 20, 21, 22, 23, 40.2, 43),
        line("stage", 40, number=7, rate=20),
        line("disruption", 40.1, stage=7, action="drain", node="n1", pods=["a"]),
        *life("spare", 40.21, 41, 42, 47.1),
        line("disruption_end", 43.1, stage=7, error=None),
    ]
    found = summary(*lines, special={41: {"ok": 7, "failed": {"connection refused": 3}}})
    (cost,) = found["disruptions"]
    names = ("pods_evicted", "duration_s", "requests_lost", "replaced_s", "recovered_s")
    assert [cost[name] for name in names] == [1, 3, 3, 7, 1.9]
    assert [found["steps"][0][name] for name in ("end_s", "last_ready_s", "outside_objective_s")] == [40, 13, 0]
    failing = {n: {"failed": {"timeout": 1}} for n in (38, 41)}
    assert summary(*lines, special=failing)["disruptions"][0]["requests_lost"] is None
    assert summary(*lines, *gap("pod", 40, 41))["disruptions"][0]["pods_evicted"] is None
    rising = [each | {"rate": 90} if each.get("number") == 7 else each for each in lines]
    assert summary(*rising)["disruptions"][0]["reasons"]["requests_lost"] == "the load rose at the same time"


def test_a_record_cut_anywhere_has_a_reason_for_every_null():
    lines = run(*CYCLE, special=ANSWERS)
    for cut in range(1, len(lines), 3):
        found = summarise(Timeline(Record(lines[:cut])))
        for figures in (*(step | step["phases"] for step in found["steps"]), *found["pods"]):
            assert {name for name, value in figures.items() if value is None} - {"node", "stage"} == {
                *figures["reasons"]
            }
