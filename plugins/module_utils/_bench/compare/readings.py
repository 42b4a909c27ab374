"""The figures of one run that can be compared, each with the stage or the endpoint that it belongs to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ..analysis.endpoints import figures_of
from ..analysis.leading import is_main
from ..analysis.summary import Summary
from ..model import figures
from ..model.figures import Figure
from ..model.reasons import Code, Explained, Reason

Part = Literal["run", "up", "down", "cold start", "metric", "disruption", "endpoint"]


@dataclass(frozen=True)
class Key:
    """Readings of different runs with the same key are compared with each other."""

    figure: Figure
    stage: int | None
    part: Part
    endpoint: str | None = None

    @property
    def absent(self) -> Reading:
        """The reading of a run that lacks this key."""
        if self.endpoint is None:
            return Reading(None, Reason(Code.NO_SUCH_STAGE, "the run has no such stage"), "")
        return Reading(None, Reason(Code.NOT_APPLICABLE, "the run has no such endpoint, or it was not streamed"), "")

    def __str__(self) -> str:
        if self.endpoint is not None:
            return f"{self.figure.key} of {self.endpoint}"
        return self.figure.key if self.stage is None else f"{self.figure.key} of stage {self.stage}"


@dataclass(frozen=True)
class Reading:
    value: float | None
    reason: Reason | None  # Why the summary has no value.
    section: str  # The heading under which a table shows it.
    lower_bound: bool = False  # The true value may be higher.
    main: bool = False  # The short tables show it.

    @property
    def not_needed(self) -> bool:
        """Whether there was nothing to recover from. That is the one null that is good news, so it counts as 0 s."""
        return self.reason is not None and self.reason.code is Code.NEVER_LEFT_OBJECTIVE


def is_lower_bound(value: float | None, readings: Iterable[Reading]) -> bool:
    """Whether a value that is taken from these readings by rank, such as their median, may truly be higher.

    The median of an even number lies between two readings, so the next one above it counts too.
    """
    if value is None:
        return False
    known = [(reading.value, reading.lower_bound) for reading in readings if reading.value is not None]
    highest_used = min((each for each, _ in known if each >= value - 1e-9), default=value)
    return any(bound and each <= highest_used for each, bound in known)


def readings(summary: Summary) -> dict[Key, Reading]:
    found = dict(_read(summary, figures.about(*figures.Topic), None, "run", "Whole run"))
    for step in summary["steps"]:
        stage, direction = step["stage"], step["direction"]
        expected = figures.of(figures.STEP, figures.PHASE, direction=direction)
        section = f"Stage {stage}: {step['load_before']} to {step['load_after']}"
        found.update(_read(step, expected, stage, direction, section))
    for cold_start in reversed(summary["cold_starts"]):  # Of several in one stage, the first counts.
        stage = cold_start["stage"]
        section = f"Stage {stage}: cold start"
        found.update(_read(cold_start, figures.of(figures.COLD_START), stage, "cold start", section))
    if metric := summary["scaling_metric"]:
        found.update(_read(metric, figures.of(figures.METRIC), None, "metric", "Scaling metric"))
    for disruption in summary["disruptions"]:
        stage = disruption["stage"]
        section = f"Stage {stage}: {disruption['action']}"
        found.update(_read(disruption, figures.of(figures.DISRUPTION), stage, "disruption", section))
    for name, endpoint in summary["endpoints"].items():
        found.update(_read(endpoint, figures_of(endpoint), None, "endpoint", f"Endpoint {name}", name))
    main = {figure: is_main(figure, summary) for figure in {key.figure for key in found}}
    return {key: replace(reading, main=main[key.figure]) for key, reading in found.items()}


def _read(
    source: Explained,
    expected: Iterable[Figure],
    stage: int | None,
    part: Part,
    section: str,
    endpoint: str | None = None,
) -> Iterator[tuple[Key, Reading]]:
    for figure in expected:
        if figure.compared:
            reading = Reading(
                figure.value_in(source), figure.reason_in(source), section, figure.is_lower_bound_in(source)
            )
            if reading.not_needed:
                reading = Reading(0, reading.reason, section)
            yield Key(figure, stage, part, endpoint), reading
