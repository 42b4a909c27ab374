"""Every place where we patch Locust, or use a part of it or of geventhttpclient that is not public.

Most of these would fail silently after a rename: an override is just never called. So requirements.txt caps Locust's
version, and tests/unit/bench/load/test_locust_patches.py checks that each one takes effect. Run it to raise the cap.
"""

from __future__ import annotations

import base64
import functools
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

import locust.runners
import locust.stats
from gevent.queue import Queue
from geventhttpclient import HTTPClient
from geventhttpclient.response import HTTPConnectionClosed, HTTPResponse
from locust import FastHttpUser, HttpUser, TaskSet, User
from locust.clients import LocustHttpAdapter
from locust.env import Environment
from locust.rpc import Message
from locust.runners import LocalRunner, MasterRunner, Runner, WorkerRunner

# Starts that many users of each class, by its name.
SpawnUsers = Callable[[dict[str, int]], object]
# Takes when an order to change the users was sent, and its spawn rate. Says whether to obey it.
OnSpawnOrder = Callable[[float, float], bool]

# Locust's current rates look back 12 s.
RECENT_SECONDS = 30


# --- Messages between master and workers


class Transport:
    """Stands in for Locust's `rpc.Server` and `rpc.Client`, and carries their messages as text.

    Locust's own sockets would open a port that anyone could reach, without a key.
    """

    def __init__(self, send: Callable[[Message], None]) -> None:
        self.send = send
        self.send_to_client = send
        self._arrived = Queue()

    def install(self) -> None:
        """Replace the module `locust.runners.rpc`, from which the next runner takes its connection."""
        locust.runners.rpc = SimpleNamespace(Server=lambda *address: self, Client=lambda *address: self)

    @staticmethod
    def encode(message: Message) -> str:
        return base64.b64encode(message.serialize()).decode()

    def deliver(self, text: str) -> Message:
        """Pass an encoded message to the runner."""
        message = Message.unserialize(base64.b64decode(text))
        self._arrived.put(message)
        return message

    def recv(self) -> Message:
        return self._arrived.get()

    def recv_from_client(self) -> tuple[str, Message]:
        message = self.recv()
        return message.node_id, message


def stamp_spawn_order(message: Message, runner: MasterRunner, now: float) -> None:
    """Add the time and the spawn rate to Locust's `spawn` message. Other messages stay as they are.

    A worker needs them to notice a late order, and to spread its users' starts.
    """
    if message.type == "spawn":
        message.data["scalebench"] = (now, runner.spawn_rate)


# --- Runners


class _MasterRunner(MasterRunner):
    def heartbeat_worker(self) -> None:
        """Turn off the loop that gives a silent worker's users to the others. A lost worker ends our run."""

    def handle_message(self, client_id: str, msg: Message) -> None:
        """Ignore a worker's `quit`. Locust would discard its last reports, and stop the test after the last one."""
        if msg.type != "quit":
            super().handle_message(client_id, msg)


class _WorkerRunner(WorkerRunner):
    def __init__(self, environment: Environment, on_spawn_order: OnSpawnOrder) -> None:
        self._on_spawn_order = on_spawn_order
        super().__init__(environment, "", 0)

    def heartbeat_timeout_checker(self) -> None:
        """Turn off the loop that quits after 60 s without the master. Our own timeout follows the load's length."""

    def stats_reporter(self) -> None:
        """Turn off the loop that reports every 3 s. The statistics go with each second's counts."""

    def handle_message(self, msg: Message) -> None:
        """Ask before obeying a `spawn` message, so that one which comes after the load's end starts no users."""
        if msg.type != "spawn" or self._on_spawn_order(*msg.data["scalebench"]):
            super().handle_message(msg)


def create_master_runner(environment: Environment, transport: Transport) -> MasterRunner:
    """Uses the private `_create_runner`, since the public method takes no subclass."""
    transport.install()
    return environment._create_runner(_MasterRunner, "", 0)


def create_worker_runner(environment: Environment, transport: Transport, on_spawn_order: OnSpawnOrder) -> WorkerRunner:
    """Returns once the master has answered. Uses the private `_create_runner`, as for the master."""
    transport.install()
    return environment._create_runner(_WorkerRunner, on_spawn_order)


def wait_until_spawned(runner: LocalRunner) -> None:
    """Join the runner's `spawning_greenlet`. `start` returns before it has cleared the statistics and run the hooks."""
    runner.spawning_greenlet.join()


def intercept_spawning(runner: Runner, spawn: Callable[[dict[str, int], SpawnUsers], None]) -> None:
    """Replace the runner's `spawn_users` with `spawn`, which gets the counts and the original method.

    Locust starts a second's users at once, and has no setting to spread them.
    """
    original = runner.spawn_users

    def spawn_users(counts: dict[str, int], wait: bool = False) -> None:
        spawn(counts, functools.partial(original, wait=wait))

    runner.spawn_users = spawn_users


# --- Tasks


