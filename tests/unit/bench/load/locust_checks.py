"""The checks that test_locust_patches.py runs. Each looks at what Locust then does, and not only at its names."""

import locust  # isort: skip - first, since it patches the standard library

import socket
import ssl
import sys
import time
from types import SimpleNamespace
from unittest import mock

import gevent
from gevent.pywsgi import WSGIServer
from gevent.server import StreamServer
from geventhttpclient import HTTPClient
from locust import FastHttpUser, HttpUser, TaskSet, User, constant, task
from locust.argument_parser import get_parser
from locust.env import Environment
from locust.exception import StopUser
from locust.runners import MasterRunner, WorkerRunner

from plugins.module_utils._bench.load.engine import client_patches
from plugins.module_utils._bench.load.engine import locust_patches as patches


class Idler(User):
    wait_time = constant(60)

    @task
    def idle(self):
        pass


def environment():
    return Environment(user_classes=[Idler], parsed_options=get_parser(default_config_files=[]).parse_args([]))


def until(holds):
    with gevent.Timeout(30):
        while not holds():
            gevent.sleep(0.01)


def joined(on_spawn_order=lambda sent_at: True):
    """A master and a worker that talk through our transport. `heard` has the types of the worker's messages."""
    assert {"Server", "Client"} <= set(dir(locust.runners.rpc))  # Else the runners would open their own sockets.
    heard = []

    def to_worker(message):
        patches.stamp_spawn_order(message, 1234)
        workers_end.deliver(patches.Transport.encode(message))

    def to_master(message):
        heard.append(masters_end.deliver(patches.Transport.encode(message)).type)

    masters_end, workers_end = patches.Transport(to_worker), patches.Transport(to_master)
    master = patches.create_master_runner(environment(), masters_end)
    worker = patches.create_worker_runner(environment(), workers_end, on_spawn_order)
    return SimpleNamespace(master=master, worker=worker, heard=heard)


def served():
    """The URL of a server, and the requests that it has seen."""
    seen = []

    def answer(request, start_response):
        seen.append(request)
        if request["PATH_INFO"] == "/slow":
            gevent.sleep(20)
        start_response("200 OK", [])
        return [b"body"]

    server = WSGIServer(("127.0.0.1", 0), answer, log=None)
    server.start()
    return f"http://127.0.0.1:{server.server_port}", seen


def client_of(kind, url):
    return type("Shopper", (kind,), {"host": url})(environment()).client


def check_the_runners_join_through_our_transport():
    pair = joined()
    assert (pair.master.environment.runner, pair.worker.environment.runner) == (pair.master, pair.worker)
    assert list(pair.master.clients) == [pair.worker.client_id]
    assert "client_ready" in pair.heard


def check_the_loops_that_we_turn_off_are_those_that_locust_starts():
    loops = [
        (patches._MasterRunner, MasterRunner, "heartbeat_worker"),
        (patches._WorkerRunner, WorkerRunner, "heartbeat_timeout_checker"),
        (patches._WorkerRunner, WorkerRunner, "stats_reporter"),
    ]
    spies = []
    for ours, theirs, name in loops:
        assert name in vars(ours)
        assert hasattr(theirs, name), name
        spies.append(mock.patch.object(ours, name).start())
    joined()
    until(lambda: all(spy.called for spy in spies))


def check_the_master_keeps_a_worker_that_quits():
    pair = joined()
    marks = []
    pair.master.register_message("mark", lambda **message: marks.append(message))
    pair.worker.environment.events.quitting.fire(environment=pair.worker.environment)
    pair.worker.send_message("mark")
    until(lambda: marks)
    assert "quit" in pair.heard
    assert len(pair.master.clients) == 1


def check_a_spawn_order_is_stamped_and_can_be_refused():
    orders = []

    def obey_only_the_first(sent_at):
        orders.append(sent_at)
        return len(orders) == 1

    pair = joined(obey_only_the_first)
    pair.master.start(1, 7)
    until(lambda: pair.worker.user_count == 1)
    gevent.spawn(pair.master.start, 2, 9)
    until(lambda: len(orders) == 2)
    gevent.sleep(0.1)
    assert (orders, pair.worker.user_count) == ([1234, 1234], 1)


