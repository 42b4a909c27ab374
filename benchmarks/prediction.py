"""Predictions for settings and traffic that the model has not seen, against real runs."""

from __future__ import annotations

import os
from dataclasses import dataclass
from statistics import fmean, median

from plugins.module_utils._bench.tune.results import Estimate
from plugins.modules import hpa_simulate

from .prediction_cases import CASES, FITTED, OBJECTIVE, REPEATS, SERVICES
from .side_by_side import Bench, Run, call

AT_ONCE = int(os.environ.get("AT_ONCE", 9))


@dataclass(frozen=True)
class Figure:
    predicted: Estimate
    real: list[float]

    @property
    def error(self) -> float:
        return self.predicted["median"] - median(self.real)

    @property
    def share(self) -> float:
        return abs(self.error) / median(self.real)

    @property
    def held(self) -> list[bool]:
        return [self.predicted["low"] <= each <= self.predicted["high"] for each in self.real]

    def __str__(self) -> str:
        predicted = "{median:.0f} ({low:.0f} to {high:.0f})".format(**self.predicted)
        return f"{predicted} | {', '.join(f'{each:.0f}' for each in sorted(self.real))}"


def _case(bench: Bench, fitted: list[Run], repeats: list[Run]) -> tuple[Figure, Figure] | None:
    """Pod-seconds and seconds outside the objective. None, which is a miss, without a prediction or a run."""
    first = repeats[0]
    title = first.name.rpartition("-")[0]
    # The fitted runs have a behavior, and a case's replaces it key by key.
    folders = [str(bench.folder / run.name) for run in fitted]
    result = call(hpa_simulate.MODULE, runs=folders, change=first.change, **first.load)
    summaries = [summary for run in repeats if (summary := bench.summary(run))]
    if result.get("failed") or not result["prediction"]["outside_objective_s"] or len(summaries) < len(repeats):
        print(f"| {title} | MISSING, with {len(summaries)} runs: {result.get('msg') or result['warnings']}")
        return None
    predicted = result["prediction"]
    pods = Figure(predicted["pod_seconds"], [each["pod_seconds"] or 0 for each in summaries])
    outside = Figure(predicted["outside_objective_s"], [each["outside_objective_s"] or 0 for each in summaries])
    print(f"| {title} | {pods} | {pods.error / median(pods.real):+.1%} | {outside} | {outside.error:+.0f} s |")
    return pods, outside


def run() -> bool:
    fitted = {
        service.name: [Run(f"{service.name}-{name}", service, *each, OBJECTIVE) for name, each in FITTED.items()]
        for service in SERVICES
    }
    cases = [
        [Run(f"{service.name}-{name}-{number + 1}", service, *each, OBJECTIVE) for number in range(REPEATS)]
        for name, each in CASES.items()
        for service in SERVICES
    ]
    # A case's repeats are far apart in time, and the runs to fit lie among them.
    rounds = [[case[number] for case in cases] for number in range(REPEATS)]
    first_fits, second_fits = zip(*fitted.values(), strict=True)
    runs = [*rounds[0], *first_fits, *rounds[1], *rounds[2], *second_fits, *rounds[3]]
    with Bench("prediction") as bench:
        bench.measure(runs, AT_ONCE)
        bench.measure(runs, AT_ONCE)  # Only those that ended with an error, once more.

    print("| case | pod-seconds, predicted | real | error | seconds outside, predicted | real | error |")
    figures = [_case(bench, fitted[case[0].service.name], case) for case in cases]
    invalid = [
        (each.name, summary["invalid_reasons"])
        for each in runs
        if (summary := bench.summary(each)) and not summary["valid"]
    ]
    print(f"{len(invalid)} of {len(runs)} runs are invalid, and count all the same.", *invalid[:3], sep="\n")
    judged = [each for each in figures if each]
    return bool(judged) and _meets_targets(judged) and len(judged) == len(cases)


def _meets_targets(cases: list[tuple[Figure, Figure]]) -> bool:
    pods, outside = zip(*cases, strict=True)
    worst, mean = max(each.share for each in pods), fmean(each.share for each in pods)
    close = sum(abs(each.error) <= max(15, 0.25 * median(each.real)) for each in outside)
    held = [fmean(each for figure in figures for each in figure.held) for figures in (pods, outside)]
    print(f"Pod-seconds are off by {mean:.1%} on average, and by {worst:.1%} at most.")
    print(f"Seconds outside the objective are within 15 s or 25% in {close} of {len(cases)} cases.")
    print(f"The intervals hold {held[0]:.0%} of the runs' pod-seconds, and {held[1]:.0%} of their seconds outside.")
    return worst <= 0.1 and mean <= 0.05 and close == len(cases) and min(held) >= 0.75
