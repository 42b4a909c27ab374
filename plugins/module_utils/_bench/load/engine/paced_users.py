"""Runs a locustfile's tasks at an arrival rate."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable

from gevent.event import AsyncResult
from gevent.pool import Group
from locust import User
from locust.env import Environment
from locust.exception import StopUser

from ...._errors import InputError
from .locust_patches import intercept_tasks
from .mix import turns
from .spawner import new_user


class PacedUsers:
    """Each arrival is one task. A user that is idle runs it, and if all are busy, a new user does.

    So the loop is open: a slow service gets more users and no less load. A user keeps its login from task to task.
    These users are not the runner's, which counts and stops only those of stages with `users`.
    """

    def __init__(self, environment: Environment, on_start: Callable[[float], None], worker: int, workers: int) -> None:
        """`on_start` is called with the time at which a task was due, as its user sets to work."""
        self._environment = environment
        self._on_start = on_start
        self._classes = [each for each in environment.user_classes if each.weight > 0]
        self._turns = turns([each.weight for each in self._classes], worker, workers)
        self._greenlets = Group()
        self._has_turn: dict[User, bool] = {}  # Of each user: whether it holds an arrival, and has yet to run its task.
        # By class, the longest waiting first. Each gets its next task's due time, or None at the end.
        self._idle: dict[type[User], deque[AsyncResult]] = {each: deque() for each in self._classes}
        self._stopping = False
        intercept_tasks(self._has_turn.__contains__, self._wait_for_turn, self._end_turn)

    def start_task(self, due: float) -> None:
        user_class = self._classes[next(self._turns)[0]]
        if idle := self._idle[user_class]:
            idle.popleft().set(due)
        else:
            self._greenlets.spawn(self._run_new_user, user_class, due)

    def stop(self) -> None:
        """A task that has begun gets the time to end its request, as with Locust's own users."""
        self._stopping = True
        for idle in self._idle.values():
            while idle:
                idle.popleft().set(None)
        self._greenlets.join(timeout=self._environment.stop_timeout)
        self._greenlets.kill(timeout=self._environment.stop_timeout)

    def _run_new_user(self, user_class: type[User], due: float) -> None:
        self._on_start(due)
        user_class.host = self._environment.host
        if user := new_user(user_class, self._environment):
            self._has_turn[user] = True
            user.start(self._greenlets).link(lambda _: self._has_turn.pop(user))

    def _end_turn(self, user: User) -> None:
        self._has_turn[user] = False

    def _wait_for_turn(self, user: User) -> None:
        if self._has_turn[user]:
            return
        if self._stopping:
            raise StopUser
        arrival = AsyncResult()
        idle = self._idle[type(user)]
        idle.append(arrival)
        try:
            due = arrival.get()
        finally:
            if not arrival.ready():  # The locustfile has killed the user.
                idle.remove(arrival)
        if due is None:
            raise StopUser
        self._has_turn[user] = True
        self._on_start(due)


def check_can_be_paced(user_classes: Iterable[type[User]], path: str) -> None:
    weights = 0.0
    for user_class in user_classes:
        weights += user_class.weight
        if user_class.fixed_count:
            cause = "has a fixed_count, and at a rate the number of users follows from the load. Give it a weight"
        elif not user_class.tasks or user_class.run is not User.run:
            cause = "has no tasks that could be started at a rate. Write them with @task"
        else:
            continue
        raise InputError(f"{user_class.__name__} in {path} {cause}, or use stages with users.")
    if weights <= 0:
        raise InputError(f"Every user class in {path} has the weight 0.")
