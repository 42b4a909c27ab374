"""Supply against demand, by Herbst et al., SPEC-RG-2016-01."""

from __future__ import annotations

from .curve import Curve

NAMES = ("accuracy_under", "accuracy_over", "timeshare_under", "timeshare_over", "jitter")


def elasticity(supply: Curve, demand: Curve, start: float, end: float) -> dict[str, float]:
    """Accuracies in pods, timeshares from 0 to 1, and jitter in changes a minute."""
    time = end - start
    surplus = [(until - since, pods) for since, until, pods in (supply - demand).pieces(start, end)]
    moves = [sum(abs(by) for _, by in curve.changes(start, end)) for curve in (supply, demand)]
    values = (
        sum(-pods * seconds for seconds, pods in surplus if pods < 0) / time,
        sum(pods * seconds for seconds, pods in surplus if pods > 0) / time,
        sum(seconds for seconds, pods in surplus if pods < 0) / time,
        sum(seconds for seconds, pods in surplus if pods > 0) / time,
        (moves[0] - moves[1]) / (time / 60),
    )
    return dict(zip(NAMES, values, strict=True))
