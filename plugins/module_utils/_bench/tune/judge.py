"""Counts the seconds that simulated runs are outside the objective."""

from __future__ import annotations

import numpy as np

from .queues import Step
from .rules import Array
from .service import Service

# A pod is taken to bear this much more than the most that one was seen to serve.
_EXTRAPOLATION = 1.15


class Judge:
    """A simulation knows each request's chance of being slow or failing. Whether a window has too many is drawn.

    More than k of n requests are slow with the chance that a draw from Beta(k + 1, n - k) is below that of one.
    """

    def __init__(self, service: Service, shape: tuple[int, ...], step_seconds: float, rng: np.random.Generator) -> None:
        self._objective, self._serving, self._rng = service.objective, service.serving, rng
        self._steps_a_window = max(round(self._objective.window / step_seconds), 1)
        self._step_seconds = step_seconds
        self.outside = np.zeros(shape)
        self.untried = np.zeros(shape)  # The seconds in which pods got more load than the fitted runs tell about.
        self._window: list[tuple[Array, Array, Array, Array]] = []

    def add(self, step: Step, planned: Array, loaded_seconds: Array) -> None:
        """`planned` requests and the seconds that belong to the load are by draw."""
        if self._serving.capacity is None:
            load = np.minimum(planned, step.sent) / step.pods / self._step_seconds
            self.untried += loaded_seconds * (load > _EXTRAPOLATION * self._serving.highest_load)
        self._window.append((planned, loaded_seconds, step.slow_share * planned, step.failed_share * planned))
        if len(self._window) == self._steps_a_window:
            self.close_window()

    def close_window(self) -> None:
        if not self._window:
            return
        planned, seconds, slow, failed = (np.asarray(sum(each)) for each in zip(*self._window, strict=True))
        self._window.clear()
        # A step may be longer than the objective's window.
        mean = planned * min(self._objective.window / self._step_seconds, 1)
        requests = np.floor(mean + self._rng.random(mean.shape))
        may_be_slow = requests - np.ceil(requests * self._objective.percentile / 100 - 1e-9)
        may_fail = np.floor(requests * self._objective.error_rate)
        too_slow = slow > planned * self._threshold(requests, may_be_slow)
        too_many_failed = failed > planned * self._threshold(requests, may_fail)
        self.outside += seconds * (requests > 0) * (too_slow | too_many_failed)

    def _threshold(self, requests: Array, allowed: Array) -> Array:
        return np.asarray(self._rng.beta(allowed + 1, np.maximum(requests - allowed, 1)))
