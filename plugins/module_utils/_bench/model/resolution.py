"""How often a cluster's metrics are renewed, as the metrics API's readings show it."""

from __future__ import annotations

import statistics
from collections.abc import Sequence

# The defaults of Kubernetes, and of metrics-server's manifests.
SYNC_PERIOD_SECONDS = 15
RESOLUTION_SECONDS = 15

_USUAL_RESOLUTIONS = (15, 30, 60)
# The kubelet reads each container at random gaps of 10 to 20 s, so a window is up to that much off the resolution.
_USUAL_WINDOWS = (10, 80)


def resolution_of(windows: Sequence[float]) -> float | None:
    """The resolution in seconds, from the windows of some readings. None without any.

    metrics-server's window is the time between two scrapes: 52 s and 67 s both tell of a resolution of 60 s. An adapter
    for Prometheus averages over minutes, and a change takes that long to show.
    """
    if not windows:
        return None
    median = statistics.median(windows)
    if _USUAL_WINDOWS[0] <= median <= _USUAL_WINDOWS[1]:
        return min(_USUAL_RESOLUTIONS, key=lambda usual: abs(usual - median))
    return max(round(median), 1)
