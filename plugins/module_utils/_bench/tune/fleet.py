"""The pods of many simulated runs: when each starts and ends.

Arrays have the axes (pod, draw, HPA), or the last two. A draw is one outcome of chance, and all HPAs meet the same
ones, so that they differ only by their settings. A run's pods are a stack: the newest is the first to be removed.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .rules import Array
from .service import NEVER, Lifecycle

Slots = tuple[Array, Array, Array]

# The cluster autoscaler removes a node after it has been idle for this long.
_NODE_IDLE_SECONDS = 600
_START_UNCERTAINTY = 0.1


class Fleet:
    def __init__(
        self,
        lifecycle: Lifecycle,
        replicas: Array,
        most: int,
        room: Array,
        spans: Sequence[Array],
        rng: np.random.Generator,
    ) -> None:
        """It counts the pod-seconds from the first of `spans` to each of the others. Those are moments by draw."""
        self._lifecycle, self._room, self._spans, self._rng = lifecycle, room, spans, rng
        self._slowness = rng.lognormal(0, _START_UNCERTAINTY, len(replicas))
        self.replicas, self.peak = replicas, replicas
        self.depth = int(replicas.max())  # Only this many rows are in use.

        long_ago = np.where(np.arange(most)[:, None, None] < replicas, -NEVER, NEVER).astype(np.float32)
        self.created, self.scheduled, self.started, self.ready = (long_ago.copy() for _ in range(4))
        self._node_kept_until = np.full(long_ago.shape, -NEVER, np.float32)
        self._pod_seconds = np.zeros((len(spans) - 1, *replicas.shape))

    def serving(self, now: float) -> Array:
        return self.ready[: self.depth] <= np.float32(now - self._lifecycle.routing)

    def scale(self, now: float, replicas: Array) -> Slots:
        """Returns the pods that were removed."""
        added, removed = _between(self.replicas, replicas), _between(replicas, self.replicas)
        if added[0].size:
            self._add(now, added)
        if removed[0].size:
            self._remove(now, removed)
        self.replicas, self.peak, self.depth = replicas, np.maximum(self.peak, replicas), int(replicas.max())
        return removed

    def pod_seconds(self) -> Array:
        """For each span. The pods that are left count until its end."""
        self._remove(NEVER / 2, _between(np.zeros_like(self.replicas), self.replicas))
        return self._pod_seconds

    def _add(self, now: float, slots: Slots) -> None:
        pod, draw, hpa = slots
        lifecycle = self._lifecycle
        chance = self._rng.random(self.created.shape[:2])[pod, draw]

        def sample(values: Sequence[float]) -> Array:
            chosen: Array = np.take(values, (chance * len(values)).astype(int))
            return chosen

        needs_node = (pod >= self._room[hpa]) & (self._node_kept_until[slots] < now)
        scheduled = now + needs_node * sample(lifecycle.node_waits or [0])
        started = scheduled + sample(lifecycle.starting) * self._slowness[draw]
        self.created[slots], self.scheduled[slots], self.started[slots] = now, scheduled, started
        self.ready[slots] = started + sample(lifecycle.turning_ready) * self._slowness[draw]

    def _remove(self, now: float, slots: Slots) -> None:
        _, draw, hpa = slots
        scheduled = self.scheduled[slots]
        has_node = scheduled <= now
        start = np.maximum(scheduled, self._spans[0][draw])
        for total, until in zip(self._pod_seconds, self._spans[1:], strict=True):
            end = np.minimum(now + self._lifecycle.stopping, until[draw])
            np.add.at(total, (draw, hpa), np.maximum(end - start, 0) * has_node)
        self._node_kept_until[slots] = np.where(has_node, now + _NODE_IDLE_SECONDS, -NEVER)
        for moments in (self.created, self.scheduled, self.started, self.ready):
            moments[slots] = NEVER


def _between(low: Array, high: Array) -> Slots:
    """The places in each run's stack from `low` up to `high`."""
    draws, hpas = np.nonzero(high > low)
    counts = (high - low)[draws, hpas]
    firsts = np.repeat(low[draws, hpas] - (counts.cumsum() - counts), counts)
    return firsts + np.arange(counts.sum()), np.repeat(draws, counts), np.repeat(hpas, counts)
