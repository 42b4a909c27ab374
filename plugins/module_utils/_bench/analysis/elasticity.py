"""Supply against demand, by Herbst et al., SPEC-RG-2016-01."""

from __future__ import annotations

from .curve import Curve


def elasticity(supply: Curve, demand: Curve, start: float, end: float) -> dict[str, float]:
    """The figures by key: accuracies in pods, timeshares from 0 to 1, and jitter in changes a minute."""
    seconds = end - start
    surplus = list((supply - demand).pieces(start, end))
    under = [piece for piece in surplus if piece.value < 0]
    over = [piece for piece in surplus if piece.value > 0]

    def pods_moved(curve: Curve) -> float:
        return sum(abs(change) for _, change in curve.changes(start, end))

    return {
        "accuracy_under": sum(-piece.value * piece.seconds for piece in under) / seconds,
        "accuracy_over": sum(piece.value * piece.seconds for piece in over) / seconds,
        "timeshare_under": sum(piece.seconds for piece in under) / seconds,
        "timeshare_over": sum(piece.seconds for piece in over) / seconds,
        "jitter": (pods_moved(supply) - pods_moved(demand)) / (seconds / 60),
    }
