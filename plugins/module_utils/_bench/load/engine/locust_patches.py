"""Every place where we patch Locust, or use a part of it that is not public. client_patches.py has its HTTP clients.

Most of these would fail silently after a rename: an override is just never called. So requirements.txt caps Locust's
version, and tests/unit/bench/load/test_locust_patches.py checks that each one takes effect. Run it to raise the cap.
"""

from __future__ import annotations

import base64
import contextlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import locust.log
import locust.runners
import locust.stats
from gevent.queue import Queue
from locust import TaskSet, User
from locust.env import Environment
from locust.rpc import Message
from locust.runners import STATE_SPAWNING, LocalRunner, MasterRunner, Runner, WorkerRunner

# Takes when an order to change the users was sent. Says whether to obey it.
OnSpawnOrder = Callable[[float], bool]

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


def stamp_spawn_order(message: Message, now: float) -> None:
    """Add the time to Locust's `spawn` message, so that a worker notices a late one. Others stay as they are."""
    if message.type == "spawn":
        message.data["scalebench"] = now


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
        if msg.type != "spawn" or self._on_spawn_order(msg.data["scalebench"]):
            super().handle_message(msg)


def create_master_runner(environment: Environment, transport: Transport) -> MasterRunner:
    """Uses the private `_create_runner`, since the public method takes no subclass."""
    transport.install()
    return environment._create_runner(_MasterRunner, "", 0)


def create_worker_runner(environment: Environment, transport: Transport, on_spawn_order: OnSpawnOrder) -> WorkerRunner:
    """Returns once the master has answered. Uses the private `_create_runner`, as for the master."""
    transport.install()
    return environment._create_runner(_WorkerRunner, on_spawn_order)


class _TestStartedError(Exception):
    """Leaves the runner's `start` before it announces that all users run."""


def start_test(runner: LocalRunner | MasterRunner, users: int) -> None:
    """Clear the statistics and run the `test_start` hooks, also the workers', and start no user yet.

    Locust does both in one call, and a slow hook would take its time from the first stage. So this starts 0 users, and
    replaces `fire` of two events meanwhile: `test_start` finds `users` as the target, and `spawning_complete` is held
    back. It calls the local runner's private `_start`, since the public one returns at once.
    """
    events = runner.environment.events
    fire_test_start = events.test_start.fire

    def fire_with_users(**event: Any) -> None:
        runner.target_user_count = users
        fire_test_start(**event)
        runner.target_user_count = 0

    def leave(**event: Any) -> None:
        raise _TestStartedError

    events.test_start.fire, events.spawning_complete.fire = fire_with_users, leave
    with contextlib.suppress(_TestStartedError):
        start = runner._start if isinstance(runner, LocalRunner) else runner.start
        start(0, 1)
    del events.test_start.fire, events.spawning_complete.fire
    runner.update_state(STATE_SPAWNING)


def take_logged_error() -> bool:
    """Whether a hook has raised since the last call. Locust only logs that, and sets a flag in `locust.log`."""
    failed = bool(locust.log.unhandled_greenlet_exception)
    locust.log.unhandled_greenlet_exception = False
    return failed


def replace_spawning(runner: Runner, spawn: Callable[[dict[str, int]], None]) -> None:
    """Replace the runner's `spawn_users` with `spawn`, which gets how many users of each class to start, by its name.

    Locust starts a second's users at once, and has no setting to spread them.
    """
    runner.spawn_users = lambda counts, wait=False: spawn(counts)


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
