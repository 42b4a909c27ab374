import itertools
from dataclasses import replace

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._eviction.answers import Answer, Kind
from ansible_collections.scalebench.kube.plugins.module_utils._eviction.options import DrainSettings, Settings
from ansible_collections.scalebench.kube.plugins.module_utils._eviction.pods import Owner, Pod
from ansible_collections.scalebench.kube.plugins.module_utils._eviction.queue import Queue
from ansible_collections.scalebench.kube.plugins.module_utils._eviction.report import pod_reports
from hypothesis import given
from hypothesis import strategies as st


def pod(name, app="web", **fields):
    return Pod("shop", name, f"uid-{name}", labels=frozenset({("app", app)}), **fields)


def budget(version, allowed, charged=(), **status):
    return {
        "metadata": {"namespace": "shop", "name": "web", "uid": "b", "resourceVersion": str(version), "generation": 1},
        "spec": {"selector": {"matchLabels": {"app": "web"}}},
        "status": {"observedGeneration": 1, "disruptionsAllowed": allowed, "disruptedPods": charged, **status},
    }


def queue_of(*pods, **settings):
    queue = Queue(Settings(**settings))
    for each in pods:
        queue.add(each, "node", 0)
    queue.begin("node", 0)
    return queue


def turn(queue, now, kind=Kind.ACCEPTED, retry_after=0):
    """The names of the pods that are due, all given the same answer."""
    due = queue.due(now)
    for entry, attempt in due:
        queue.answered(entry, attempt, Answer(kind, "why", retry_after), now)
    return [entry.pod.name for entry, _ in due]


def test_the_pause_doubles_from_100_ms_to_10_s():
    queue = queue_of(pod("a"))
    sent = [tick for tick in range(3500) if turn(queue, tick / 100, Kind.BUDGET)]
    pauses = [(later - earlier) / 100 for earlier, later in itertools.pairwise(sent)]
    assert pauses == pytest.approx([0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4, 10, 10], abs=0.011)
    assert Settings().backoff(10**6) == 10


@given(st.integers(1, 12), st.integers(1, 12))
def test_no_more_is_sent_than_the_budget_allows_even_before_it_shows_our_evictions(pods, allowed):
    queue = queue_of(*(pod(str(n)) for n in range(pods)))
    queue.budgets.put(budget(1, allowed))
    assert sum(len(turn(queue, tick / 100)) for tick in range(100)) == min(pods, allowed)


def test_a_closed_budget_is_asked_by_one_pod_now_and_then_and_its_opening_ends_the_pause():
    queue = queue_of(pod("a"), pod("b"), pod("c"), backoff_initial=10)
    queue.budgets.put(budget(1, 0))
    assert [turn(queue, now, Kind.BUDGET) for now in (0, 5, 10, 20)] == [["a"], [], ["b"], ["c"]]
    queue.budgets.put(budget(2, 3))
    assert [turn(queue, 20.01) for _ in range(3)] == [["a"], ["b"], ["c"]]
    assert {report.blocked_seconds for report in pod_reports(queue, 30)} == {20.01}


def test_a_view_that_the_server_belies_is_not_tried_on_every_pod():
    queue = queue_of(pod("a"), pod("b"))
    queue.budgets.put(budget(1, 1))
    assert [turn(queue, now, Kind.BUDGET) for now in (0, 1, 2)] == [["a"], [], []]


def test_an_eviction_that_the_budget_shows_is_not_counted_twice():
    queue = queue_of(pod("a"), pod("b"))
    queue.budgets.put(budget(1, 2))
    assert turn(queue, 0) == ["a"]
    queue.budgets.put(budget(2, 1, charged={"a": "now"}))
    assert turn(queue, 0) == ["b"]


def test_refused_pods_do_not_keep_the_slots_from_an_unrelated_one():
    queue = queue_of(pod("a"), pod("b"), pod("c"), pod("free", app="other"), concurrency=2)
    assert [turn(queue, now, Kind.BUDGET) for now in (0, 100)] == [["a", "b"], ["c", "free"]]


def test_throttling_pauses_everyone_and_is_not_being_blocked():
    queue = queue_of(pod("a"), pod("b"), concurrency=1)
    assert turn(queue, 0, Kind.THROTTLED, retry_after=3) == ["a"]
    assert turn(queue, 2.9) == []
    assert {(report.outcome, report.blocked_seconds) for report in pod_reports(queue, 2.9)} == {("pending", 0)}
    assert turn(queue, 3) == ["b"]


