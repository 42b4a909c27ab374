"""Which real runs hpa_tune.yml makes, and when it searches. Pure functions of what has happened so far.

    current --> search --> recommended --> current --> recommended
                 ^  |           |
                 |  v           | if it missed the objective
                 probe          v
                          search again, with that run too

A probe is a run with few pods. It shows the model what a pod can serve, where the first run did not.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from ..analysis.summary import Summary
from ..model import figures
from .results import Tuning

Change = dict[str, Any]
Purpose = Literal["current", "probe", "recommended"]

# Those that the model predicts.
FIGURES = ("money_per_month", "core_hours_per_month", "pod_seconds", "outside_objective_s", "peak_replicas")
# A probe gets this part of the first run's peak of pods.
_PROBE_DIVISOR = 3


class Planned(TypedDict):
    purpose: Purpose
    change: Change  # From the current settings.


class Trial(Planned):
    """A real run."""

    run_id: str
    problem: str | None  # Why it says nothing about its settings.
    fitted: bool  # Whether the model of the last search has seen it.
    seconds: float  # Of the cluster's time, from the deployment to the end of the tail.
    figures: dict[str, float | None]
    lower_bounds: list[str]


class NoFit(TypedDict):
    reason: str
    helpful_change: Change | None  # Of a run under the same load that would let the model fit.


@dataclass
class Progress:
    trials: list[Trial] = field(default_factory=list)
    tuning: Tuning | None = None  # Of the last search whose model fitted.
    no_fit: NoFit | None = None  # Of the last search.

    def usable(self, change: Mapping[str, Any]) -> list[Trial]:
        return [trial for trial in self.trials if trial["change"] == change and not trial["problem"]]


def trial_of(planned: Planned, summary: Summary, seconds: float) -> Trial:
    problems = [*summary["invalid_reasons"], *(each["text"] for each in summary["interferences"])]
    return {
        **planned,
        "run_id": summary["run_id"],
        "problem": problems[0] if problems else None,
        "fitted": False,
        "seconds": round(seconds, 1),
        "figures": {key: figures.find(figures.RUN, key).value_in(summary) for key in FIGURES},
        "lower_bounds": [key for key in FIGURES if key in summary["lower_bounds"]],
    }


def meets_objective(trial: Trial, tuning: Tuning) -> bool:
    return (trial["figures"]["outside_objective_s"] or 0) <= tuning["allowed_outside_s"]


def needs_search(progress: Progress, runs_left: int) -> bool:
    """After the last run there is none, since its result could not be proven."""
    last, tuning = progress.trials[-1], progress.tuning
    if tuning is None or last["purpose"] == "probe":
        return runs_left > 0
    is_recommended = tuning["recommendation"] is not None and last["change"] == tuning["recommendation"]["change"]
    return runs_left > 0 and is_recommended and not last["problem"] and not meets_objective(last, tuning)


def next_run(progress: Progress, *, may_change: bool, may_overload: bool) -> Planned | None:
    """None if no further run would add to the answer."""
    if may_overload and len(progress.trials) == 1 and (probe := _probe(progress)):
        return {"purpose": "probe", "change": probe}
    recommendation = progress.tuning["recommendation"] if progress.tuning else None
    if recommendation is None or not may_change:
        return None
    change = recommendation["change"]
    if not change:
        return {"purpose": "current", "change": {}} if len(progress.usable({})) < 2 else None
    proofs = len(progress.usable(change))
    if proofs and len(progress.usable({})) <= proofs:
        return {"purpose": "current", "change": {}}
    return {"purpose": "recommended", "change": change}


def _probe(progress: Progress) -> Change | None:
    if progress.tuning is None:
        return progress.no_fit["helpful_change"] if progress.no_fit else None
    peak = int(progress.trials[0]["figures"]["peak_replicas"] or 0)
    most = max(peak // _PROBE_DIVISOR, 2)
    if progress.tuning["fit"]["parameters"]["capacity"] is not None or most >= peak:
        return None
    return {"min_replicas": 1, "max_replicas": most}
