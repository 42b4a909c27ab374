"""The logic behind load from several workers."""

import queue
import socket
import threading
from collections import Counter

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.merge import (
    Reading,
    Seconds,
    correction,
)
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.tally import Tally
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.wire import Wire
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.remote.job import label_selector
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.load import resolve
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from hypothesis import given
from hypothesis import strategies as st

from tests.support.records import line
from tests.unit.bench.analysis.test_analysis import summary

ANSWERS = st.tuples(
    st.floats(0, 4),
    st.sampled_from("abc"),
    st.floats(0.1, 5000),
    st.sampled_from([None, "timeout"]),
    st.sampled_from("pq"),
)
GROUPS = {"all": ["east", "west"], "clients": ["east", "west"], "empty": []}


def seconds_of(answers):
    tally = Tally(0)
    for at, _, milliseconds, failure, pod in sorted(answers, key=lambda answer: answer[0]):
        tally.sent(at, at)
        tally.ended(at, milliseconds, failure, pod)
    seconds = []
    while tally.has_more:
        seconds.append(tally.close_second())
    return seconds


@given(st.lists(ANSWERS, max_size=40), st.randoms())
def test_merged_seconds_are_those_of_one_process_in_whatever_order_they_come(answers, random):
    reports = {name: [*seconds_of([each for each in answers if each[1] == name]), None] for name in "abc"}
    turns = list(Counter({name: len(lines) for name, lines in reports.items()}).elements())
    random.shuffle(turns)
    seconds, merged = Seconds("abc"), []
    for name in turns:
        assert not seconds.over
        seconds.add(name, second) if (second := reports[name].pop(0)) else seconds.end(name)
        merged += (whole for whole, _ in seconds.whole())
    assert (merged, seconds.over) == (seconds_of(answers), True)


@given(st.floats(-1e6, 1e6), st.lists(st.tuples(st.floats(0, 2), st.floats(0, 2)), min_size=1))
def test_a_clock_is_found_within_its_uncertainty_and_a_right_one_is_left_alone(shift, delays):
    readings = [Reading.of(50, 50 + out + back, 50 + out - shift, 50 + out + 7) for out, back in delays]
    best = correction(None, readings)
    assert best.uncertainty == pytest.approx(min(map(sum, delays)) / 2, abs=1e-9)
    assert max(abs(best.offset - shift), abs(best.ahead - 7)) <= best.uncertainty + 1e-6
    assert correction(Reading(0, shift + 2.1 * best.uncertainty + 0.001, 0), readings) == best
    assert correction(best, readings) is None


def test_a_slow_network_does_not_move_a_clock():
    assert correction(Reading.of(0, 0.002, 0.001, 0), [Reading.of(10, 11, 10.95, 0)]) is None


@pytest.mark.parametrize("passed", [0, 3, 8, 11, 1000])
def test_lines_arrive_once_and_in_order_wherever_a_connection_breaks(passed):
    arrived = queue.SimpleQueue()
    sender, receiver = Wire(print), Wire(arrived.put)
    for text in (b"a b", b"c", b"d"):
        sender.send(text)
    (first, tap), (pipe, second) = socket.socketpair(), socket.socketpair()
    threading.Thread(target=sender.carry, args=(first,), daemon=True).start()
    with tap, pipe:
        pipe.sendall(tap.recv(1000)[:passed])
    receiver.carry(second)
    sender.send(b"e")
    for wire, end in zip((sender, receiver), ends := socket.socketpair(), strict=True):
        threading.Thread(target=wire.carry, args=(end,), daemon=True).start()
    assert [arrived.get(timeout=30) for _ in range(4)] == [b"a b", b"c", b"d", b"e"]
    ends[0].shutdown(socket.SHUT_RDWR)


def test_a_scales_selector_becomes_an_affinitys():
    found = label_selector("app.kubernetes.io/name=web,tier in (a,b),x notin (c),y!=1,empty=,has,!canary")
    assert [tuple(each.values()) for each in found["matchExpressions"]] == [
        ("app.kubernetes.io/name", "In", ["web"]),
        ("tier", "In", ["a", "b"]),
        ("x", "NotIn", ["c"]),
        ("y", "NotIn", ["1"]),
        ("empty", "In", [""]),
        ("has", "Exists"),
        ("canary", "DoesNotExist"),
    ]


def resolved(provider="existing", **given):
    names = ("from", "workers", "hosts", "image", "node_selectors")
    unset = dict.fromkeys((*(f"load_{name}" for name in names), "local_nodes", "local_images", "local_route_out"))
    found, pool = resolve(unset | given | {"provider": provider}, GROUPS)
    return found | {"load_pool": pool}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, {"load_from": "controller", "load_workers": 1, "load_pool": 0}),
        ({"provider": "gke", "load_workers": 4}, {"load_from": "pods", "load_pool": 4}),
        ({"provider": "autopilot"}, {"load_node_selectors": {"scalebench.io/load": "true"}}),
        ({"provider": "gke", "load_node_selectors": {"mine": True}}, {"load_from": "pods", "load_pool": 0}),
        ({"provider": "gke", "load_hosts": ["west", " clients"]}, {"load_hosts": ["west", "east"], "load_pool": 0}),
        ({"provider": "local", "load_from": "pods", "local_route_out": True}, {"local_nodes": 2}),
    ],
)
def test_defaults(given, expected):
    assert expected.items() <= resolved(**given).items()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"load_from": "hosts"}, "load_hosts must name at least one host"),
        ({"load_hosts": ["client"]}, "Did you mean clients"),
        ({"load_hosts": ["empty"]}, "has no hosts"),
        ({"load_hosts": ["clients"], "load_workers": 51}, "at most 100 workers"),
        ({"load_hosts": ["east"], "load_from": "pods"}, "only with hpa_bench_load_from=hosts"),
        ({"load_image": "locust"}, "only with hpa_bench_load_from=pods"),
        ({"load_workers": 0}, "from 1 to 100"),
        ({"load_from": "pods", "load_node_selectors": {"a b": "c"}}, "not a label"),
        ({"provider": "local", "load_from": "pods"}, "needs Locust's image"),
        ({"provider": "local", "load_from": "pods", "local_nodes": 1}, "2 or more"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(InputError, match=message):
        resolved(**given)


def test_a_late_change_of_users_makes_a_run_invalid():
    reasons = summary(line("worker_late", 12, worker="east", seconds=2.04))["invalid_reasons"]
    assert reasons == ["A change of the users reached the load worker east 2.0 s late."]


def test_the_worker_that_missed_the_schedule_is_named():
    ends = [
        line("worker_end", 100, worker=name, late=late, unsent=0, stalled_s=0) for name, late in (("a", 1), ("b", 19))
    ]
    (reason,) = summary(line("worker", -5, worker="a"), *ends, special={5: {"late": 20}})["invalid_reasons"]
    assert "The load worker b, not the cluster, was too busy" in reason
