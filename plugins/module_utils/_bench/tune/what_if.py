"""Predicts runs with other settings or other traffic."""

from __future__ import annotations

from collections.abc import Sequence

from ..._task import Task
from .fit import Model
from .hpa import Change
from .prediction import Pricing, prediction
from .results import Prediction
from .simulation import simulate
from .traffic import Traffic

_DRAWS = 200
_DRAWS_OF_A_LONG_LOAD = 60
_LONG_SECONDS = 3600


def predict(model: Model, changes: Sequence[Change], traffic: Traffic, task: Task) -> list[Prediction]:
    hpas = [model.hpa.changed(change, model.service) for change in changes]
    pricing = Pricing(model.service, model.prices, traffic)
    draws = _DRAWS if traffic.seconds <= _LONG_SECONDS else _DRAWS_OF_A_LONG_LOAD
    outcome = simulate(
        model.service,
        hpas,
        traffic,
        [1] * draws,
        pricing.period,
        lambda share: task.waiting(f"Simulating: {share:.0%}"),
    )
    return [prediction(outcome, index, hpa, pricing) for index, hpa in enumerate(hpas)]
