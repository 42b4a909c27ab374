"""The real generator process against a server on loopback."""

import os
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.probe import probe
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.generator import Generator
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model import latency
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.request import Request
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import Stage
from ansible_collections.scalebench.kube.plugins.module_utils._errors import HostError, InputError
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task
from ansible_collections.scalebench.kube.plugins.modules import hpa_generator

from tests.support.load import Played, serving
from tests.support.modules import call

LOCUSTFILE = """
from locust import *
print("noise")
class Shopper({user}):
    wait_time = constant(0.2)
    @task
    def shop(self):
        self.client.get("/ok")
        self.client.get("/busy")
"""
SHAPE = """
class Shape(LoadTestShape):
    def tick(self):
        return (2, 10) if self.get_run_time() < 1.5 else None
"""


@pytest.fixture
def server():
    with serving() as server:
        yield server


def test_an_open_loop_sends_all_though_nothing_is_answered(server):
    def release_when_all_have_come(line, generator):
        if len(server.seen) == 70:
            server.release.set()

    played = Played(f"{server.url}/held", Stage(1, rate=20), Stage(1, rate=50), on_line=release_when_all_have_come)
    assert [line["sent"] for line in played.seconds[:2]] == [20, 50]
    assert (played.total("ok"), played.total("pods")) == (70, {"pod-a": 70})
    assert latency.percentile(played.total("latency"), 100) >= 1950
    assert played.seconds[-1]["locust"]["Total_Request_Count"] == 70


def test_a_closed_loop_waits_and_a_stopped_users_request_still_counts(server):
    def release_after_the_stages(line, generator):
        if line.get("second") == 3:
            server.release.set()

    stages = Stage(2, users=3, spawn_rate=100), Stage(1, rate=4)
    played = Played(f"{server.url}/held", *stages, on_line=release_after_the_stages)
    assert (len(server.seen), played.total("ok")) == (7, 7)
    assert [played.seconds[index]["locust"]["User_Count"] for index in (0, 2)] == [3, 0]


def test_users_are_spread_over_each_second_also_after_a_stall(server):
    def release(line, generator):
        if line.get("second") == 1:
            server.release.set()

    played = Played(f"{server.url}/held", Stage(5, users=20, spawn_rate=100), on_line=release)
    assert len(server.arrivals) == played.total("ok") >= 20 * 3
    # Of 20 that are even, any 10 span 0.45 s. Bunched, they would span under 0.1 s.
    for arrivals in (server.arrivals[:20], server.arrivals[-20:]):
        assert min(last - first for first, last in zip(arrivals, arrivals[9:], strict=False)) > 0.2


def test_locusts_totals_span_both_kinds_of_stage(server):
    played = Played(server.url, Stage(1, rate=10), Stage(1.5, users=2, spawn_rate=100))
    assert played.seconds[-1]["locust"]["Total_Request_Count"] == len(server.seen) > 10


def test_a_failure_has_its_cause_and_is_not_sent_again(server):
    causes = {"/hangup": "connection closed", "/busy": "HTTP 503", "/moved": "HTTP 302", "/held": "timeout"}

    def play(path):
        return Played(server.url + path, Stage(1, rate=5), request_timeout=0.5 if path == "/held" else 30)

    with ThreadPoolExecutor(len(causes)) as pool:
        for cause, played in zip(causes.values(), pool.map(play, causes), strict=True):
            assert played.total("failed") == {cause: 5}
            assert played.total("latency").total() == (5 if cause == "timeout" else 0)
    assert Counter(path for path, _, _ in server.seen) == dict.fromkeys(causes, 5)


@pytest.mark.parametrize("keep_alive", [False, True])
def test_connections_are_new_unless_asked(server, keep_alive):
    Played(f"{server.url}/a b?q=é", Stage(1, rate=5), keep_alive=keep_alive, headers={"host": "shop.example"})
    paths, ports, headers = zip(*server.seen, strict=True)
    assert (len(set(ports)) < 5) == keep_alive
    assert (set(paths), headers[0].get_all("Host")) == ({"/a%20b?q=%C3%A9"}, ["shop.example"])


