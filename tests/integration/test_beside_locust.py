"""Locustfiles of every style, run by the generator and by plain Locust. The server and the hooks must see the same.

Each user stops itself after a few tasks, so that the counts do not depend on the machine's speed.
"""

import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.endpoints import summarise_endpoints
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.remote.hosts import CONTROLLER, HostLauncher
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import Stage
from ansible_collections.scalebench.kube.plugins.module_utils._errors import HostError

from tests.support.load import Played
from tests.support.shop import shop

LOCUSTFILES = Path(__file__).with_name("locustfiles")
USERS, SECONDS = 12, 4


class Seen(NamedTuple):
    requests: Counter
    hooks: list
    counts: dict  # Requests and failures, by name.


def seen_by(server, counts):
    hooks = [each.body.decode() for each in server.seen if each.target == "/hook"]
    requests = [each for each in server.seen if each.target != "/hook"]
    return Seen(
        Counter((each.method, each.target, each.body, each.headers.get("X-Own")) for each in requests), hooks, counts
    )


def by_locust(path, folder, *options):
    with shop() as server:
        command = [sys.executable, "-m", "locust", "-f", path, "--headless", "--json", "--host", server.url, *options]
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    assert done.stdout, done.stderr
    counts = {each["name"]: (each["num_requests"], each["num_failures"]) for each in json.loads(done.stdout)}
    return seen_by(server, counts)


def by_us(path, *stages, launcher=None):
    with shop() as server:
        played = Played(server.url, *stages, locustfile=str(path), launcher=launcher)
    endpoints = summarise_endpoints(Record([{"type": "run"}, *played.lines]))
    assert sum(each["failed"] for each in endpoints.values()) == played.total("failed").total()
    return seen_by(server, {name: (each["sent"], each["failed"]) for name, each in endpoints.items()})


def test_users_of_every_style_and_their_hooks(tmp_path):
    path, stage = LOCUSTFILES / "styles.py", Stage(SECONDS, users=USERS, spawn_rate=100)
    with ThreadPoolExecutor(3) as pool:
        runs = [
            pool.submit(by_locust, path, tmp_path, f"--users={USERS}", "--spawn-rate=100", f"--run-time={SECONDS}"),
            pool.submit(by_us, path, stage),
            pool.submit(by_us, path, stage, launcher=HostLauncher([CONTROLLER], 2)),
        ]
    theirs, alone, with_workers = (run.result() for run in runs)
    assert len(theirs.counts) == 18
    assert theirs.hooks[1] == f"test_start {USERS} {USERS}"
    assert alone == theirs
    assert with_workers == theirs


def test_a_shape_that_waits_for_its_users_and_chooses_their_classes(tmp_path):
    path = LOCUSTFILES / "shape.py"
    with ThreadPoolExecutor(2) as pool:
        theirs, ours = pool.submit(by_locust, path, tmp_path), pool.submit(by_us, path)
    assert theirs.result().counts == {"early": (2, 0), "late": (1, 0)}
    assert ours.result() == theirs.result()


def test_a_locustfile_that_cannot_go_on_ends_the_run_at_once(tmp_path):
    user = "from locust import *\nclass Shopper(User):\n  @task\n  def shop(self): "
    files = {
        "A test_start hook of the locustfile raised": user + "1\nevents.test_start.add_listener(lambda **event: 1 / 0)",
        "stopped the test before the load's end": user + "self.environment.runner.quit()",
        "starts 100,000 users at once": user + "1\nclass Shape(LoadTestShape):\n  def tick(self): return 100000, 1e5",
    }

    def check(number, message):
        (path := tmp_path / f"shop{number}.py").write_text(files[message])
        stages = [] if "Shape" in files[message] else [Stage(600, users=1, spawn_rate=1)]
        with pytest.raises(HostError, match=message):
            Played("http://127.0.0.1:9", *stages, locustfile=str(path), request_timeout=0.5)

    with ThreadPoolExecutor(len(files)) as pool:
        list(pool.map(check, range(len(files)), files))