def check_both_runners_spawn_through_us():
    asked = []
    local, pair = environment().create_local_runner(), joined()
    patches.replace_spawning(local, asked.append)
    patches.replace_spawning(pair.worker, asked.append)
    local.start(3, 10)
    until(lambda: asked)
    gevent.spawn(pair.master.start, 4, 10)
    until(lambda: asked[1:])
    assert (asked, local.user_count, pair.worker.user_count) == ([{"Idler": 3}, {"Idler": 4}], 0, 0)


def check_a_test_starts_once_with_its_users_known_and_none_running():
    def note(runner):
        heard = []
        runner.environment.events.test_start.add_listener(lambda **event: heard.append(runner.target_user_count))
        runner.environment.events.spawning_complete.add_listener(lambda user_count: heard.append(f"{user_count} run"))
        return heard

    local, pair = environment().create_local_runner(), joined()
    heard = [note(runner) for runner in (local, pair.master, pair.worker)]
    for runner in (local, pair.master):
        patches.start_test(runner, 7)
    until(lambda: heard[2])
    gevent.sleep(0.1)
    assert (heard, local.user_count, pair.worker.user_count) == ([[7], [7], [0]], 0, 0)
    for runner in (local, pair.master):
        runner.start(2, 10)
    until(lambda: all(each[1:] for each in heard))
    assert heard == [[7, "2 run"], [7, "2 run"], [0, "2 run"]]


def check_a_hooks_error_is_noticed_once():
    hook = environment().events.test_start
    hook.add_listener(lambda: 1 / 0)
    assert not patches.take_logged_error()
    hook.fire()
    assert [patches.take_logged_error(), patches.take_logged_error()] == [True, False]


def check_the_statistics_take_our_clock():
    patches.use_clock_for_statistics(lambda: 1000.5)
    stats = environment().stats
    stats.log_request("GET", "/", 1, 0)
    stats.log_error("GET", "/", "oops")
    assert (stats.total.start_time, stats.last_request_timestamp) == (1000.5, 1000.5)
    assert set(stats.total.num_reqs_per_sec) == set(stats.total.num_fail_per_sec) == {1000}


def check_old_seconds_are_forgotten_and_the_rates_stay():
    now = 0
    patches.use_clock_for_statistics(lambda: now)
    found = environment()
    for now in range(1, 200):  # noqa: B007 - the clock reads it
        found.stats.log_request("GET", "/", 1, 0)
        found.stats.log_error("GET", "/", "oops")
    patches.forget_old_seconds(found)
    for entry in (found.stats.total, found.stats.get("/", "GET")):
        assert (entry.num_requests, entry.current_rps, entry.current_fail_per_sec) == (199, 1, 1)
        sizes = [len(each) for each in vars(entry).values() if isinstance(each, dict)]
        assert max(sizes) == patches.RECENT_SECONDS + 1


def check_both_clients_get_our_headers_and_timeout():
    assert {"default_headers", "network_timeout", "connection_timeout", "insecure"} <= set(dir(FastHttpUser))
    client_patches.set_client_defaults({"X-Team": "a"}, 0.3, verify=False)
    url, seen = served()
    for kind in (HttpUser, FastHttpUser):
        began = time.monotonic()
        assert client_of(kind, url).get("/slow").error
        assert time.monotonic() - began < 15
    assert [request["HTTP_X_TEAM"] for request in seen] == ["a", "a"]
    assert (client_of(HttpUser, url).verify, FastHttpUser.insecure) == (False, True)


def check_a_fast_users_own_headers_come_on_top_of_ours():
    client_patches.set_client_defaults({"X-Team": "a", "X-Town": "a"}, 10, verify=False)
    url, seen = served()
    client_of(type("Own", (FastHttpUser,), {"default_headers": {"x-town": "b"}}), url).get("/")
    assert (seen[0]["HTTP_X_TEAM"], seen[0]["HTTP_X_TOWN"]) == ("a", "b")


def check_a_users_host_outlasts_the_runners():
    found = environment()
    found.host = "http://shop"
    client_patches.set_host(Idler, "shop:80")
    runner = found.create_local_runner()
    runner.start(1, 10)
    until(lambda: runner.user_count)
    assert [greenlet.args[0].host for greenlet in runner.user_greenlets] == ["shop:80"]


