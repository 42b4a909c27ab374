"""The content of tune.json: the search's result, held against the real runs."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypedDict

from .results import Tuning
from .trials import NoFit, Progress, Trial, meets_objective

FORMAT = 1

Outcome = Literal[
    "proven",  # The recommendation met the objective in every real run.
    "unproven",  # It has no usable real run.
    "missed",  # It missed the objective in a real run.
    "no_saving",  # It and the current settings both met the objective, and it was no cheaper.
    "keep",  # The search found nothing better than the current settings.
    "unreachable",  # It found nothing that meets the objective.
    "no_fit",  # The model does not describe the service.
]


class Subject(TypedDict):
    namespace: str
    hpa: str
    may_change: bool  # False for a deployed service without the opt-in.


class Answer(TypedDict):
    format: int
    outcome: Outcome
    subject: Subject
    measured_saving: float | None  # As a share of the current cost. None if either cost is a lower bound.
    cluster_seconds: float  # From the first deployment to the end of the last run or search.
    runs: list[Trial]
    tuning: Tuning | None
    no_fit: NoFit | None


class Measured(NamedTuple):
    median: float
    at_least: bool


def measured(trials: Sequence[Trial], figure: str) -> Measured | None:
    values = [value for trial in trials if (value := trial["figures"][figure]) is not None]
    if not values:
        return None
    return Measured(statistics.median(values), any(figure in trial["lower_bounds"] for trial in trials))


def progress_of(answer: Answer) -> Progress:
    return Progress(answer["runs"], answer["tuning"], answer["no_fit"])


def answer_of(progress: Progress, subject: Subject, cluster_seconds: float) -> Answer:
    saving = _saving(progress)
    return {
        "format": FORMAT,
        "outcome": _outcome(progress, saving),
        "subject": subject,
        "measured_saving": saving,
        "cluster_seconds": round(cluster_seconds, 1),
        "runs": progress.trials,
        "tuning": progress.tuning,
        "no_fit": progress.no_fit,
    }


def _saving(progress: Progress) -> float | None:
    tuning = progress.tuning
    if not (tuning and tuning["recommendation"] and tuning["recommendation"]["change"]):
        return None
    before = measured(progress.usable({}), tuning["cost_figure"])
    after = measured(progress.usable(tuning["recommendation"]["change"]), tuning["cost_figure"])
    if before is None or after is None or before.at_least or after.at_least or not before.median:
        return None
    return round(1 - after.median / before.median, 4)


def _outcome(progress: Progress, saving: float | None) -> Outcome:
    tuning = progress.tuning
    if tuning is None:
        return "no_fit"
    if tuning["recommendation"] is None:
        return "unreachable"
    change = tuning["recommendation"]["change"]
    proofs = progress.usable(change)
    if not all(meets_objective(trial, tuning) for trial in proofs):
        return "missed"
    if not change:
        return "keep"
    if not proofs:
        return "unproven"
    current_meets = all(meets_objective(trial, tuning) for trial in progress.usable({}))
    was_to_save = (tuning["saving"] or 0) > 0
    return "no_saving" if was_to_save and current_meets and saving is not None and saving <= 0 else "proven"
