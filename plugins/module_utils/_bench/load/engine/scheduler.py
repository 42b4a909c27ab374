"""Takes a run through its stages: announces each one, and sets its users."""

from __future__ import annotations

from collections.abc import Callable

from locust import LoadTestShape, User

from ...._task import Clock
from ...model.lines import RecordLine
from ...model.request import Request
from ...model.secrets import masked
from ...model.stages import MAX_SECONDS, Stage
from .process import sleep_until

# Takes their number, the spawn rate, and the classes to choose from if not all.
SetUsers = Callable[[int, float, list[type[User]] | None], None]


class StageScheduler:
    def __init__(self, clock: Clock, emit: Callable[[RecordLine], None], set_users: SetUsers) -> None:
        self._clock = clock
        self._emit = emit
        self._set_users = set_users

    def play(self, stages: list[Stage], locust_shape: LoadTestShape | None, request: Request, start: float) -> float:
        """Follow the locustfile's LoadTestShape if it has one, else the stages. Returns at the end, with its time."""
        sleep_until(self._clock, start)
        self._emit({"type": "load_start", "at": start, "url": masked(request.origin + request.parts.path)})
        if locust_shape is not None:
            return self._follow_locust_shape(locust_shape, start)
        return self._follow_stages(stages, start)

    def _follow_stages(self, stages: list[Stage], start: float) -> float:
        users = 0
        for number, stage in enumerate(stages, 1):
            self._emit({"type": "stage", "at": start, "number": number, **stage.as_data()})
            if stage.users is not None or users:
                # A stage with a rate stops the last stage's users at once.
                self._set_users(stage.users or 0, stage.spawn_rate or max(users, 1), None)
            users = stage.users or 0
            start += stage.duration
            sleep_until(self._clock, start)
        return start

    def _follow_locust_shape(self, shape: LoadTestShape, start: float) -> float:
        """Each change of its tick is a stage."""
        shape.reset_time()
        number = 0
        last_tick = None
        for second in range(MAX_SECONDS):
            sleep_until(self._clock, start + second)
            tick = shape.tick()
            if tick is None:
                break
            if tick != last_tick:
                number += 1
                last_tick = tick
                users, spawn_rate = tick[:2]
                classes = tick[2] if len(tick) > 2 else None
                now = self._clock.now()
                self._emit({"type": "stage", "at": now, "number": number, "users": users, "spawn_rate": spawn_rate})
                self._set_users(users, spawn_rate, classes)
        return start + second
