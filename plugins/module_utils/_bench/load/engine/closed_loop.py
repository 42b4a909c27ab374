"""The built-in users of a stage with `users`, and the turns that keep them apart."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import ClassVar

import gevent
from gevent.event import Event
from locust import User, task

from ...._task import Clock
from .process import sleep_until


class ClosedLoop:
    """Gives each user one turn a second, evenly spaced. A user that still waits for an answer takes its turn late.

    With four users, and one slow answer:

        second    |0              |1              |2              |3
        user a    x-              x-              x-              x-
        user b        x-              x---------------------x-        x-
        user c            x-              x-              x-              x-
        user d                x-              x-              x-              x-

    Users that each kept their own time would stay in step after a stall, and queue behind each other for good.
    """

    def __init__(self, send: Callable[[], gevent.Greenlet], clock: Clock, worker: int, workers: int) -> None:
        self.send = send
        self._clock = clock
        self._phase = worker / workers
        self._joined_at: dict[Event, float] = {}  # By each user's turn, the oldest user first.

    def join(self) -> Event:
        """Returns the event that is set at each of the user's turns. The first is now."""
        turn = Event()
        turn.set()
        self._joined_at[turn] = self._clock.now()
        return turn

    def leave(self, turn: Event) -> None:
        del self._joined_at[turn]

    def give_turns(self, start: float) -> None:
        for number in itertools.count():
            second = start + number
            sleep_until(self._clock, second)
            turns = [turn for turn, joined_at in self._joined_at.items() if joined_at < second]
            for place, turn in enumerate(turns):
                sleep_until(self._clock, second + (place + self._phase) / len(turns))
                turn.set()


class RequestUser(User):
    loop: ClassVar[ClosedLoop]  # A process has only one.

    def on_start(self) -> None:
        self._turn = self.loop.join()

    def on_stop(self) -> None:
        self.loop.leave(self._turn)

    @task
    def request(self) -> None:
        self._turn.wait()
        self._turn.clear()
        # In a greenlet of its own, so that it is still counted if this user is stopped meanwhile.
        self.loop.send().join()
