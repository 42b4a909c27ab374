import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output import samples
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output.run_table import table

from tests.support.analysis import summary
from tests.support.records import line, run


@pytest.mark.parametrize(("running", "valid"), [(50, True), (3, False)])
def test_users_that_stop_themselves_make_a_run_invalid(running, valid):
    special = {index: {"locust": {"User_Count": running}} for index in range(80, 100)}
    assert summary(line("stage", 80, number=4, users=50, spawn_rate=100), special=special)["valid"] == valid


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"late": 10}, None),
        ({"late": 11}, "could not keep its schedule"),
        ({"unsent": 20}, "20 of 1020 requests"),
        ({"stalled_s": 1.5}, "stood still for 1.5 s"),
        ({"failed": {"generator: too many open files": 1}}, "itself failed 1 time: too many open files"),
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


def test_a_late_change_of_users_makes_a_run_invalid():
    reasons = summary(line("worker_late", 12, worker="east", seconds=2.04))["invalid_reasons"]
    assert reasons == ["A change of the users reached the load worker east 2.0 s late."]


def test_the_worker_that_missed_the_schedule_is_named():
    ends = [
        line("worker_end", 100, worker=name, late=late, unsent=0, stalled_s=0) for name, late in (("a", 1), ("b", 19))
    ]
    (reason,) = summary(line("worker", -5, worker="a"), *ends, special={5: {"late": 20}})["invalid_reasons"]
    assert "The load worker b, not the cluster, was too busy" in reason