def test_each_tier_waits_until_the_one_before_is_gone():
    daemon = Owner("apps/v1", "DaemonSet", "shop", "agent", "d")
    pods = [pod("0"), pod("1", owner=daemon), pod("2", critical=True), pod("3", critical=True, owner=daemon)]
    queue = queue_of(*reversed(pods), *pods)
    for each in pods:
        assert (turn(queue, 0), turn(queue, 0)) == ([each.name], [])
        queue.see(each, 0, gone=True)
    assert queue.busy() == set()


@pytest.mark.parametrize(("kind", "outcome"), [(Kind.UNKNOWN, "evicted"), (Kind.BUDGET, "gone")])
def test_a_pod_that_goes_after_a_lost_answer_was_evicted(kind, outcome):
    queue = queue_of(pod("a"))
    turn(queue, 0, kind)
    queue.see(pod("a"), 1, gone=True)
    assert [report.outcome for report in pod_reports(queue, 1)] == [outcome]


def test_after_the_deadline_only_a_refused_pod_is_deleted_and_never_a_protected_one():
    queue = queue_of(pod("a"), pod("kept", protected_until=1e99), delete_after=5)
    assert turn(queue, 6, Kind.BUDGET) == ["a"]
    assert queue.entries["uid-a"].attempt.removal == "evicted"
    assert turn(queue, 6) == ["a"]
    assert [report.outcome for report in pod_reports(queue, 6)] == ["terminating", "blocked"]
    assert queue.entries["uid-a"].removal == "deleted"
    queue.see(replace(queue.entries["uid-kept"].pod, phase="Succeeded"), 7)
    assert turn(queue, 7) == ["kept"]


def test_a_drain_leaves_a_pod_that_its_controller_has_released_meanwhile():
    queue = Queue(DrainSettings())
    queue.add(pod("a", owner=Owner("apps/v1", "ReplicaSet", "shop", "web", "r")), "node", 0)
    queue.begin("node", 0)
    assert turn(queue, 0, Kind.BUDGET) == ["a"]
    queue.see(pod("a", app="debug"), 1)
    assert turn(queue, 60) == []
    assert "set force" in pod_reports(queue, 60)[0].reason


def test_the_kubelet_is_blamed_only_well_after_the_grace_period():
    queue = queue_of(pod("a", node="n1", deletion_at=30))
    assert ["kubelet of n1" in pod_reports(queue, now)[0].reason for now in (10, 33, 60)] == [False, False, True]


DAEMON = Owner("apps/v1", "DaemonSet", "shop", "agent", "d")


def behind_a_closed_budget(*pods, **settings):
    queue = queue_of(*pods, pod("storage", app="storage", critical=True), **settings)
    queue.budgets.put(budget(1, 0))
    return queue


def first_tried(queue):
    """The second in which each pod is first tried, while every request is refused."""
    tried = {}
    for now in range(100):
        tried = dict.fromkeys(turn(queue, now, Kind.BUDGET), now) | tried
    return tried


def test_a_stuck_tier_lets_critical_pods_pass_but_not_those_of_daemon_sets():
    agents = [pod(f"agent-{critical}", app="agent", owner=DAEMON, critical=critical) for critical in (False, True)]
    assert first_tried(behind_a_closed_budget(pod("db"), *agents)) == {"db": 0, "storage": 21}


def test_a_stuck_daemon_set_pod_lets_another_pass_once_no_other_pod_is_left():
    queue = queue_of(pod("a", owner=DAEMON), pod("b", owner=DAEMON, critical=True))
    assert first_tried(queue) == {"a": 0, "b": 21}


def test_a_pod_that_is_stuck_terminating_holds_critical_pods_for_its_grace_period_and_20_s():
    assert first_tried(behind_a_closed_budget(pod("db", deletion_at=30))) == {"storage": 51}


def test_strict_order_and_do_not_disrupt_hold_critical_pods():
    assert first_tried(behind_a_closed_budget(pod("db"), strict_order=True)) == {"db": 0}
    assert first_tried(behind_a_closed_budget(pod("db"), pod("batch", protected_until=1e99))) == {"db": 0}