def check_neither_client_reads_the_trusted_certificates_again():
    client_patches.set_client_defaults({}, 10, verify=False)
    client_patches.share_tls_contexts()
    hellos = []
    server = StreamServer(("127.0.0.1", 0), lambda connection, address: hellos.append(connection.recv(4096)))
    server.start()
    reads = [
        mock.patch.object(ssl.SSLContext, name).start() for name in ("load_default_certs", "load_verify_locations")
    ]
    for kind in (HttpUser, FastHttpUser, type("Verifying", (FastHttpUser,), {"insecure": False})):
        hellos.clear()
        client_of(kind, f"https://127.0.0.1:{server.server_port}").get("/")
        assert hellos[0].startswith(b"\x16\x03")
    assert [read.called for read in reads] == [False, False]


def check_the_fast_client_sends_without_delay():
    client_patches.send_without_delay()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connection = HTTPClient(*listener.getsockname())._connection_pool.get_socket()
    assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def check_a_body_is_found_only_if_it_was_read():
    url, _ = served()
    for kind in (HttpUser, FastHttpUser):
        assert client_patches.body_if_read(client_of(kind, url).get("/")) == b"body"
        streamed = client_of(kind, url).get("/", stream=True)
        assert client_patches.body_if_read(streamed) is None
        assert streamed.content == b"body"


def check_the_error_behind_the_fast_clients_is_found():
    client_patches.set_client_defaults({}, 0.3, verify=False)
    error = client_of(FastHttpUser, served()[0]).get("/slow").error
    assert error.__context__ is None
    assert isinstance(client_patches.wrapped_error(error), TimeoutError)


def check_the_parser_skips_an_interim_response_and_hands_over_the_body():
    for header, closes in (("Connection: close", True), ("Connection: keep-alive", False)):
        parser = client_patches.ResponseParser("GET")
        parser.feed(b"HTTP/1.1 103 Early Hints\r\n\r\n")
        assert (parser.status, parser.done) == (0, False)
        parser.feed(f"HTTP/1.1 201 OK\r\n{header}\r\nX-Pod-Name: a\r\nContent-Length: 2\r\n\r\nok".encode())
        assert (parser.status, parser.done, parser.get("x-pod-name"), parser.pieces) == (201, True, "a", [b"ok"])
        assert parser.should_close() == closes


def check_a_connection_that_the_fast_client_finds_closed_is_noticed():
    server = StreamServer(("127.0.0.1", 0), lambda connection, address: connection.recv(4096))
    server.start()
    error = client_of(FastHttpUser, f"http://127.0.0.1:{server.server_port}").post("/").error
    assert client_patches.is_closed_early(error) or client_patches.is_closed_early(client_patches.wrapped_error(error))


def check_neither_client_reuses_a_connection_that_it_said_it_would_close():
    requests = []

    def answer_and_stay_open(connection, address):
        while connection.recv(4096):
            requests.append(connection)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")

    server = StreamServer(("127.0.0.1", 0), answer_and_stay_open)
    server.start()
    client_patches.close_connections_as_announced()
    for kind in (HttpUser, FastHttpUser):
        for header, connections in (("close", 3), ("keep-alive", 1)):
            requests.clear()
            client = client_of(kind, f"http://127.0.0.1:{server.server_port}")
            assert [client.get("/", headers={"Connection": header}).content for _ in range(3)] == [b"ok"] * 3
            assert len(set(requests)) == connections


def check_each_task_of_a_paced_user_takes_a_turn_and_no_wait():
    steps = []

    class Nested(TaskSet):
        wait_time = constant(60)

        @task
        def work(self):
            steps.append("task")
            if steps.count("task") == 2:
                raise StopUser

    patches.intercept_tasks(lambda user: True, lambda user: steps.append("wait"), lambda user: steps.append("end"))
    with gevent.Timeout(30):
        type("Shopper", (User,), {"tasks": [Nested]})(environment()).run()
    assert steps == ["wait", "wait", "end", "task", "end", "wait", "end", "task"]


if __name__ == "__main__":
    globals()[sys.argv[1]]()
