"""The CPU that a pod uses: for each request, when idle, and while it starts up."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..analysis.pods import Life
from ..model import hpa_spec
from ..model.lines import PodUsage
from ..model.quantity import amount
from .observed import Observed
from .regression import non_negative
from .rules import Array
from .service import Cycles, NoFitError, Work

_MAX_READINGS = 2000
_ENOUGH_READINGS = 12
_MIN_ANSWERS = 20
_START_UP_SECONDS = (5, 8, 12, 16, 20, 25, 30, 40, 50, 60, 90, 120)
# The CPU for a request differs by this much between runs that are alike, which one run cannot show.
_DRIFT = 0.05


class _Reading(NamedTuple):
    cores: float
    rate: float  # The pod's answers a second.
    share: float  # Its part of any other traffic.
    age: float  # At the start of the window, since it turned Ready.
    window: float


def fit_work(runs: Sequence[Observed], cycles: Cycles) -> Work:
    by_run = [list(_of_pods(run)) for run in runs]
    for run, found in zip(runs, by_run, strict=True):
        if len(found) < _ENOUGH_READINGS:  # As in older records, which have a reading for each stage.
            found += _of_the_hpa(run, cycles)
    readings = _Reading(*np.array([each for found in by_run for each in found]).reshape(-1, 5).T)
    cores = np.asarray(readings.cores)
    if np.sum(readings.rate * readings.window) < _MIN_ANSWERS:
        raise NoFitError(
            "The runs hold no reading of a pod's CPU under load, so the work that a request takes is not known. Add a "
            f"run that holds its load for {6 * cycles.scrape + 30:.0f} s or more, without failed requests."
        )

    columns, seconds = _columns(readings)
    weights, _ = _relative_fit(columns, cores)
    per_request, idle, other, start_up = map(float, weights)
    if not per_request:
        raise NoFitError(
            "The pods' CPU did not rise with the load, so an HPA on CPU cannot follow it. Add a run with much more "
            "load, or scale by another metric.",
            load_factor=3,
        )
    fitted = np.maximum(columns @ weights, 1e-6)
    parts = np.split(np.arange(len(cores)), np.cumsum([len(found) for found in by_run])[:-1])
    between_runs = np.std([np.log(cores[part].sum() / fitted[part].sum()) for part in parts if cores[part].any()])
    within = np.sqrt(np.sum((cores - fitted) ** 2)) / fitted.sum()
    uncertainty = math.hypot(_DRIFT, between_runs, within)
    return Work(per_request, idle, start_up, seconds if start_up else 0, other / per_request, uncertainty)


def _columns(readings: _Reading) -> tuple[Array, float]:
    """What explains the cores, with the length of a start-up that explains them best."""
    cores = np.asarray(readings.cores)

    def with_start_up(seconds: float) -> Array:
        starting = np.clip((seconds - readings.age) / readings.window, 0, 1)
        return np.column_stack([readings.rate, np.ones(len(cores)), readings.share, starting])

    _, plain_error = _relative_fit(with_start_up(-math.inf), cores)
    best, least = -math.inf, 0.7 * plain_error
    for seconds in _START_UP_SECONDS:
        columns = with_start_up(seconds)
        weights, error = _relative_fit(columns, cores)
        is_seen = 3 <= np.count_nonzero(columns[:, -1]) <= len(cores) - 3
        if is_seen and error < least and weights[-1] > 0.15 * cores.mean():
            best, least = seconds, error
    return with_start_up(best), best


def _relative_fit(columns: Array, cores: Array) -> tuple[Array, float]:
    """A reading's noise grows with the load, so each counts by the root of what its load would use."""
    rates = columns[:, 0]
    scale = np.sqrt(rates + rates.mean() / 4)
    return non_negative(columns / scale[:, None], cores / scale)


def _of_pods(run: Observed) -> Iterator[_Reading]:
    """The metrics API's readings of pods that were Ready all through the window."""
    cpu, lives = run.context.cpu, {life.name: life for life in run.context.lives}
    distinct = list({(each["pod"], each["until"]): each for line in run.record.usage for each in line["pods"]}.values())
    for usage in distinct[:: len(distinct) // _MAX_READINGS + 1]:
        life = lives.get(usage["pod"])
        if life is None or not cpu.is_whole(usage) or usage["window_s"] <= 0:
            continue
        end = usage["until"] + 0.5  # The API rounds it down.
        start = end - usage["window_s"]
        if life.at("ready") <= start and end <= min(life.at("leaving"), run.timeline.end):
            rate = _answers(run, life, usage, start, end)
            if rate is not None:
                yield _Reading(cpu.used(usage), rate, _share(run, end), start - run.ready_since[life], end - start)


def _answers(run: Observed, life: Life, usage: PodUsage, start: float, end: float) -> float | None:
    """A second, by that pod. None if requests failed, since those took an unknown part of the CPU."""
    first, last = (max(math.floor(moment - run.timeline.start), 0) for moment in (start, end))
    seconds = range(first, min(last + 1, len(run.lines)))
    if run.failed[seconds].sum() > 0.02 * run.ok[seconds].sum():
        return None
    answers = 0.0
    for second in seconds:
        line = run.lines[second]
        overlap = max(min(line["at"], end) - max(line["at"] - 1, start), 0)
        even_share = line["ok"] / max(run.ready[second], 1)
        answers += overlap * (even_share if life.unidentified else line["pods"].get(life.name, 0))
    return answers / usage["window_s"]


def _share(run: Observed, moment: float) -> float:
    return 1 / max(run.timeline.ready.at(moment), 1) if run.context.cpu.background else 0


def _of_the_hpa(run: Observed, cycles: Cycles) -> Iterator[_Reading]:
    """The HPA's own readings. Their windows are not known, so only those count for which that does not matter."""
    index = next(
        n for n, metric in enumerate(hpa_spec.metrics(run.spec)) if hpa_spec.details(metric).get("name") == "cpu"
    )
    reach = cycles.scrape + 2 * cycles.housekeeping
    loads = run.ok / np.maximum(run.ready, 1)
    for line in run.record.hpas:
        status = line["metrics"][index] if index < len(line["metrics"]) else {}
        cores, at = hpa_spec.details(status).get("current", {}).get("averageValue"), line["at"]
        if cores is None or at > run.timeline.end or run.timeline.ready.changes(at - reach, at):
            continue
        early, late = (float(run.mean(loads, start, start + reach / 2)) for start in (at - reach, at - reach / 2))
        if abs(late - early) <= 0.2 * max(late, 1) and not run.mean(run.failed, at - reach, at):
            yield _Reading(amount(cores), (early + late) / 2, _share(run, at), math.inf, reach / 2)
