"""A prediction or a search in a few lines, for the console."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..model import words
from ..tune.prediction import in_words
from ..tune.results import Fit, Prediction, Tuning
from .columns import aligned

_FIGURES = {
    "outside_objective_s": ("Outside the objective", "s"),
    "pod_seconds": ("Pod-seconds", ""),
    "peak_replicas": ("Peak replicas", ""),
    "core_hours_per_month": ("Core-hours a month", ""),
    "money_per_month": ("Money a month", "money"),
}


def of_prediction(columns: Mapping[str, Prediction], fit: Fit) -> list[str]:
    return [*_fit(fit), "", *_figures(columns)]


def of_tuning(tuning: Tuning) -> list[str]:
    best, columns = tuning["recommendation"], {"current": tuning["current"]["prediction"]}
    if best is None:
        verdict = tuning["advice"]
    elif not best["change"]:
        verdict = ["The current settings meet the objective, and none that was tried is clearly cheaper."]
    else:
        saving = tuning["saving"] or 0
        cost = f"{words.amount(abs(round(saving, 2)), 'share')} {'less' if saving >= 0 else 'more'}"
        verdict = [f"Recommended, at {cost} cost:", *(f"- {each}" for each in best["differences"])]
        columns["recommended"] = best["prediction"]
    return [*of_prediction(columns, tuning["fit"]), "", *verdict, "", *tuning["assumptions"]]


def _fit(fit: Fit) -> list[str]:
    lines = [*fit["description"], *fit["notes"]]
    for replay in fit["replays"]:
        pods, outside = replay["pod_seconds"], replay["outside_objective_s"]
        lines.append(
            f"Replaying {replay['run_id']} gives {in_words(pods['predicted'])} pod-seconds and "
            f"{in_words(outside['predicted'], 's')} outside the objective. The run had "
            f"{words.number(pods['measured'])} and {words.amount(outside['measured'], 's')}."
        )
    return lines


def _figures(columns: Mapping[str, Mapping[str, Any]]) -> list[str]:
    rows = [["Predicted, with 90% intervals", *columns]]
    for key, (title, unit) in _FIGURES.items():
        estimates = [each[key] for each in columns.values()]
        if any(estimates) or key == "outside_objective_s":
            rows.append([title, *(in_words(each, unit) if each else "not known" for each in estimates)])
    return aligned(rows)
