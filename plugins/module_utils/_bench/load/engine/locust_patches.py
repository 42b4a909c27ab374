"""Every place where we patch Locust, or use a part of it or of geventhttpclient that is not public.

Most of these would fail silently after a rename: an override is just never called. So requirements.txt caps Locust's
version, and tests/unit/bench/load/test_locust_patches.py checks that each one takes effect. Run it to raise the cap.
"""

from __future__ import annotations

import base64
import functools
import socket
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

import locust.runners
import locust.stats
from gevent.queue import Queue
from geventhttpclient.response import HTTPConnectionClosed, HTTPSocketResponse
from locust import FastHttpUser, HttpUser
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


def body_if_read(response: Any) -> bytes | None:
    """The body of a response that has been read, from geventhttpclient's `_cached_content` or requests' `_content`.

    The public `content` would read a streamed body, and so take it from the locustfile.
    """
    body = getattr(response, "_cached_content", None) or getattr(response, "_content", None)
    return bytes(body) if isinstance(body, bytes | bytearray) else None


def wrapped_error(error: BaseException) -> BaseException | None:
    """The error behind this one. geventhttpclient's `RetriesExceeded` keeps it in `original`, not as its context."""
    return getattr(error, "original", None) or error.__context__


def read_response(connection: socket.socket) -> HTTPSocketResponse:
    """Read a response's head with geventhttpclient's parser. Its public clients would retry after a reset."""
    return HTTPSocketResponse(connection, block_size=1 << 16)


def is_closed_early(error: BaseException) -> bool:
    """Whether that parser met the connection's end before a response."""
    return isinstance(error, HTTPConnectionClosed)
