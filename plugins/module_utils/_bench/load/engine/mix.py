"""Chooses among weighted things in turn. Knows nothing of Locust."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence


def turns(weights: Sequence[float], worker: int = 0, workers: int = 1) -> Iterator[tuple[int, int]]:
    """An endless order, as the index of the thing whose turn it is and the number of that turn of the thing's.

    Each thing comes up at even intervals of 1 / weight. Unlike a random choice, this gives every second and every
    repeat of a run the same mix. With the weights 3 and 1:

        thing 0   --x-----x-----x---|--x-----x-----x---|
        thing 1   --------x---------|--------x---------|

    Each worker starts at another point of the intervals, and no two workers give a turn the same number.
    """
    phase = (worker + 0.5) / workers
    waiting = sorted((phase / weight, index, 0) for index, weight in enumerate(weights))
    while True:
        _, index, taken = waiting[0]
        heapq.heapreplace(waiting, ((taken + 1 + phase) / weights[index], index, taken + 1))
        yield index, taken * workers + worker
