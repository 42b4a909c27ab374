"""How a metric other than CPU follows the load, from the HPA's own readings of it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np

from ..model import hpa_spec
from ..model.hpa_spec import Metric
from ..model.quantity import amount
from .observed import Observed
from .regression import non_negative
from .rules import Array
from .service import NoFitError, Signal

_WINDOWS = (1, 5, 10, 15, 30, 60, 120, 300)
_LAGS = (0, 2, 5, 10, 15, 30)
_MIN_READINGS = 6
# The error may be this share of the readings' own spread, or else this share of the target.
_MAX_UNEXPLAINED = 0.5
_NEGLIGIBLE = 0.1


def is_per_pod(metric: Metric) -> bool:
    return metric["type"] not in ("External", "Object")


def fit_signal(runs: Sequence[Observed], index: int, sync_period: float) -> Signal:
    """For the HPA's metric at that place. Its unit is that of the target, and for a total that of the total."""
    metric = hpa_spec.metrics(runs[0].spec)[index]
    name, per_pod = hpa_spec.metric_name(metric), is_per_pod(metric)
    readings = [_readings(run, metric, index, sync_period) for run in runs]
    values = np.concatenate([found for _, found in readings])
    if len(values) < _MIN_READINGS:
        raise NoFitError(f"The runs hold too few readings of the metric {name} to fit it. Add a longer run.")

    fits = []
    for window, lag in product(_WINDOWS, _LAGS):
        parts = [_columns(run, at - lag, window, per_pod=per_pod) for run, (at, _) in zip(runs, readings, strict=True)]
        weights, error = non_negative(np.concatenate(parts), values)
        fits.append((error, Signal(per_pod, float(weights[0]), tuple(map(float, weights[1:])), window, lag)))
    error, signal = min(fits, key=lambda each: each[0])

    target = amount(hpa_spec.details(metric)["target"][hpa_spec.value_field(metric)])
    if np.sqrt(error / len(values)) > max(_MAX_UNEXPLAINED * values.std(), _NEGLIGIBLE * target):
        raise NoFitError(
            f"The metric {name} follows neither the rate of requests nor the number that are open, so it cannot be "
            "predicted. Compare settings for it with a sweep."
        )
    return signal


def _readings(run: Observed, metric: Metric, index: int, sync_period: float) -> tuple[Array, Array]:
    """When the HPA read the metric, and what. A reading that did not change left no line."""
    is_averaged = not is_per_pod(metric) and hpa_spec.value_field(metric) == "averageValue"
    lines, found = run.record.hpas, []
    for line, until in zip(lines, [*(each["at"] for each in lines[1:]), run.timeline.end], strict=False):
        value = hpa_spec.current_value(metric, line["metrics"][index]) if index < len(line["metrics"]) else None
        if value is None:
            continue
        # The status is written after the move that the reading caused.
        pods = run.timeline.wanted.at(line["at"] - sync_period / 2) if is_averaged else 1
        syncs = np.arange(line["at"], min(until - sync_period / 2, run.timeline.end), sync_period)
        found += [(at, value * max(pods, 1)) for at in syncs]
    times, values = np.array(found, float).reshape(-1, 2).T
    return times, values


def _columns(run: Observed, ends: Array, window: float, *, per_pod: bool) -> Array:
    pods = np.maximum(run.ready, 1) if per_pod else 1
    waiting = np.maximum(np.cumsum(run.sent - run.ok - run.failed), 0)
    means = [run.mean(each / pods, ends - window, ends) for each in (run.ok, run.sent, waiting)]
    return np.column_stack([np.ones(len(ends)), *means])
