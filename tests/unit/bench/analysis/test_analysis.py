from collections import Counter

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.tally import Tally
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model import latency
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output import samples
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output.run_table import table
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.observer import Observer
from ansible_collections.scalebench.kube.plugins.module_utils._kube.errors import KubeError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.stream import Event
from hypothesis import given
from hypothesis import strategies as st

from tests.support.records import T, gap, line, node, pod, run, target

SCALING = [
    target(30, 2, 1),
    pod(29.99, "new"),
    target(31, 2, 2, 1),
    pod(34, "new", ready=True),
    target(34, 2),
    target(90, 1),
]
ANSWERS = {0: {"first_answers": {"old": T + 0.1}}, 35: {"first_answers": {"new": T + 35.5}}}


def summary(*more, **options):
    return summarise(Timeline(Record(run(*more, **options))))


def series(metric, *more, **options):
    found = samples.series(Timeline(Record(run(*more, **options))))
    return {round(each.timestamp - T): each.value for each in found if each.metric == metric}


def marks(step):
    return step["decision_s"], step["first_ready_s"], step["first_served_s"]


def test_a_gap_names_what_began_it_and_what_made_it_last():
    causes = [("Dropped.", False), ("Refused.", False), ("Expired.", True), ("Expired.", True)]
    events = [Event("pod", "lost", T + 40, error=KubeError(text), fatal=fatal) for text, fatal in causes]
    events += [Event("pod", "synced", T + 70), Event("pod", "lost", T + 90, error=KubeError("Silent."))]
    found = summary(*Observer().lines(events))
    assert [each["reason"] for each in found["gaps"]] == ["Dropped. Then: Expired.", "Silent."]
    assert found["coverage"] == pytest.approx(0.6)
    assert found["invalid_reasons"][0].endswith("Expired.")


def test_marks_count_from_the_change_of_load():
    found = summary(*SCALING, special=ANSWERS)
    assert found["valid"]
    assert [marks(step) for step in found["steps"]] == [(20, 24, 25.5), (30, None, None)]
    assert found["replicas"] == {"start": 1, "peak": 2, "end": 1}


def test_what_never_happened_is_null_with_a_reason():
    up = summary()["steps"][0]
    assert marks(up) == (None, None, None)
    assert "did not scale up" in up["reasons"]["first_served_s"]
    up = summary(*SCALING, special={0: ANSWERS[0]})["steps"][0]
    assert up["reasons"]["first_served_s"] == "no added pod answered a request"
    assert summary(*SCALING)["steps"][0]["reasons"]["first_served_s"] == "the answers do not name their pod"


def test_a_pod_from_before_the_decision_is_not_one_added_for_it():
    found = summary(*SCALING, pod(20, "replacement"), pod(32, "replacement", ready=True), special=ANSWERS)
    assert found["steps"][0]["first_ready_s"] == 24


@pytest.mark.parametrize(
    ("blind", "expected"),
    [
        (gap("target", 25, 29.9), (None, None, None)),
        (gap("pod", 32, 33.9), (20, None, None)),
        (gap("pod", 40, 45), (20, 24, 25.5)),
    ],
)
def test_a_mark_that_a_gap_may_have_delayed_is_withheld(blind, expected):
    assert marks(summary(*SCALING, *blind, special=ANSWERS)["steps"][0]) == expected


@pytest.mark.parametrize(
    ("moves", "second_rise", "decision"),
    [([35, 50.3], 50, None), ([15, 55], 50, 5), ([30], 20, None)],
    ids=["still climbing", "settled", "a ramp"],
)
def test_a_step_is_not_credited_with_the_answer_to_the_one_before(moves, second_rise, decision):
    scaling = [target(at, replicas) for replicas, at in enumerate(moves, 2)]
    assert summary(*scaling, line("stage", second_rise, number=9, rate=40))["steps"][1]["decision_s"] == decision


def test_an_autoscaler_that_did_nothing_is_quoted():
    failing = {"ScalingActive": {"status": "False", "reason": "FailedGetResourceMetric", "message": "503"}}
    step = summary(line("hpa", 5, uid="h", conditions=failing, metrics=[]))["steps"][0]
    assert step["reasons"]["decision_s"].endswith("(FailedGetResourceMetric: 503)")


