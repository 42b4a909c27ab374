import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.analysis import (
    ANSWERS,
    CYCLE,
    SCALING,
    SCALING_ANSWERS,
    SLOW,
    answered,
    life,
    reading,
    subject,
    summary,
    texts,
)
from tests.support.records import gap, pod, target


def marks(step):
    return step["decision_s"], step["first_ready_s"], step["first_served_s"]


def test_marks_count_from_the_change_of_load():
    found = summary(*SCALING, special=SCALING_ANSWERS)
    assert found["valid"]
    assert [marks(step) for step in found["steps"]] == [(20, 24, 25.5), (30, None, None)]
    assert found["replicas"] == {"start": 1, "peak": 2, "end": 1}


def test_what_never_happened_is_null_with_a_reason():
    up = summary()["steps"][0]
    assert marks(up) == (None, None, None)
    assert "did not scale up" in up["reasons"]["first_served_s"]
    up = summary(*SCALING, special={0: SCALING_ANSWERS[0]})["steps"][0]
    assert up["reasons"]["first_served_s"] == "no added pod answered a request"
    assert summary(*SCALING)["steps"][0]["reasons"]["first_served_s"] == "the answers do not name their pod"


def test_a_pod_from_before_the_decision_is_not_one_added_for_it():
    found = summary(*SCALING, pod(20, "replacement"), pod(32, "replacement", ready=True), special=SCALING_ANSWERS)
    assert found["steps"][0]["first_ready_s"] == 24


@pytest.mark.parametrize(
    ("gaps", "expected"),
    [
        (gap("target", 25, 29.9), (None, None, None)),
        (gap("pod", 32, 33.9), (20, None, None)),
        (gap("pod", 40, 45), (20, 24, 25.5)),
    ],
)
def test_a_mark_that_a_gap_may_have_delayed_is_withheld(gaps, expected):
    assert marks(summary(*SCALING, *gaps, special=SCALING_ANSWERS)["steps"][0]) == expected


def test_every_mark_and_phase_of_a_step_up_and_a_step_down():
    up, down = summary(*CYCLE, special=ANSWERS | dict.fromkeys(range(12, 27), SLOW))["steps"]
    marks = ("seen_s", "decision_s", "first_ready_s", "first_served_s", "last_ready_s", "recovered_s", "scaled_down_s")
    assert [up[mark] for mark in marks] == [5, 10, 17, 18.5, 30, 17, None]
    assert list(up["phases"].values()) == [5, 5, 0.5, 0.5, 2, 4, 1.5]
    assert (up["replicas_before"], up["replicas_after"], up["outside_objective_s"]) == (1, 3, 15)
    assert [down[mark] for mark in marks] == [15, 20, None, None, None, None, 26]
    assert down["phases"] == {"metrics_s": 15, "deciding_s": 5, "removing_s": 6}
    assert down["reasons"]["recovered_s"] == "the workload never left the objective"


@given(st.lists(st.floats(0, 6), min_size=7, max_size=7), st.floats(-0.2, 0))
def test_the_phases_add_up_and_none_is_negative(spans, slip):
    seen, decided, created, scheduled, started, ready, served = (10.5 + sum(spans[: n + 1]) for n in range(7))
    lines = [subject(), reading(-1, 10), reading(seen, 150), target(decided, 2)]
    lines += life("a", created + slip, scheduled, started, ready)
    step = summary(*lines, special=answered(a=max(served + slip, created)))["steps"][0]
    assert min(step["phases"].values()) >= 0
    assert sum(step["phases"].values()) == pytest.approx(step["first_served_s"], abs=0.005)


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
