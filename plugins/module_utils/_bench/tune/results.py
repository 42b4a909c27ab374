"""What `hpa_simulate` and `hpa_tune` return. Plain data, so that it passes between tasks and into pages."""

from __future__ import annotations

from typing import Any, TypedDict


class Estimate(TypedDict):
    """A predicted figure. Nine of ten simulated runs lie from `low` to `high`."""

    median: float
    low: float
    high: float


class Prediction(TypedDict):
    """The keys mean what they do in a run's summary."""

    pod_seconds: Estimate
    outside_objective_s: Estimate | None  # None if pods get more load than the fitted runs tell about.
    peak_replicas: Estimate
    core_hours_per_month: Estimate | None  # None if the pods request no CPU.
    money_per_month: Estimate | None  # None without prices.


class Checked(TypedDict):
    """A figure of a fitted run, beside what the model predicts for that run."""

    measured: float
    predicted: Estimate
    error: float  # The predicted median less the measured value.


class Replay(TypedDict):
    run_id: str
    pod_seconds: Checked
    outside_objective_s: Checked
    peak_replicas: Checked


class Fit(TypedDict):
    """What was learnt from the runs, and how well that reproduces them."""

    parameters: dict[str, float | None]  # docs/tuning.md lists them.
    description: list[str]  # The same in sentences.
    replays: list[Replay]
    notes: list[str]  # What the predictions should be read with.


class Candidate(TypedDict):
    """Settings that the search tried, with the medians of their simulated runs."""

    change: dict[str, Any]  # As the option `change` of hpa_simulate. Empty for the current settings.
    cost: float  # In the figure that `Tuning.cost_figure` names.
    outside_objective_s: float
    meets_objective: bool  # With the margin.
    on_front: bool  # No other candidate is both cheaper and less outside the objective.


class Choice(Candidate):
    """A candidate that was simulated in full."""

    differences: list[str]  # From the current settings, such as "CPU target: 70% to 85%".
    hpa_spec: dict[str, Any]  # The HPA's whole spec with the change.
    prediction: Prediction
    chance: float  # The share of its simulated runs that met the objective, with the margin's extra traffic.


class Tuning(TypedDict):
    recommendation: Choice | None  # None if nothing meets the objective. Its `change` is empty if the current is best.
    current: Choice
    saving: float | None  # The recommendation's, as a share of the current cost. Negative if it costs more.
    patch: dict[str, Any] | None  # A merge patch for the HPA. A new `cpu_request` is only in the `change`.
    candidates: list[Candidate]  # All of them, the cheapest first.
    advice: list[str]  # What would meet the objective, if nothing does.
    cost_figure: str  # money_per_month, or else core_hours_per_month, or else pod_seconds.
    currency: str
    objective: str  # In words.
    allowed_outside_s: float
    margin: float
    assumptions: list[str]
    fit: Fit
