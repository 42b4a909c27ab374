"""What the HPA gets to see of many simulated runs, and how late.

a pod's CPU  ->  the kubelet's sample  ->  the metrics API's reading  ->  the HPA's sync
                 every 1 to 2              at each scrape, from the
                 housekeeping periods      last two samples
"""

from __future__ import annotations

from bisect import bisect_left

import numpy as np

from . import rules
from .fleet import Fleet
from .queues import Step
from .rules import Array, Groups
from .service import NEVER, Cycles, Signal

# metrics-server takes a container's start as a sample, but not over a shorter window than this.
_SHORTEST_FIRST_WINDOW = 10


class CpuReadings:
    """The times of samples and scrapes are the same for all HPAs, by pod and draw. Only the CPU differs.

    A pod that takes an earlier one's place inherits its samples. That does no harm: they are from before it was Ready.
    """

    def __init__(self, cycles: Cycles, fleet: Fleet, now: float, rng: np.random.Generator) -> None:
        self._cycles, self._fleet, self._rng = cycles, fleet, rng
        shape = fleet.ready.shape
        self._used, self._sampled, self._scraped, self._millicores = (np.zeros(shape, np.float32) for _ in range(4))
        self._sampled_at, self._scraped_at, self._window_start = (np.full(shape[:2], now, np.float32) for _ in range(3))
        self._read_if_started_before = np.full(shape[:2], -NEVER, np.float32)
        self._next_sample: Array = now + rng.uniform(0, 1.5 * cycles.housekeeping, shape[:2])
        self._next_scrape: Array = now + cycles.scrape * rng.random(shape[1:2])

    def add(self, now: float, seconds: float, cpu_seconds: Array) -> None:
        """Take the CPU that each pod used in the seconds until `now`."""
        self._used[: len(cpu_seconds)] += cpu_seconds
        self._sample(np.minimum(self._next_scrape, now), now, seconds, cpu_seconds)
        is_due = self._next_scrape <= now
        if is_due.any():
            self._scrape(is_due)
            self._next_scrape[is_due] = np.maximum(self._next_scrape[is_due] + self._cycles.scrape, now)
            self._sample(now, now, seconds, cpu_seconds)

    def _sample(self, until: Array | float, now: float, seconds: float, cpu_seconds: Array) -> None:
        pod, draw = np.nonzero(self._next_sample <= until)
        at = np.maximum(self._next_sample[pod, draw], now - seconds)
        self._sampled_at[pod, draw] = at
        self._next_sample[pod, draw] = at + self._cycles.housekeeping * self._rng.uniform(1, 2, len(at))
        in_use = pod < len(cpu_seconds)
        pod, draw, later = pod[in_use], draw[in_use], ((now - at[in_use]) / seconds).astype(np.float32)
        self._sampled[pod, draw] = self._used[pod, draw] - cpu_seconds[pod, draw] * later[:, None]

    def _scrape(self, is_due: Array) -> None:
        depth = self._fleet.depth
        fresh = np.nonzero(is_due & (self._sampled_at[:depth] > self._scraped_at[:depth]))
        start, end, cpu = self._scraped_at[fresh], self._sampled_at[fresh], self._sampled[fresh]
        millicores = (cpu - self._scraped[fresh]) * (1000 / (end - start))[:, None]
        self._millicores[fresh] = np.ceil(millicores, out=millicores).clip(0, out=millicores)
        self._window_start[fresh], self._scraped_at[fresh], self._scraped[fresh] = start, end, cpu
        # A container is first sampled as it starts. A reading needs an earlier scrape of that, or a long window.
        last_scrape = self._next_scrape[fresh[1]] - self._cycles.scrape
        self._read_if_started_before[fresh] = np.clip(last_scrape, end - _SHORTEST_FIRST_WINDOW, end)

    def groups(self, now: float) -> Groups:
        fleet, rows, moment = self._fleet, np.s_[: self._fleet.depth], np.float32(now)
        ready = fleet.ready[rows] <= moment
        initializing = fleet.scheduled[rows] > moment - rules.CPU_INITIALIZATION_SECONDS
        usable = rules.cpu_is_usable(initializing, ready, ready, fleet.ready[rows] <= self._window_start[rows, :, None])
        has_reading = fleet.started[rows] < self._read_if_started_before[rows, :, None]
        exists, running = fleet.created[rows] <= moment, fleet.started[rows] <= moment
        return rules.groups(exists, running, has_reading, usable, self._millicores[rows])


class SignalReadings:
    """A metric other than CPU. It keeps the integral of the metric over time, as far back as a reading reaches."""

    def __init__(self, signal: Signal, fleet: Fleet, now: float) -> None:
        self._signal, self._fleet = signal, fleet
        self._times, self._integrals = [now], [np.zeros(fleet.replicas.shape)]

    def add(self, now: float, seconds: float, step: Step) -> None:
        signal = self._signal
        amounts = (step.answered, step.sent, step.open * seconds)
        total = sum(weight * each for weight, each in zip(signal.weights, amounts, strict=True))
        self._times.append(now)
        self._integrals.append(self._integrals[-1] + total / (step.pods if signal.per_pod else 1))
        while self._times[1] < now - signal.lag - signal.window:
            del self._times[0], self._integrals[0]

    def thousandths(self, now: float) -> Array:
        end = now - self._signal.lag
        mean = (self._integral(end) - self._integral(end - self._signal.window)) / self._signal.window
        value: Array = np.round(np.maximum(self._signal.at_rest + mean, 0) * 1000)
        return value

    def _integral(self, moment: float) -> Array:
        index = min(max(bisect_left(self._times, moment), 1), len(self._times) - 1)
        before, after = self._times[index - 1 : index + 1]
        share = min(max((moment - before) / (after - before), 0), 1)
        return self._integrals[index - 1] * (1 - share) + self._integrals[index] * share

    def groups(self, now: float) -> Groups:
        """A pod has a reading once the metric's lag has passed, and until it serves that is the one at rest."""
        fleet, rows, lag = self._fleet, np.s_[: self._fleet.depth], self._signal.lag
        readings = np.where(fleet.serving(now - lag), self.thousandths(now), round(self._signal.at_rest * 1000))
        started = fleet.started[rows]
        return rules.groups(fleet.created[rows] <= now, started <= now, started <= now - lag, True, readings)
