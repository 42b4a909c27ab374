"""Takes a run through its stages: announces each one, and sets its users."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from locust import LoadTestShape, User
from locust.env import Environment

from ...._task import Clock
from ...model.lines import RecordLine
from ...model.request import Request
from ...model.secrets import masked
from ...model.stages import MAX_SECONDS, Stage, duration_of
from .locust_patches import start_test
from .process import exit_because, sleep_until
from .user_limits import too_many_starts

# Takes their number, the spawn rate, and the classes to choose from if not all.
SetUsers = Callable[[int, float, list[type[User]] | None], None]


class StageScheduler:
    """Follows the locustfile's LoadTestShape if it has one, else the stages."""

    def __init__(
        self,
        environment: Environment,
        stages: list[Stage],
        clock: Clock,
        emit: Callable[[RecordLine], None],
        set_users: SetUsers,
    ) -> None:
        self._environment = environment
        self._shape: LoadTestShape | None = environment.shape_class
        self._stages = stages
        self._clock = clock
        self._emit = emit
        self._set_users = set_users
        self._first_tick: Any = None

    def start_test(self) -> None:
        """Run the `test_start` hooks. They find the first tick's users, or the stages' most, as Locust's `--users`."""
        if self._shape is not None:
            self._shape.reset_time()
            self._first_tick = self._shape.tick()
            users = self._first_tick[0] if self._first_tick else 0
        else:
            peak = max(self._stages, key=lambda stage: stage.users or 0)
            users = peak.users or 0
            options = self._environment.parsed_options
            options.num_users, options.spawn_rate = users, peak.spawn_rate
            options.run_time = math.ceil(duration_of(self._stages))
        start_test(self._environment.runner, users)

    def play(self, request: Request, start: float) -> float:
        """Returns at the end, with its time."""
        sleep_until(self._clock, start)
        self._emit({"type": "load_start", "at": start, "url": masked(request.origin + request.parts.path)})
        if self._shape is not None:
            return self._follow_locust_shape(self._shape, start)
        return self._follow_stages(start)

    def _follow_stages(self, start: float) -> float:
        users = 0
        for number, stage in enumerate(self._stages, 1):
            self._emit({"type": "stage", "at": start, "number": number, **stage.as_data()})
            # A stage with a rate stops the last stage's users at once. As the first, it fires `spawning_complete`.
            if stage.users is not None or users or number == 1:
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
            tick = shape.tick() if second else self._first_tick
            if tick is None:
                break
            if tick != last_tick:
                number += 1
                last_tick = tick
                users, spawn_rate = tick[:2]
                self._check_starts(users, spawn_rate)
                classes = tick[2] if len(tick) > 2 else None
                now = self._clock.now()
                self._emit({"type": "stage", "at": now, "number": number, "users": users, "spawn_rate": spawn_rate})
                self._set_users(users, spawn_rate, classes)
        return start + second

    def _check_starts(self, users: int, spawn_rate: float) -> None:
        """Stages are checked before the run. A shape's are known only now."""
        runner = self._environment.runner
        if fault := too_many_starts(users - runner.user_count, spawn_rate, runner.worker_count):
            exit_because(f"The LoadTestShape {fault} Lower its spawn rate, or use more load workers.")
