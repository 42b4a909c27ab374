"""The phases of the pods that were created under load. A wait that never ended counts, as a lower bound."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from ...analysis.pods import PodSummary, Time, time_in
from ...model import figures
from ...model.figures import Figure


@dataclass(frozen=True)
class Spread:
    """One phase over all new pods."""

    figure: Figure
    finished: int
    unfinished: int
    median: Time | None
    longest: Time | None


def total_seconds(pod: PodSummary) -> float:
    return sum(time.seconds for figure in figures.of(figures.POD) if (time := time_in(figure.key, pod)))


def spread(figure: Figure, pods: Sequence[PodSummary]) -> Spread:
    times = sorted(filter(None, (time_in(figure.key, pod) for pod in pods)))
    if not times:
        return Spread(figure, 0, 0, None, None)
    unfinished = sum(time.at_least for time in times)
    lower_half = times[: len(times) // 2 + 1]  # A wait above the median cannot move it by lasting longer.
    median = Time(statistics.median(time.seconds for time in times), any(time.at_least for time in lower_half))
    return Spread(figure, len(times) - unfinished, unfinished, median, Time(times[-1].seconds, unfinished > 0))
