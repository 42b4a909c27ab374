"""Plays traffic against many HPAs at once, each in several draws of chance.

All runs sync at the same steps, so that the rules are applied once for them all. Each draw's load begins at another
point of the sync period instead.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..model import hpa_spec
from ..model.quantity import amount
from .fleet import Fleet
from .hpa import Hpa, is_cpu, is_utilization, target_of
from .judge import Judge
from .queues import Queues, Step
from .readings import CpuReadings, SignalReadings
from .rules import Array, Controller
from .service import NEVER, Service
from .traffic import Traffic

# A load is played second by second up to this length, and beyond it in longer steps.
_FINE_UNTIL_SECONDS = 2 * 3600
_LONG_STEP_SECONDS = 5
# The controller waits a period from the end of each sync, so a window of four periods holds only three earlier ones.
_SYNC_DRIFT = 1.001
_SEED = 0


@dataclass(frozen=True)
class Outcome:
    """Each array has a row for each draw, and a column for each HPA."""

    pod_seconds: Array
    period_pod_seconds: Array  # From the load's start until it comes again.
    outside: Array
    untried: Array
    peak_replicas: Array

    def of_draws(self, draws: slice) -> Outcome:
        return Outcome(*(each[draws] for each in vars(self).values()))


def step_seconds(service: Service, traffic: Traffic) -> float:
    wanted = 1 if traffic.seconds <= _FINE_UNTIL_SECONDS else _LONG_STEP_SECONDS
    return service.cycles.sync / math.ceil(service.cycles.sync / wanted)


def simulate(
    service: Service,
    hpas: Sequence[Hpa],
    traffic: Traffic,
    load_factors: Sequence[float],
    period: float | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Outcome:
    """There is one draw for each load factor. Without a `period` the simulation ends with the load."""
    return _Simulation(service, hpas, traffic, np.array(load_factors), period or traffic.seconds).run(progress)


class _Simulation:
    def __init__(self, service: Service, hpas: Sequence[Hpa], traffic: Traffic, factors: Array, period: float) -> None:
        self._service, self._traffic, self._factors = service, traffic, factors
        self._rng = rng = np.random.default_rng(_SEED)
        self._step = step_seconds(service, traffic)
        cycles = service.cycles
        first_readings = 2 * cycles.scrape + 4 * cycles.housekeeping
        self._starts = first_readings + cycles.sync * (rng.permutation(len(factors)) + 0.5) / len(factors)
        self._period_end = self._starts.max() + period

        self._at_rest = np.tile([_replicas_at_rest(service, hpa) for hpa in hpas], (len(factors), 1))
        requests = np.array([hpa.cpu_request for hpa in hpas])
        cores = np.maximum(service.size.cores + requests - service.cpu_request, 1e-9)
        room = np.floor((service.lifecycle.room or NEVER) * max(service.size.cores, 1e-9) / cores + 1e-6)
        spans = [self._starts, self._starts + traffic.seconds, self._starts + period]
        most = max(hpa.spec["maxReplicas"] for hpa in hpas)
        self._fleet = Fleet(service.lifecycle, self._at_rest, most, room, spans, rng)
        self._queues = Queues(service, self._fleet, rng)
        self._judge = Judge(service, self._at_rest.shape, self._step, rng)
        self._cpu = CpuReadings(cycles, self._fleet, 0, rng)
        self._signals = {name: SignalReadings(each, self._fleet, 0) for name, each in service.signals.items()}

        self._controller = Controller([hpa.spec for hpa in hpas], self._at_rest, -NEVER)
        self._metrics = hpas[0].metrics
        self._millicores = np.maximum(np.round(requests * 1000), 1)
        self._targets = np.array([[_target(metric) for metric in hpa.metrics] for hpa in hpas]).T

    def run(self, progress: Callable[[float], None]) -> Outcome:
        now = self._play_the_load(progress)
        self._judge.close_window()
        peak = self._fleet.peak
        self._play_the_tail(now)
        during_load, in_period = self._fleet.pod_seconds()
        return Outcome(during_load, in_period, self._judge.outside, self._judge.untried, peak)

    def _play_the_load(self, progress: Callable[[float], None]) -> float:
        traffic, step, sync = self._traffic, self._step, self._service.cycles.sync
        steps_a_sync = round(sync / step)
        steps = math.ceil((self._starts.max() + traffic.seconds) / sync) * steps_a_sync
        into_load = np.arange(steps + 1)[:, None] * step - self._starts
        planned = np.diff(traffic.requests_until(into_load), axis=0) * self._factors
        loaded = np.diff(into_load.clip(0, traffic.seconds), axis=0)
        seconds = (into_load.mean(axis=1) + step / 2).clip(0, traffic.seconds - 1).astype(int)

        for index in range(steps):
            now, expected = index * step, planned[index, :, None]
            is_random, is_users = traffic.is_random[seconds[index]], traffic.is_users[seconds[index]]
            sent = self._rng.poisson(expected) if is_random else expected
            served = self._queues.step(now, step, sent, is_random, is_users)
            self._judge.add(served, expected, loaded[index, :, None])
            self._read(now + step, step, served)
            if (index + 1) % steps_a_sync == 0:
                self._sync(now + step)
                progress(index / steps)
        return float(steps * step)

    def _play_the_tail(self, now: float) -> None:
        """Without load, until the replicas are back or nothing more will move them."""
        cycles, nothing = self._service.cycles, np.zeros((len(self._factors), 1))
        lags = [each.lag + each.window for each in self._service.signals.values()]
        patience = self._controller.memory_seconds + max([2 * cycles.scrape + 4 * cycles.housekeeping, *lags])
        last_move = now
        while now < min(self._period_end, last_move + patience) and (self._fleet.replicas > self._at_rest).any():
            served = self._queues.step(now, cycles.sync, nothing, is_random=False, is_users=False)
            now += cycles.sync
            self._read(now, cycles.sync, served)
            if self._sync(now) or (served.open > 1).any():
                last_move = now

    def _read(self, now: float, seconds: float, served: Step) -> None:
        if served.cpu_seconds is not None:
            self._cpu.add(now, seconds, served.cpu_seconds)
        for signal in self._signals.values():
            signal.add(now, seconds, served)

    def _sync(self, now: float) -> bool:
        """Returns whether any replicas changed."""
        proposals = [self._proposal(now, *each) for each in zip(self._metrics, self._targets, strict=True)]
        replicas = self._controller.sync(now * _SYNC_DRIFT, self._fleet.replicas, proposals)
        if (replicas == self._fleet.replicas).all():
            return False
        self._queues.forget(self._fleet.scale(now, replicas))
        return True

    def _proposal(self, now: float, metric: hpa_spec.Metric, target: Array) -> Array:
        controller, current = self._controller, self._fleet.replicas
        if is_cpu(metric):
            request = self._millicores if is_utilization(metric) else None
            return controller.for_pods(current, self._cpu.groups(now), target, request)
        name = hpa_spec.metric_name(metric)
        readings = self._signals[name]
        if self._service.signals[name].per_pod:
            # A utilization's signal is in percent, so its request is 100.
            request = np.array(100_000) if is_utilization(metric) else None
            return controller.for_pods(current, readings.groups(now), target, request)
        if hpa_spec.value_field(metric) == "averageValue":
            return controller.for_average(current, readings.thousandths(now), target)
        return controller.for_value(current, self._fleet.serving(now).sum(axis=0), readings.thousandths(now), target)


def _target(metric: hpa_spec.Metric) -> float:
    return amount(target_of(metric)) if is_utilization(metric) else round(amount(target_of(metric)) * 1000)


def _replicas_at_rest(service: Service, hpa: Hpa) -> int:
    """The minimum, or what other traffic calls for."""
    least, most = hpa_spec.bounds(hpa.spec)
    work, target = service.work, hpa.cpu_target()
    if work is None or target is None or not work.other_traffic:
        return least
    needed = work.other_traffic * work.per_request / max(target - work.idle, 1e-9)
    return min(max(math.ceil(needed - 0.1), least), most)
