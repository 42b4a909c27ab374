"""What the real generator sends for `requests` and for a locustfile at a rate, and what it makes of the answers."""

import json
import re
import socket
import threading
from collections import Counter
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.endpoints import summarise_endpoints
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.probe import probe
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.generator import Generator
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.remote.hosts import CONTROLLER, HostLauncher
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.request_files import with_files_read
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.request import Request
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.setting import read
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import Stage
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.load import Played
from tests.support.shop import shop


@pytest.fixture
def server():
    with shop() as server:
        yield server


def checked(*requests):
    return with_files_read(read(Request, {"requests": list(requests)}), None).requests


def endpoints_of(played):
    return summarise_endpoints(Record([{"type": "run"}, *played.lines]))


def two_workers():
    return HostLauncher([CONTROLLER], 2)


def locustfile(tmp_path, text):
    (path := tmp_path / "shop.py").write_text(f"from locust import *\n{text}")
    return str(path)


@pytest.mark.parametrize("launcher", [lambda: None, two_workers], ids=["alone", "workers"])
def test_a_mix_arrives_by_its_weights_and_uses_each_row_once(server, tmp_path, launcher):
    (users := tmp_path / "users.csv").write_text("id,token\n" + "".join(f"{n},secret-{n}\n" for n in range(100)))
    (photo := tmp_path / "photo.png").write_bytes(bytes(range(256)) * 1000)
    order = {"json": {"user": "${id:json}"}, "headers": {"Authorization": "Bearer ${token}"}, "csv": str(users)}
    requests = checked(
        {"name": "checkout", "path": "/checkout", "weight": 3, **order},
        {"method": "put", "path": "/photo?status=404", "body_file": str(photo), "status": 404},
        {"method": "HEAD", "path": "/stock?status=503"},
    )
    played = Played(server.url, Stage(1, rate=30), requests=requests, launcher=launcher())

    orders = [each for each in server.seen if each.method == "POST"]
    sent = sorted((json.loads(each.body)["user"], each.headers["Authorization"]) for each in orders)
    assert sent == [(n, f"Bearer secret-{n}") for n in range(18)]
    photos = [(each.body, each.headers["Content-Type"]) for each in server.seen if each.method == "PUT"]
    assert photos == [(photo.read_bytes(), "image/png")] * 6
    counts = {name: (each["sent"], each["ok"], each["failed"]) for name, each in endpoints_of(played).items()}
    assert counts == {"checkout": (18, 18, 0), "PUT /photo": (6, 6, 0), "HEAD /stock": (6, 0, 6)}
    assert "secret" not in json.dumps(played.lines)


def test_a_stream_is_timed_from_its_first_event_and_a_timeout_is_a_lower_bound(server):
    requests = checked(
        {"name": "events", "path": "/events?first=0.4&gap=0.2"},
        {"name": "told", "path": "/events?first=0.4&gap=0.2&type=text/plain", "stream": True},
        {"name": "untold", "path": "/events?first=0&gap=0&type=text/plain"},
        {"name": "stuck", "path": "/events?first=0.4&gap=4"},
    )
    found = endpoints_of(Played(server.url, Stage(1, rate=12), requests=requests, request_timeout=3))
    for name in ("events", "told"):
        first, whole = found[name]["first_chunk_ms"]["p50"], found[name]["latency_ms"]["p50"]
        assert 400 <= first <= whole - 500
        assert 100 < found[name]["between_chunks_ms"]["p50"] < 400
    assert (found["untold"]["streamed"], found["untold"]["first_chunk_ms"]["p50"]) == (False, None)
    assert found["stuck"]["first_chunk_ms"]["max"] < 2900 < found["stuck"]["latency_ms"]["p50"]
    assert {key.split("_")[0] for key in found["stuck"]["lower_bounds"]} == {"latency"}


def test_a_large_answer_is_not_held_in_memory(server):
    peaks_kib = []

    def note_memory(line, generator):
        if line["type"] in ("load_start", "load"):
            status = Path(f"/proc/{generator._child.process.pid}/status").read_text()
            peaks_kib.extend(map(int, re.findall(r"VmHWM:\s*(\d+)", status)))

    played = Played(f"{server.url}/large?mib=300", Stage(1, rate=1), Stage(1.5, rate=0), on_line=note_memory)
    assert played.seconds[-1]["locust"]["Total_Average_Content_Size"] == 300 << 20
    assert max(peaks_kib) - peaks_kib[0] < 50 << 10