def intercept_tasks(
    is_paced: Callable[[User], bool], wait_for_turn: Callable[[User], None], end_turn: Callable[[User], None]
) -> None:
    """Give each task of a paced user a turn of its own, and skip the waits between them.

    Entering a TaskSet and running its first task are one turn. Replacing `wait_time` would not do: a TaskSet can have
    its own, and none is called after `interrupt`. This wraps `execute_next_task` and `_sleep`, and reads `_task_queue`.
    """
    execute, sleep = TaskSet.execute_next_task, TaskSet._sleep

    def execute_in_turn(tasks: TaskSet) -> None:
        if is_paced(tasks.user):
            wait_for_turn(tasks.user)
            if not hasattr(tasks._task_queue[0], "tasks"):
                end_turn(tasks.user)
        execute(tasks)

    def sleep_unless_paced(tasks: TaskSet, seconds: float) -> None:
        if is_paced(tasks.user):
            end_turn(tasks.user)  # Else a TaskSet whose `on_start` raises would be entered again without a pause.
            seconds = 0
        sleep(tasks, seconds)

    TaskSet.execute_next_task = execute_in_turn
    TaskSet._sleep = sleep_unless_paced


# --- Statistics


def use_clock_for_statistics(now: Callable[[], float]) -> None:
    """Replace the module `locust.stats.time`.

    The master adds up the workers' rates by their timestamps, so those must be on its clock and not on each host's.
    """
    locust.stats.time = SimpleNamespace(time=now)


def forget_old_seconds(environment: Environment) -> None:
    """Trim the statistics' counts by second. Locust keeps them all, so a long run's memory would grow."""
    stats = environment.stats
    oldest = (stats.last_request_timestamp or 0) - RECENT_SECONDS
    for entry in (stats.total, *stats.entries.values()):
        for counts in (entry.num_reqs_per_sec, entry.num_fail_per_sec):
            for second in [second for second in counts if second < oldest]:
                del counts[second]


# --- HTTP clients


def set_client_defaults(headers: Mapping[str, str], timeout: float, *, verify: bool) -> None:
    """Give the HTTP users of a locustfile the run's settings.

    FastHttpUser has class attributes for them. HttpUser has none, and no timeout, so its `__init__` is wrapped.
    """
    FastHttpUser.default_headers = dict(headers)
    FastHttpUser.network_timeout = timeout
    FastHttpUser.connection_timeout = timeout
    FastHttpUser.insecure = not verify
    original = HttpUser.__init__

    def with_defaults(user: HttpUser, *args: Any, **kwargs: Any) -> None:
        original(user, *args, **kwargs)
        user.client.headers.update(headers)
        user.client.verify = verify
        user.client.request = functools.partial(user.client.request, timeout=timeout)

    HttpUser.__init__ = with_defaults


def close_connections_as_announced() -> None:
    """Keep both clients from reusing a connection after their request said `Connection: close`.

    They go by the response's header alone. A server need not repeat it, and the next request would then meet a
    closing connection. For FastHttpUser this wraps `_build_request`, and replaces its pool's `return_socket`.
    """
    build_response, build_request = LocustHttpAdapter.build_response, HTTPClient._build_request

    def build_response_and_close(adapter: LocustHttpAdapter, request: Any, response: Any) -> Any:
        connection = response.connection
        if request.headers.get("Connection", "").lower() == "close" and connection and connection.sock:
            # As http.client does it: the socket stays open until the response is read.
            connection.sock.close()
            connection.sock = None
        return build_response(adapter, request, response)

    def build_request_and_close(client: HTTPClient, *args: Any, **kwargs: Any) -> str:
        head = build_request(client, *args, **kwargs)
        if "\r\nconnection: close\r\n" in head.lower():
            pool: Any = client._connection_pool
            pool.return_socket = pool.release_socket
        return head

    LocustHttpAdapter.build_response = build_response_and_close
    HTTPClient._build_request = build_request_and_close


def body_if_read(response: Any) -> bytes | None:
    """The body of a response that has been read, from geventhttpclient's `_cached_content` or requests' `_content`.

    The public `content` would read a streamed body, and so take it from the locustfile.
    """
    body = getattr(response, "_cached_content", None) or getattr(response, "_content", None)
    return bytes(body) if isinstance(body, bytes | bytearray) else None


def wrapped_error(error: BaseException) -> BaseException | None:
    """The error behind this one. geventhttpclient's `RetriesExceeded` keeps it in `original`, not as its context."""
    return getattr(error, "original", None) or error.__context__


def is_closed_early(error: BaseException) -> bool:
    """Whether geventhttpclient met the connection's end before a whole response."""
    return isinstance(error, HTTPConnectionClosed)


class ResponseParser(HTTPResponse):
    """geventhttpclient's parser, without its clients, which retry after a reset and keep the whole body.

    `feed` it what arrives, and take the body's bytes from `pieces`. The private callbacks are those of its C part.
    """

    def __init__(self, method: str) -> None:
        super().__init__(method)
        self.status = 0  # Until the final response's head is whole. An interim one, such as 103, does not count.
        self.done = False
        self.pieces: list[bytearray] = []

    def _on_headers_complete(self) -> int | bool | None:
        if not self.status and self.get_code() >= 200:
            self.status = self.get_code()
        return super()._on_headers_complete()

    def _on_body(self, buf: bytearray) -> None:
        self.pieces.append(buf)

    def _on_message_complete(self) -> None:
        self.message_complete = True
        self.done = bool(self.status)
