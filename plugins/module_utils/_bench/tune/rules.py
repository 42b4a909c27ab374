"""How the HPA controller of Kubernetes 1.34 decides, for many HPAs at once. The benchmark `hpa-rules` checks it.

The last axis of every array runs over the HPAs. Metrics are whole thousandths, as in the controller, and the order of
the operations on floats is the controller's too: 50 pods plus 10% are 56.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._kube.resources import dig
from ..model import hpa_spec
from ..model.hpa_spec import Spec

Array = NDArray[Any]

FAILED = -1  # In place of a proposal, where a metric could not be read.
CPU_INITIALIZATION_SECONDS = 300
_MOST = 30_000  # Proposals are cut here, so that they fit in 16 bits.
_DEFAULT_POLICIES = {
    "scaleUp": [
        {"type": "Pods", "value": 4, "periodSeconds": 15},
        {"type": "Percent", "value": 100, "periodSeconds": 15},
    ],
    "scaleDown": [{"type": "Percent", "value": 100, "periodSeconds": 15}],
}


class Groups(NamedTuple):
    """Numbers of pods, and the sum of the counted ones' readings."""

    counted: Array
    unready: Array
    missing: Array
    total: Array


def cpu_is_usable(initializing: Array, ready: Array, was_ready: Array, read_since_ready: Array) -> Array:
    """A young pod's CPU counts if it was Ready for the reading's whole window, and an older one's if it ever was."""
    usable: Array = (initializing & ready & read_since_ready) | (~initializing & was_ready)
    return usable


def groups(exists: Array, running: Array, has_reading: Array, usable: Array | bool, readings: Array) -> Groups:
    """The first axis runs over the pods. One that is terminating or has failed does not exist."""
    read = running & has_reading
    counted = read & usable
    pods, runners, readers, counters = (each.sum(axis=0, dtype=np.int16) for each in (exists, running, read, counted))
    missing = runners - readers
    return Groups(counters, pods - missing - counters, missing, (readings * counted).sum(axis=0).astype(float))


class Controller:
    """Remembers what the controller does: each HPA's recent proposals and changes."""

    def __init__(self, specs: Sequence[Spec], replicas: Array, now: float, default_down_window: float = 300) -> None:
        """`now` is the time of the first sync, at which the replicas count as a proposal."""
        self._least, self._most = np.array([hpa_spec.bounds(spec) for spec in specs]).T
        self._has_behavior = np.array([spec.get("behavior") is not None for spec in specs])
        self._up = _Direction(specs, "scaleUp", 0, replicas.shape)
        self._down = _Direction(specs, "scaleDown", default_down_window, replicas.shape)
        self._stabilize(now, replicas, np.full(replicas.shape, True))

    @property
    def memory_seconds(self) -> float:
        """After this long, nothing of the past holds any of them back."""
        return float(max(each.window.max() + each.longest_period.max() for each in (self._up, self._down)))

    # --- What one metric proposes

    def for_pods(self, current: Array, pods: Groups, target: Array, request: Array | None = None) -> Array:
        """For a metric of each pod. With the pods' `request`, the target is a utilization in percent."""

        def ratio_of(total: Array, count: Array) -> Array:
            count = np.maximum(count, 1)
            ratio: Array = np.floor(total / count if request is None else total * 100 / (count * request)) / target
            return ratio

        ratio = ratio_of(pods.total, pods.counted)
        plain = np.where(self._is_tolerated(ratio), current, np.ceil(ratio * pods.counted))

        # Pods without a usable reading are assumed to be idle when scaling up, and busy when scaling down.
        busy = target if request is None else np.floor(request * np.maximum(target, 100) / 100)
        count = pods.counted + pods.missing * (ratio != 1) + pods.unready * (ratio > 1)
        damped = ratio_of(pods.total + pods.missing * (ratio < 1) * busy, count)
        proposal = np.ceil(damped * count)
        turned = ((ratio - 1) * (damped - 1) < 0) | ((damped - 1) * (proposal - current) < 0)
        careful = np.where(self._is_tolerated(damped) | turned, current, proposal)

        in_doubt = (pods.missing > 0) | ((pods.unready > 0) & (ratio > 1))
        return np.where(pods.counted == 0, FAILED, np.where(in_doubt, careful, plain))

    def for_average(self, status_replicas: Array, total: Array, target: Array) -> Array:
        """For an External or Object metric with an `averageValue`."""
        ratio = total / (target * status_replicas)
        return np.where(self._is_tolerated(ratio), status_replicas, np.ceil(total / target))

    def for_value(self, current: Array, ready: Array, total: Array, target: Array) -> Array:
        """For an External or Object metric with a `value`."""
        ratio = total / target
        return np.where(self._is_tolerated(ratio), current, np.ceil(ratio * ready))

    def _is_tolerated(self, ratio: Array) -> Array:
        tolerated: Array = (1 - self._down.tolerance <= ratio) & (ratio <= 1 + self._up.tolerance)
        return tolerated

    # --- The decision

    def sync(self, now: float, current: Array, proposals: Sequence[Array]) -> Array:
        """The new replicas, from each metric's proposal. If one failed, the others may only scale up."""
        highest, lowest = np.max(proposals, axis=0), np.min(proposals, axis=0)
        in_bounds = (self._least <= current) & (current <= self._most)
        decides = in_bounds & ((lowest != FAILED) | (highest >= current))
        floor, ceiling = self._stabilize(now, np.minimum(highest, _MOST), decides)

        stable = np.minimum(np.maximum(current, floor), ceiling)
        with_behavior = np.clip(stable, self._limit(now, current, self._down), self._limit(now, current, self._up))
        without_behavior = np.minimum(ceiling, np.maximum(2 * current, 4))
        wanted = np.where(decides, np.where(self._has_behavior, with_behavior, without_behavior), current)
        replicas: Array = np.clip(wanted, self._least, self._most).astype(int)
        self._up.remember(now, replicas - current)
        self._down.remember(now, current - replicas)
        return replicas

    def _stabilize(self, now: float, proposal: Array, counts: Array) -> tuple[Array, Array]:
        """The lowest proposal of the scale-up window, and the highest of the scale-down window."""
        floor = _MOST - self._up.largest_in_window(now, (_MOST - proposal) * counts)
        return floor, self._down.largest_in_window(now, proposal * counts)

    def _limit(self, now: float, current: Array, direction: _Direction) -> Array:
        """How far the policies let the replicas go. Each starts from the replicas as they were one period ago."""
        sign, allowed = (1 if direction is self._up else -1), []
        for is_percent, value, period in direction.policies:
            base = current - self._up.changed_since(now - period) + self._down.changed_since(now - period)
            by_percent = np.ceil(base * (1 + value / 100)) if sign > 0 else np.trunc(base * (1 - value / 100))
            allowed.append(sign * (np.where(is_percent, by_percent, base + sign * value) - current))
        change = np.where(direction.selected == "Min", np.min(allowed, axis=0), np.max(allowed, axis=0))
        limit: Array = current + sign * np.maximum(change, 0) * (direction.selected != "Disabled")
        return limit


