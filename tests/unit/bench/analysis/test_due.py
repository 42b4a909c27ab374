"""The objective counts a request against the time in which it was due, by the record or else by an estimate."""

from collections import defaultdict

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.tally import TIMEOUT
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.latency import bucket
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output.run_table import table

from tests.support.analysis import summary, texts
from tests.support.records import line, run

both_records = pytest.mark.parametrize("old", [False, True], ids=["with due_earlier", "an older record"])


def played(outcome, *, old=False, seconds=130, rate=10):
    """The lines' fields for 100 s of requests. `outcome` takes a due time, and gives the latency and the failure."""
    lines = [{"sent": 0, "ok": 0, "failed": defaultdict(int), "latency": defaultdict(int)} for _ in range(seconds)]
    for each in () if old else lines:
        each |= {"due_earlier": {}, "timed_out": defaultdict(int)}
    for number in range(min(seconds, 100) * rate):
        due = number / rate
        if not (found := outcome(due)):
            continue
        latency, failure = found
        lines[int(due)]["sent"] += 1
        if due + latency >= seconds:
            continue
        ended, key = lines[int(due + latency)], bucket(latency * 1000)
        ended["latency"][key] += 1
        if failure:
            ended["failed"][failure] += 1
        else:
            ended["ok"] += 1
        if not old and failure == TIMEOUT:
            ended["timed_out"][key] += 1
        if not old and int(due + latency) > int(due):
            part = ended["due_earlier"].setdefault(str(int(due)), {"ok": 0, "failed": 0, "latency": defaultdict(int)})
            part["failed" if failure else "ok"] += 1
            part["latency"][key] += 1
    return {"special": dict(enumerate(lines)), "seconds": seconds}


FINE = (0.005, None)


def spans(found):
    return [(each["from_s"], each["to_s"]) for each in found["outside_objective"]]


def every_second_hangs(start, end):
    return lambda due: (20, TIMEOUT) if start <= due < end and round(due * 10) % 2 else FINE


@both_records
def test_a_request_that_hangs_is_charged_to_its_own_step_and_not_to_the_next(old):
    found = summary(**played(every_second_hangs(45, 60), old=old))
    assert spans(found) == [(45, 60)]
    assert [step["outside_objective_s"] for step in found["steps"]] == [15, 0]


@both_records
def test_requests_that_fail_after_the_loads_end_count_within_it(old):
    lines = [each for each in run(**played(every_second_hangs(85, 100), old=old)) if each["type"] != "load_end"]
    found = summarise(Timeline(Record([*lines, line("load_end", 100)])))
    assert (found["requests"]["failed"], spans(found)) == (75, [(85, 100)])


@both_records
def test_a_queue_is_charged_to_the_seconds_in_which_it_made_requests_wait(old):
    found = summary(**played(lambda due: (30.05 - due, None) if 20 <= due < 30 else FINE, old=old))
    assert spans(found) == [(20, 30)]


@both_records
def test_requests_that_a_killed_run_left_open_count_once_they_are_overdue(old):
    found = summary(**played(every_second_hangs(40, 100), old=old, seconds=50))
    assert spans(found) == [(40, 49)]


@both_records
def test_users_that_wait_are_not_hidden_by_one_that_is_served(old):
    def outcome(due):
        if 70 <= due < 90 and round(due * 10) % 10:  # Nine users wait for what they sent in second 70.
            return (20, None) if due < 71 else None
        return FINE

    users = line("stage", 65, number=4, users=10, spawn_rate=100)
    assert spans(summary(users, **played(outcome, old=old))) == [(70, 90)]


def test_between_rare_requests_an_overdue_one_decides_until_the_next_is_due():
    found = summary(**played(lambda due: None if due % 5 else (12, None) if due == 20 else FINE))
    assert spans(found) == [(20, 25)]


def one_slow_in(*seconds):
    return played(lambda due: (0.6, None) if due in seconds else FINE)


def test_a_longer_window_forgives_single_slow_requests_and_a_finding_advises_it():
    load = one_slow_in(12, 19, 26, 33, 41)
    by_second = summary(**load)
    assert (by_second["outside_objective_s"], by_second["steps"][0]["recovered_s"]) == (5, 32)
    assert texts(by_second)["few_requests"] == (
        "For 5 s the objective was missed in windows of fewer than 20 requests, whose p95 is just the slowest request. "
        "An objective_window of 2 s or more would hold enough."
    )
    by_two = summary(given={"objective_window": "2s"}, **load)
    assert (by_two["outside_objective_s"], by_two["objective"]["window"]) == (0, 2)
    assert "few_requests" not in texts(by_two)
    assert "errors within 1%, over windows of 2 s: missed for 0 s" in "".join(table(by_two))


def test_a_window_in_which_all_was_slow_is_in_no_doubt():
    assert "few_requests" not in texts(summary(**played(lambda due: (0.6, None) if 20 <= due < 25 else FINE)))


def test_windows_begin_anew_with_each_stage_and_the_last_takes_the_rest():
    found = summary(given={"objective_window": 7}, **played(every_second_hangs(59, 60)))
    assert spans(found) == [(52, 60)]


def test_a_stream_is_judged_by_its_first_chunk():
    streamed = {"latency": {"4000": 10}, "first_chunk": {"80": 10}, "due_earlier": {}}
    special = dict.fromkeys(range(100), streamed) | {30: streamed | {"first_chunk": {"300": 10}}}
    found = summary(special=special, given={"objective_first_chunk_ms": 200})
    assert (spans(found), found["objective"]["latency_ms"]) == ([(30, 31)], None)
    both = summary(special=special, given={"objective_first_chunk_ms": 200, "objective_latency_ms": "3s"})
    assert spans(both) == [(0, 100)]


@both_records
def test_requests_that_an_eviction_made_hang_are_its_loss(old):
    evicted = [
        line("stage", 40, number=7, rate=20),
        line("disruption", 40, stage=7, action="evict", node=None, pods=[]),
    ]
    assert summary(*evicted, **played(every_second_hangs(41, 45), old=old))["disruptions"][0]["requests_lost"] == 20
    earlier = summary(*evicted, **played(every_second_hangs(36, 45), old=old))["disruptions"][0]
    assert earlier["reason_codes"]["requests_lost"] == "ambiguous_cause"


@both_records
def test_a_percentile_among_the_timeouts_is_a_lower_bound(old):
    found = summary(**played(every_second_hangs(45, 60), old=old))
    assert found["lower_bounds"] == ["latency_p95_ms", "latency_p99_ms", "latency_max_ms"]
    assert "p90 5 ms, p95 at least 20000 ms" in "".join(table(found))
    assert summary(**played(lambda due: (20, None) if due < 15 else FINE, old=old))["lower_bounds"] == []