def test_unusual_answers_end_as_good_or_with_a_cause(server):
    ok = b"HTTP/1.1 200 OK\r\nConnection: close\r\n"
    answers = {
        "hints": (b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + ok + b"Content-Length: 0\r\n\r\n", None),
        "no-length": (ok + b"\r\nuntil the end", None),
        "stray-bytes": (ok + b"Content-Length: 2\r\n\r\nok\r\nmore", None),
        "two-names": (ok + b"X-Pod-Name: a\r\nX-Pod-Name: b\r\nX-Town: Z\xfcrich\r\n\r\n", None),
        "deep": (ok + b"\r\n" + b"[" * 4000 + b'"pod_id"', None),
        "cut": (ok + b"Content-Length: 9\r\n\r\nok", "connection closed"),
        "not-http": (b"SSH-2.0\r\n", "broken answer"),
    }
    server.raw = {name: answer for name, (answer, _) in answers.items()}
    requests = checked(*({"name": name, "path": f"/raw?name={name}"} for name in answers))
    played = Played(server.url, Stage(1, rate=len(answers)), requests=requests)
    assert {name: each["ok"] for name, each in endpoints_of(played).items()} == {
        name: int(cause is None) for name, (_, cause) in answers.items()
    }
    assert played.total("failed") == {"connection closed": 1, "broken answer": 1}
    assert probe(Request(f"{server.url}/raw?name=hints"), 10) is None


def test_an_unforeseen_error_of_the_sender_is_a_failure_of_the_generators(server):
    (endpoint,) = checked({"path": "/a"})
    rows = [{"id": "1"}, {"id": None}]  # No file gives the second.
    played = Played(server.url, Stage(1, rate=10), requests=[endpoint | {"path": "/${id}", "rows": rows}])
    assert (played.total("sent"), played.total("ok")) == (10, 5)
    assert played.total("failed") == {"generator: sending raised TypeError": 5}


@pytest.mark.parametrize(
    ("paths", "status"),
    [
        (["/checkout"], None),
        (["/checkout", "/a?status=500"], None),
        (["/a?status=503", "/b?status=500"], 503),
        (["/checkout", "/a?status=404&key=secret"], 404),
    ],
)
def test_the_probe_sends_the_requests_themselves(server, paths, status):
    requests = checked(*({"path": path, "json": {"a": 1}} for path in paths))
    failure = probe(Request(server.url, requests=requests), 10)
    assert (failure and failure["status"]) == status
    assert "secret" not in str(failure)
    assert {(each.method, each.body) for each in server.seen} == {("POST", b'{"a":1}')}


def test_for_a_locustfile_the_probe_accepts_a_service_that_takes_no_get(server):
    assert probe(Request(server.url), 10)["status"] == 405
    assert probe(Request(server.url), 10, "shop.py") is None
    assert probe(Request(f"{server.url}/a?status=503"), 10, "shop.py")["status"] == 503


@pytest.mark.parametrize(("greeting", "accepted"), [(b"\0\0\0\4\0\0\0\0\0", True), (b"", False)])
def test_for_a_locustfile_the_probe_accepts_a_server_of_http2(greeting, accepted):
    def greet_twice():
        for _ in range(2):
            with listener.accept()[0] as connection:
                connection.recv(4096)
                connection.sendall(greeting)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=greet_twice, daemon=True).start()
        failure = probe(Request(f"http://127.0.0.1:{listener.getsockname()[1]}/"), 10, "shop.py")
    assert (failure is None) == accepted


JOURNEY = """
class Journey(SequentialTaskSet):
    wait_time = constant(60)
    @task
    def look(self):
        self.client.get("/look?wait=0.3&token=secret")
    @task
    def buy(self):
        self.client.post("/checkout", name="checkout")
        self.interrupt()

class Shopper(HttpUser):
    weight = 3
    tasks = [Journey]
    def on_start(self):
        self.client.post("/login")
    def on_stop(self):
        self.client.post("/logout")

class Caller(User):
    host = "localhost:50051"
    @task
    def call(self):
        assert f"http://{self.host}" == self.environment.host
        self.environment.events.request.fire(request_type="grpc", name="Say", response_time=1500, response_length=0)
"""


@pytest.mark.parametrize("launcher", [lambda: None, two_workers], ids=["alone", "workers"])
def test_a_locustfile_at_a_rate_runs_one_task_for_each_arrival(server, tmp_path, launcher):
    played = Played(server.url, Stage(2, rate=20), locustfile=locustfile(tmp_path, JOURNEY), launcher=launcher())
    sent = Counter({name: each["sent"] for name, each in endpoints_of(played).items()})
    assert (sent["GET /look"] + sent["checkout"], sent["Say"]) == (30, 10)
    # Each user logs in once, and begins its journey with a look.
    assert 1 < sent["POST /login"] == sent["POST /logout"] <= sent["GET /look"] < 30
    assert (played.total("ok"), played.total("failed")) == (len(server.seen) + 10, {})
    assert played.seconds[1]["due_earlier"]["0"]["latency"]["1500"] > 0
    assert "secret" not in json.dumps(played.lines)


def test_a_locustfile_that_cannot_be_paced_is_refused(tmp_path):
    path = locustfile(tmp_path, JOURNEY.replace("weight = 3", "fixed_count = 1"))
    with (
        pytest.raises(InputError, match=r"Shopper in .* has a fixed_count"),
        Generator([Stage(1, rate=1)], path, Task()),
    ):
        pass
