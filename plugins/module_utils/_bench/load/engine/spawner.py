"""Starts Locust's users one by one."""

from __future__ import annotations

import functools

import gevent
from locust import User
from locust.env import Environment
from locust.runners import Runner

from ...._task import Clock
from .locust_patches import replace_spawning
from .process import sleep_until


def spread_starts(runner: Runner, clock: Clock, workers: int = 1) -> None:
    """Spread each second's new users over that whole second, in alternation with the other workers.

    Users that start together stay in step, and their requests then queue at a server that is otherwise idle.
    """
    replace_spawning(runner, functools.partial(_spawn, runner, clock, runner.worker_index / workers))


def _spawn(runner: Runner, clock: Clock, phase: float, counts: dict[str, int]) -> None:
    began = clock.now()
    classes = runner.user_classes_by_name
    names = _interleaved(counts)
    for number, name in enumerate(names):
        sleep_until(clock, began + (number + phase) / len(names))
        if user := new_user(classes[name], runner.environment):
            user.start(runner.user_greenlets)
        gevent.sleep(0)  # Even when it is behind, so that each second is still reported.


def _interleaved(counts: dict[str, int]) -> list[str]:
    """Each class's users, spread over the whole list."""
    places = [((number + 0.5) / count, name) for name, count in counts.items() for number in range(count)]
    return [name for _, name in sorted(places)]


def new_user(user_class: type[User], environment: Environment) -> User | None:
    """None if its `__init__` raises, which is then reported as a task's error is."""
    try:
        return user_class(environment)
    except Exception as error:  # noqa: BLE001 - the locustfile's code may raise anything
        environment.events.user_error.fire(user_instance=None, exception=error, tb=error.__traceback__)
        return None
