import pytest

from tests.support.analysis import CYCLE, life, reading, subject, summary
from tests.support.records import line, pod, target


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


def test_a_reading_that_the_warm_up_moved_is_not_taken_for_the_step():
    assert summary(*CYCLE, reading(11, 30))["steps"][0]["seen_s"] == 5


def test_a_reading_that_new_pods_thinned_is_not_taken_for_a_fall():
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


def test_metrics_given_as_quantities_are_read_against_their_target():
    queue = {"type": "External", "external": {"target": {"type": "AverageValue", "averageValue": "1k"}}}
    lengths = [
        line("hpa", at, uid="h", conditions={}, metrics=[{"external": {"current": {"averageValue": value}}}])
        for at, value in ((-1, "100"), (12, "900500m"), (14, "2k"))
    ]
    assert summary(subject(queue), *lengths)["steps"][0]["seen_s"] == 4
