"""Locust's master with real workers on this machine."""

import os
import signal
import time
from collections import Counter

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.remote.hosts import CONTROLLER, HostLauncher
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model import latency
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import Stage
from ansible_collections.scalebench.kube.plugins.module_utils._errors import HostError

from tests.support.load import Played, serving
from tests.support.ssh_host import processes_in

LOCUSTFILE = """
from locust import *
from locust.runners import MasterRunner
from paths import PATH

@events.init.add_listener
def on_init(environment, **extra):
    if not isinstance(environment.runner, MasterRunner):
        environment.runner.register_message("word", lambda environment, msg: setattr(Shopper, "word", msg.data))

@events.test_start.add_listener
def on_start(environment, **extra):
    if isinstance(environment.runner, MasterRunner):
        environment.runner.send_message("word", "socks")

class Shopper(FastHttpUser):
    wait_time = constant(0.2)
    @task
    def shop(self):
        self.client.get(f"{PATH}?{self.word}={self.environment.runner.worker_index}")

class Shape(LoadTestShape):
    def tick(self):
        return (2, 10) if self.get_run_time() < 1.5 else None
"""


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def test_workers_share_both_kinds_of_stage_and_their_seconds_are_merged(server, scratch):
    def release_when_all_have_come(line, generator):
        if len(server.seen) == 25 + 4:
            server.release.set()

    stages = Stage(1, rate=25), Stage(2, users=4, spawn_rate=100)
    played = Played(
        f"{server.url}/held", *stages, launcher=HostLauncher([CONTROLLER], 2), on_line=release_when_all_have_come
    )
    assert [line["second"] for line in played.seconds] == list(range(len(played.seconds)))
    assert played.seconds[0]["sent"] == 25
    assert played.total("latency").total() == played.total("ok") == len(server.seen)
    assert latency.percentile(played.total("latency"), 100) >= 1000
    assert sum(len(line["first_answers"]) for line in played.seconds) == 1
    assert max(line["locust"]["User_Count"] for line in played.seconds) == 4
    assert played.seconds[-1]["locust"]["Total_Request_Count"] == len(server.seen)
    assert [line["worker"] for line in played["worker_end"]] == ["controller/1", "controller/2"]
    assert min(line["sent"] for line in played["worker_end"]) >= 12 + 2
    assert list(scratch.iterdir()) == []


def test_a_locustfile_travels_with_its_modules_and_talks_to_its_master(server, tmp_path):
    (tmp_path / "paths.py").write_text("PATH = '/shop'")
    (path := tmp_path / "shop.py").write_text(LOCUSTFILE)
    played = Played(server.url, locustfile=str(path), launcher=HostLauncher([CONTROLLER], 2), headers={"x-team": "a"})
    seen = Counter((path, headers["X-Team"]) for path, _, headers in server.seen)
    assert set(seen) == {("/shop?socks=0", "a"), ("/shop?socks=1", "a")}
    assert (played.total("ok"), played.total("failed")) == (seen.total(), {})


def test_a_locustfile_that_a_worker_cannot_load_is_refused(tmp_path):
    (tmp_path / "words.txt").write_text("socks")
    (tmp_path / "paths.py").write_text(
        "import pathlib; PATH = pathlib.Path(__file__).with_name('words.txt').read_text()"
    )
    (path := tmp_path / "shop.py").write_text(LOCUSTFILE)
    with pytest.raises(HostError, match=r"worker controller cannot start.*line 4: FileNotFoundError"):
        Played("http://127.0.0.1:9", locustfile=str(path), launcher=HostLauncher([CONTROLLER], 1))


def test_a_lost_worker_ends_the_run_and_the_others(server, scratch):
    lines = []

    def kill_one(line, generator):
        lines.append(line)
        if line.get("second") == 0:
            os.kill(processes_in(scratch)[0], signal.SIGKILL)

    with pytest.raises(HostError, match=r"worker controller/\d was lost. It ended"):
        Played(server.url, Stage(600, rate=10), launcher=HostLauncher([CONTROLLER], 2), on_line=kill_one)
    assert lines[-1]["type"] == "worker_lost"
    assert (processes_in(scratch), list(scratch.iterdir())) == ([], [])


def test_a_late_change_of_users_is_owned_up_to(server, scratch):
    def freeze(line, generator):
        if line.get("second") == 0:
            os.kill(worker := processes_in(scratch)[0], signal.SIGSTOP)
            time.sleep(2.5)
            os.kill(worker, signal.SIGCONT)

    stages = Stage(2, users=1, spawn_rate=10), Stage(2, users=2, spawn_rate=10)
    played = Played(server.url, *stages, launcher=HostLauncher([CONTROLLER], 1), on_line=freeze)
    assert played["worker_late"][0]["seconds"] > 1
    assert played["worker_end"][0]["stalled_s"] > 2