class _Direction:
    """The rules for scaling up or down, and what they need of the past."""

    def __init__(self, specs: Sequence[Spec], key: str, default_window: float, shape: tuple[int, ...]) -> None:
        rules = [dig(spec, "behavior", key, default={}) for spec in specs]
        self.tolerance = np.array([hpa_spec.tolerance(spec, up=key == "scaleUp") for spec in specs])
        self.window = np.array([dig(each, "stabilizationWindowSeconds", default=default_window) for each in rules])
        self.selected = np.array([each.get("selectPolicy") or "Max" for each in rules])
        lists = [each.get("policies") or _DEFAULT_POLICIES[key] for each in rules]
        self.policies = []
        for index in range(max(map(len, lists))):  # A shorter list is repeated, which changes nothing.
            row = [each[index % len(each)] for each in lists]
            kinds, values, periods = (
                np.array([each[name] for each in row]) for name in ("type", "value", "periodSeconds")
            )
            self.policies.append((kinds == "Percent", values, periods))
        self.longest_period = np.max([periods for _, _, periods in self.policies], axis=0)

        self._proposed_at, self._proposals = np.empty(0), np.empty((0, *shape), np.int16)
        self._changed_at, self._changes = np.full((1, *shape), -np.inf), np.zeros((1, *shape), int)

    def largest_in_window(self, now: float, values: Array) -> Array:
        """The largest of these values and of the earlier ones within each HPA's window."""
        if not (self._proposed_at < now - self.window.max()).any():
            self._proposed_at = np.append(self._proposed_at, -np.inf)
            self._proposals = _with_a_row(self._proposals, 0)
        oldest = self._proposed_at.argmin()
        self._proposed_at[oldest], self._proposals[oldest] = now, values
        recent = self._proposed_at.reshape(-1, *[1] * values.ndim) > now - self.window
        largest: Array = np.maximum((self._proposals * recent).max(axis=0), values)
        return largest

    def changed_since(self, moment: Array) -> Array:
        changed: Array = (self._changes * (self._changed_at > moment)).sum(axis=0)
        return changed

    def remember(self, now: float, change: Array) -> None:
        """A change overwrites the last one that this direction's policies no longer need.

        The other direction's may still have needed it. The controller forgets it all the same.
        """
        moved = np.nonzero(change > 0)
        if not moved[0].size:
            return
        all_rows: tuple[Any, ...] = (slice(None), *moved)
        outdated = self._changed_at[all_rows] < now - self.longest_period[moved[-1]]
        used = self._changes[all_rows] > 0
        reusable = outdated & used
        row = np.where(reusable.any(axis=0), len(used) - 1 - reusable[::-1].argmax(axis=0), used.sum(axis=0))
        if row.max() == len(used):
            self._changed_at, self._changes = _with_a_row(self._changed_at, -np.inf), _with_a_row(self._changes, 0)
        self._changed_at[row, *moved], self._changes[row, *moved] = now, change[moved]


def _with_a_row(rows: Array, value: float) -> Array:
    return np.concatenate([rows, np.full((1, *rows.shape[1:]), value, rows.dtype)])
