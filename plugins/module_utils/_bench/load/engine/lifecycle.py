"""The start and the end of Locust's test, as a locustfile's hooks see them."""

from __future__ import annotations

from typing import Any

import gevent
from gevent.event import Event
from locust.env import Environment

from .locust_patches import take_logged_error
from .process import exit_because


def watch_hooks(environment: Environment) -> None:
    """End the run when the locustfile cannot set up, or stops the test. Call it after the `init` hooks.

    Locust would go on without the login that a failed hook was to make, and the service would be blamed.
    """
    take_logged_error()
    environment.events.test_start.add_listener(_exit_if_a_hook_failed)
    environment.events.test_stopping.add_listener(_on_early_stop)


def stop_test(environment: Environment, **options: bool) -> None:
    """At the load's end. The options are those of the runner's `stop`."""
    environment.events.test_stopping.remove_listener(_on_early_stop)
    environment.runner.stop(**options)


def run_quit_hooks(environment: Environment) -> None:
    environment.events.quitting.fire(environment=environment, reverse=True)
    environment.events.quit.fire(exit_code=environment.process_exit_code or 0)


def _exit_if_a_hook_failed(**event: Any) -> None:
    if take_logged_error():
        exit_because("A test_start hook of the locustfile raised that error, so no load was sent.")


def _on_early_stop(environment: Environment, **event: Any) -> None:
    """The users and the `test_stop` hooks get their time, since they may have to clean up."""
    stopped = Event()
    environment.events.test_stop.add_listener(lambda **event: stopped.set())

    def exit_when_stopped() -> None:
        stopped.wait(environment.stop_timeout + 1)
        exit_because("The locustfile stopped the test before the load's end.")

    gevent.spawn(exit_when_stopped)