@pytest.mark.parametrize(("running", "valid"), [(50, True), (3, False)])
def test_users_that_stop_themselves_make_a_run_invalid(running, valid):
    special = {index: {"locust": {"User_Count": running}} for index in range(80, 100)}
    assert summary(line("stage", 80, number=4, users=50, spawn_rate=100), special=special)["valid"] == valid


def test_slow_failures_count_in_the_latency_and_quick_ones_do_not():
    tally = Tally(0)
    for milliseconds, failure in ((10, None), (1, "connection refused"), (15000, "HTTP 504")):
        tally.ended(0.5, milliseconds, failure, None)
    assert tally.close_second()["latency"] == {"10": 1, "15000": 1}


def test_gaps_are_marked_and_not_filled():
    blind = gap("target", 20.5, 25.5)
    assert sorted(set(range(101)) - series("k8s/num_replicas_any", *blind).keys()) == [21, 22, 23, 24, 25, 26]
    assert len(series("k8s/num_nodes_any", *blind)) == 101
    found = summary(*blind)
    assert found["valid"]
    assert found["gaps"] == [{"source": "target", "from_s": 20.5, "to_s": 25.5, "reason": "Cut."}]


@pytest.mark.parametrize(
    ("blind", "coverage"),
    [
        ([*gap("pod", 10, 19), *gap("node", 12, 20)], 0.9),
        ([*gap("pod", 10, 16), *gap("node", 50, 55)], 0.89),
        (gap("hpa", -3, 2), 0.98),
        (gap("hpa", 80, 200)[:1], 0.8),
    ],
)
def test_coverage_is_the_time_in_which_all_was_in_sight(blind, coverage):
    found = summary(*blind)
    assert (found["coverage"], found["valid"]) == (coverage, coverage >= 0.9)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"late": 10}, None),
        ({"late": 11}, "could not keep its schedule"),
        ({"unsent": 20}, "20 of 1020 requests"),
        ({"stalled_s": 1.5}, "stood still for 1.5 s"),
        ({"failed": {"generator: too many open files": 1}}, "itself failed 1 times: too many open files"),
        ({"failed": {"HTTP 503": 10}}, None),
    ],
)
def test_only_the_generators_own_faults_make_a_run_invalid(fields, reason):
    reasons = summary(special={5: fields})["invalid_reasons"]
    assert [reason in each for each in reasons] == ([True] if reason else [])


def test_a_run_without_one_answer_is_invalid():
    dead = {index: {"ok": 0, "latency": {}, "failed": {"connection refused": 10}} for index in range(100)}
    found = summary(special=dead)
    assert found["invalid_reasons"] == ["No request succeeded (mostly: connection refused)."]
    assert found["latency_ms"]["p95"] is None
    assert "p95 - ms" in "".join(table(found))


def test_a_run_that_failed_before_its_load_has_no_figures():
    timeline = Timeline(Record([*run()[:2], line("end", 3, error="No metrics.")]))
    found = summarise(timeline)
    assert table(found) == ["Run r1 is INVALID.", "No metrics."]
    assert [*samples.headline(timeline, found), *samples.series(timeline)] == []


def test_replicas_and_nodes_have_perfkits_meanings():
    assert [series(f"k8s/num_replicas_{state}", *SCALING)[32] for state in ("any", "ready", "unready")] == [2, 1, 1]
    assert [series(name, *SCALING)[30] for name in ("scalebench/desired_replicas", "k8s/num_replicas_any")] == [2, 1]
    nodes = [node(5, "n2", "False"), node(5, "n3", "Unknown"), node(8, "n3") | {"gone": True}]
    states = [series(f"k8s/num_nodes_{state}", *nodes) for state in ("any", "ready", "unready", "unknown")]
    assert [[each[second] for each in states] for second in (6, 9)] == [[3, 1, 1, 1], [2, 1, 1, 0]]


def test_percentiles_of_a_second_show_recovery():
    p95 = series("scalebench/latency_p95", special={3: {"latency": {"900": 10}}, 5: {"latency": {}}})
    assert (p95[4], p95[5], 6 in p95) == (900, 5, False)


@given(st.lists(st.floats(0.01, 1e6), min_size=1), st.integers(1, 100), st.integers(0, 20))
def test_merged_histograms_give_the_percentiles_of_the_values(values, percent, cut):
    parts = [Counter(map(latency.bucket, part)) for part in (values[:cut], values[cut:])]
    exact = sorted(values)[-(-len(values) * percent // 100) - 1]
    assert latency.percentile(latency.merged(parts), percent) == pytest.approx(exact, rel=0.0051)
