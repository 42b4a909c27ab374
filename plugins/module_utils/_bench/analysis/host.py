"""Whether other work on the measuring machine kept CPU from the benchmark."""

from __future__ import annotations

import statistics

from ..model.lines import HostLine
from ..model.words import amount
from .objective import Breaches, Span
from .timeline import Timeline

# A second was starved if all three held. So pods that use up the machine, or their own limits, starve nobody.
_MAX_SPARE = 0.1
_MIN_OTHER = 0.25
_MIN_PRESSURE = 0.2
# Less than this is a blip, such as a cron job.
_MIN_SECONDS = 3
_MIN_SHARE_OF_LOAD = 0.05
_MIN_SHARE_OF_BREACHES = 0.1


def _is_starved(line: HostLine) -> bool:
    waited = line["pressure"] is None or line["pressure"] >= _MIN_PRESSURE
    return line["spare"] <= _MAX_SPARE and line["other"] >= _MIN_OTHER and waited


class Starvation:
    def __init__(self, timeline: Timeline, breaches: Breaches) -> None:
        self._lines = [line for line in timeline.record.host if _is_starved(line)]
        self._with_pods = any(line["local_cluster"] for line in self._lines)
        spans = [Span(line["at"] - line["seconds"], line["at"]) for line in self._lines]
        self._seconds = sum(max(min(span.end, timeline.end) - span.start, 0) for span in spans)
        self._load_seconds = timeline.end - timeline.start
        self._outside = breaches.seconds(timeline.start, timeline.end)
        self._outside_and_starved = sum(breaches.seconds(*span) for span in spans)

    @property
    def _distorts(self) -> bool:
        """Whether a good part of the time outside the objective may be the machine's doing.

        Without pods on the machine only the generator suffers, and its own lateness shows that.
        """
        enough = max(_MIN_SECONDS, self._outside * _MIN_SHARE_OF_BREACHES)
        return self._with_pods and self._outside_and_starved >= enough

    def finding(self) -> str | None:
        if not self._distorts and self._seconds < max(_MIN_SECONDS, self._load_seconds * _MIN_SHARE_OF_LOAD):
            return None
        other = amount(round(statistics.fmean(line["other"] for line in self._lines), 2), "share")
        victim = "the pods" if self._with_pods else "the load generator"
        slower = "Latencies and the pods' starts" if self._with_pods else "Latencies"
        return (
            f"For {self._seconds:.0f} s other work took {other} of this machine's CPU, and kept it from {victim}. "
            f"{slower} may be longer than on a quiet machine."
        )

    def invalid_reasons(self) -> list[str]:
        if not self._distorts:
            return []
        return [
            f"Other work on this machine kept CPU from the pods in {self._outside_and_starved:.0f} of the "
            f"{self._outside:.0f} s in which the workload was outside the objective. Stop that work, and run again."
        ]