def test_https_by_hostname(plane):
    url = f"https://localhost:{plane.port}/version"

    def check(validate_certs):
        options = {"validate_url_certs": validate_certs, "headers": {"Authorization": f"Bearer {plane.token}"}}
        played = Played(url, Stage(1, rate=5), **options)
        return played.total("ok"), played.total("failed"), probe(Request(url, **options), 10) is None

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(check, [False, True])) == [(5, {}, True), (0, {"TLS error": 5}, False)]


def test_a_stalled_generator_owns_up_and_latency_counts_from_the_schedule(server):
    pauses = {0: 0.5, 1: 1.5}

    def stall(line, generator):
        if seconds := pauses.get(line.get("second")):
            os.kill(generator._child.process.pid, signal.SIGSTOP)
            time.sleep(seconds)
            os.kill(generator._child.process.pid, signal.SIGCONT)

    played = Played(server.url, Stage(4, rate=50), on_line=stall)
    assert played.total("sent") + played.total("unsent") == 200
    assert played.total("sent") == len(server.seen)
    assert played.total("unsent") >= 50
    assert played.total("late") >= 15
    assert played.total("stalled_s") >= 1.8
    assert latency.percentile(played.total("latency"), 100) >= 400


def test_a_generator_that_dies_is_an_error(server):
    with pytest.raises(HostError, match="ended early"):
        Played(server.url, Stage(20, rate=1), on_line=lambda line, generator: generator._child.process.kill())


@pytest.mark.parametrize(("user", "shape"), [("HttpUser", ""), ("FastHttpUser", SHAPE)], ids=["stages", "shape"])
def test_a_locustfile(server, tmp_path, user, shape):
    (path := tmp_path / "shop.py").write_text(LOCUSTFILE.format(user=user) + shape)
    played = Played(server.url, *([] if shape else [Stage(2, users=2, spawn_rate=10)]), locustfile=str(path))
    seen = Counter(path for path, _, _ in server.seen)
    assert seen["/ok"] > 2
    assert (played.total("pods"), played.total("failed")) == ({"pod-a": seen["/ok"]}, {"HTTP 503": seen["/busy"]})
    assert [line["users"] for line in played.lines if line["type"] == "stage"] == [2]


@pytest.mark.parametrize("user", ["HttpUser", "FastHttpUser"])
def test_a_locustfile_gets_the_runs_headers_timeout_and_new_connections(server, tmp_path, user):
    (path := tmp_path / "shop.py").write_text(LOCUSTFILE.format(user=user).replace("/busy", "/held"))
    stage = Stage(1, users=1, spawn_rate=10)
    played = Played(server.url, stage, locustfile=str(path), request_timeout=0.5, headers={"x-team": "a"})
    assert played.total("failed") == {"timeout": sum(path == "/held" for path, _, _ in server.seen)}
    assert {(headers["Connection"], headers["X-Team"]) for _, _, headers in server.seen} == {("close", "a")}


def test_a_locustfiles_bug_is_not_the_clusters(server, tmp_path):
    (path := tmp_path / "shop.py").write_text(LOCUSTFILE.format(user="HttpUser").replace('"/busy"', "oops"))
    played = Played(server.url, Stage(1, users=1, spawn_rate=10), locustfile=str(path))
    assert list(played.total("failed")) == ["generator: the locustfile raised NameError"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nimport nowhere", "at line 2: ModuleNotFoundError"),
        (LOCUSTFILE.format(user="User"), "needs one LoadTestShape"),
    ],
    ids=["import", "no load"],
)
def test_a_locustfile_that_cannot_run_is_refused(tmp_path, text, message):
    (path := tmp_path / "shop.py").write_text(text)
    with pytest.raises(InputError, match=message), Generator([], str(path), Task()):
        pass


def test_the_module_holds_the_request_timeout_against_the_open_files():
    def warnings(request_timeout):
        stages = [{"duration": "1m", "rate": 1000}]
        return call(hpa_generator.MODULE, stages=stages, request_timeout=request_timeout)["warnings"]

    assert warnings("100ms") == []
    assert "up to 3600000 connections" in warnings("1h")[0]
