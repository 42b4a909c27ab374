import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record

from tests.support.analysis import ANSWERS, CYCLE, SCALING, reading, subject, summary
from tests.support.records import gap, pod, run, target


def test_a_record_cut_anywhere_has_a_reason_for_every_null():
    lines = run(*CYCLE, special=ANSWERS)
    for cut in range(1, len(lines), 3):
        found = summarise(Timeline(Record(lines[:cut])))
        for figures in (*(step | step["phases"] for step in found["steps"]), *found["pods"]):
            nulls = {name for name, value in figures.items() if value is None}
            assert nulls - {"node", "stage", "late_recovery_s", "unfinished", "scheduler_message"} == {
                *figures["reasons"]
            }


@pytest.mark.parametrize(
    ("lines", "figure", "code"),
    [
        ([], "decision_s", "not_scaled"),
        ([], "seen_s", "no_reading"),
        ([], "scaled_down_s", "not_applicable"),
        ([], "recovered_s", "never_left_objective"),
        ([target(20, 2), *gap("target", 15, 18)], "decision_s", "watch_gap"),
        ([subject(), reading(5, 100), target(20, 2)], "decision_s", "ambiguous_cause"),
        ([target(20, 2)], "creating_s", "pod_not_created"),
        ([target(20, 2), pod(20, "a")], "node_wait_s", "pod_not_scheduled"),
        ([target(20, 2), pod(20, "a", node="n1")], "starting_s", "pod_not_started"),
        ([target(20, 2), pod(20, "a", node="n1")], "first_ready_s", "pod_not_ready"),
        (SCALING, "first_served_s", "pod_unidentified"),
    ],
)
def test_a_reason_has_a_code(lines, figure, code):
    found = summary(*lines)["steps"][0]["reason_codes"][figure]
    assert (found, type(found)) == (code, str)  # Ansible takes only plain types in a result.
