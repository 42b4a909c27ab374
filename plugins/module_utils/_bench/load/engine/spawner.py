"""Starts Locust's users one by one."""

from __future__ import annotations

from collections import Counter

from locust.runners import Runner

from ...._task import Clock
from .locust_patches import SpawnUsers, intercept_spawning
from .process import sleep_until


class EvenSpawner:
    """Spreads the starts of a runner's users over each second, in alternation with the other workers.

    Users that start at once stay in step, and each of their bursts stalls the generator.
    """

    def __init__(self, runner: Runner, clock: Clock, workers: int = 1) -> None:
        self.spawn_rate = 1.0  # Of all the workers together.
        self._clock = clock
        self._workers = workers
        self._phase = runner.worker_index / workers
        intercept_spawning(runner, self._spawn)

    def _spawn(self, counts: dict[str, int], spawn_at_once: SpawnUsers) -> None:
        began = self._clock.now()
        classes = list(Counter(counts).elements())
        for number, name in enumerate(classes):
            interval = min(self._workers / self.spawn_rate, 1 / len(classes))
            sleep_until(self._clock, began + (number + self._phase) * interval)
            spawn_at_once({name: 1})
