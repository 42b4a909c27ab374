from tests.support.records import line
from tests.support.analysis import summary


def test_a_late_change_of_users_makes_a_run_invalid():
    reasons = summary(line("worker_late", 12, worker="east", seconds=2.04))["invalid_reasons"]
    assert reasons == ["A change of the users reached the load worker east 2.0 s late."]


def test_the_worker_that_missed_the_schedule_is_named():
    ends = [
        line("worker_end", 100, worker=name, late=late, unsent=0, stalled_s=0) for name, late in (("a", 1), ("b", 19))
    ]
    (reason,) = summary(line("worker", -5, worker="a"), *ends, special={5: {"late": 20}})["invalid_reasons"]
    assert "The load worker b, not the cluster, was too busy" in reason
