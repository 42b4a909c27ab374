import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output import samples

from tests.support.analysis import ANSWERS, CYCLE, summary
from tests.support.records import T, pod, run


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


@pytest.mark.parametrize(("stamp", "starting"), [(23, 2.5), (24, 3.2), (-3600, 3.2), (27, 3.2)])
def test_a_start_is_dated_by_the_kubelets_stamp_if_its_clock_is_right(stamp, starting):
    lines = [pod(20, "a"), pod(21, "a", node="n1"), pod(24.2, "a", node="n1", started=True, started_at=T + stamp)]
    assert summary(*lines)["pods"][0]["starting_s"] == starting
