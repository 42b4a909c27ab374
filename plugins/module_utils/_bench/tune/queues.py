"""The requests of many simulated runs. Each pod has a queue of its own, which it works off at its capacity.

A new pod takes its share of new requests, and none of those that wait at the others. So latency recovers well after
the pods are Ready.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .fit_serving import BUSY
from .fleet import Fleet, Slots
from .rules import Array
from .service import NEVER, Service, Work

_NO_WORK = Work(0, 0, 0, 0, 0, uncertainty=0.05)
_CAPACITY_UNCERTAINTY = 0.04


class Step(NamedTuple):
    """What happened in some seconds."""

    sent: Array
    answered: Array
    open: Array  # At their end.
    pods: Array  # That took traffic.
    slow_share: Array
    failed_share: Array
    cpu_seconds: Array | None  # By pod.


class Queues:
    def __init__(self, service: Service, fleet: Fleet, rng: np.random.Generator) -> None:
        self._service, self._serving, self._work = service, service.serving, service.work or _NO_WORK
        self._fleet, self._rng = fleet, rng
        self._waiting = np.zeros(fleet.ready.shape, np.float32)
        self._mean_wait = np.zeros(fleet.replicas.shape, np.float32)

        by_draw = (len(fleet.replicas), 1)
        heaviness = rng.lognormal(0, self._work.uncertainty, by_draw)
        capacity = self._nominal_capacity() * rng.lognormal(0, _CAPACITY_UNCERTAINTY, by_draw)
        self._cpu_per_request = np.float32(self._work.per_request) * heaviness.astype(np.float32)
        self._capacity = (capacity / heaviness if service.is_cpu_bound else capacity).astype(np.float32)

    def _nominal_capacity(self) -> float:
        """Where no run showed it, only the CPU limit bounds it."""
        serving, work, limit = self._serving, self._work, self._service.cpu_limit
        by_limit = (limit - work.idle) / work.per_request if limit and work.per_request else NEVER
        return serving.capacity or max(by_limit, 1.3 * serving.highest_load)

    def forget(self, slots: Slots) -> None:
        self._waiting[slots] = 0

    def step(self, now: float, seconds: float, planned: Array, is_random: bool, is_users: bool) -> Step:
        """Serve the seconds from `now` on. `planned` has the requests of each draw.

        A search spends most of its time here, so the large arrays are changed in place.
        """
        serving = self._fleet.serving(now + seconds / 2).astype(np.float32)
        pods = serving.sum(axis=0)
        sent = planned / np.maximum(self._serving.latency + self._mean_wait, 1) if is_users else planned
        each = ((sent + self._work.other_traffic * seconds) / pods).astype(np.float32)
        starting_up = self._starting_up(now, serving)

        waiting = self._waiting[: self._fleet.depth]
        left = self._arrivals(each, serving, pods)
        left += waiting
        answered = np.minimum(left, self._capacity_of(starting_up) * np.float32(seconds))
        left -= answered
        refused: Array | float = 0
        if self._serving.queue_limit < NEVER:
            refused = np.maximum(left - self._serving.queue_limit, 0).sum(axis=0)
            left = np.minimum(left, np.float32(self._serving.queue_limit))
        waiting += left  # Twice the mean queue of these seconds.
        too_long = waiting > 2 * self._capacity * np.float32(self._serving.patience)
        waiting[:] = left

        queued_share = too_long.sum(axis=0, dtype=np.int16) / pods
        slow_share = queued_share + (1 - queued_share) * self._slow_by_chance(each / seconds, pods, is_random)
        failed_share = self._serving.failed_share + refused / np.maximum(each * pods, 1e-9)
        total_left, total_answered = left.sum(axis=0), answered.sum(axis=0)
        self._mean_wait = total_left / pods / self._capacity
        still_open = total_left + total_answered / seconds * self._serving.latency
        cpu_seconds = self._cpu_seconds(answered, serving, starting_up, seconds)
        return Step(sent, total_answered, still_open, pods, slow_share, failed_share, cpu_seconds)

    def _arrivals(self, each: Array, serving: Array, pods: Array) -> Array:
        """A proxy picks a pod at random. This has the mean and the variance of that, and the exact total."""
        luck, spread = self._rng.standard_normal(serving.shape[:2], np.float32), np.sqrt(each)
        arrivals: Array = luck[:, :, None] * spread
        arrivals += each - spread * np.einsum("pdh,pd->dh", serving, luck) / pods
        arrivals *= serving
        return arrivals

    def _starting_up(self, now: float, serving: Array) -> Array | None:
        if not self._work.start_up:
            return None
        starting: Array = serving * (self._fleet.ready[: len(serving)] > np.float32(now - self._work.start_up_seconds))
        return starting

    def _capacity_of(self, starting_up: Array | None) -> Array:
        if starting_up is None or not self._service.is_cpu_bound:
            return self._capacity
        lost = np.minimum(np.float32(self._work.start_up) / self._cpu_per_request, 0.8 * self._capacity)
        capacity: Array = self._capacity - starting_up * lost
        return capacity

    def _slow_by_chance(self, load: Array, pods: Array, is_random: bool) -> Array:
        """The share that is slow without a lasting queue: as it was seen, or else by the queues within a second.

        Those follow the heavy-traffic approximation for a constant time of service. Above BUSY they last long enough
        to be simulated.
        """
        seen = np.interp(load, self._serving.loads, self._serving.slow_shares)
        if self._serving.capacity is None:
            return seen
        busy = np.clip(load / self._capacity, 1e-3, BUSY)
        variance = 1 if is_random else np.maximum(1 - 1 / pods, 1e-3)
        places = self._capacity * self._serving.patience
        by_queues = busy * np.exp(np.maximum(-2 * (1 - busy) * places / (busy * variance), -30))
        share: Array = np.maximum(seen, by_queues)
        return share

    def _cpu_seconds(self, answered: Array, serving: Array, starting_up: Array | None, seconds: float) -> Array | None:
        if self._service.work is None:
            return None
        used: Array = answered * self._cpu_per_request
        used += serving * np.float32(self._work.idle * seconds)
        if starting_up is not None:
            used += starting_up * np.float32(self._work.start_up * seconds)
        return used
